import { describe, expect, it } from "vitest";
import { createGuard } from "../../src/analysis/repetition/guard.ts";
import { chat, faultsOf, type Move, read, times } from "./scripts.ts";

const six = (make: (n: number) => Move) => times(6, (at) => [make(at + 1)]);
const search = (remark: (n: number) => string) =>
  six((n) => ["search", { query: "hours" }, `The library is closed.${remark(n)}`]);
const fruit = (n: number) => (n % 2 ? "plum" : "pear");

function tripsGuard(moves: Move[]) {
  const guard = createGuard();
  return moves.some(([name, args, result]) => guard.record({ name, args }, { result }));
}

describe("noise hides no loop", () => {
  it.each<[string, Move[]]>([
    ["a reminder", search((n) => `\nYou have made this call ${n} times.`)],
    ["a reminder in brackets", search((n) => ` [note: this tool was called ${n} times already]`)],
    ["a reminder in German", search((n) => `\n\nHinweis: Dieses Werkzeug wurde schon ${n} Mal benutzt.`)],
    [
      "a reminder after a click",
      six((n) => ["click", { x: 1 }, `Clicked.\nYou have called click ${n} times in a row.`]),
    ],
    ["a running cost", search((n) => `\n\nBisher: 0,${10 + n * 3} €`)],
    ["a running cost after a click", six((n) => ["click", { x: 1 }, `Clicked. [cost so far: $0.${10 + n * 3}]`])],
    ["a budget of tokens", search((n) => `\n<budget>${9000 - n * 310}/9000 tokens left</budget>`)],
    [
      "a process group",
      six((n) => ["shell", { command: "make" }, `Up to date.\nProcess Group PGID: ${4100 + n * 37}`]),
    ],
    ["a number in an error", six((n) => ["deploy", {}, `Error: worker ${(n * 53) % 17} refused job ${n * 991}`])],
    [
      "a file named after the time",
      six((n) => ["click", { x: 1 }, `Clicked.\n[Page](page-2026-11-03T09-00-1${n}-12${n}Z.yml)`]),
    ],
    [
      "a stamp that every answer has",
      [read("a"), ["list", {}, "one two three"], ...six((): Move => ["build", {}, "Nothing to do."])].map(
        ([name, args, text], at): Move => [name, args, `${text}\nseq=${(at * 7919) % 1000}`],
      ),
    ],
  ])("behind %s", (_, moves) => {
    expect(faultsOf(chat(moves))).toEqual([expect.stringMatching(/^loop/)]);
    expect(tripsGuard(moves)).toBe(true);
  });

  it("behind a reminder that comes as a message of its own", () => {
    const edit = (all, turn) =>
      turn > 1 ? [...all, { role: "user", text: `You have called this tool ${turn - 1} times now.` }] : all;
    expect(
      faultsOf(
        chat(
          search(() => ""),
          { edit },
        ),
      ),
    ).toEqual(["loop 1-6 (ignored)"]);
  });
});

describe("news is not taken for noise", () => {
  it.each<[string, Move[]]>([
    ["jobs from a queue", six((n) => ["take_job", {}, `Took 0f8fad5${n}-d9cb-469f-a165-70867728950e`])],
    ["decades", six((n) => ["click", { x: 1 }, `Hits of the 19${n}0s`])],
    ["a timer that is set", six((n) => ["click", { x: 1 }, `Timer: ${n * 30} seconds`])],
    ["departures", six((n) => ["click", { x: 1 }, `Departs 2026-11-03 1${n}:30`])],
    ["a basket", six((n) => ["click", { add: fruit(n) }, `Stall\n\nBasket: ${n}`])],
    [
      "a basket that names what was added",
      six((n) => ["click", { ref: `e${n % 2}` }, `Added a ${fruit(n)}.\nYou now have ${n} items in your basket.`]),
    ],
    ["a total", six((n) => ["click", { add: 1 }, `Added.\n\nTotal cost: $${n * 3}.50`])],
    ["stock that runs down", six((n) => ["click", { add: fruit(n) }, `Sold a ${fruit(n)}.\nLeft: ${9 - n}`])],
    [
      "a job's progress",
      [["start", {}, "Started the export\nRows: 0"], ...six((n): Move => ["get_status", {}, `Running\n\nRows: ${n}`])],
    ],
    ["a share that is done", six((n) => ["get_file", {}, `Error: not ready, ${n * 10}% done`])],
    [
      "fewer failures after each edit",
      times(6, (at) => [
        ["edit", { at }, "ok"],
        ["shell", { command: "make" }, `${9 - at} failed\nExit code 1`],
      ]),
    ],
    ["files saved without errors", six((n) => ["write_file", { path: `m${n}.ts` }, "File saved. 0 errors"])],
  ])("in %s", (_, moves) => {
    expect(faultsOf(chat(moves))).toEqual([]);
    expect(tripsGuard(moves)).toBe(false);
  });

  it("in values that the agent goes on to use", () => {
    const started = six((n) => ["spawn", {}, `Started, pid ${4100 + n}`]);
    expect(faultsOf(chat(started))).toHaveLength(1);
    expect(faultsOf(chat([...started, ["join", { pids: times(6, (at) => [4101 + at]) }, "ok"]]))).toEqual([]);
  });
});
