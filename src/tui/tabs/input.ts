/** The Input tab: all that the model was sent, and what each part of it cost. */
import type { Turn } from "../../trace/events.ts";
import { describeCall, estimateTokens, type Input, type Message } from "../../trace/message.ts";
import { compact, counted } from "../../trace/text.ts";
import { accent, bad, faint, line, strong, warn } from "../text/cells.ts";
import { type Rows, wrap } from "../text/flow.ts";
import { callRows, heading, type Tab, type TabProps, TEXT_HINTS } from "./parts.ts";

function textsOf({ text, reasoning = "", toolCalls = [] }: Message): string[] {
  return [text, reasoning, ...toolCalls.map(describeCall)];
}

function tokensOf(message: Message): number {
  return textsOf(message).reduce((sum, text) => sum + estimateTokens(text), 0);
}

function tokensBySection({ messages, tools }: Input): Map<string, number> {
  const sections = new Map<string, number>();
  for (const message of messages) {
    const name = message.section ?? (message.role === "tool" ? "results" : message.role);
    sections.set(name, (sections.get(name) ?? 0) + tokensOf(message));
  }
  return tools?.length ? sections.set("tools", estimateTokens(JSON.stringify(tools))) : sections;
}

function* costs({ input, usage }: Turn, width: number): Rows {
  const sections = [...tokensBySection(input)];
  const total = sections.reduce((sum, [, tokens]) => sum + tokens, 0);
  const reported = usage?.input === undefined ? `about ${counted(total, "token")}` : counted(usage.input, "token");
  yield* wrap([strong(reported), faint(` in ${counted(input.messages.length, "message")}, by section:`)], width);
  const cells = Math.min(width - 18, 40);
  for (const [name, tokens] of sections) {
    const bar = "▇".repeat(Math.round((tokens / (total || 1)) * cells));
    yield line(`  ${name.padEnd(9)}${`~${compact(tokens)}`.padStart(6)} `, accent(bar));
  }
}

function titleOf({ role, sentAs, section, toolName }: Message): string {
  return [sentAs ?? role, section ?? toolName].filter(Boolean).join(": ");
}

function* messageRows(message: Message, width: number): Rows {
  const { text, reasoning, images = [], toolCalls = [], callId, isError } = message;
  const facts = faint(`  ${callId ? `${callId}  ` : ""}~${counted(tokensOf(message), "token")}`);
  yield heading([accent(titleOf(message)), bad(isError ? " error" : ""), facts], width);
  if (reasoning) yield* wrap(faint(reasoning), width);
  if (text) yield* wrap(text, width);
  for (const { mime = "", blob, url } of images) yield* wrap(faint(`(image ${mime} ${blob ?? url ?? ""})`), width);
  for (const call of toolCalls) yield* callRows(call, width);
}

/** A search finds a message in the turn that first sent it, so the match is in what the history has just gained. */
function oldMessagesBefore(query: string, messages: Message[]): number {
  const start = Math.max(
    messages.findLastIndex(({ role }) => role === "assistant"),
    0,
  );
  const texts = messages.slice(start).flatMap(textsOf);
  return texts.some((text) => text.toLowerCase().includes(query.toLowerCase())) ? start : 0;
}

function* rows({ run, turn: number, query, width }: TabProps): Rows {
  const turn = run.turn(number);
  const { messages, tools = [], params } = turn.input;
  const { fidelity, fidelityNote } = run.header;
  if (fidelity !== "exact")
    yield* wrap(warn(`This input is ${fidelity}${fidelityNote ? `: ${fidelityNote}` : "."}`), width);
  yield* costs(turn, width);
  const skipped = query ? oldMessagesBefore(query, messages) : 0;
  if (skipped > 0)
    yield* wrap(faint(`… ${counted(skipped, "earlier message")}, folded until Esc ends the search`), width);
  for (const message of messages.slice(skipped)) yield* messageRows(message, width);
  for (const { name, description, parameters } of tools) {
    yield heading([accent("tool definition "), name], width);
    if (description) yield* wrap(description, width);
    if (parameters) yield* wrap(faint(JSON.stringify(parameters)), width);
  }
  if (params) {
    yield heading(accent("parameters"), width);
    yield* wrap(JSON.stringify(params, null, 2), width);
  }
  if (turn.http) {
    yield heading([accent("request body "), `${turn.http.method} ${turn.http.path}`], width);
    yield* wrap(run.requestBody(number) ?? "", width);
  }
}

export const inputTab: Tab = { about: "All that the model was sent, with tokens per section", hints: TEXT_HINTS, rows };
