/** The table of outcomes that a user gives, and which run each of its rows is about. */
import { dirname } from "node:path";
import { shorten } from "../../../analysis/digest.ts";
import { UserError } from "../../../trace/errors.ts";
import { counted } from "../../../trace/text.ts";
import { isObject } from "../../../wire/json.ts";
import { groupedBy } from "../grouped.ts";
import type { ScannedRun } from "../result.ts";
import { cellsOf, columnOf, KEY, type Layout, type Row, readTable, VALUE } from "../user-table.ts";
import { COLUMNS, gradeOf, type Outcome, outcomeIn, rewardOf } from "./grade.ts";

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
      const keys = Array.isArray(ids) && /^[a-z]+$/.test(grade) && typeof gradeOf(grade) === "boolean" ? ids : [];
      return keys.flatMap((key) =>
        isObject(key) ? [] : { place: `"${key}"`, cells: { [KEY]: key, [VALUE]: grade }, isListed: true },
      );
    });
    return rows.length > 0 ? rows : undefined;
  },
};

export type OutcomeTable = {
  path: string;
  rows: (Row & { outcome: Outcome })[];
  /** How many rewards lie between 0 and 1. */
  partial: number;
  /** It is a list of the runs that passed, and of no others. */
  listsPasses: boolean;
};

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
    listsPasses: rows.every(({ isListed, cells }) => isListed && gradeOf(cells[column])),
    partial: rows.filter((row) => !isSum(row) && rewardOf(row.cells[column]) % 1 > 0).length,
    rows: rows.flatMap((row) => {
      const outcome = outcomeIn(row.cells, column);
      const { [column]: _, ...cells } = row.cells;
      return outcome ? { place: row.place, cells, outcome } : [];
    }),
  };
}

export function holdsOutcomes(path: string): boolean {
  try {
    return readOutcomes(path).rows.length > 1;
  } catch {
    return false;
  }
}

const ABSOLUTE = /^(?:[a-z]:)?\//;

const keyOf = (value: unknown): string =>
  typeof value === "object"
    ? ""
    : String(value ?? "")
        .trim()
        .replaceAll("\\", "/")
        .replace(/^\.\/|\/$/g, "")
        .normalize()
        .toLowerCase();

const endings = (path: string): string[] => path.split(/[/\\]/).map((_, at, parts) => parts.slice(at).join("/"));

/** What a row may call a run, the most exact first: its id, each ending of its path and of its folder's, its task. */
function keysOf({ id, path, run, taskId, task }: ScannedRun): string[] {
  const spellings = [path, path.replace(/\.\w+$/, ""), path.replace(/(?:\.[a-z]+)+$/i, "")];
  const files = spellings.flatMap(endings).map((name) => (run === undefined ? name : `${name}#${run}`));
  const folders = run === undefined ? endings(dirname(path)) : [];
  return [id, ...files, ...folders, taskId, task].map(keyOf).filter(Boolean);
}

/** For each run, the row that names it, by the column that tells the most runs apart. */
export function matchOutcomes(
  { path, rows, partial, listsPasses }: OutcomeTable,
  runs: ScannedRun[],
  warn: (text: string) => void,
): (Outcome | undefined)[] {
  const keys = runs.map(keysOf);
  const claimed = groupedBy(keys, (own) => [...new Set(own)]);
  const columns = [...new Set(rows.flatMap(({ cells }) => Object.keys(cells)))].map((column) => {
    const named = groupedBy(rows, ({ cells }) => keyOf(cells[column]));
    // A path from another machine fits by any ending that only one row and one run have.
    const moved = groupedBy(rows, ({ cells }) =>
      ABSOLUTE.test(keyOf(cells[column])) ? endings(keyOf(cells[column])) : [],
    );
    const isSole = (key: string) => moved.get(key)?.length === 1 && claimed.get(key)?.length === 1;
    const matches = keys.map(
      (own) => named.get(own.find((key) => named.has(key)) ?? "") ?? moved.get(own.find(isSole) ?? ""),
    );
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
  if (partial > 0) warn(`${path} has ${counted(partial, "reward")} between 0 and 1. Only 1 counts as a pass.`);
  if (missing.length > 0 && listsPasses) {
    warn(`${path} lists only passes, so the ${counted(missing.length, "run")} that it leaves out count as failed.`);
    return matches.map((named) => named?.[0]?.outcome ?? { passed: false });
  }
  if (missing.length > 0)
    warn(
      `${path} has no outcome for ${counted(missing.length, "run")}, such as ${runs[matches.indexOf(undefined)]?.id}.`,
    );
  return matches.map((named) => (isTorn(named) ? undefined : named?.[0]?.outcome));
}
