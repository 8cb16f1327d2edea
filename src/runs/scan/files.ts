/** Finds the logs that some files, folders and globs stand for. */
import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join, resolve, sep } from "node:path";
import type { LogSink } from "../../formats/read.ts";
import { messageOf, UserError } from "../../trace/errors.ts";
import { TRACE_FILE } from "../../trace/events.ts";
import type { ScanOptions, ScanResult } from "./result.ts";

/** A file, or a folder that has a file for each record of a log. `version` changes whenever it does. */
export type Source = { path: string; bytes: number; modified: number; version: string };

export type Found = { sources: Source[]; skipped: ScanResult["skipped"] };

/** Whether a path may be read, wherever its links lead. */
export type Reach = (path: string) => boolean;

/** The files in which harnesses put a run's outcome. They are read for that, and not as logs. */
export const OUTCOME_FILE = /^(?:(?:.+[._-])?result\.json|(?:report|reward)\.json|reward\.txt)$/i;

const LOG_FILE =
  /\.(?:json|jsonl|ndjson|traj|log|eval|ya?ml|history)(?:\.(?:gz|zst))?$|^opencode.*\.db$|^\.aider\.chat\.history\.md$/i;
const LEFT_OUT_FILE = /^\.|^index\.sqlite|\.(?:png|jpe?g|gif|webp|svg|webm|mp4|html|db-wal|db-shm)$/i;
const LEFT_OUT_FOLDERS = new Set([".git", ".cache", ".venv", "node_modules", "__pycache__", "__MACOSX"]);
// Beside the second, the first holds its blobs or tells the same story.
const BELONGS_TO = new Map([
  ["blobs", TRACE_FILE],
  [".aider.chat.history.md", ".aider.llm.history"],
  ["storage", "opencode.db"],
]);
// The formats that are also kept as a folder, with a file for each call, event or batch of spans.
const RECORD_FORMATS = new Set(["llm-calls", "openhands", "otlp"]);
const PROBED = { files: 20, runs: 3 };

export function reachOf(mayRead: ScanOptions["mayRead"]): Reach {
  return (path) => !mayRead || (existsSync(path) && mayRead(realpathSync.native(path)));
}

export async function findLogs(paths: string[], mayRead: Reach = () => true): Promise<Found> {
  const sources = new Map<string, Source>();
  const skipped: Found["skipped"] = [];
  const seen = new Set<string>();

  /** Links can lead to one place twice, or round in a circle. */
  function isFresh(path: string): boolean {
    const real = realpathSync.native(path);
    return !seen.has(real) && Boolean(seen.add(real));
  }

  /** A folder that is one log is read by its format, which may open anything in it. */
  function mayReadAll(folder: string): boolean {
    return readdirSync(folder, { withFileTypes: true }).every((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() ? mayReadAll(path) : !entry.isSymbolicLink() || (mayRead(path) && isFile(path));
    });
  }

  function add(path: string, files = filesOf(path)): void {
    const stats = files.map((file) => statSync(file));
    const bytes = stats.reduce((sum, { size }) => sum + size, 0);
    const modified = stats.reduce((latest, { mtimeMs }) => Math.max(latest, mtimeMs), 0);
    const changed = stats.reduce((latest, { ctimeMs }) => Math.max(latest, ctimeMs), 0);
    sources.set(path, { path, bytes, modified, version: `${files.length} ${bytes} ${modified} ${changed}` });
  }

  async function walk(folder: string, isNamed: boolean): Promise<void> {
    const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    const hasEvents = entries.some((entry) => entry.name === "events" && entry.isDirectory());
    const events = hasEvents ? logsIn(join(folder, "events")) : [];
    if (isOpencodeStorage(folder) && mayReadAll(folder)) return add(folder, logsBelow(folder));
    for (const files of [events, logsIn(folder, entries)]) {
      if (mayBeRecords(files, isNamed) && mayReadAll(folder) && (await areRecords(files))) return add(folder, files);
    }
    const names = new Set(entries.map(({ name }) => name));
    // Deep in a tree, a file with another name is a harness's. In the folder that was given, it may be a log.
    const isWanted = (name: string) =>
      isLogName(name) || (isNamed && !LEFT_OUT_FILE.test(name) && !OUTCOME_FILE.test(name));
    for (const entry of entries) {
      const path = folder + sep + entry.name;
      if (LEFT_OUT_FOLDERS.has(entry.name) || names.has(BELONGS_TO.get(entry.name) ?? "")) continue;
      if (isWanted(entry.name) || (!entry.isFile() && !isFile(path))) await visit(path, false);
    }
  }

  async function visit(path: string, isNamed: boolean): Promise<void> {
    try {
      if (!mayRead(path)) throw new Error("it is not in the folders that may be read");
      const stats = statSync(path);
      if (stats.isDirectory()) return isFresh(path) ? await walk(path, isNamed) : undefined;
      if (!stats.isFile()) throw new Error("it is not an ordinary file");
      if (!filesOf(path).every(mayRead)) throw new Error("part of it is not in the folders that may be read");
      if (isFresh(path)) add(path);
    } catch (error) {
      skipped.push({ path, reason: `Cannot read it: ${messageOf(error)}.` });
    }
  }

  for (const given of paths) {
    const matches = (await expand(given)).filter(mayRead);
    if (matches.length === 0) skipped.push({ path: given, reason: "There is no such file or folder to read." });
    // A glob such as `runs/*/*.json` also catches the outcomes beside the logs.
    for (const path of matches) if (!isOutcomeAmong(path, paths.length + matches.length)) await visit(path, true);
  }
  return { sources: [...sources.values()], skipped };
}

const isOutcomeAmong = (path: string, count: number): boolean => count > 2 && OUTCOME_FILE.test(basename(path));

const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();

function isLogName(name: string): boolean {
  return LOG_FILE.test(name) && !OUTCOME_FILE.test(name) && !name.startsWith("._");
}

function logsIn(folder: string, entries: Dirent[] = readdirSync(folder, { withFileTypes: true })): string[] {
  return entries.flatMap((entry) => (!entry.isDirectory() && isLogName(entry.name) ? folder + sep + entry.name : []));
}

/** A database keeps its newest rows in a second file. */
function filesOf(path: string): string[] {
  return path.endsWith(".db") && existsSync(`${path}-wal`) ? [path, `${path}-wal`] : [path];
}

/** Older versions of opencode keep a file for each part of each message. */
function isOpencodeStorage(folder: string): boolean {
  return basename(folder) === "storage" && ["session", "message"].every((name) => existsSync(join(folder, name)));
}

function logsBelow(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter(isLogName)
    .map((name) => join(folder, name));
}

async function expand(given: string): Promise<string[]> {
  if (existsSync(given)) return [resolve(given)];
  const { glob, isDynamicPattern } = await import("tinyglobby");
  const pattern = given.replaceAll(sep, "/");
  if (!isDynamicPattern(pattern)) return [];
  const isDeep = pattern.includes("**");
  const matches = await glob(pattern, { absolute: true, onlyFiles: isDeep, expandDirectories: false });
  return matches.map((match) => resolve(match)).sort();
}

/** Probing every folder of a large tree would be slow, and a harness numbers the files of a log. */
function mayBeRecords(files: string[], isNamed: boolean): boolean {
  const isRecord = (file: string) => /\.json(?:\.gz)?$/i.test(file) && (isNamed || /\d/.test(basename(file)));
  return files.length > 1 && files.every(isRecord);
}

async function areRecords(files: string[]): Promise<boolean> {
  const formats: string[] = [];
  for (const file of files.slice(0, PROBED.files)) {
    const { format, isWhole } = await probe(file);
    if (format && (!RECORD_FORMATS.has(format) || (isWhole && format !== "otlp"))) return false;
    if (format && formats.push(format) === PROBED.runs) break;
  }
  return new Set(formats).size === 1;
}

/** The format of a log, and whether it holds more than one call. It is read only that far. */
async function probe(path: string): Promise<{ format?: string; isWhole: boolean }> {
  const { readLog } = await import("../../formats/read.ts");
  let format: string | undefined;
  let turns = 0;
  const append = ({ type }: { type: string }) => {
    if (type === "turn" && ++turns > 1) throw new UserError("Read far enough.");
  };
  const startRun: LogSink["startRun"] = (header) => {
    format = header.format ?? "turnscope";
    return { append, close() {} };
  };
  // Why a file cannot be read is for the scan to say.
  await readLog(path, { startRun, warn() {} }, { alone: true }).catch(() => {});
  return { format, isWhole: turns > 1 };
}

/** Whether a path is a folder to scan, and not one log or one stored run. */
export async function holdsSeveralRuns(path: string): Promise<boolean> {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory() || existsSync(join(path, TRACE_FILE))) return false;
  const { sources } = await findLogs([path]);
  if (sources.length < 2) return false;
  let runs = 0;
  for (const source of sources) if ((await probe(source.path)).format && ++runs > 1) return true;
  return false;
}
