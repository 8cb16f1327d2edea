/** Carries out a decision, unless it is unusable or the guard refuses it. */
import type { Guard } from "../analysis/repetition/guard.ts";
import type { Session } from "../browser/session.ts";
import type { OutcomeEvent, ToolResult } from "../trace/events.ts";
import type { ToolCall } from "../trace/message.ts";
import type { Decision } from "./tools.ts";

export type Acted = Pick<OutcomeEvent, "effect" | "warning"> & {
  result: ToolResult;
  /** The guard's evidence, when it ends the run. */
  stuck?: string;
};

export async function carryOut(
  decision: Exclude<Decision, { type: "done" }>,
  target: string | undefined,
  { session, guard }: { session: Session; guard?: Guard },
): Promise<Acted> {
  if (decision.type === "unusable") return { result: { text: decision.problem, isError: true } };

  const call: ToolCall = { ...decision.action, target };
  const ruling = guard?.check(call);
  if (ruling && ruling.verdict !== "allow") {
    const result = { text: ruling.message, isError: true, refused: true };
    const stuck = ruling.verdict === "stuck" ? [ruling.message, ...ruling.evidence].join("\n  ") : undefined;
    return { result, stuck };
  }

  const { text, isError, effect } = await session.act(decision.action);
  const warning = guard?.record(call, { result: text, isError, effect });
  return { result: { text, isError: isError || undefined }, effect, warning };
}

export const SKIPPED = "Only the first call of a reply is run, since it may change the page.";

/** Every call of a reply gets a result, even those that were not run. */
export function resultsFor(calls: ToolCall[], first: ToolResult): ToolResult[] {
  if (calls.length === 0) return [first];
  return calls.map(({ id, name }, at) => ({
    callId: id,
    name,
    ...(at === 0 ? first : { text: SKIPPED, isError: true }),
  }));
}
