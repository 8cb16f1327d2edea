import { answererOf } from "../../model/label.ts";
import * as queries from "../../runs/queries.ts";
import type { Run } from "../../runs/run.ts";
import { openStore } from "../../runs/store.ts";
import { UserError } from "../../trace/errors.ts";
import type { Attempt, Turn } from "../../trace/events.ts";
import { describeCall, type Message, type Reply, tokensInMessage } from "../../trace/message.ts";
import { counted } from "../../trace/text.ts";
import type { RunFlags } from "../arguments.ts";
import { openRun } from "../open.ts";
import { note, print, printAll, printJson, type Styled, styled, writeOutput } from "../output.ts";

export async function show(ref: string, number: number, flags: RunFlags & { raw?: boolean }): Promise<void> {
  const run = await openRun(ref, flags);
  const turn = run.turn(number);
  if (flags.raw) printRaw(run, turn, flags.json);
  else if (flags.json) printJson({ run: run.id, fidelity: run.header.fidelity, ...turn, http: undefined });
  else printTurn(run, turn);
}

function printRaw(run: Run, { turn, http }: Turn, json?: boolean): void {
  const request = run.requestBody(turn);
  if (!http || request === undefined) {
    throw new UserError(`Turn ${turn} of ${run.id} was not recorded on the wire.`, "Leave out --raw to see its input.");
  }
  if (json) printJson({ ...http, request, requestBase: undefined });
  else if (process.stdout.isTTY) print(request);
  else writeOutput(Buffer.from(request, http.encoding ?? "utf8"));
}

function printTurn({ id, turnCount, header }: Run, turn: Turn): void {
  const { input, reply, error, attempts = [], outcome } = turn;
  print(styled("bold", `${id}, turn ${turn.turn} of ${turnCount}`), "  ", factsOf(turn));
  if (header.fidelity !== "exact") {
    print(styled("yellow", `The input is ${header.fidelity}${header.fidelityNote ? `: ${header.fidelityNote}` : "."}`));
  }
  if (input.tools?.length) printPart("tools", input.tools.map(({ name }) => name).join(", "));
  printAll(input.messages.map((message) => partOf(titleOf(message), bodyOf(message))));
  if (attempts.length > 1) printPart("attempts", attempts.map(describeAttempt).join("\n"));
  if (reply) printPart("reply", bodyOf(reply));
  if (error) printPart(`error (${error.kind})`, [error.message, error.failedGeneration].filter(Boolean).join("\n"));
  for (const { text, isError, refused } of outcome?.results ?? []) {
    printPart(refused ? "refused" : isError ? "result (error)" : "result", text);
  }
  if (outcome?.effect) printPart("what really happened", outcome.effect.summary);
  if (outcome?.warning) printPart("guard", outcome.warning);
}

function printPart(title: string, body: string): void {
  print(...partOf(title, body));
}

function partOf(title: string, body: string): Styled[] {
  return ["\n", styled("cyan", `── ${title}`), "\n", body];
}

function factsOf(turn: Turn): string {
  const { timestamp, usage, latencyMs } = turn;
  return [
    timestamp,
    answererOf(turn),
    usage?.input !== undefined && `${counted(usage.input, "token")} in`,
    usage?.output !== undefined && `${usage.output} out`,
    latencyMs !== undefined && `${Math.round(latencyMs)} ms`,
  ]
    .filter(Boolean)
    .join("  ");
}

function titleOf(message: Message): string {
  const { role, section, toolName } = message;
  return `${[role, section ?? toolName].filter(Boolean).join(": ")} (about ${counted(tokensInMessage(message), "token")})`;
}

function bodyOf({ text, reasoning, toolCalls = [], images = [] }: (Reply & Pick<Message, "images">) | Message): string {
  return [
    reasoning && `(reasoning) ${reasoning}`,
    text,
    ...images.map(({ blob, url }) => `(image) ${blob ?? url ?? ""}`),
    ...toolCalls.map((call) => `→ ${describeCall(call)}`),
  ]
    .filter(Boolean)
    .join("\n");
}

function describeAttempt({ provider, model, error }: Attempt, at: number): string {
  return `${at + 1}. ${answererOf({ provider, model })}: ${error ? `${error.kind}, ${error.message}` : "answered"}`;
}

export async function search(text: string, ref: string | undefined, flags: RunFlags): Promise<void> {
  const warn = (warning: string) => note(styled("yellow", warning));
  const { runs, matches } =
    ref === undefined
      ? await queries.searchAll(openStore(), text, warn)
      : { runs: 1, matches: queries.search(await openRun(ref, flags), text) };
  if (flags.json) return printJson({ text, matches });
  for (const { run, turn, where, excerpt } of matches) {
    print(styled("magenta", run), " ", styled("green", `turn ${turn}`), " ", styled("dim", `${where}:`), " ", excerpt);
  }
  note(styled("dim", `${counted(matches.length, "match", "matches")} in ${counted(runs, "run")}.`));
}
