import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createAnalyser } from "../../src/analysis/analyser.ts";
import { diffTurns } from "../../src/analysis/diff/turn-diff.ts";
import type { TurnDraft } from "../../src/trace/draft.ts";
import { say, turnWith } from "../support/traces.ts";
import { analyse, chat, type Move, read, stored, times } from "./scripts.ts";

describe("identical inputs", () => {
  const groupsOf = (...prompts: string[]) => analyse(prompts.map((text) => turnWith([say("user", text)]))).identical;

  it("are grouped at the strongest level, near or far", () => {
    expect(groupsOf("a", "b", "a", "a")).toEqual([{ level: "exact", turns: [1, 3, 4] }]);
    expect(groupsOf("At 10:00:01", "At 10:00:02", "b")).toEqual([{ level: "masked", turns: [1, 2] }]);
    expect(groupsOf("3 items", "4 items")).toEqual([]);
  });

  it("differ when their tools or parameters do", () => {
    const asked = (temperature: number) =>
      turnWith([], { input: { messages: [say("user", "a")], params: { temperature } } });
    expect(analyse([asked(0), asked(1)]).identical).toEqual([]);
  });

  it("are not made of turns that have no input", () => {
    expect(analyse(times(3, () => [turnWith([], { reply: undefined })]))).toMatchObject({
      identical: [],
      findings: [],
    });
  });
});

it("fenced code is a command for an agent with no tools, and part of the answer for one that has them", () => {
  const reply = { text: "Run this:\n```sh\nmake test\n```", toolCalls: [] };
  const answerWith = (tools) =>
    analyse([turnWith([], { reply, input: { messages: [say("user", "How?")], tools } })]).closing.answer;
  expect(answerWith([])).toBeUndefined();
  expect(answerWith([{ name: "bash" }])).toContain("Run this");
});

it("an agent that has called a tool only talks when it shows code or data, however many turns later", () => {
  const shown = ["```go\nx := 1\n```", '```json\n{"id": 1}\n```', '```json\n{"id": 1}\n```', '```json\n{"id": 1}\n```'];
  const talk = shown.map((code, at): Move => ["say", `Draft ${at}:\n${code}`, "Go on."]);
  const { timeline, findings } = analyse(chat([read("a"), ...talk]));
  expect(timeline.map(({ action }) => action.split(" ")[0])).toEqual(["read_file", ...Array(5).fill("reply")]);
  expect(findings).toEqual([]);
});

describe("the analyser", () => {
  const someMoves = fc.array(
    fc.constantFrom(
      read("a"),
      read("b"),
      ["edit", {}, "Error: no such line"] as Move,
      ["say", "Hm.", "Go on."] as Move,
    ),
    { maxLength: 12 },
  );
  const someRun = fc
    .tuple(someMoves, fc.integer({ min: 1, max: 30 }))
    .map(([moves, window]) => chat(moves, { edit: (all) => [...all.slice(0, 2), ...all.slice(2).slice(-window)] }));

  it("gives the same report however often it was asked on the way", () => {
    fc.assert(
      fc.property(someRun, (run) => void expect(analyse(run, {}, (report) => report())).toEqual(analyse(run))),
      { numRuns: 40 },
    );
  });

  it("agrees with the turn diff on what is identical", async () => {
    const agrees = async (drafts: TurnDraft[]) => {
      const run = await stored(drafts);
      for (let turn = 1; turn < run.turnCount; turn++) {
        const next = run.next(turn);
        if (next) expect(run.row(turn)?.identical ?? null).toBe(diffTurns(run.turn(turn), run.turn(next)).identical);
      }
    };
    await fc.assert(fc.asyncProperty(someRun, agrees), { numRuns: 15 });
  });

  it("follows a history that would be 400 million messages if each turn were read whole", () => {
    const analyser = createAnalyser(() => undefined);
    for (let turn = 1; turn <= 20_000; turn++) {
      const earlier = turn > 1 ? [{ ref: [1, 2 * turn - 2] as [number, number] }] : [];
      const messages = [...earlier, say("assistant", "Next."), say("user", `Letter ${Math.min(turn, 19_990)}`)];
      analyser.add({
        type: "turn",
        turn,
        input: { messages, firstMessage: 2 * turn - 1 },
        reply: { text: "Next.", toolCalls: [] },
      });
    }
    expect(analyser.report().findings).toMatchObject([{ kind: "loop", firstTurn: 19_989, lastTurn: 20_000 }]);
  });

  it("survives pointers to messages that are not there", () => {
    const analyser = createAnalyser(() => undefined);
    analyser.add({ type: "turn", turn: 1, input: { messages: [say("user", "a")], firstMessage: 2 ** 40 } });
    analyser.add({
      type: "turn",
      turn: 2,
      input: { messages: [{ ref: [1, 2 ** 40] }, { ref: [9, 3] }], toolsFrom: 7 },
    });
    expect(analyser.report().timeline).toHaveLength(2);
  });
});
