import { stripVTControlCharacters } from "node:util";
import fc from "fast-check";
import { renderToString } from "ink";
import { createElement } from "react";
import stringWidth from "string-width";
import { beforeAll, describe, expect, it } from "vitest";
import type { CostProfile } from "../../src/analysis/cost/profile.ts";
import type { Run, RunSummary } from "../../src/runs/run.ts";
import { costOf } from "../../src/runs/scan/cost.ts";
import { scan } from "../../src/runs/scan/scan.ts";
import { openStore } from "../../src/runs/store.ts";
import { Frame } from "../../src/tui/app.tsx";
import { KEY_TABLE } from "../../src/tui/keys.ts";
import { update } from "../../src/tui/screens/table.ts";
import { tabRows } from "../../src/tui/state/layout.ts";
import { listed } from "../../src/tui/state/run-list.ts";
import { openView } from "../../src/tui/state/run-view.ts";
import { type Change, initialState, type ScanView } from "../../src/tui/state/state.ts";
import { plain } from "../../src/tui/text/cells.ts";
import { tempFolder } from "../support/folders.ts";
import { BROKEN, progress, writeRun } from "./runs.ts";

const store = openStore(tempFolder());
const runs = {} as Record<"broken" | "empty" | "single" | "noisy" | "long", Run>;
const costs = new Map<Run, CostProfile>();

beforeAll(async () => {
  const noisy = ["12:00:01", "12:00:09"].map((clock) => ({
    ref: "e1",
    page: [`now ${clock}`, ...Array.from({ length: 20 }, (_, at) => `배송 ${at}`), `{"total":${clock.at(-1)}}`].join(
      "\n",
    ),
  }));
  const long = Array.from({ length: 2000 }, (_, at) => progress(`n${at}`));
  for (const [name, steps] of Object.entries({ broken: BROKEN, empty: [], single: [progress("a")], noisy, long })) {
    runs[name as keyof typeof runs] = await store.open(writeRun(store.dir, name, steps).id);
  }
  for (const run of [runs.broken, runs.single, runs.noisy]) costs.set(run, costOf(run));
});

/** The state and the screen after some keys, and the effect that the last one asked for. */
function after(opened: Run | ScanView, keys: Iterable<string>, size = { columns: 120, rows: 40 }) {
  const list = { origin: "traces", runs: store.list(), filter: "" };
  const start = "result" in opened ? { scan: opened } : { view: { ...openView(opened), cost: costs.get(opened) } };
  let state = initialState({ ...size, list, ...start, defaults: { models: "offline" } });
  let effect: Change["effect"];
  for (const key of keys) {
    const { effect: asked, ...changes } = update(state, { key });
    [state, effect] = [{ ...state, ...changes }, asked];
  }
  const screen = stripVTControlCharacters(renderToString(createElement(Frame, { state }), size));
  return { state, effect, screen };
}

it("draws a screen that fits after any keys, at any size", async () => {
  const known = Object.values(KEY_TABLE).flatMap((entries) =>
    entries.flatMap(({ keys }) => Object.values(keys).flat()),
  );
  const scanned = { result: await scan([], { dir: store.dir }), origin: "traces", hasList: true, cursor: 0 };
  const starts = { ...runs, scanned };
  const anyStart = fc.constantFrom("broken", "empty", "single", "noisy", "scanned");
  const anySize = fc.record({ columns: fc.integer({ min: 10, max: 220 }), rows: fc.integer({ min: 3, max: 60 }) });
  fc.assert(
    fc.property(anyStart, fc.array(fc.constantFrom(...known), { maxLength: 25 }), anySize, (name, keys, size) => {
      const { screen } = after(starts[name], keys, size);
      const rows = screen.split("\n");
      expect(rows).toHaveLength(size.rows - 1);
      expect(Math.max(...rows.map((row) => stringWidth(row)))).toBeLessThanOrEqual(size.columns);
      expect(screen).not.toMatch(/Cannot show|undefined|NaN/);
    }),
    { numRuns: 150 },
  );
});

describe("the timeline", () => {
  const turnsOn = (screen: string) =>
    [...screen.matchAll(/^ [ ▸*] +(\d+) [ ┌│└] click/gm)].map(([, turn]) => Number(turn));

  it("folds a loop, except at its ends and around the cursor", () => {
    const { screen } = after(runs.broken, [..."jjjjjjjjjjjjjjjj"]);
    expect(turnsOn(screen)).toEqual([1, 2, 3, 4, 5, 6, 19, 20, 21, 32, 33, 34, 35]);
    expect(screen.match(/\d+(?= more in this loop)/g)).toEqual(["12", "10"]);
    expect(after(runs.broken, "z").screen).not.toContain("more in this loop");
  });

  it("reads only the turns that it shows", () => {
    const read = new Set<number>();
    const noting =
      <T>(method: (turn: number) => T) =>
      (turn: number) =>
        read.add(turn) && method(turn);
    const { screen } = after({ ...runs.long, row: noting(runs.long.row), turn: noting(runs.long.turn) }, "G");
    expect([...read].sort((a, b) => a - b)).toEqual(turnsOn(screen));
  });
});

describe("the diff", () => {
  it("marks only the words that changed", () => {
    const { rows } = tabRows(after(runs.broken, "g").state).window(0, 30);
    const marked = rows.filter((row) => plain(row).includes("Aisle"));
    expect(marked.map((row) => row.findLast(({ isMarked }) => isMarked)?.text)).toEqual(["apples", "bread"]);
  });

  it("folds unchanged lines, and unfolds them on request", () => {
    expect(after(runs.noisy, "").screen).toContain("… 16 unchanged lines");
    expect(after(runs.noisy, "}").screen).toContain("… 10 unchanged lines");
  });

  it("masks on request, and lists what it hid", () => {
    expect(after(runs.noisy, "").screen).toContain("+ now 12:00:09");
    const { screen } = after(runs.noisy, "x");
    expect(screen).not.toContain("now 12:00");
    expect(screen).toMatch(/clock +12:00:09/);
  });
});

it("edits a form's fields, and offers what was last used", () => {
  const keys = [
    ..."aGo",
    "Space",
    ..."hme",
    "←",
    "←",
    "o",
    "Enter",
    ..."x.tesst",
    "Ctrl-W",
    ..."shop.test",
    "Enter",
    "Enter",
  ];
  expect(after(runs.single, keys).effect).toEqual({
    type: "task",
    task: "Go home",
    url: "shop.test",
    models: "offline",
  });
  expect(after(runs.single, [...keys, ..."aX", "Enter", "Enter", "Enter"]).effect).toMatchObject({ url: "shop.test" });
});

it("lists every run once, even runs that claim to descend from each other", () => {
  const parents = { b: "a", c: "d", d: "c", a: undefined, e: "b" };
  const summaries = Object.entries(parents).map(
    ([id, run]) => ({ id, path: `/${id}`, parent: run && { run } }) as RunSummary,
  );
  const rows = listed({ origin: "", runs: summaries, filter: "" });
  expect(rows.map(({ run, depth }) => `${run.id}${depth}`)).toEqual(["a0", "b1", "e2", "c0", "d1"]);
});
