/** Writes small runs for the analysis to read, as lists of what was called and what came back. */
import { dirname } from "node:path";
import { createAnalyser } from "../../src/analysis/analyser.ts";
import { openStore } from "../../src/runs/store.ts";
import { readBlob } from "../../src/trace/blobs.ts";
import type { Draft, RunDraft, TurnDraft } from "../../src/trace/draft.ts";
import type { Effect, Turn } from "../../src/trace/events.ts";
import type { Message, Tool } from "../../src/trace/message.ts";
import { createRun } from "../../src/trace/writer.ts";
import { tempFolder } from "../support/folders.ts";
import { say, writeRun } from "../support/traces.ts";

export type Move = [name: string, args: unknown, result: string];

const dir = tempFolder();

export const times = <T>(count: number, make: (at: number) => T[]) =>
  Array.from({ length: count }, (_, at) => make(at)).flat();

type Chat = { task?: string; answer?: string; edit?: (messages: Message[], turn: number) => Message[] };

/** An agent that resends a growing history, and ends by answering. A move named `say` calls no tool. */
export function chat(
  moves: Move[],
  { task = "Do the task.", answer = "That is all.", edit = (messages) => messages }: Chat = {},
) {
  const history = [say("system", "You use tools."), say("user", task)];
  return [...moves, ["say", answer, ""] satisfies Move].map(([name, args, result], at): TurnDraft => {
    const input = { messages: edit([...history], at + 1) };
    const id = `call_${at + 1}`;
    const reply =
      name === "say" ? { text: String(args), toolCalls: [] } : { text: "", toolCalls: [{ id, name, args }] };
    if (name === "say") history.push(say("assistant", reply.text), say("user", result));
    else history.push({ role: "assistant", ...reply }, { role: "tool", callId: id, toolName: name, text: result });
    return { type: "turn", input, reply, usage: { input: 90, output: 10 } };
  });
}

export function effectOf(state: string, change?: [attribute: string, before: string, after: string]): Effect {
  if (!change) return { changed: false, summary: "UNCHANGED", changes: [], state };
  const [attribute, before, after] = change;
  const changes = [{ element: 'button "Options"', attribute, before, after }];
  return { changed: true, summary: `CHANGED: ${attribute} ${before} → ${after}`, changes, state };
}

/** Our own agent clicking one button: each turn shows a page view, and has an effect. */
export function clicks(steps: [view: string, effect: Effect][], { signal = false } = {}): Draft[] {
  return steps.flatMap(([view, effect], at): Draft[] => {
    const line = steps[at - 1]?.[1].summary ?? "No action yet.";
    const messages: Message[] = [
      say("system", "You drive a browser."),
      { role: "user", section: "task", text: "Open the options." },
      { role: "user", section: "history", text: times(at, (step) => [`${step + 1}. click e7`]).join("\n") },
      ...(signal ? [{ role: "user", section: "change", text: line } as const] : []),
      { role: "user", section: "page", text: view },
    ];
    const call = { name: "click", args: { ref: "e7", note: `Try ${"again ".repeat(at)}` }, target: 'button "Options"' };
    return [
      {
        type: "turn",
        input: { messages },
        reply: { text: "", toolCalls: [call] },
        world: { kind: "snapshot", pruner: "naive" },
      },
      { type: "outcome", results: [{ text: "Clicked." }], effect },
    ];
  });
}

export function analyse(drafts: Draft[], header: Partial<RunDraft> = {}, afterEach?: (report: () => unknown) => void) {
  const writer = createRun("test", { source: "record", fidelity: "exact", ...header }, { dir, bulk: true });
  const analyser = createAnalyser((name) => readBlob(dirname(writer.path), name));
  analyser.add({ type: "run", version: 1, id: writer.id, source: "record", fidelity: "exact", ...header });
  for (const draft of drafts) {
    analyser.add(writer.append(draft));
    afterEach?.(analyser.report);
  }
  writer.close();
  return analyser.report();
}

/** `["loop 1-4", "blind-spot 1-4"]`. */
export function findingsOf(drafts: Draft[], header?: Partial<RunDraft>) {
  return analyse(drafts, header).findings.map(({ kind, firstTurn, lastTurn }) => `${kind} ${firstTurn}-${lastTurn}`);
}

/** As `findingsOf`, with each loop's cause and without the notes: `["loop 1-4 (error)"]`. */
export function faultsOf(drafts: Draft[], header?: Partial<RunDraft>) {
  return analyse(drafts, header)
    .findings.filter(({ severity }) => severity === "fault")
    .map(
      ({ kind, firstTurn, lastTurn, cause }) => `${kind} ${firstTurn}-${lastTurn}${cause ? ` (${cause.kind})` : ""}`,
    );
}

/** The turns, each with these fields added. */
export const withEach = (turns: TurnDraft[], more: (turn: TurnDraft, at: number) => Partial<TurnDraft> | false) =>
  turns.map((turn, at) => ({ ...turn, ...more(turn, at) }));

export const offering = (turns: TurnDraft[], ...tools: Tool[]) =>
  withEach(turns, ({ input }) => ({ input: { ...input, tools } }));

export const read = (name: string): Move => ["read_file", { path: name }, `All that is written in the file ${name}.`];

export function stored(drafts: Draft[]) {
  return openStore(dir).open(writeRun(dir, drafts).id);
}

export function turnOf(turn: number, messages: Message[], more: Partial<Turn> = {}): Turn {
  return { turn, previous: turn - 1 || null, input: { messages }, ...more };
}
