/** What OpenHands shows its model of the events so far, as turns. */
import type { Message, Reply, Tool } from "../../../trace/message.ts";
import { replyAsMessage } from "../../../wire/decode.ts";
import type { ReadContext } from "../../format.ts";
import { type Call, rebuildRun } from "../../shared/conversation.ts";
import { joinReplies, replyOfMessages } from "../../shared/messages.ts";
import type { Ending, Header } from "../../shared/run.ts";

/** What an event of either generation of OpenHands means for the conversation. */
export type Event =
  | { kind: "told"; id: unknown; messages: Message[]; tools?: Tool[] }
  /** Events with the same `responseId` are one model call. */
  | { kind: "replied"; id: unknown; responseId?: string; call: Call & { reply: Reply } }
  | { kind: "condensed"; isForgotten(id: unknown): boolean; summary: Message[] };

type View = {
  add(event: Event): void;
  /** Remembers the view as it is after this event. */
  mark(id: unknown): void;
  /** Goes back to the view after an earlier event, from which a new branch starts. */
  returnTo(id: string): void;
  close(ending?: Ending): void;
};

/** A message in the model's view, with the event that it came from. */
type Held = { id: unknown; message: Message };

const SUMMARY = Symbol("summary");
const ROOT = "__root__";

export function createView(context: ReadContext, header: Partial<Header>): View {
  const fidelityNote = "Rebuilt from the events; OpenHands adds to and shortens their text before sending it.";
  // The view below must match the history message for message.
  const conversation = rebuildRun(context, { ...header, fidelityNote }, { verbatim: true });
  let view: Held[] = [];
  let latest: { responseId?: string; held: Held } | undefined;

  // A view only grows, and is replaced for any other change, so a length is enough to restore it.
  const marks = new Map<unknown, { held: Held[]; length: number }>([[ROOT, { held: [], length: 0 }]]);

  function replaceView(next: Held[]): void {
    const differs = next.findIndex((held, at) => held !== view[at]);
    const shared = differs < 0 ? next.length : differs;
    conversation.rewind(shared);
    conversation.tell(next.slice(shared).map(({ message }) => message));
    [view, latest] = [next, undefined];
  }

  function addReply({ id, responseId, call }: Event & { kind: "replied" }): void {
    if (responseId && latest?.responseId === responseId) {
      // Each action of a response repeats its text.
      const reply = { text: "", toolCalls: call.reply.toolCalls };
      conversation.extend({ reply });
      latest.held.message = replyAsMessage(joinReplies(replyOfMessages([latest.held.message]), reply));
      return;
    }
    conversation.reply({ ...call, responseId: responseId || undefined });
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
    replaceView([...view.slice(0, start), ...rest]);
  }

  return {
    add(event) {
      if (event.kind === "replied") addReply(event);
      else if (event.kind === "condensed") condense(event);
      else {
        if (event.tools) conversation.offer(event.tools);
        conversation.tell(event.messages);
        view.push(...event.messages.map((message) => ({ id: event.id, message })));
      }
    },
    mark: (id) => void marks.set(id, { held: view, length: view.length }),
    returnTo(id) {
      const { held = view, length = view.length } = marks.get(id) ?? {};
      if (held !== view || length !== view.length) replaceView(held.slice(0, length));
    },
    close: conversation.close,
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
