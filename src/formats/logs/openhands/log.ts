/** OpenHands: the events of a conversation, bare, in a folder, or under `history` in an evaluation's records. */

import * as z from "zod";
import type { Message } from "../../../trace/message.ts";
import { replyAsMessage } from "../../../wire/decode.ts";
import { asList, asObject, asObjects, asString, type JsonObject } from "../../../wire/json.ts";
import { type Format, fits, type ReadContext } from "../../format.ts";
import { createConversation } from "../../shared/conversation.ts";
import { joinReplies, replyOfMessages } from "../../shared/messages.ts";
import { importRun } from "../../shared/run.ts";
import type { Event } from "./event.ts";
import { createV0Reader } from "./v0.ts";
import { readV1Event } from "./v1.ts";

const source = z.enum(["agent", "user", "environment"]);

const RawEvent = z.union([
  z.object({ source, action: z.string(), args: z.object({}) }),
  z.object({ source, observation: z.string(), content: z.string() }),
  z.object({ source, kind: z.string().regex(/Event$|^Condensation/) }),
]);

/** Early evaluations list pairs of an action and its observation. */
function eventsIn({ history, events, trajectory, items }: JsonObject): JsonObject[] {
  return asObjects(asList(history ?? events ?? trajectory ?? items).flat());
}

export const openHands: Format = {
  name: "openhands",
  title: "OpenHands",
  recognises: (sample) =>
    sample.some((record) => [record, ...eventsIn(record).slice(0, 3)].some((event) => fits(RawEvent, event))),
  open(context) {
    const bare = startConversation(context, undefined);
    return {
      add(record) {
        const events = eventsIn(record);
        if (events.length > 0) {
          const { llm_config, llm = llm_config } = asObject(record.metadata);
          const whole = startConversation(context, asString(asObject(llm).model));
          events.forEach(whole.add);
          whole.close();
        } else if (record.kind || record.action || record.observation) bare.add(record);
        else context.skip("it holds no events");
      },
      finish: bare.close,
    };
  },
};

/** A message in the model's view, with the event that it came from. */
type Held = { id: unknown; message: Message };

const SUMMARY = Symbol("summary");

function startConversation(context: ReadContext, model: string | undefined) {
  const run = importRun(context, {
    model,
    fidelity: "reconstructed",
    fidelityNote: "Rebuilt from the events; OpenHands adds to and shortens their text before sending it.",
  });
  // The view below must match the history message for message.
  const conversation = createConversation(run, { verbatim: true });
  const readV0Event = createV0Reader();
  let view: Held[] = [];
  let latest: { responseId?: string; held: Held } | undefined;

  function addReply({ id, responseId, call }: Event & { kind: "replied" }): void {
    if (responseId && latest?.responseId === responseId) {
      // Each action of a response repeats its text.
      const reply = { text: "", toolCalls: call.reply.toolCalls };
      conversation.extend({ reply });
      latest.held.message = replyAsMessage(joinReplies(replyOfMessages([latest.held.message]), reply));
      return;
    }
    conversation.reply(call);
    latest = { responseId, held: { id, message: replyAsMessage(call.reply) } };
    view.push(latest.held);
  }

  function condense({ isForgotten, summary }: Event & { kind: "condensed" }): void {
    const isDropped = ({ id }: Held) => isForgotten(id) || (id === SUMMARY && summary.length > 0);
    const first = view.findIndex(isDropped);
    if (first < 0) return;
    const start = startOfExchange(view, first);
    const rest = [
      ...summary.map((message) => ({ id: SUMMARY, message })),
      ...wholeExchanges(view.slice(start), isDropped),
    ];
    view = [...view.slice(0, start), ...rest];
    conversation.rewind(start);
    conversation.tell(rest.map(({ message }) => message));
    latest = undefined;
  }

  return {
    add(raw: JsonObject): void {
      const event = raw.kind ? readV1Event(raw) : readV0Event(raw);
      if (event?.kind === "replied") addReply(event);
      else if (event?.kind === "condensed") condense(event);
      else if (event) {
        if (event.tools) conversation.offer(event.tools);
        conversation.tell(event.messages);
        view.push(...event.messages.map((message) => ({ id: event.id, message })));
      }
    },
    close(): void {
      conversation.close();
      run.close();
    },
  };
}

function startOfExchange(view: Held[], at: number): number {
  let start = at;
  while (start > 0 && view[start]?.message.role === "tool") start--;
  return start;
}

/** OpenHands never sends a call without its result, or a result without its call. */
function wholeExchanges(view: Held[], isDropped: (held: Held) => boolean): Held[] {
  const broken = new Set(view.flatMap((held, at) => (isDropped(held) ? startOfExchange(view, at) : [])));
  return view.filter((_, at) => !broken.has(startOfExchange(view, at)));
}
