/** Whether each run passed, from the files beside its log or from a table of the user's. */
import { readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { isRecord, shorten } from "../../analysis/digest.ts";
import { messageOf, UserError } from "../../trace/errors.ts";
import { readUserText } from "../../trace/files.ts";
import { counted } from "../../trace/text.ts";
import { OUTCOME_FILE } from "./files.ts";
import type { ScannedRun, ScanOptions } from "./result.ts";
import { cellsOf, columnOf, KEY, type Layout, type Row, readTable, VALUE } from "./user-table.ts";

export type Outcome = Pick<ScannedRun, "passed" | "verdict" | "taskId">;

// The first that a row has decides. A grader's own word comes before a score, and that before a mere status.
const GRADES = "passed pass ispassed resolved isresolved correct iscorrect solved failed fail outcome verdict reward";
const COLUMNS = `${GRADES} score grade success succeeded result status`.split(" ");
const MESSAGES = ["verifiermessage", "gradermessage", "failurereason", "reason", "feedback", "explanation", "message"];

const PASSES =
  /^(?:true|t|yes|y|ok|pass(?:ed)?|success(?:ful)?|succeeded|resolved|solved|correct|wahr|vrai|[✓✔✅]\uFE0F?)$/i;
const FAILS =
  /^(?:false|f|no|n|fail(?:ed|ure)?|unresolved|unsolved|incorrect|wrong|error|timeout|falsch|faux|[✗✘❌])$/i;
const BLANKS = /^(?:|-|\?|#?n\/?a|nan|null|none|unknown|skip(?:ped)?|pending)$/i;
// A harness may keep the log in a folder of the run's folder.
const LEVELS_UP = 2;

/** A reward passes at 1. Null for a blank, and undefined for what is no outcome at all. */
function gradeOf(value: unknown): boolean | null | undefined {
  if (typeof value === "object" && value !== null) return undefined;
  const text = String(value ?? "").trim();
  if (BLANKS.test(text)) return null;
  if (PASSES.test(text) || FAILS.test(text)) return PASSES.test(text);
  const number = Number(text.replace(",", ".").replace(/ ?%$/, "")) / (text.endsWith("%") ? 100 : 1);
  return number <= 1 ? number === 1 : undefined;
}

function outcomeIn(cells: Row["cells"], column: string): Outcome | undefined {
  const grade = gradeOf(cells[column]);
  if (typeof grade !== "boolean") return undefined;
  const message = MESSAGES.map((name) => cells[name]).find((value) => typeof value === "string" && value !== "");
  return { passed: grade !== column.startsWith("fail"), verdict: message ? shorten(String(message), 300) : undefined };
}

/** The outcome that a harness left beside each log. A folder's file counts only if one run of `runs` is below it. */
export function outcomesBeside(
  runs: ScannedRun[],
  warn: (text: string) => void,
  mayRead?: ScanOptions["mayRead"],
): (Outcome | undefined)[] {
  const runsBelow = new Map<string, number>();
  const placesOf = (path: string, levels = LEVELS_UP): string[] =>
    levels < 0 || dirname(path) === path ? [path] : [path, ...placesOf(dirname(path), levels - 1)];
  for (const { path } of runs)
    for (const place of placesOf(path)) runsBelow.set(place, (runsBelow.get(place) ?? 0) + 1);
  const listed = new Map<string, Set<string>>();

  function filesIn(folder: string): Set<string> {
    const names =
      listed.get(folder) ??
      new Set(namesIn(folder).filter((name) => /^verifier$/.test(name) || OUTCOME_FILE.test(name)));
    listed.set(folder, names);
    return names;
  }

  function read(path: string): Outcome | undefined {
    try {
      if (mayRead && !mayRead(realpathSync.native(path))) return undefined;
      const text = readUserText(path, "the outcome");
      return outcomeOfFile(path.endsWith(".txt") ? text : JSON.parse(text));
    } catch (error) {
      warn(`Cannot read the outcome in ${path}: ${messageOf(error)}`);
      return undefined;
    }
  }

  function* candidates(path: string): Generator<string> {
    const [folder, stem] = [dirname(path), basename(path).replace(/(?:\.[a-z]+)+$/i, "")];
    for (const mark of "._-")
      if (filesIn(folder).has(`${stem}${mark}result.json`)) yield join(folder, `${stem}${mark}result.json`);
    for (const place of placesOf(path)) {
      if (runsBelow.get(place) !== 1) return;
      for (const name of filesIn(place)) if (/^(?:result|report|reward)\./i.test(name)) yield join(place, name);
      if (filesIn(place).has("verifier"))
        for (const name of filesIn(join(place, "verifier"))) yield join(place, "verifier", name);
    }
  }

  return runs.map(({ path, run }) => {
    for (const file of run === undefined ? candidates(path) : []) {
      const outcome = read(file);
      if (outcome) return outcome;
    }
    return undefined;
  });
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    // It is the log's own file, or a folder above it that is not ours to list.
    return [];
  }
}

/** The grade is at the top, or under a field such as `verifier_result.rewards` or the task's own id. */
function outcomeOfFile(json: unknown, depth = 0): Outcome | undefined {
  if (!isRecord(json)) return depth === 0 ? outcomeIn({ [VALUE]: json }, VALUE) : undefined;
  const cells = cellsOf(json);
  // In a summary of many runs, `passed` is a count. A `status` is the run's own word, and no grade.
  const columns = "total" in cells ? [] : COLUMNS.filter((name) => name !== "status" && name !== "result");
  const own = columns.map((column) => outcomeIn(cells, column)).find(Boolean);
  const isOnly = Object.keys(json).length === 1;
  const below = Object.entries(cells).filter(([name]) => isOnly || /result$|^(?:reward|eval|verif|grad)/.test(name));
  const graded = below.filter(([name]) => name !== "agentresult").map(([, value]) => outcomeOfFile(value, depth + 1));
  const outcome = own ?? graded.find(Boolean);
  const id = cells.taskid ?? cells.instanceid ?? cells.taskname;
  return (
    outcome && { ...outcome, taskId: typeof id === "string" || typeof id === "number" ? String(id) : outcome.taskId }
  );
}

const LAYOUT: Layout = {
  what: "the outcomes",
  cure: 'Give a CSV or JSON with a column that names the run, its file or its task, and one such as "passed", "resolved" or "reward".',
  fits: (columns) => [...COLUMNS, VALUE].some((name) => columns.includes(name)),
  unheaded([key, value, ...rest]) {
    const isRow = typeof gradeOf(value) === "boolean" && rest.length === 0;
    const isHeader = COLUMNS.includes(columnOf(value ?? "")) && !/\d/.test(key ?? "");
    return isRow && !isHeader ? [KEY, VALUE] : undefined;
  },
  rowsIn(json) {
    // As SWE-bench reports them: a list of ids for each outcome.
    const rows = Object.entries(cellsOf(json)).flatMap(([name, ids]) => {
      const grade = name.replace(/(?:ids|instances|tasks|runs)$/, "").replace("emptypatch", "fail");
      const keys = Array.isArray(ids) && (PASSES.test(grade) || FAILS.test(grade)) ? ids : [];
      return keys.flatMap((key) => (isRecord(key) ? [] : { place: `"${key}"`, cells: { [KEY]: key, [VALUE]: grade } }));
    });
    return rows.length > 0 ? rows : undefined;
  },
};

export type OutcomeTable = { path: string; rows: (Row & { outcome: Outcome })[] };

export function readOutcomes(path: string): OutcomeTable {
  const rows = readTable(path, LAYOUT);
  const present = [...COLUMNS, VALUE].filter((name) => rows.some(({ cells }) => name in cells));
  const column = present.find((name) => rows.some(({ cells }) => outcomeIn(cells, name))) ?? present[0] ?? VALUE;
  const isSum = ({ cells }: Row) =>
    Object.values(cells).some((cell) => /^(?:total|sum|average|mean)\b/i.test(String(cell)));
  const unclear = rows.find((row) => gradeOf(row.cells[column]) === undefined && !isSum(row));
  if (unclear) {
    throw new UserError(
      `In ${path}, ${unclear.place} has ${shorten(JSON.stringify(unclear.cells[column]), 40)}, which is neither a pass nor a failure.`,
      "Write true or false, pass or fail, or a reward that is 1 for a pass. Leave it empty if it is not known.",
    );
  }
  return {
    path,
    rows: rows.flatMap((row) => {
      const outcome = outcomeIn(row.cells, column);
      const { [column]: _, ...cells } = row.cells;
      return outcome ? { place: row.place, cells, outcome } : [];
    }),
  };
}

const keyOf = (value: unknown): string =>
  typeof value === "object"
    ? ""
    : String(value ?? "")
        .trim()
        .replaceAll("\\", "/")
        .replace(/^\.\/|\/$/g, "")
        .toLowerCase();

/** What a row may call a run, the most exact first: its id, each ending of its path and of its folder's, its task. */
function keysOf({ id, path, run, taskId, task }: ScannedRun): string[] {
  const endings = (whole: string) => whole.split(sep).map((_, at, parts) => parts.slice(at).join("/"));
  const spellings = [path, path.replace(/\.\w+$/, ""), path.replace(/(?:\.[a-z]+)+$/i, "")];
  const files = spellings.flatMap(endings).map((name) => (run === undefined ? name : `${name}#${run}`));
  const folders = run === undefined ? endings(dirname(path)) : [];
  return [id, ...files, ...folders, taskId, task].map(keyOf).filter(Boolean);
}

/** For each run, the row that names it, by the column that tells the most runs apart. */
export function matchOutcomes({ path, rows }: OutcomeTable, runs: ScannedRun[], warn: (text: string) => void) {
  const keys = runs.map(keysOf);
  const columns = [...new Set(rows.flatMap(({ cells }) => Object.keys(cells)))].map((column) => {
    const byKey = new Map<string, OutcomeTable["rows"]>();
    for (const row of rows) {
      const key = keyOf(row.cells[column]);
      byKey.set(key, [...(byKey.get(key) ?? []).slice(-100), row]);
    }
    const matches = keys.map((own) => byKey.get(own.find((key) => byKey.has(key)) ?? "\0"));
    return { matches, distinct: new Set(matches.filter(Boolean)).size };
  });
  const [best] = columns.sort((a, b) => b.distinct - a.distinct);
  if (runs.length > 0 && !best?.distinct) {
    throw new UserError(
      `No row of ${path} names a run of the scan, such as ${runs[0]?.id}.`,
      "A column must hold each run's id, its file's name or path, its folder's name, or its task's id.",
    );
  }
  const matches = best?.matches ?? [];
  const isTorn = (named?: OutcomeTable["rows"]) => new Set(named?.map(({ outcome }) => outcome.passed)).size > 1;
  const [torn, missing] = [matches.filter(isTorn), matches.filter((named) => !named)];
  const [first] = torn[0] ?? [];
  if (first)
    warn(
      `The rows of ${path} disagree about ${counted(torn.length, "run")}, first at ${first.place}, and were not used for those.`,
    );
  if (missing.length > 0)
    warn(
      `${path} has no outcome for ${counted(missing.length, "run")}, such as ${runs[matches.indexOf(undefined)]?.id}.`,
    );
  return matches.map((named) => (isTorn(named) ? undefined : named?.[0]?.outcome));
}
