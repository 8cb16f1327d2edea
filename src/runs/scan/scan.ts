/** Checks every run in some files, folders and globs, and gives the problems that they have. */
import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, relative, resolve } from "node:path";
import { type Index, openIndex } from "../../trace/database.ts";
import { UserError } from "../../trace/errors.ts";
import { TRACE_FILE } from "../../trace/events.ts";
import { traceDir } from "../../trace/files.ts";
import { hashOf } from "../../trace/hash.ts";
import { BUILD } from "../build.ts";
import { compareSides } from "./against.ts";
import type { Examined } from "./examine.ts";
import { findLogs, type Source } from "./files.ts";
import { groupsOf } from "./groups.ts";
import { type Keepable, keep, recall } from "./kept.ts";
import { localSessions } from "./local.ts";
import { matchOutcomes, outcomesBeside, readOutcomes } from "./outcomes.ts";
import type { ScannedRun, ScanOptions, ScanResult } from "./result.ts";
import { type SideRun, sideOf } from "./side.ts";
import { examineAll, type WorkOptions } from "./workers.ts";

const FILES_A_COMMIT = 200;

export async function scan(paths: string[], options: ScanOptions = {}): Promise<ScanResult> {
  const dir = resolve(options.dir ?? traceDir());
  const since = options.since === undefined ? undefined : timeOf(options.since);
  // Whatever the user may have got wrong is read before the long work starts.
  const prices = options.prices === undefined ? undefined : (await import("./cost.ts")).readPrices(options.prices);
  const [table, otherTable] = [options.outcomes, options.againstOutcomes].map((path) =>
    path ? readOutcomes(path) : undefined,
  );
  if (options.rules) await (await import("./own-rules.ts")).loadRules(options.rules);
  const given = [...paths.map((path) => storedOr(dir, path)), ...(options.local ? localSessions() : [])];
  const roots = [given.length > 0 ? given : [dir], ...(options.against ? [options.against] : [])];
  const found = await Promise.all(roots.map((each) => findLogs(each, options.mayRead)));
  // A file cannot hold anything newer than itself.
  const isRecent = (source: Source, side: number) => side > 0 || since === undefined || source.modified >= since;
  const sources = found.map((each, side) => each.sources.filter((source) => isRecent(source, side)));

  const index = openIndex(dir);
  const work = { prices, rules: options.rules && resolve(options.rules), map: options.map };
  const examined = await examineChanged(index, sources.flat(), work, options).finally(index.close);

  const warnings: string[] = [];
  const warn = (text: string) => void warnings.push(text);
  const skipped = found.flatMap((each) => each.skipped);
  const [after = [], before] = sources.map((own, side) => {
    const runs = own.flatMap((source) => {
      const { runs, reason } = examined.get(source.path) ?? { runs: [] };
      if (reason) skipped.push({ path: source.path, reason });
      return placed(source, runs, { dir, roots: roots[side] ?? [], map: options.map });
    });
    if (runs.length === 0 && own.length === found[side]?.sources.length) throw noRuns(roots[side] ?? [], dir, skipped);
    outcomesBeside(runs, warn, options.mayRead).forEach((outcome, at) => {
      const run = runs[at] as SideRun;
      if (outcome) Object.assign(run, outcome, { taskId: run.taskId ?? outcome.taskId });
    });
    const modified = new Map(own.map((source) => [source.path, source.modified]));
    const endOf = ({ lastTimestamp = "", path }: SideRun) => Date.parse(lastTimestamp) || (modified.get(path) ?? 0);
    return side > 0 || since === undefined ? runs : runs.filter((run) => endOf(run) >= since);
  });

  if (table) {
    const runs = otherTable ? after : [...after, ...(before ?? [])];
    const outcomes = matchOutcomes(table, runs, warn);
    const taken = new Set(outcomes.slice(0, after.length));
    // A row that names only a task fits both sides, and cannot be true of both.
    const isShared = (at: number) => at >= after.length && outcomes[at] !== undefined && taken.has(outcomes[at]);
    for (const [at, run] of runs.entries()) if (!isShared(at)) Object.assign(run, outcomes[at]);
    if (runs.some((_, at) => isShared(at)))
      warn(`${table.path} does not tell the two sides apart. Give the other side's outcomes with --against-outcomes.`);
  }
  if (otherTable && before)
    matchOutcomes(otherTable, before, warn).map((outcome, at) => Object.assign(before[at] ?? {}, outcome));

  const grouped = (runs: SideRun[]) => {
    const side = sideOf(runs);
    return { ...side, groups: groupsOf(side) };
  };
  const own = grouped(after);
  const against = before && compareSides(grouped(before), own);
  return { totals: own.totals, groups: own.groups, runs: after.map(published), skipped, warnings, against };
}

async function examineChanged(index: Index, sources: Source[], work: WorkOptions, options: ScanOptions) {
  const settings = hashOf(JSON.stringify([BUILD, work.map, [...(work.prices ?? [])]]));
  // What a user's own rules find is never taken for current, since they can change.
  const stampOf = ({ version }: Source) => (work.rules ? undefined : `${settings} ${version}`);
  const examined = recall(index, new Map(sources.map((source) => [source.path, stampOf(source)])));
  const changed = [...new Map(sources.map((source) => [source.path, source])).values()].filter(
    ({ path }) => !examined.has(path),
  );
  const total = changed.reduce((sum, { bytes }) => sum + bytes, 0);
  const unkept: Keepable[] = [];
  let done = 0;

  function take(source: Source, result: Examined): void {
    const isSettled = result.runs.every(({ status }) => status !== "running");
    examined.set(source.path, result);
    unkept.push({ path: source.path, stamp: isSettled ? stampOf(source) : undefined, examined: result });
    if (unkept.length >= FILES_A_COMMIT) keep(index, unkept.splice(0));
    done += source.bytes;
    options.onProgress?.(done, total);
  }

  await examineAll(changed, work, take, options.signal).finally(() => keep(index, unkept));
  return examined;
}

type Surroundings = { dir: string; roots: string[]; map: ScanOptions["map"] };

function placed({ path }: Source, runs: Examined["runs"], { dir, roots, map = {} }: Surroundings): SideRun[] {
  const isStored = basename(path) === TRACE_FILE && dirname(dirname(path)) === dir;
  const name = isStored ? basename(dirname(path)) : shownPath(path);
  const root = roots.length === 1 ? resolve(roots[0] ?? "") : dirname(path);
  const mapping = Object.entries(map).flatMap(([role, field]) => ["--map", `${role}=${field}`]);
  return runs.map((examined, at) => {
    const run = runs.length > 1 ? at + 1 : undefined;
    const suffix = run ? `#${run}` : "";
    const opener = [name.replace(/^(?=-|last$)/, "./"), ...(run ? ["--run", String(run)] : []), ...mapping];
    return {
      id: name + suffix,
      path,
      run,
      ...examined,
      opener,
      place: path.slice(root.length) + suffix,
      copiedTurns: new Set(),
    };
  });
}

/** From the working folder, if it is below that. */
export function shownPath(path: string): string {
  const near = relative(process.cwd(), path);
  return near.startsWith("..") || isAbsolute(near) ? path : near || ".";
}

function published(run: SideRun): ScannedRun {
  const { name, lastTimestamp, reason, closing, calls, opener, place, copiedTurns, ...rest } = run;
  return rest;
}

/** A run of the trace folder may be given by its id. */
function storedOr(dir: string, path: string): string {
  return !existsSync(path) && existsSync(resolve(dir, path, TRACE_FILE)) ? resolve(dir, path) : path;
}

function noRuns(roots: string[], dir: string, skipped: ScanResult["skipped"]): UserError {
  const isDefault = roots.length === 1 && roots[0] === dir;
  const first = skipped.find(({ path }) => path !== dir);
  const where = roots.length > 3 ? `those ${roots.length} paths` : roots.join(", ");
  const cure = isDefault
    ? "Give it files or folders of logs, or --local for your coding agents' sessions."
    : "Check the path.";
  return new UserError(`Found no run in ${where}.${first ? ` ${shownPath(first.path)}: ${first.reason}` : ""}`, cure, {
    skipped,
  });
}

const UNITS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** A date with no time is midnight where the user is. */
function timeOf(text: string): number {
  const [, count, unit = ""] =
    /^(\d+(?:\.\d+)?) ?(m|h|d|w)(?:in(?:ute)?|our|ay|eek)?s?(?: ago)?$/i.exec(text.trim()) ?? [];
  if (count) return Date.now() - Number(count) * (UNITS[unit.toLowerCase()] ?? 0);
  const time = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.length === 10 ? `${text}T00:00` : text) : Number.NaN;
  if (!Number.isNaN(time)) return time;
  throw new UserError(
    `--since ${text} is neither an age nor a date.`,
    "Give an age such as 90m, 12h, 7d or 2w, or a date such as 2026-01-31.",
  );
}
