import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type ReadOptions, readLog } from "../../src/formats/read.ts";
import type { Draft, OutcomeDraft, RunDraft, TurnDraft } from "../../src/trace/draft.ts";
import { tempFolder } from "../support/folders.ts";

export type ReadTurn = TurnDraft & { outcome?: OutcomeDraft };
type ReadRun = { header: RunDraft; turns: ReadTurn[]; drafts: Draft[]; closes: number };

const folder = tempFolder();
let files = 0;

export const jsonl = (records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

export function saved(content: string | Buffer) {
  const path = join(folder, `log-${++files}`);
  writeFileSync(path, content);
  return path;
}

/** Every run of a file, with each turn's whole input and its outcome. */
export async function readPath(path: string, options?: ReadOptions) {
  const runs: ReadRun[] = [];
  const warnings: string[] = [];
  function startRun(header: RunDraft) {
    const run: ReadRun = { header, turns: [], drafts: [], closes: 0 };
    runs.push(run);
    return { append: (draft: Draft) => append(run, draft), close: () => void run.closes++ };
  }
  await readLog(path, { startRun, warn: (text) => warnings.push(text) }, options);
  const [{ header, turns, drafts }] = runs;
  return { runs, header, turns, drafts, warnings, end: drafts.find(({ type }) => type === "end") };
}

function append({ turns, drafts }: ReadRun, draft: Draft) {
  drafts.push(draft);
  if (draft.type === "outcome") turns[(draft.turn ?? turns.length) - 1].outcome = draft;
  if (draft.type !== "turn") return;
  const kept = draft.keep ? turns[(draft.previous ?? turns.length) - 1].input.messages.slice(0, draft.keep) : [];
  turns.push({ ...draft, input: { ...draft.input, messages: [...kept, ...draft.input.messages] } });
}

/** Records are saved a line each; text and bytes as they are. */
export function read(content: unknown[] | string | Buffer, map?: Record<string, string>) {
  return readPath(saved(Array.isArray(content) ? jsonl(content) : content), { map });
}

/** A turn's input, a short line for each message. */
export function sent({ input }: ReadTurn) {
  return input.messages.map(({ role, text, toolCalls = [] }) =>
    [`${role}:`, text, ...toolCalls.map(({ name }) => `${name}()`)].filter(Boolean).join(" "),
  );
}

export const callsOf = ({ reply }: ReadTurn) => reply?.toolCalls.map(({ name, args }) => [name, args]);
