/** Reads a file of any other format by writing it out as our own: into the trace folder, or into a cache. */
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import type { Index } from "../trace/database.ts";
import { TRACE_FILE } from "../trace/events.ts";
import { hashOf } from "../trace/hash.ts";
import { forgetRun, traceFile } from "../trace/indexer.ts";
import type { RunWriter } from "../trace/writer.ts";
import { BUILD } from "./build.ts";
import type { Origin, Progress } from "./open-trace.ts";

export type ConvertOptions = {
  map?: Record<string, string>;
  /** Read no file that the log points to, such as a screenshot. */
  alone?: boolean;
  onProgress?: Progress;
};

const Conversion = z.object({ ids: z.array(z.string().regex(/^[^./\\]+$/)), warnings: z.array(z.string()) });
export type Conversion = z.infer<typeof Conversion>;

/** `versions` are of its traces as they were written, so that one which was damaged since is not believed. */
const Manifest = Conversion.extend({ versions: z.array(z.string().nullish()) });

export const STDIN = "-";

const MANIFEST = "conversion.json";
// An outdated conversion lingers for a moment, as another process may still have it open.
const OUTDATED_MS = 60_000;
const UNUSED_MS = 7 * 24 * 3_600_000;

/** Writes each run of `source` as a folder in `dir`. A failure leaves none behind. */
export async function convert(
  source: string,
  dir: string,
  { map, alone, onProgress }: ConvertOptions,
): Promise<Conversion> {
  const [{ readLog }, { createRun }] = await Promise.all([import("../formats/read.ts"), import("../trace/writer.ts")]);
  const name = nameOf(source).replace(/(\.\w{1,7})+$/, "");
  // A writer remembers much, so it is let go once its run is whole.
  const open = new Set<RunWriter>();
  const ids: string[] = [];
  const warnings: string[] = [];
  try {
    await readLog(
      source,
      {
        startRun(header) {
          const writer = createRun(name, header, { dir, bulk: true });
          open.add(writer);
          ids.push(writer.id);
          function close(): void {
            writer.close();
            open.delete(writer);
          }
          return { append: writer.append, close };
        },
        warn: (text) => warnings.push(text),
        progress: onProgress,
      },
      { map, alone },
    );
  } catch (error) {
    for (const writer of open) writer.discard();
    for (const id of ids) fs.rmSync(join(dir, id), { recursive: true, force: true });
    throw error;
  }
  return { ids, warnings };
}

/** The runs of a foreign file, converted now or taken from an earlier conversion of the same content. */
export async function convertCached(index: Index, source: string, options: ConvertOptions): Promise<Origin[]> {
  const folder = cacheFolder(index, source, options.map) ?? temporaryFolder();
  let conversion = readManifest(folder);
  if (!conversion) {
    sweep(index, folder);
    conversion = await convert(source, folder, options);
    const manifest = { ...conversion, versions: versionsOf(folder, conversion) };
    fs.writeFileSync(join(folder, MANIFEST), JSON.stringify(manifest), { mode: 0o600 });
  }
  const { ids, warnings } = conversion;
  return ids.map((id, at) => ({
    id: ids.length > 1 ? `${nameOf(source)}#${at + 1}` : nameOf(source),
    path: source,
    trace: join(folder, id, TRACE_FILE),
    warnings,
    isOneOfSeveral: ids.length > 1,
  }));
}

/** Changes whenever the file does. Undefined for a pipe, which can be read only once. */
export function versionOf(source: string): string | undefined {
  const stats = source === STDIN ? undefined : fs.statSync(source, { throwIfNoEntry: false });
  if (!stats?.isFile() && !stats?.isDirectory()) return undefined;
  // A folder's own time misses a change to a file in it, and a database's misses what is still in its log.
  const parts = stats.isDirectory()
    ? fs.readdirSync(source, { recursive: true, encoding: "utf8" }).map((name) => join(source, name))
    : [`${source}-wal`];
  const changes = parts.map((path) => fs.statSync(path, { throwIfNoEntry: false })).filter((part) => part?.size);
  return hashOf([stats, ...changes].map((each) => `${each?.size} ${each?.mtimeMs} ${each?.ctimeMs}`).join());
}

function nameOf(source: string): string {
  return source === STDIN ? "stdin" : basename(source);
}

function cacheFolder({ dir }: Index, source: string, map: ConvertOptions["map"]): string | undefined {
  const version = versionOf(source);
  if (version === undefined) return undefined;
  const name = `${hashOf(JSON.stringify([source, map])).slice(0, 16)}-${hashOf(version + BUILD).slice(0, 16)}`;
  const folder = join(dir, ".cache", name);
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.utimesSync(folder, new Date(), new Date());
    return folder;
  } catch {
    return undefined;
  }
}

let scratch: string | undefined;

/** For pipes, and for a trace folder that cannot be written to. It lasts as long as the process. */
export function temporaryFolder(): string {
  if (scratch === undefined) {
    const made = fs.mkdtempSync(join(tmpdir(), "turnscope-"));
    process.once("exit", () => fs.rmSync(made, { recursive: true, force: true }));
    scratch = made;
  }
  return fs.mkdtempSync(join(scratch, "run-"));
}

function versionsOf(folder: string, { ids }: Conversion): (string | undefined)[] {
  return ids.map((id) => versionOf(join(folder, id, TRACE_FILE)));
}

function readManifest(folder: string): Conversion | undefined {
  try {
    const manifest = Manifest.parse(JSON.parse(fs.readFileSync(join(folder, MANIFEST), "utf8")));
    return isDeepStrictEqual(manifest.versions, versionsOf(folder, manifest)) ? manifest : undefined;
  } catch {
    return undefined;
  }
}

/** Removes older conversions of the same file, and any that has not been used for a week. */
function sweep(index: Index, keep: string): void {
  const cache = join(index.dir, ".cache");
  if (dirname(keep) !== cache) return;
  const sameSource = basename(keep).slice(0, 16);
  for (const name of fs.readdirSync(cache)) {
    const folder = join(cache, name);
    const idle = Date.now() - (fs.statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    if (idle < (name.startsWith(sameSource) ? OUTDATED_MS : UNUSED_MS)) continue;
    const keys = (readManifest(folder)?.ids ?? []).map((id) => traceFile(index.dir, join(folder, id, TRACE_FILE)).key);
    fs.rmSync(folder, { recursive: true, force: true });
    for (const key of keys) index.use((db) => forgetRun(db, key));
  }
}
