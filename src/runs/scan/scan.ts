/** Checks every run in some files, folders and globs, and gives the problems that they have. */
import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, relative, resolve } from "node:path";
import { describeUnusedPrices } from "../../analysis/cost/prices.ts";
import { type Index, openIndex } from "../../trace/database.ts";
import { UserError } from "../../trace/errors.ts";
import { TRACE_FILE } from "../../trace/events.ts";
import { traceDir } from "../../trace/files.ts";
import { hashOf } from "../../trace/hash.ts";
import { BUILD } from "../build.ts";
import { compareSides } from "./against.ts";
import type { Examined } from "./examine.ts";
import { findLogs, type Reach, reachOf, type Source } from "./files.ts";
import { groupsOf } from "./groups.ts";
import { type Keepable, keep, recall } from "./kept.ts";
import { localSessions } from "./local.ts";
import { judgeByFiles, judgeByTables } from "./outcomes/judge.ts";
import { readOutcomes } from "./outcomes/table.ts";
import type { ScannedRun, ScanOptions, ScanResult } from "./result.ts";
import { type SideRun, sideOf } from "./side.ts";
import { timeOf } from "./since.ts";
import { examineAll, type WorkOptions } from "./workers.ts";

const FILES_A_COMMIT = 200;

export async function scan(paths: string[], options: ScanOptions = {}): Promise<ScanResult> {
  const dir = resolve(options.dir ?? traceDir());
  const mayRead = reachOf(options.mayRead);
  const { since, tables, work, ownFiles } = await readSettings(options, mayRead);
  const given = [...paths.map((path) => storedOr(dir, path)), ...(options.local ? localSessions() : [])];
  const roots = [given.length > 0 ? given : [dir], ...(options.against ? [options.against] : [])];
  const found = await Promise.all(roots.map((each) => findLogs(each, mayRead)));
  const [all = [], others] = found.map(({ sources }) => sources.filter(({ path }) => !ownFiles.includes(path)));
  // A file cannot hold anything newer than itself.
  const recent = without(all, others).filter(({ modified }) => modified >= since);

  const index = openIndex(dir);
  const examined = await examineChanged(index, [...recent, ...(others ?? [])], work, options).finally(index.close);

  const warnings: string[] = [];
  const warn = (text: string) => void warnings.push(text);
  const refused = [...examined].flatMap(([path, { reason }]) => (reason ? { path, reason } : []));
  const unread = [...found.flatMap((each) => each.skipped), ...refused.sort((a, b) => (a.path < b.path ? -1 : 1))];
  const [unfiltered = [], before] = [recent, ...(others ? [others] : [])].map((sources, side) => {
    const surroundings = { dir, roots: roots[side] ?? [], map: options.map };
    const runs = sources.flatMap((source) => placed(source, examined.get(source.path)?.runs ?? [], surroundings));
    const areAllOlder = side === 0 && since > 0 && all.length > 0;
    if (runs.length === 0 && !areAllOlder) throw noRuns(surroundings, unread);
    judgeByFiles(runs, mayRead, warn);
    return runs;
  });
  const after = unfiltered.filter(({ endedAt }) => endedAt >= since);
  if (after.length === 0) warn(`No run is as recent as ${options.since}.`);
  judgeByTables([after, before ?? []], tables, warn);
  const models = after.map(({ model }) => model);
  const unpriced = describeUnusedPrices(models, work.prices);
  if (unpriced) warn(unpriced);
  // A harness's summary of outcomes is no loss when the runs have theirs.
  const isTable = ({ path }: { path: string }) => examined.get(path)?.isOutcomes;
  const isGraded = after.some(({ passed }) => passed !== undefined);
  const unused = isGraded ? undefined : unread.find(isTable);
  if (unused)
    warn(`${shownPath(unused.path)} seems to hold outcomes. Give it with --outcomes to see what goes with failure.`);
  const skipped = unread.filter((file) => !isGraded || !isTable(file));

  const grouped = (runs: SideRun[]) => {
    const side = sideOf(runs);
    return { ...side, ...groupsOf(side) };
  };
  const own = grouped(after);
  const against = before && compareSides(grouped(before), own);
  return { totals: own.totals, groups: own.groups, runs: after.map(published), skipped, warnings, against };
}

/** Whatever the user may have got wrong is read before the long work starts. */
async function readSettings(options: ScanOptions, mayRead: Reach) {
  const { outcomes, againstOutcomes, rules, map } = options;
  const ownFiles = [outcomes, againstOutcomes, options.prices, rules].flatMap((path) => (path ? resolve(path) : []));
  const barred = ownFiles.find((path) => !mayRead(path));
  if (barred) throw new UserError(`${barred} is not in the folders that may be read.`, "Check the path.");
  if (againstOutcomes && !options.against)
    throw new UserError("--against-outcomes has no runs to judge.", "Give their path with --against.");
  const since = options.since === undefined ? -Infinity : timeOf(options.since);
  const prices = options.prices === undefined ? undefined : (await import("./cost.ts")).readPrices(options.prices);
  const tables = [outcomes, againstOutcomes].map((path) => (path === undefined ? undefined : readOutcomes(path)));
  if (rules) await (await import("./own-rules.ts")).loadRules(rules);
  const work: WorkOptions = { prices, rules: rules && resolve(rules), map };
  return { since, tables, work, ownFiles };
}

/** In `scan . --against old/`, the old runs are not among the new. A folder against itself keeps its runs. */
function without(sources: Source[], others: Source[] = []): Source[] {
  const taken = new Set(others.map(({ path }) => path));
  const rest = sources.filter(({ path }) => !taken.has(path));
  return rest.length > 0 ? rest : sources;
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
    const isSettled = !result.isCrash && result.runs.every(({ status }) => status !== "running");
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

function placed({ path, modified }: Source, runs: Examined["runs"], { dir, roots, map = {} }: Surroundings): SideRun[] {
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
      endedAt: Date.parse(examined.lastTimestamp ?? "") || modified,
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
  const { lastTimestamp, endedAt, ending, calls, opener, place, copiedTurns, ...rest } = run;
  return rest;
}

/** A run of the trace folder may be given by its id. */
function storedOr(dir: string, path: string): string {
  return !existsSync(path) && existsSync(resolve(dir, path, TRACE_FILE)) ? resolve(dir, path) : path;
}

function noRuns({ roots, dir }: Surroundings, skipped: ScanResult["skipped"]): UserError {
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
