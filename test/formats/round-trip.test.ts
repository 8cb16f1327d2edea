import { afterAll, describe, expect, test } from "vitest";
import { chatLines } from "../../src/formats/export/chat.ts";
import { otlpDocument } from "../../src/formats/export/otlp.ts";
import type { Run } from "../../src/runs/run.ts";
import { openStore } from "../../src/runs/store.ts";
import type { Draft } from "../../src/trace/draft.ts";
import { tempFolder } from "../support/folders.ts";
import { growingTurns, say, turnWith, writeRun } from "../support/traces.ts";
import { ALL_SHAPES, asks, browserStep, result, user } from "./samples.ts";
import { jsonl, saved } from "./support.ts";

const store = openStore(tempFolder());
afterAll(() => store.close());

const openLog = (records: readonly unknown[]) => store.open(saved(jsonl([...records])));
const openDrafts = (drafts: Draft[]) => store.open(writeRun(store.dir, drafts).id);

function essenceOf(run: Run) {
  const turns = Array.from({ length: run.turnCount }, (_, at) => {
    const { previous, input, reply, error, usage, outcome } = run.turn(at + 1);
    return {
      previous,
      messages: input.messages,
      tools: input.tools,
      text: reply?.text,
      calls: reply?.toolCalls,
      error,
      usage,
      outcome,
    };
  });
  return { turns, findings: run.findings(), fidelity: run.header.fidelity, status: run.end?.status };
}

const EXPORTS = { chat: chatLines, otlp: (run: Run) => otlpDocument(run, run.findings()) };

describe.each(Object.entries(EXPORTS))("%s reads back the same", (_, write) => {
  async function expectSame(run: Run) {
    const back = await store.open(saved([...write(run)].join("")));
    expect(essenceOf(back)).toEqual(essenceOf(run));
    expect(back.warnings).toEqual([]);
    return back.findings().map(({ kind }) => kind);
  }

  test.each(ALL_SHAPES)("from %s (%s)", async (_, __, records) => {
    await expectSame(await openLog(records));
  });

  test("with a loop that shows only in the elements acted on", async () => {
    const history = [1, 2, 3, 4].map((step) => browserStep(step, [{ click: { index: step } }]));
    expect(await expectSame(await openLog([{ history }]))).toEqual(["loop", "same-view"]);
  });

  test("with a blind spot in a logged page", async () => {
    const log = [0, 1, 2, 3].map((at) => ({
      prompt: "<button>Ship</button>",
      action: "click",
      dom: `<button aria-expanded="${at % 2 === 1}">Ship</button>`,
    }));
    expect(await expectSame(await openLog(log))).toEqual(expect.arrayContaining(["loop", "blind-spot"]));
  });

  test("with a faulty history left unmended", async () => {
    const log = [user("Go"), asks("a"), result("other"), asks("b"), { ...result("b"), name: "write" }];
    expect(await expectSame(await openLog([{ messages: log, response: "Lost." }]))).toContain("adapter-fault");
  });

  test("with images, effects, failed calls and a clock that goes back", async () => {
    const picture = { ...say("user", "Look"), images: [{ mime: "image/png", data: "iVBORw0KGgo=" }] };
    await expectSame(
      await openDrafts([
        turnWith([picture], { timestamp: "2026-01-02T03:04:05Z", latencyMs: 9000 }),
        { type: "outcome", results: [], effect: { changed: false, summary: "UNCHANGED", changes: [] } },
        turnWith([picture], {
          timestamp: "2026-01-02T03:04:06Z",
          reply: undefined,
          error: { kind: "quota", message: "Spent", status: 429 },
        }),
        turnWith([say("user", "")], { timestamp: "2026-01-01T00:00:00Z", reply: { text: "", toolCalls: [] } }),
        { type: "end", status: "failed" },
      ]),
    );
  });

  test("when it takes several batches", async () => {
    await expectSame(await openDrafts(growingTurns(8, 80_000)));
  });
});

test("spans hang from the run's, follow the GenAI conventions, and carry the findings", async () => {
  const run = await openLog([user("Go"), ...["a", "b", "c"].flatMap((id) => [asks(id), result(id)])]);
  const { spans } = JSON.parse([...EXPORTS.otlp(run)].join("")).resourceSpans[0].scopeSpans[0];
  const attributes = spans.map((span) => Object.fromEntries(span.attributes.map(({ key, value }) => [key, value])));
  const root = spans.at(-1);
  expect(root.traceId).toMatch(/^[\da-f]{32}$/);
  expect(spans.map(({ parentSpanId }) => parentSpanId)).toEqual([...Array(6).fill(root.spanId), undefined]);
  expect(attributes.at(-1)).toMatchObject({
    "turnscope.finding.0.kind": { stringValue: "loop" },
    "turnscope.finding.0.last_turn": { intValue: 3 },
  });
  expect(attributes[2]["turnscope.findings"]).toEqual({ arrayValue: { values: [{ stringValue: "loop" }] } });
  expect(JSON.parse(attributes[2]["gen_ai.input.messages"].stringValue)).toEqual([
    { role: "user", parts: [{ type: "text", content: "Go" }] },
    { role: "assistant", parts: [{ type: "tool_call", id: "a", name: "read", arguments: { path: "notes.txt" } }] },
    { role: "tool", parts: [{ type: "tool_call_response", id: "a", response: "milk" }] },
  ]);
});
