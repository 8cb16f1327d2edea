/** Magentic-One's log. It shows the orchestrator's model calls; each order to another agent is read as a tool call. */
import * as z from "zod";
import { defined, isObject } from "../../../wire/json.ts";
import type { Format, ReadContext } from "../../format.ts";
import * as maybe from "../../shared/maybe.ts";
import { said } from "../../shared/messages.ts";
import type { Ending } from "../../shared/run.ts";
import { type Team, teamFormat } from "./team.ts";

const Entry = z
  .union([
    z.object({ role: z.string(), content: maybe.text, timestamp: maybe.time }),
    z.object({ source: z.string(), message: maybe.text, timestamp: maybe.time, type: maybe.string }),
    z.object({ type: z.literal("LLMCallEvent") }),
  ])
  .transform((its) => {
    if ("role" in its) return [{ by: its.role, text: its.content, timestamp: its.timestamp }];
    // The web surfer's own notes are shown to no model.
    return "source" in its && its.type !== "WebSurferEvent"
      ? [{ by: its.source, text: its.message, timestamp: its.timestamp }]
      : [];
  });

const THOUGHT = "Orchestrator (thought)";
const ORDER = /^Orchestrator \(-> (.+)\)$/;
const BY_MODEL = /^(?:Updated Ledger|Initial plan|New plan):/;

export const magenticOne: Format = teamFormat({
  name: "magentic-one",
  title: "Magentic-One",
  threadsIn: ({ history, messages }) => [history, messages],
  isThread: (messages) => messages.some((raw) => isObject(raw) && (raw.role ?? raw.source) === THOUGHT),
  read,
});

function read(context: ReadContext, team: Team, raws: unknown[]): Ending | undefined {
  const entries = context.parseEach(Entry, raws, "message").flat();
  let asked: { id: string; name: string } | undefined;
  for (const [at, { by, text, timestamp }] of entries.entries()) {
    const name = ORDER.exec(by)?.[1];
    if (by === THOUGHT && BY_MODEL.test(text)) team.reply({ timestamp, reply: { text, toolCalls: [] } });
    else if (name) {
      asked = { id: `order_${at + 1}`, name };
      const call = { reply: { text: "", toolCalls: [{ ...asked, args: { instruction: text } }] } };
      if (!team.extend(call)) team.reply({ timestamp, ...call });
    } else if (!by.startsWith("Orchestrator (")) {
      team.tell(asked ? [{ role: "tool", text, callId: asked.id, toolName: asked.name }] : said("user", text));
      team.settle();
      asked = undefined;
    }
  }
  const answer = /^FINAL ANSWER: (.*)/m.exec(entries.at(-1)?.text ?? "")?.[1];
  const stop = entries.findLast(
    ({ by, text }) => by.startsWith("Orchestrator (") && /^(?:Max |Replan counter)/.test(text),
  );
  if (!stop) return answer === undefined ? undefined : { status: "done", answer };
  return defined({
    status: stop.text.startsWith("Max") ? "limit" : "failed",
    reason: stop.text.split("\n", 1)[0],
    answer,
  });
}
