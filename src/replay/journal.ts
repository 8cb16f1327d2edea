/** A replay's own run: one turn for each sample, which is what lets an interrupted replay go on where it stopped. */
import { fstatSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { explainFailure } from "../model/failure.ts";
import type { Model } from "../model/models.ts";
import type { RunDraft } from "../trace/draft.ts";
import { TRACE_FILE, type TurnEvent } from "../trace/events.ts";
import { isAlive } from "../trace/files.ts";
import { readLines, withFile } from "../trace/reader.ts";
import type { StoredRun } from "../trace/run.ts";
import { createRun, type RunWriter, reopenRun } from "../trace/writer.ts";
import type { ModelResult, Variant } from "./result.ts";

/** What is kept of a stored sample. */
export type Sample = Pick<TurnEvent, "provider" | "model" | "reply" | "error" | "attempts">;

export type ReplayOf = NonNullable<TurnEvent["replayOf"]>;

/** One sample's place in an experiment. */
export type Slot = ReplayOf & { variant: Variant };

export type Unfinished = { id: string; samples: Map<string, Sample> };

const PREFIX = "replay";
/** Holds the id of the process that is writing the run. */
const LOCK_FILE = "writer.pid";

export function keyOf({ turn, model, variant, sample }: ReplayOf): string {
  return `${turn} ${variant} ${sample} ${model}`;
}

/** The answered samples of the same experiment, if it was started, never finished, and is not running now. */
export function findUnfinished(dir: string, fingerprint: string): Unfinished | undefined {
  for (const id of attempted(() => readdirSync(dir)) ?? []) {
    if (!id.startsWith(`${PREFIX}-`) || isBeingWritten(join(dir, id))) continue;
    const samples = attempted(() => withFile(join(dir, id, TRACE_FILE), (fd) => samplesIn(fd, fingerprint)));
    if (samples) return { id, samples };
  }
  return undefined;
}

function samplesIn(fd: number, fingerprint: string): Map<string, Sample> | undefined {
  const samples = new Map<string, Sample>();
  for (const { event, offset } of readLines(fd, 0, fstatSync(fd).size)) {
    if (offset === 0 && (event?.type !== "run" || event.options?.fingerprint !== fingerprint)) return undefined;
    if (event?.type === "end" && event.status === "done") return undefined;
    if (event?.type === "turn" && event.replayOf && event.reply) samples.set(keyOf(event.replayOf), sampleOf(event));
  }
  return samples.size > 0 ? samples : undefined;
}

export function sampleOf({ provider, model, reply, error, attempts }: Sample): Sample {
  return { provider, model, reply, error, attempts };
}

/** The last error among them, if there was one. */
export function failureOf(samples: Sample[]): ModelResult["failure"] {
  const { error, attempts = [], ...call } = samples.findLast((sample) => sample.error) ?? {};
  const failure = explainFailure({ ...call, error, attempts });
  return failure && error && { ...failure, kind: error.kind };
}

/** What was dropped or invented to suit the provider, each kind once. */
export function notesOf(samples: Sample[]): string[] {
  return [...new Set(samples.flatMap(({ attempts = [] }) => attempts.flatMap(({ notes = [] }) => notes)))];
}

/** The header of an experiment on `source`. Its `settings` hold the fingerprint by which it is found again. */
export function headerFor(
  source: StoredRun,
  turn: number | undefined,
  { dir, models }: { dir: string; models: Model[] },
  settings: { fingerprint: string; [name: string]: unknown },
): RunDraft {
  const isStored = dirname(source.path) === resolve(dir, source.id);
  return {
    source: "replay",
    timestamp: new Date().toISOString(),
    task: source.header.task,
    model: models.map(({ name }) => name).join(","),
    fidelity: "exact",
    parent: { run: isStored ? source.id : source.path, digest: source.digest(), turn },
    options: settings,
  };
}

/** Goes on with the run `resumed`, or starts one. Until it is closed, no other replay takes it for interrupted. */
export function openJournal(dir: string, source: string, header: RunDraft, resumed?: string): RunWriter {
  const writer = resumed ? reopenRun(resumed, { dir }) : createRun(`${PREFIX} ${source}`, header, { dir });
  const lock = join(dirname(writer.path), LOCK_FILE);
  writeFileSync(lock, String(process.pid), { mode: 0o600 });
  return {
    ...writer,
    close() {
      writer.close();
      rmSync(lock, { force: true });
    },
  };
}

function isBeingWritten(folder: string): boolean {
  return isAlive(Number(attempted(() => readFileSync(join(folder, LOCK_FILE), "utf8"))));
}

/** A folder that cannot be read holds nothing to resume. */
function attempted<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
