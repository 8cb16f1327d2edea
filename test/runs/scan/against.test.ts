import { join } from "node:path";
import { expect, it } from "vitest";
import { contrast } from "../../../src/runs/scan/statistics.ts";
import { describeComparison } from "../../../src/runs/scan/wording.ts";
import type { Move } from "../../analysis/scripts.ts";
import { chatLog, denied, fine, folderOf, many, scanned, stringified } from "./logs.ts";

const side = (count: number, run: (at: number) => [Move[], boolean], task = (at: number) => `Task ${at}`) =>
  many(count, (at) => {
    const [moves, passed] = run(at);
    return { [`${at}/log.json`]: chatLog(moves, { task: task(at) }), [`${at}/result.json`]: { passed } };
  });

async function compared(before: Record<string, unknown>, after: Record<string, unknown>) {
  const { against } = await scanned(folderOf(after), { against: [folderOf(before)] });
  if (!against) throw new Error("No comparison");
  return against;
}

it("shows a fix that worked, what is gone and what is new", async () => {
  const against = await compared(
    side(16, (at) => (at < 10 ? [denied(at), false] : [fine(at), true])),
    side(16, (at) => [at === 15 ? stringified(at) : fine(at), at !== 15]),
  );
  expect(against).toMatchObject({
    pairedTasks: 16,
    passRate: { before: 6 / 16, after: 15 / 16, verdict: "better" },
    turns: { before: 62 / 16, after: 2, verdict: "better" },
    dollars: undefined,
    fixed: { length: 10 },
    broken: ["Task 15"],
    problems: [
      { kind: "loop", change: "gone", runsBefore: 10, verdict: "better" },
      { kind: "lost-result", change: "new", runsAfter: 1, verdict: "chance" },
    ],
  });
});

it("says plainly that a small difference is within chance", async () => {
  const against = await compared(
    side(10, (at) => [fine(at), at < 5]),
    side(10, (at) => [fine(at), at < 7]),
  );
  expect(describeComparison(against)[1]).toMatch(/^Every difference is within chance/);
});

it("does not take an easier set of tasks for a better agent", async () => {
  const against = await compared(
    side(30, (at) => [fine(at), at < 10]),
    side(10, (at) => [fine(at), true]),
  );
  expect(against).toMatchObject({ pairedTasks: 10, passRate: { before: 1, after: 1, verdict: "chance" } });
});

it("compares all runs when the tasks differ", async () => {
  const against = await compared(
    side(8, (at) => [fine(at), true]),
    side(
      8,
      (at) => [fine(at), false],
      (at) => `Errand ${at}`,
    ),
  );
  expect(against).toMatchObject({ pairedTasks: 0, passRate: { verdict: "worse" }, broken: [] });
});

it("pairs by id a task that was reworded, and not another task under the same id", async () => {
  const worded = (words: string) =>
    many(3, (at) => ({
      [`${at}/log.json`]: chatLog(fine(at), { task: `${words} ${at}` }),
      [`${at}/result.json`]: { task_id: `task_${at}`, passed: true },
    }));
  const before = worded("Archive the letter from room");
  expect((await compared(before, worded("Please archive the letter from room"))).pairedTasks).toBe(3);
  expect((await compared(before, worded("Rename the shop's theme to"))).pairedTasks).toBe(0);
});

it("needs a table for each side when the rows name only tasks", async () => {
  const logs = (name: string) =>
    many(2, (at) => ({ [`${name}/t${at}.json`]: chatLog(fine(at), { task: `Task ${at}` }) }));
  const root = folderOf({
    ...logs("old"),
    ...logs("new"),
    "old.csv": "t0,fail\nt1,fail",
    "new.csv": "t0,pass\nt1,pass",
  });
  const options = { against: [join(root, "old")], outcomes: join(root, "new.csv") };
  const one = await scanned(join(root, "new"), options);
  expect([one.against?.passRate, one.warnings]).toEqual([undefined, [expect.stringContaining("--against-outcomes")]]);
  const both = await scanned(root, { ...options, againstOutcomes: join(root, "old.csv") });
  expect(both.against).toMatchObject({ after: { runs: 2 }, passRate: { before: 0, after: 1, verdict: "chance" } });
});

it("calls no more than one difference in twenty clear, over every way that 12 tasks can flip by chance", () => {
  const deals = Array.from({ length: 2 ** 12 }, (_, bits) =>
    Array.from({ length: 12 }, (_, at) => ({ before: [(bits >> at) & 1], after: [1 - ((bits >> at) & 1)] })),
  );
  // The exact test takes 10, 11 or 12 flips the same way.
  expect(deals.filter((pairs) => contrast(pairs, true)?.sign !== 0)).toHaveLength(2 * (66 + 12 + 1));
});
