import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { KEYS } from "../support/terminal.ts";
import { tuiWorkspace } from "./open.ts";
import { BROKEN, progress, startRun, writeRun } from "./runs.ts";

const { enter, escape: esc } = KEYS;

async function openBroken(size = {}) {
  const space = tuiWorkspace();
  const run = writeRun(space.dir, "broken", BROKEN);
  return { ...space, run, tui: await space.open(["view", run.id], size) };
}

describe("a run", () => {
  it.each([
    { columns: 80, rows: 24 },
    { columns: 200, rows: 50 },
  ])("opens on what went wrong, at $columns×$rows", async (size) => {
    const screen = (await openBroken(size)).tui.text();
    for (const fact of [
      "LOOP",
      "BLIND SPOT",
      "Turn 4 of 35",
      "IDENTICAL",
      'button "Delivery options"',
      'pruner "naive"',
    ]) {
      expect(screen).toContain(fact);
    }
    expect(screen).toMatch(/aria-expanded +false → true/);
    expect(screen).toMatch(/▸ +4 ┌ click.* blind/);
    expect(screen).toMatch(/… \d+ more in this loop/);
  });

  it("moves by meaning", async () => {
    const { tui } = await openBroken();
    await tui.press("jjj", "Turn 7 of");
    await tui.press("c", "Turn 33 of");
    await tui.press("g", "Turn 1 of");
    await tui.press("i", "Turn 4 of");
    await tui.press("G[", "Turn 4 of");
    await tui.press("[", "No earlier finding.");
    expect(await tui.press(`:20${enter}`, "Turn 20 of")).toContain("20 → 21");
    expect(await tui.press(`:99${enter}`, "There is no turn 99")).toContain("Turn 20 of");
  });

  it("shows a turn in each tab", async () => {
    const { tui } = await openBroken({ columns: 120, rows: 40 });
    expect(await tui.press("l", "You drive a browser.")).toMatch(/page +~\d+ ▇/);
    expect(await tui.press("l", "Next comes e7.")).toContain("Clicked.");
    expect(await tui.press("l", "What really changed")).toContain("None of it");
    await tui.press("l", "Not replayed yet.");
    expect(await tui.press("w", "Findings")).toContain("Try:");
    await tui.press("q?", "next, previous identical turn");
  });

  it("diffs against a marked turn, unified or side by side", async () => {
    const { tui } = await openBroken({ columns: 140, rows: 40 });
    const unified = await tui.press("gmjj", "1 → 3");
    expect(unified).toMatch(/- \[e2\] heading "Aisle apples"\s*\n.*\+ \[e2\] heading "Aisle cheese"/);
    await tui.press("s", /- \[e2\] heading "Aisle apples" +│ \+ \[e2\] heading "Aisle cheese"/);
  });

  it("searches across turns and counts the matches", async () => {
    const { tui } = await openBroken();
    const screen = await tui.press(
      `/aisle DATES${enter}`,
      (text) => text.includes("match 1 of 1") && text.includes("Turn 34"),
    );
    expect(screen).toContain("Aisle dates");
    await tui.press(`/zebra${enter}`, 'No turn holds "zebra".');
  });

  it("follows a run that another process is writing", async () => {
    const { dir, open } = tuiWorkspace();
    const run = startRun(dir, "live");
    const tui = await open(["view", run.id]);
    expect(tui.text()).toContain("Waiting for the first turn");
    for (const name of ["apples", "bread"]) run.add(progress(name));
    await tui.waitFor("Turn 2 of 2 following");
    await tui.press("k", "Turn 1 of 2");
    run.add(progress("cheese"));
    run.end();
    expect(await tui.waitFor("Answer: Express it is.")).toContain("Turn 1 of 3");
  });
});

describe("the list", () => {
  it("says how to make a run, and shows one as soon as it is made", async () => {
    const { dir, open } = tuiWorkspace();
    const tui = await open([]);
    expect(tui.text()).toContain("turnscope demo");
    await tui.waitFor(writeRun(dir, "first", [progress("apples")]).id);
  });

  it("filters, opens and compares runs, with a fork under its source", async () => {
    const { dir, open } = tuiWorkspace();
    const broken = writeRun(dir, "broken", BROKEN);
    const fork = writeRun(dir, "fixed", [...BROKEN.slice(0, 4), progress("dates")], {
      parent: { run: broken.id, turn: 5 },
    });
    const tui = await open([]);
    expect(tui.text()).toMatch(
      new RegExp(`${broken.id} +limit +(loop|blind spot), .* 35 .*\n.*\n +└ ${fork.id} +done`),
    );
    await tui.press("mjv", "The runs diverge at turn 5");
    await tui.press(`q/blind${enter}`, '1 of 2 runs match "blind"');
    await tui.press(`${enter}j`, "Turn 5 of 35");
    await tui.press(esc, '1 of 2 runs match "blind"');
  });

  it("deletes a run only after a yes", async () => {
    const { dir, open } = tuiWorkspace();
    const { id, path } = writeRun(dir, "doomed", [progress("apples")]);
    const tui = await open([]);
    await tui.press("d", `Delete ${id}`);
    await tui.press("n", (screen) => !screen.includes("Delete"));
    expect(existsSync(path)).toBe(true);
    await tui.press("dy", `Deleted ${id}`);
    expect(existsSync(path)).toBe(false);
  });

  it("offers the runs of a file that holds several", async () => {
    const { cwd, open } = tuiWorkspace();
    const chat = (question: string) => ({
      messages: [
        { role: "user", content: question },
        { role: "assistant", content: `On ${question}` },
      ],
    });
    writeFileSync(
      join(cwd, "chats.json"),
      JSON.stringify(["tides", "comets"].map((topic, task_id) => ({ task_id, traj: chat(topic).messages }))),
    );
    const tui = await open(["view", "chats.json"]);
    expect(tui.text()).toContain("2 runs");
    await tui.press("dy", "is part of");
    await tui.press(`j${enter}3`, "On comets");
  });
});
