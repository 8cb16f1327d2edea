/** The Reply tab: what the model answered, how many tries that took, and what came of it. */
import { answererOf } from "../../model/label.ts";
import type { Run } from "../../runs/run.ts";
import type { Attempt, CallError, ToolResult, Turn } from "../../trace/events.ts";
import { counted } from "../../trace/text.ts";
import { accent, bad, faint, good, line, strong, warn } from "../text/cells.ts";
import { type Rows, wrap } from "../text/flow.ts";
import { callRows, duration, heading, type Tab, type TabProps, TEXT_HINTS } from "./parts.ts";

function facts(turn: Turn, width: number): Rows {
  const { usage = {}, latencyMs, reply } = turn;
  const name = answererOf(turn);
  const figures = [
    usage.input !== undefined && `${counted(usage.input, "token")} in`,
    usage.cached && `${usage.cached} cached`,
    usage.output !== undefined && `${usage.output} out`,
    latencyMs !== undefined && duration(latencyMs),
  ];
  const finish = reply?.finish && reply.finish !== "stop" ? `  ended by ${reply.providerFinish ?? reply.finish}` : "";
  return wrap([strong(name || "Unknown model"), faint(`  ${figures.filter(Boolean).join(", ")}`), warn(finish)], width);
}

function describeError({ kind, status, message }: CallError): string {
  return `${kind}${status ? ` (${status})` : ""}: ${message}`;
}

function* attemptRows(attempts: Attempt[], width: number): Rows {
  for (const [at, { provider, model, error, waitMs, notes = [] }] of attempts.entries()) {
    const outcome = error ? bad(describeError(error)) : good("answered");
    const wait = faint(waitMs ? `  then waited ${duration(waitMs)}` : "");
    yield* wrap([`${answererOf({ provider, model })}  `, outcome, wait], width, [faint(`${at + 1}. `)]);
    for (const note of notes) yield* wrap(faint(note), width, line("   "));
  }
}

/** A log has no outcome of its own: its results are what follows the reply in the next input. */
function resultsOf({ outcome, turn }: Turn, run: Run): ToolResult[] {
  if (outcome?.results.length) return outcome.results;
  const next = run.next(turn);
  const messages = next === undefined ? [] : run.turn(next).input.messages;
  const replyAt = messages.findLastIndex(({ role }) => role === "assistant");
  const answers = replyAt < 0 ? [] : messages.slice(replyAt + 1);
  return answers.map(({ text, toolName, role, isError }) => ({ text, isError, name: toolName ?? `from ${role}` }));
}

function* rows({ run, turn: number, width }: TabProps): Rows {
  const turn = run.turn(number);
  const { reply, error, attempts = [], outcome } = turn;
  function* part(title: string, body: Rows, name = ""): Rows {
    yield heading([accent(title), faint(name && ` ${name}`)], width);
    yield* body;
  }

  yield* facts(turn, width);
  for (const call of reply?.toolCalls ?? []) yield* part("call", callRows(call, width));
  if (reply?.reasoning) yield* part("reasoning", wrap(faint(reply.reasoning), width));
  if (reply?.text) yield* part("text", wrap(reply.text, width));
  if (error) yield* part("error", wrap(bad(describeError(error)), width));
  if (error?.failedGeneration) yield* part("what the provider rejected", wrap(error.failedGeneration, width));
  for (const { text, name, isError, refused } of resultsOf(turn, run)) {
    const title = refused ? "refused" : isError ? "failed" : "result";
    yield* part(title, wrap(title === "result" ? text : bad(text), width), name);
  }
  if (outcome?.effect) yield* part("what really happened", wrap(outcome.effect.summary, width));
  if (outcome?.warning) yield* part("guard", wrap(warn(outcome.warning), width));
  if (attempts.length > 0) yield* part("attempts", attemptRows(attempts, width));
}

export const replyTab: Tab = { about: "Reasoning, calls, results and attempts", hints: TEXT_HINTS, rows };
