/** The Reply tab: what the model answered, how many tries that took, and what came of it. */
import { resultsOf } from "../../analysis/steps/answers.ts";
import { answererOf } from "../../model/label.ts";
import type { Attempt, CallError, ToolResult, Turn } from "../../trace/events.ts";
import type { ToolCall } from "../../trace/message.ts";
import { counted, duration } from "../../trace/text.ts";
import { accent, bad, faint, good, line, type Span, strong, warn } from "../text/cells.ts";
import { type Rows, wrap } from "../text/flow.ts";
import { callRows, heading, type Tab, type TabProps, TEXT_HINTS } from "./parts.ts";

function facts(turn: Turn, width: number): Rows {
  const { usage = {}, latencyMs, reply } = turn;
  const name = answererOf(turn);
  const figures = [
    usage.input !== undefined && `${counted(usage.input, "token")} in`,
    usage.cached && counted(usage.cached, "cached", "cached"),
    usage.output !== undefined && counted(usage.output, "out", "out"),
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

/** The place of the call that a result answers, or -1. Results may come in any order, but then they have ids. */
function callOf({ callId, name }: ToolResult, at: number, calls: ToolCall[]): number {
  if (calls[at] && (callId ? calls[at].id === callId : !name || name === calls[at].name)) return at;
  return callId ? calls.findIndex(({ id }) => id === callId) : -1;
}

function fateOf({ skipped, refused, isError }: ToolResult): Span {
  if (skipped) return faint("not run");
  return refused ? warn("refused") : isError ? bad("failed") : accent("result");
}

/** Several calls are numbered, and each that did not simply work says so here, above what may be pages of results. */
function* callList(calls: ToolCall[], results: ToolResult[], width: number): Rows {
  yield heading(accent(calls.length > 1 ? counted(calls.length, "call") : "call"), width);
  for (const [at, call] of calls.entries()) {
    const result = results.find((each, place) => callOf(each, place, calls) === at);
    const fate =
      result?.isError || result?.skipped ? fateOf(result) : warn(result?.effect?.changed === false ? "no change" : "");
    yield* calls.length > 1 ? callRows(call, width, `${at + 1}. `, fate) : callRows(call, width);
  }
}

function* resultRows(results: ToolResult[], calls: ToolCall[], width: number): Rows {
  for (const [at, result] of results.entries()) {
    const { text, name, isError, skipped, effect } = result;
    const place = callOf(result, at, calls);
    const number = calls.length > 1 && place >= 0 ? `${place + 1}. ` : "";
    yield heading([accent(number), fateOf(result), faint(` ${name ?? calls[place]?.name ?? ""}`.trimEnd())], width);
    yield* wrap(skipped || !text ? faint(text || "(no text)") : isError ? bad(text) : text, width);
    if (effect) yield* wrap([faint("Really: "), effect.summary], width);
  }
}

function* rows({ run, turn: number, width }: TabProps): Rows {
  const turn = run.turn(number);
  const { reply, error, attempts = [], outcome } = turn;
  const next = run.next(number);
  const [calls, results] = [reply?.toolCalls ?? [], resultsOf(turn, next === undefined ? undefined : run.turn(next))];
  function* part(title: string, body: Rows): Rows {
    yield heading(accent(title), width);
    yield* body;
  }

  yield* facts(turn, width);
  if (calls.length > 0) yield* callList(calls, results, width);
  if (reply?.reasoning) yield* part("reasoning", wrap(faint(reply.reasoning), width));
  if (reply?.text) yield* part("text", wrap(reply.text, width));
  if (error) yield* part("error", wrap(bad(describeError(error)), width));
  if (error?.failedGeneration) yield* part("what the provider rejected", wrap(error.failedGeneration, width));
  yield* resultRows(results, calls, width);
  if (calls.length > 0 && results.length === 0 && !turn.replayOf && run.status !== "running")
    yield* part("result", wrap(faint("The log holds none."), width));
  if (outcome?.effect && !results.some(({ effect }) => effect))
    yield* part("what really happened", wrap(outcome.effect.summary, width));
  if (outcome?.warning) yield* part("guard", wrap(warn(outcome.warning), width));
  if (attempts.length > 0) yield* part("attempts", attemptRows(attempts, width));
}

export const replyTab: Tab = { about: "Reasoning, calls, results and attempts", hints: TEXT_HINTS, rows };
