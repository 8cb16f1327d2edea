/** The Input tab: all that the model was sent, and what each part of it cost. */
import type { BlamedPart, PartKind } from "../../replay/why/result.ts";
import type { Turn } from "../../trace/events.ts";
import {
  describeCall,
  estimateTokens,
  type Input,
  type Message,
  type Tool,
  tokensInMessage,
} from "../../trace/message.ts";
import { compact, counted } from "../../trace/text.ts";
import { accent, bad, faint, line, strong, warn } from "../text/cells.ts";
import { type Rows, wrap } from "../text/flow.ts";
import { callRows, heading, type Tab, type TabProps, TEXT_HINTS } from "./parts.ts";
import { blamedRows, markedText, type Spot, searchesOf } from "./why.ts";

function textsOf({ text, reasoning = "", toolCalls = [] }: Message): string[] {
  return [text, reasoning, ...toolCalls.map(describeCall)];
}

function tokensBySection({ messages, tools }: Input): Map<string, number> {
  const sections = new Map<string, number>();
  for (const message of messages) {
    const name = message.section ?? (message.role === "tool" ? "results" : message.role);
    sections.set(name, (sections.get(name) ?? 0) + tokensInMessage(message));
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

/** `at` is the message's place in the input. */
function* messageRows(message: Message, at: number, causes: BlamedPart[], width: number): Rows {
  const { text, reasoning, images = [], toolCalls = [], callId, isError } = message;
  const facts = faint(`  ${callId ? `${callId}  ` : ""}~${counted(tokensInMessage(message), "token")}`);
  const spots = causes.flatMap((cause) =>
    cause.places.flatMap(({ message, start = 0, end = 0 }) => (message === at ? { start, end, cause } : [])),
  );
  const ofKind = (kind: PartKind) => spots.filter(({ cause }) => cause.kind === kind);
  const orBlamed = (shown: string, blaming: Spot[], plain: Rows) =>
    blaming.length > 0
      ? blamedRows(
          shown,
          blaming.map(({ cause }) => cause),
          causes,
          width,
        )
      : plain;

  yield heading([accent(titleOf(message)), bad(isError ? " error" : ""), facts], width);
  if (reasoning) yield* wrap(faint(reasoning), width);
  yield* markedText(text, ofKind("text"), causes, width);
  for (const { mime = "", blob, url } of images) {
    const shown = `(image ${mime} ${blob ?? url ?? ""})`;
    yield* orBlamed(shown, ofKind("image"), wrap(faint(shown), width));
  }
  for (const call of toolCalls) {
    const blaming = ofKind("call").filter(({ cause }) => cause.text === describeCall(call));
    yield* orBlamed(describeCall(call), blaming, callRows(call, width));
  }
}

function* toolRows({ name, description = "", parameters }: Tool, causes: BlamedPart[], width: number): Rows {
  const own = causes.filter(({ places }) => places.some(({ tool }) => tool === name));
  const [whole, lines] = [own.filter(({ kind }) => kind === "tool"), own.filter(({ kind }) => kind === "text")];
  const spotsIn = (text: string, spell: (line: string) => string) =>
    lines.flatMap((cause) => {
      const start = text.indexOf(spell(cause.text));
      return start < 0 ? [] : { start, end: start + spell(cause.text).length, cause };
    });
  yield heading([accent("tool definition "), name], width);
  if (whole.length > 0) yield* blamedRows(`(that ${name} is offered)`, whole, causes, width);
  yield* markedText(description, spotsIn(description, String), causes, width);
  if (!parameters) return;
  const schema = JSON.stringify(parameters);
  const spots = spotsIn(schema, (text) => JSON.stringify(text).slice(1, -1));
  yield* spots.length > 0 ? markedText(schema, spots, causes, width) : wrap(faint(schema), width);
}

/** What the newest search of this turn that found anything blames. A search's own turns are its samples, and have none. */
function causesAt(props: TabProps): BlamedPart[] {
  if (props.run.header.source === "replay") return [];
  return searchesOf(props).find(({ turn, causes }) => turn === props.turn && causes.length > 0)?.causes ?? [];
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

function* rows(props: TabProps): Rows {
  const { run, turn: number, query, width } = props;
  const causes = causesAt(props);
  const turn = run.turn(number);
  const { messages, tools = [], params } = turn.input;
  const { fidelity, fidelityNote } = run.header;
  if (fidelity !== "exact")
    yield* wrap(warn(`This input is ${fidelity}${fidelityNote ? `: ${fidelityNote}` : "."}`), width);
  if (causes.length > 0)
    yield* wrap([bad("What this turn's decision rests on is marked ▶. "), faint("n goes to it.")], width);
  yield* costs(turn, width);
  const skipped = query ? oldMessagesBefore(query, messages) : 0;
  if (skipped > 0)
    yield* wrap(faint(`… ${counted(skipped, "earlier message")}, folded until Esc ends the search`), width);
  for (const [at, message] of messages.entries()) if (at >= skipped) yield* messageRows(message, at, causes, width);
  for (const tool of tools) yield* toolRows(tool, causes, width);
  if (params) {
    yield heading(accent("parameters"), width);
    yield* wrap(JSON.stringify(params, null, 2), width);
  }
  if (turn.http) {
    yield heading([accent("request body "), `${turn.http.method} ${turn.http.path}`], width);
    yield* wrap(run.requestBody(number) ?? "", width);
  }
}

export const inputTab: Tab = {
  about: "All that the model was sent, with tokens per section, and the lines that `why` blames",
  hints: TEXT_HINTS,
  rows,
};
