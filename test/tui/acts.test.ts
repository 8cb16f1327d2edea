import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, it, onTestFinished } from "vitest";
import { calls, startProvider } from "../support/providers.ts";
import { KEYS } from "../support/terminal.ts";
import { tuiWorkspace } from "./open.ts";
import { BROKEN, writeRun } from "./runs.ts";

const { enter } = KEYS;

async function openWithGroq(script: Parameters<typeof startProvider>[1]) {
  const groq = await startProvider("groq", script);
  onTestFinished(groq.close);
  const space = tuiWorkspace();
  const { id } = writeRun(space.dir, "broken", BROKEN);
  return { ...space, groq, tui: await space.open(["view", id], { env: groq.env, columns: 140, rows: 40 }) };
}

it("replays a range and sets the decisions side by side", async () => {
  const { tui, groq } = await openWithGroq([calls("click", { ref: "e9" })]);
  await tui.press("mjr", "Replay turns: 4-5");
  const screen = await tui.press(`${enter}${enter}`, "stored as");
  expect(screen).toMatch(/click.*e7.*│ ≠ click.*e9/);
  expect(groq.requests).toHaveLength(2);
});

it("samples the looping turn for a verdict", async () => {
  const { tui } = await openWithGroq([calls("click", { ref: "e7" })]);
  expect(await tui.press(`r${enter}${enter}`, "Verdict:")).toContain("repeats 5/5 as recorded");
});

it("asks before a large replay, and cancels one", async () => {
  const { tui, groq } = await openWithGroq(["hang"]);
  await tui.press(`rall${enter}${enter}`, /35 calls.*Send them\?/s);
  expect(groq.requests).toHaveLength(0);
  await tui.press("y", /Replaying .* 0\/35/);
  await tui.press("X", "35 calls not sent");
});

it("says why a replay cannot start, and stays open", async () => {
  const { tui } = await openWithGroq([]);
  await tui.press(`r${enter}gemini${enter}`, "GEMINI_API_KEY");
  await tui.press("j", "Turn 5 of");
});

it("starts a task and watches it to its end", async () => {
  const { cwd, open } = tuiWorkspace();
  const page = join(cwd, "page.html");
  writeFileSync(page, `<button onclick="this.after('Thank you')">Order</button>`);
  const tui = await open([]);
  const screen = await tui.press(
    `aClick "Order"${enter}${pathToFileURL(page)}${enter}${enter}`,
    (text) => /is done/.test(text) && /No faults found/.test(text),
  );
  expect(screen).toMatch(/1 +click.* changed/);
  expect(screen).toContain("(stand-in)");
});

it("copies a tab through the terminal", async () => {
  const { dir, open } = tuiWorkspace();
  const tui = await open(["view", writeRun(dir, "broken", BROKEN).id], {
    env: { DISPLAY: undefined, WAYLAND_DISPLAY: undefined },
  });
  await tui.press("2y", "Copied");
  const [, encoded = ""] = /\]52;c;([\w+/=]+)/.exec(tui.output()) ?? [];
  expect(Buffer.from(encoded, "base64").toString()).toContain('title: "Checkout"\n[e7] button "Delivery options"\n');
});

it("gives the keyboard to the pager, and takes it back", async () => {
  const { cwd, dir, open } = tuiWorkspace();
  // The pager is slow to read, so that we would get the keys first if we were still listening.
  const pager = 'cp "$2" seen.txt; echo "paging $1"; sleep 0.3; read reply; echo "$reply" > typed.txt';
  writeFileSync(join(cwd, "my pager.sh"), pager);
  const env = { PAGER: "sh 'my pager.sh' --flag", EDITOR: "no-such-editor" };
  const tui = await open(["view", writeRun(dir, "broken", BROKEN).id], { env });
  await tui.press("3o", "paging --flag");
  await tui.press(`hello${enter}`, "q quit");
  expect(readFileSync(join(cwd, "seen.txt"), "utf8")).toContain("Next comes e7.");
  expect(readFileSync(join(cwd, "typed.txt"), "utf8")).toBe("hello\n");
  await tui.press("e", "Cannot run no-such-editor.");
  await tui.press("j", "Turn 5 of");
});
