/** The order of the list of runs, and the cursor in it. */
import type { RunSummary } from "../../runs/run.ts";
import type { RunList } from "./state.ts";

/** `depth` is 1 for a replay or a fork of a listed run, 2 for one of those, and so on. */
export type Listed = { run: RunSummary; depth: number };

/** Whether every word of the filter is somewhere among the facts, in any case. */
export function holdsWords(facts: (string | undefined)[], filter: string): boolean {
  const text = facts.join(" ").toLowerCase();
  return filter
    .toLowerCase()
    .split(" ")
    .every((word) => text.includes(word));
}

function matches({ id, status, task, model, format, source, findings }: RunSummary, filter: string): boolean {
  return holdsWords([id, status, task, model, format, source, ...findings.map(({ kind }) => kind)], filter);
}

/** The runs that pass the filter, each followed by its replays and forks. */
export function listed({ runs = [], filter }: RunList): Listed[] {
  const shown = filter ? runs.filter((run) => matches(run, filter)) : runs;
  const byName = new Map(shown.flatMap((run) => [run.id, run.path].map((name) => [name, run] as const)));
  const parentOf = ({ parent }: RunSummary) => parent && byName.get(parent.run);
  const offspring = shown.filter(parentOf);
  const placed = new Set<RunSummary>();

  function family(run: RunSummary, depth: number): Listed[] {
    if (placed.has(run)) return [];
    placed.add(run);
    const children = offspring.filter((child) => parentOf(child) === run);
    return [{ run, depth }, ...children.flatMap((child) => family(child, depth + 1))];
  }

  // The offspring come again last, for runs that claim to descend from each other.
  return [...shown.filter((run) => !parentOf(run)), ...offspring].flatMap((run) => family(run, 0));
}

export function cursorOf(rows: Listed[], { selected }: RunList): number {
  const at = rows.findIndex(({ run }) => run.id === selected);
  return Math.max(at, 0);
}

export function selectedRun(list: RunList): RunSummary | undefined {
  const rows = listed(list);
  return rows[cursorOf(rows, list)]?.run;
}

export function moveInList(list: RunList, by: number): RunList {
  const rows = listed(list);
  const at = Math.min(Math.max(cursorOf(rows, list) + by, 0), rows.length - 1);
  return { ...list, selected: rows[at]?.run.id };
}
