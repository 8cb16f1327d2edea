/** Counts what a value holds of a run by the look of it, whatever its format, to say what was lost with it. */
import { counted } from "../../trace/text.ts";
import { isObject, type JsonObject } from "../../wire/json.ts";

export type Census = { replies: number; calls: number; results: number };

const NAMES = ["name", "tool", "toolName", "tool_name", "function_name"];
const ARGUMENTS = ["arguments", "args", "input", "tool_input"];
const CALL_IDS = ["call_id", "callId", "callID", "tool_call_id", "toolCallId", "tool_use_id", "source_call_id"];
const OUTPUTS = ["content", "output", "result", "observation"];

const has = (object: JsonObject, keys: string[]) => keys.some((key) => (object[key] ?? undefined) !== undefined);

function kindOf(object: JsonObject): keyof Census | undefined {
  if (NAMES.some((key) => typeof object[key] === "string") && has(object, ARGUMENTS)) return "calls";
  if (object.functionResponse || (has(object, CALL_IDS) && has(object, OUTPUTS))) return "results";
  const speaker = [object.role, object.type, object.source].find((word) => typeof word === "string");
  return /^\W*(?:assistant|model|ai|agent|gemini)\W*$/i.test(speaker ?? "") ? "replies" : undefined;
}

export function takeCensus(value: unknown, census: Census = { replies: 0, calls: 0, results: 0 }): Census {
  function visit(inner: unknown, isInReply: boolean): void {
    if (typeof inner !== "object" || inner === null) return;
    const kind = isObject(inner) ? kindOf(inner) : undefined;
    if (kind && !(kind === "replies" && isInReply)) census[kind]++;
    // Arguments and results may hold anything.
    if (kind === "calls" || kind === "results") return;
    for (const child of Object.values(inner)) visit(child, isInReply || kind === "replies");
  }
  visit(value, false);
  return census;
}

/** `2 model replies, 1 tool call`, or nothing for an empty census. */
export function describeCensus({ replies, calls, results }: Census): string {
  const parts = [
    replies && counted(replies, "model reply", "model replies"),
    calls && counted(calls, "tool call"),
    results && counted(results, "tool result"),
  ];
  return parts.filter(Boolean).join(", ");
}
