import { expect, test } from "vitest";
import type { Capture } from "../../src/record/capture.ts";
import { createRecorder } from "../../src/record/recorder.ts";
import { tempFolder } from "../support/folders.ts";
import { chatReply, turnsOf } from "./support.ts";

function capture(path: string, request: object, response: string): Capture {
  return {
    timestamp: new Date().toISOString(),
    latencyMs: 1,
    request: { method: "POST", path, secrets: [], body: { bytes: Buffer.from(JSON.stringify(request)) } },
    response: { status: 200, body: { bytes: Buffer.from(response) } },
  };
}

async function recordAll(captures: Capture[]) {
  const dir = tempFolder();
  const warnings: string[] = [];
  const recorder = createRecorder({ name: "test", dir }, (text) => warnings.push(text));
  for (const each of captures) recorder.add(each);
  recorder.close({ status: "done" });
  return { turns: await turnsOf(dir), warnings };
}

const responding = (id: string, request: object) =>
  capture("/v1/responses", request, JSON.stringify({ id, output: [{ role: "assistant", content: `said ${id}` }] }));

test("a history that the server holds is restored, with only the newest instructions", async () => {
  const { turns, warnings } = await recordAll([
    responding("a", { instructions: "old", input: "one" }),
    responding("x", { conversation: "conv_1", input: [{ role: "system", content: "rules" }] }),
    responding("b", { instructions: "new", input: "two", previous_response_id: "a" }),
    responding("y", { conversation: { id: "conv_1" }, input: "next" }),
    responding("c", { input: "three", previous_response_id: "b" }),
    responding("z", { input: "lone", previous_response_id: "unheard" }),
  ]);

  expect(turns.slice(2, 5).map(({ previous, input }) => [previous, input.messages.map(({ text }) => text)])).toEqual([
    [1, ["new", "one", "said a", "two"]],
    [2, ["rules", "said x", "next"]],
    [3, ["one", "said a", "two", "said b", "three"]],
  ]);
  expect(warnings).toEqual([expect.stringContaining("Turn 6 continues a response that is not in this recording")]);
});

test("an effect belongs to the turn that is continued, though a side call was the first to see it", async () => {
  const still = { changed: false, summary: "UNCHANGED", changes: [] };
  const opened = { changed: true, summary: "CHANGED", changes: [{ element: "menu", attribute: "open" }] };
  const seen = (system: string, number: number, effect?: typeof opened): Capture => {
    const messages = [
      { role: "system", content: system },
      { role: "user", content: "page" },
    ];
    const call = capture("/v1/chat/completions", { messages }, chatReply("ok"));
    return { ...call, scene: { world: { kind: "snapshot" }, look: { number, effect } } };
  };

  const { turns } = await recordAll([
    seen("You browse", 1),
    seen("You name things", 2, opened),
    seen("You browse", 3, still),
    seen("You browse", 4, still),
    // Look 5 never came back, so nothing can be said of turn 4.
    seen("You browse", 6, still),
  ]);

  expect(turns.map(({ outcome }) => outcome?.effect)).toEqual([opened, undefined, still, undefined, undefined]);
});
