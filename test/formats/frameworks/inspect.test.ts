import { expect, test } from "vitest";
import { read, sent } from "../support.ts";
import { INSPECT_HEADER, inspectSample, modelEvent } from "./samples.ts";
import { zipOf } from "./zip.ts";

const logOf = (sample: object) => read([{ ...INSPECT_HEADER, samples: [inspectSample(sample)] }]);

test("an archive has a run for each sample, with its task and its verdict", async () => {
  const sample = (id: number, value: string): [string, string] => [
    `samples/${id}_epoch_1.json`,
    JSON.stringify(inspectSample({ id, scores: { match: { value } } })),
  ];
  const files = [sample(10, "I"), sample(2, "I"), sample(2, "C")];
  const { runs, warnings } = await read(
    zipOf([...files, ["samples/3_epoch_1.json", "{"], ["header.json", JSON.stringify(INSPECT_HEADER)]]),
  );
  expect(runs.map(({ header, drafts }) => [header.taskId, drafts.at(-1)])).toMatchObject([
    ["notes/2", { passed: true }],
    ["notes/10", { passed: false }],
  ]);
  expect(warnings).toEqual(["Skipped samples/3_epoch_1.json: it is not valid JSON."]);
});

test("a scorer's calls are left out, and counted", async () => {
  const spans = [
    { event: "span_begin", id: "s", type: "scorers" },
    { event: "span_begin", id: "t", parent_id: "s" },
  ];
  const { turns, warnings } = await logOf({ events: [modelEvent(1), ...spans, modelEvent(3, { span_id: "t" })] });
  expect([turns.length, warnings]).toEqual([1, ["Left out 1 model call made by scorers."]]);
});

test("inputs come from the pool of messages, and are not called exact without it", async () => {
  const { messages } = inspectSample();
  const events = [modelEvent(3, { input: [], input_refs: [[0, 3]] })];
  for (const pool of [{ events_data: { messages } }, { message_pool: messages }])
    expect(sent((await logOf({ events, ...pool })).turns[0]).slice(1)).toEqual(["assistant: read()", "tool: milk"]);
  const { header, warnings } = await logOf({ events });
  expect([header.fidelity, warnings.length]).toEqual(["partial", 1]);
});

test("a limit ends the run, and a score that is no verdict gives none", async () => {
  const { end } = await logOf({ limit: { type: "message" }, scores: { f1: { value: 1 } } });
  expect(end).toEqual({ type: "end", status: "limit", reason: "it reached its message limit" });
});
