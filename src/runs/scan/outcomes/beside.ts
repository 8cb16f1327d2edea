/** The outcome that a harness left in a file beside a run's log. */
import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf } from "../../../trace/errors.ts";
import { readUserText } from "../../../trace/files.ts";
import { isObject } from "../../../wire/json.ts";
import { OUTCOME_FILE, type Reach } from "../files.ts";
import type { ScannedRun } from "../result.ts";
import { cellsOf, VALUE } from "../user-table.ts";
import { COLUMNS, type Outcome, outcomeIn } from "./grade.ts";

/** Such a file may name the task too. */
type Beside = Outcome & Pick<ScannedRun, "task" | "taskId">;

// A harness may keep the log in a folder of the run's folder.
const LEVELS_UP = 2;

/** For each run. A folder's file counts only if that run alone is below it. */
export function outcomesBeside(
  runs: ScannedRun[],
  mayRead: Reach,
  warn: (text: string) => void,
): (Beside | undefined)[] {
  const runsBelow = new Map<string, number>();
  const placesOf = (path: string, levels = LEVELS_UP): string[] =>
    levels < 0 || dirname(path) === path ? [path] : [path, ...placesOf(dirname(path), levels - 1)];
  for (const { path } of runs)
    for (const place of placesOf(path)) runsBelow.set(place, (runsBelow.get(place) ?? 0) + 1);
  const listed = new Map<string, Set<string>>();

  function filesIn(folder: string): Set<string> {
    const names =
      listed.get(folder) ??
      new Set(
        (mayRead(folder) ? namesIn(folder) : []).filter((name) => name === "verifier" || OUTCOME_FILE.test(name)),
      );
    listed.set(folder, names);
    return names;
  }

  function read(path: string): Beside | undefined {
    try {
      if (!mayRead(path)) return undefined;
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
function outcomeOfFile(json: unknown, depth = 0): Beside | undefined {
  if (!isObject(json)) return depth === 0 ? outcomeIn({ [VALUE]: json }, VALUE) : undefined;
  const cells = cellsOf(json);
  // In a summary of many runs, `passed` is a count. A `status` is the run's own word, and no grade.
  const columns = "total" in cells ? [] : COLUMNS.filter((name) => name !== "status" && name !== "result");
  const own = columns.map((column) => outcomeIn(cells, column)).find(Boolean);
  const isOnly = Object.keys(json).length === 1;
  const below = Object.entries(cells).filter(([name]) => isOnly || /result$|^(?:reward|eval|verif|grad)/.test(name));
  const graded = below.filter(([name]) => name !== "agentresult").map(([, value]) => outcomeOfFile(value, depth + 1));
  const outcome: Beside | undefined = own ?? graded.find(Boolean);
  const textOf = (value: unknown) =>
    typeof value === "string" || typeof value === "number" ? String(value) : undefined;
  const taskId = textOf(cells.taskid ?? cells.instanceid ?? cells.taskname) ?? outcome?.taskId;
  return outcome && { ...outcome, taskId, task: textOf(cells.instruction ?? cells.task) };
}
