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
    ["a reminder in Chinese", search((n) => `\n注意：此工具已被调用${n}次`)],
    ["a reminder on the answer's own line", search((n) => ` Vous avez appelé cet outil ${n} fois.`)],
    [
      "a reminder that is reworded",
      search((n) => `\nThis is your ${"very ".repeat(n)}last call with these arguments.`),
    ],
    ["a count in a field", six((n) => ["weather", {}, JSON.stringify({ sky: "grey", call_count: n })])],
    ["an allowance of calls", search((n) => `\n[${20 - n} tool calls remaining]`)],
    ["a share of the context", search((n) => `\nContext used: ${n * 3}%`)],
    ["a bill that grows fast", search((n) => `\nTotal spent: $${n * 2}.10`)],
    ["a numbered screenshot", six((n) => ["click", { x: 1 }, `Clicked. Screenshot: shots/step_${n}.png`])],
    ["a file named after the epoch", six((n) => ["click", { x: 1 }, `Clicked. See page-17900000${n}4321.yml`])],
    [
      "a stamp that a shell puts on every answer",
      [["build", "Built it all"], ["check", "In good order"], ...times(6, () => [["make", "Nothing to do"]])].map(
        ([command, text], at): Move => ["bash", { command }, `${text}\nWorker: ${(at * 7919) % 1000}`],
      ),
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
    ["short decades", six((n) => ["click", { x: 1 }, `Fashion in ${n + 3}0s Britain`])],
    ["messages from a queue", six((n) => ["pop_message", {}, `Acknowledged msg_${n}a7`])],
    ["lap times", six((n) => ["next_lap", {}, `Lap: 6${n}.4s`])],
    ["a basket of cheap things", six((n) => ["click", { x: 1 }, `Added a stamp.\nBasket cost: $0.${n}5`])],
    ["a price that rises", six((n) => ["get_quote", {}, `ACME\nLast price: $10.${n}5`])],
    ["customers who were called", six((n) => ["dial", {}, `Done.\nYou have called ${n} customers from the list.`])],
    [
      "a long line that opens like a reminder",
      six((n) => ["read_feed", {}, `You called this many times. ${"Then more. ".repeat(50)}Post ${"!".repeat(n)}`]),
    ],
    ["photos", six((n) => ["click", { x: 1 }, `Showing photo_${n}.jpg`])],
    [
      "a page number that keeps step with the looks",
      times(6, (at) => [
        ["click", { x: 1 }, "Clicked."],
        ["read_page", {}, `Shop\nYou are on page ${at + 1} of the catalogue`],
      ]),
    ],
    [
      "a test that counts calls",
      times(6, (at) => [
        ["edit", { at }, "ok"],
        ["shell", { command: "make" }, `Exit code 1\nThis mock was called ${at} times`],
      ]),
    ],
    ["a label that is no error", six((n) => ["write_file", { n }, "Error log cleared: nothing left to show"])],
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
