/** Streams one log through the analyser, run by run. Nothing is written. */
import { basename, dirname } from "node:path";
import { createRecent } from "../../analysis/recent.ts";
import type { LogSink } from "../../formats/read.ts";
import { readBlob } from "../../trace/blobs.ts";
import { createEncoder, redactEvent } from "../../trace/encode.ts";
import { messageOf, UserError } from "../../trace/errors.ts";
import { FORMAT_VERSION, type RunEvent } from "../../trace/events.ts";
import { hashOf } from "../../trace/hash.ts";
import { createPacker } from "../../trace/history.ts";
import { createEventRestorer, readLines, withFile } from "../../trace/reader.ts";
import { createRedactor, keysIn } from "../../trace/redact.ts";
import { isNative } from "../folder.ts";
import type { Source } from "./files.ts";
import { holdsOutcomes } from "./outcomes/table.ts";
import { type ExaminedRun, type SummaryOptions, startSummary } from "./summary.ts";

/** `reason` says why the file has no runs. `isCrash`: that is no fact about the file, so it is tried again next time. */
export type Examined = { runs: ExaminedRun[]; reason?: string; isOutcomes?: boolean; isCrash?: boolean };

export type ExamineOptions = SummaryOptions & { map?: Record<string, string> };

type Warn = LogSink["warn"];

// The analyser looks back only at the worlds of a conversation's last few turns.
const KEPT_WORLD_CHARS = 32 << 20;
const MOST_WARNINGS = 3;
const LARGEST_TABLE = 8 << 20;

export async function examine(source: Source, options: ExamineOptions): Promise<Examined> {
  const { path, bytes } = source;
  const warnings: string[] = [];
  try {
    const read = isNative(path) ? readNative : readForeign;
    const runs = await read(source, options, (text) => void warnings.push(text));
    const [first] = runs;
    if (!first) return { runs, reason: "It holds no model calls, or only a replay's." };
    const more = warnings.length > MOST_WARNINGS ? [`And ${warnings.length - MOST_WARNINGS} more warnings.`] : [];
    if (warnings.length > 0) first.warnings = [...warnings.slice(0, MOST_WARNINGS), ...more];
    return { runs };
  } catch (error) {
    if (process.env.TURNSCOPE_DEBUG && !(error instanceof UserError)) throw error;
    if (bytes < LARGEST_TABLE && holdsOutcomes(path))
      return { runs: [], reason: "It holds outcomes, and no runs.", isOutcomes: true };
    return { runs: [], reason: messageOf(error).replaceAll(path, basename(path)) };
  }
}

function readNative({ path, bytes }: Source, options: ExamineOptions, warn: Warn): ExaminedRun[] {
  const run = startSummary((name) => readBlob(dirname(path), name), options);
  const restore = createEventRestorer();
  return withFile(path, (fd) => {
    let number = 0;
    for (const line of readLines(fd, 0, bytes)) {
      number++;
      if (line.problem) warn(`Skipped line ${number}: ${line.problem}.`);
      const event = restore(line.event);
      if (event?.type === "run" && event.source === "replay") return [];
      if (event) run.add(event);
    }
    return [run.finish()].filter(({ turns }) => turns > 0);
  });
}

async function readForeign({ path }: Source, options: ExamineOptions, warn: Warn): Promise<ExaminedRun[]> {
  const { readLog } = await import("../../formats/read.ts");
  const redact = createRedactor(keysIn(process.env));
  const runs: ExaminedRun[] = [];
  let started = 0;

  const startRun: LogSink["startRun"] = (header) => {
    const at = started++;
    const worlds = createRecent<string, string>(KEPT_WORLD_CHARS, ({ length }) => length);
    const run = startSummary((name) => {
      const world = worlds.get(name);
      return world === undefined ? undefined : Buffer.from(world);
    }, options);
    function storeBlob(content: string | Uint8Array, extension: string): string {
      const name = `${hashOf(content)}.${extension}`;
      if (typeof content === "string") worlds.set(name, content);
      return name;
    }
    const encode = createEncoder({ redact, storeBlob, packer: createPacker(), turns: 0 });
    run.add(redactEvent<RunEvent>(redact, { ...header, type: "run", version: FORMAT_VERSION, id: "" }));
    return {
      append: (draft) => run.add(encode(draft)),
      close() {
        runs[at] = run.finish();
      },
    };
  };

  await readLog(path, { startRun, warn }, { map: options.map, alone: true });
  return runs;
}
