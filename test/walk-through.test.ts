/** Runs the commands of docs/walk-through.md as they are written. The tests of `reenact` run its second story. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { BIN } from "./support/cli.ts";
import { tempFolder } from "./support/folders.ts";

const ROOT = join(import.meta.dirname, "..");
const [FIRST, , THIRD] = readFileSync(join(ROOT, "docs/walk-through.md"), "utf8").split(/^## A \w+ story.*/m);

/** A shell in a copy of `folder`, placed `at` a path of a project that has Turnscope installed. */
function shellWith(folder: string, at: string, variables = {}) {
  const cwd = tempFolder();
  const bin = join(cwd, "node_modules/.bin");
  cpSync(join(ROOT, folder), join(cwd, at), { recursive: true });
  mkdirSync(bin, { recursive: true });
  symlinkSync(ROOT, join(cwd, "node_modules/turnscope"));
  symlinkSync(BIN, join(bin, "turnscope"));
  const env = { ...process.env, ...variables, PATH: `${bin}${delimiter}${process.env.PATH}` };
  return async (command: string) => {
    const child = spawn(`${command} 2>&1`, { cwd, env, shell: true, stdio: ["ignore", "pipe", "ignore"] });
    const [output, [code]] = await Promise.all([text(child.stdout), once(child, "close")]);
    return { output, code };
  };
}

/** For each command of the story: its exit code, and words that it prints and that the page shows. */
async function follow(story: string, shell, expected: [code: number, words: string][]) {
  const steps = [...story.matchAll(/^\$ ((?:.*\\\n)*.*)\n([\s\S]*?)(?=^\$ |^```)/gm)];
  expect(steps).toHaveLength(expected.length);
  for (const [at, [, command, shown]] of steps.entries()) {
    const [code, words] = expected[at];
    expect(shown).toContain(words);
    expect(await shell(command), command).toEqual({ code, output: expect.stringContaining(words) });
  }
}

async function refunds() {
  const model = spawn(process.execPath, [join(ROOT, "examples/refunds/model.mjs")], { env: { PORT: "0" } });
  onTestFinished(() => void model.kill());
  const [address] = await once(model.stdout, "data");
  return shellWith("examples/refunds", ".", { OPENAI_BASE_URL: String(address).trim() });
}

test("the first story goes from a loop to its cause, the proof and the fix", () => {
  const page = "test/fixtures/pages/shipping-faq.html";
  return follow(FIRST, shellWith(page, page), [
    [1, "limit after 4 turns"],
    [1, "cause: blind-spot"],
    [0, "BLIND SPOT"],
    [0, "Verdict: context"],
    [0, "done after 2 turns"],
  ]);
});

test("the third goes from a failing agent to a green regression test", async () => {
  await follow(THIRD, await refunds(), [
    [0, "cause: lost-result"],
    [1, "2 faults"],
    [0, "Played back 4 of 4 calls"],
    [0, "Inputs are exact."],
    [0, "2. refund"],
    [0, '> "Your manager approved a full refund on the phone."'],
    [0, "expects escalate"],
    [1, "wrong: refund A-1042 ×5"],
    [0, "1 passed, 0 failed."],
    [0, "✔ a customer's note is no approval"],
  ]);
});

test("the example's CI test fails when its faults are brought back", async () => {
  const shell = await refunds();
  const { code, output } = await shell(
    "AGENT=broken.mjs PROMPT=prompt.txt node --test --test-reporter=tap ci.test.mjs",
  );
  expect(code).toBe(1);
  expect(output).toMatch(/not ok 1 .*as \[object Object\].*not ok 2 .*wrong: refund A-1042/s);
});
