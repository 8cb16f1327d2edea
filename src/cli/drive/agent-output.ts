/** How a run of our agent looks in a terminal: one line a turn, then how it ended. */
import type { AgentOptions, AgentResult } from "../../agent/options.ts";
import { labelOf } from "../../model/label.ts";
import type { Effect, OutcomeEvent, TurnEvent } from "../../trace/events.ts";
import type { ToolCall } from "../../trace/message.ts";
import { counted, excerpt } from "../../trace/text.ts";
import { print, type Styled, styled } from "../output.ts";
import { type CallPrinter, createCallPrinter } from "./call-output.ts";

export type AgentPrinter = CallPrinter & Required<Pick<AgentOptions, "onEvent">>;

const ACTION_WIDTH = 46;
const OUTCOME_WIDTH = 110;

/** Without the change `signal`, a line must not read as if the model knew what its action did. */
export function createAgentPrinter(say: (...pieces: Styled[]) => void, signal = true): AgentPrinter {
  let pending: TurnEvent | undefined;
  let model: string | undefined;

  /** A line for each call, the first of which has the turn's number. */
  function sayTurn(outcome?: OutcomeEvent): void {
    if (!pending) return;
    const actions = pending.reply?.toolCalls.map(describeAction) ?? [];
    for (const [at, words] of (actions.length > 0 ? actions : ["(no call)"]).entries()) {
      const [action, result] = [excerpt(words, ACTION_WIDTH), outcome?.results[at]];
      const effect = actions.length > 1 ? result?.effect : outcome?.effect;
      say(
        styled("dim", String(at === 0 ? pending.turn : "").padStart(3)),
        "  ",
        ...(result ? [action.padEnd(ACTION_WIDTH + 2), describeResult(result, effect, signal)] : [action]),
      );
    }
    pending = undefined;
  }

  return {
    ...createCallPrinter(),
    onEvent(event) {
      if (event.type !== "turn") return sayTurn(event.type === "outcome" ? event : undefined);
      if (event.reply && event.model !== model) {
        model = event.model;
        say(styled("dim", `     model: ${labelOf(model ?? "")}`));
      }
      pending = event;
    },
  };
}

function describeAction({ name, args, target }: ToolCall): string {
  const shown = Object.entries(typeof args === "object" ? (args ?? {}) : {})
    .filter(([key, value]) => key !== "plan" && key !== "note" && !(key === "ref" && target) && value !== false)
    .map(([key, value]) => (value === true ? key : JSON.stringify(value)));
  return [name, ...(name === "done" ? [] : shown), ...(target ? [target] : [])].join(" ");
}

function describeResult(result: OutcomeEvent["results"][number], effect: Effect | undefined, signal: boolean): Styled {
  if (result.skipped) return styled("dim", excerpt(result.text, OUTCOME_WIDTH));
  if (result.isError)
    return styled("red", excerpt(result.refused ? "refused by the guard" : `error: ${result.text}`, OUTCOME_WIDTH));
  if (effect && !signal) return styled("dim", excerpt(`(not told) ${effect.summary}`, OUTCOME_WIDTH));
  return styled(effect?.changed ? "green" : "yellow", excerpt(effect?.summary ?? "", OUTCOME_WIDTH));
}

export function printResult({ run, status, turns, answer, reason }: AgentResult): void {
  print(
    "\n",
    styled(status === "done" ? "green" : "red", status),
    ` after ${counted(turns, "turn")}`,
    reason ? `. ${reason}` : "",
  );
  if (answer !== null) print(styled("bold", answer));
  print(styled("dim", `Look into it with: turnscope view ${run}`));
}
