import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createAnalyser } from "../../src/analysis/analyser.ts";
import { diffTurns } from "../../src/analysis/diff/turn-diff.ts";
import type { TurnDraft, WorldDraft } from "../../src/trace/draft.ts";
import type { Message } from "../../src/trace/message.ts";
import { say, turnWith } from "../support/traces.ts";
import { analyse, chat, findingsOf, type Move, stored, times } from "./scripts.ts";

const read = (name: string): Move => ["read_file", { path: name }, `All that is written in the file ${name}.`];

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

describe("a logged page", () => {
  const blindSpots = (kind: WorldDraft["kind"], ...pages: string[]) =>
    analyse(pages.map((content) => turnWith([say("user", "Page: Terms")], { world: { kind, content } }))).findings;

  it.each<[WorldDraft["kind"], string, string, object]>([
    [
      "html",
      "<p>Hi<input name=terms>",
      "<p>Hi<input name=terms checked>",
      { element: 'input "terms"', attribute: "checked", after: "" },
    ],
    [
      "html",
      '<i class=a></i><b aria-pressed="false">Go</b>',
      '<i class=b></i><b aria-pressed="true">Go</b>',
      { element: 'b "Go"', before: "false", after: "true" },
    ],
    ["html", "<ul><li>A</ul>", "<ul><li>A<li><b>B</b></ul>", { element: 'li "B"', attribute: "added" }],
    [
      "json",
      '{"tree":[{"role":"tab","name":"Bag","selected":false}]}',
      '{"tree":[{"role":"tab","name":"Bag","selected":true}]}',
      { element: 'tab "Bag"', attribute: "selected" },
    ],
    ["text", "Menu\nclosed", "Menu\nopen", { before: "closed", after: "open" }],
  ])("in %s names what the prompt left out", (kind, before, after, change) => {
    expect(blindSpots(kind, before, after)[0]?.lost?.[0]).toMatchObject(change);
  });

  it("is unchanged by clocks, scripts, tokens and spacing", () => {
    const page = (n: number) =>
      `<p>10:00:0${n}</p>${" ".repeat(n)}<script>x=${n}</script><input type=hidden value=${n}>`;
    expect(blindSpots("html", page(1), page(2))).toEqual([]);
  });
});

describe("lost history", () => {
  const moves = [read("a"), read("b"), read("c"), read("a")];

  it("is a result that a window dropped and the agent fetched again", () => {
    expect(findingsOf(chat(moves, { edit: (all) => [...all.slice(0, 2), ...all.slice(2).slice(-4)] }))).toEqual([
      "lost-history 4-4",
    ]);
  });

  it("is a result that was cut short, likewise", () => {
    const elide = (all: Message[]) =>
      all.map((message, at) =>
        message.role === "tool" && at < all.length - 1 ? { ...message, text: "[omitted]" } : message,
      );
    expect(findingsOf(chat(moves, { edit: elide }))).toEqual(["lost-history 4-4"]);
  });

  it("is not a second read of what the history still has, nor a loss that costs nothing", () => {
    expect(findingsOf(chat(moves))).toEqual([]);
    expect(
      findingsOf(chat(moves.slice(0, 3), { edit: (all) => [...all.slice(0, 2), ...all.slice(2).slice(-2)] })),
    ).toEqual([]);
  });
});

describe("an adapter fault", () => {
  const moves = [read("a"), read("b"), read("c")];
  const each = (change: (message: Message) => Message | []) => ({ edit: (all: Message[]) => all.flatMap(change) });
  const firstResult = (change: Partial<Message>) =>
    each((message) => (message.callId === "call_1" ? { ...message, ...change } : message));

  it.each([
    ["was never answered", each((message) => (message.callId === "call_1" ? [] : message))],
    ["has no call before it", each((message) => (message.toolCalls?.[0]?.id === "call_1" ? [] : message))],
    ["under the name write_file", firstResult({ toolName: "write_file" })],
    ["under the role function", firstResult({ sentAs: "function" })],
    ["under the role user", firstResult({ role: "user" })],
  ])("is reported once where it says: %s", (words, options) => {
    const { findings } = analyse(chat(moves, options));
    expect(findings).toMatchObject([
      { kind: "adapter-fault", firstTurn: 2, lastTurn: 2, summary: expect.stringContaining(words) },
    ]);
  });

  it("is a window that cuts between a call and its result", () => {
    const [fault] = analyse(chat(moves, { edit: (all) => [...all.slice(0, 2), ...all.slice(2).slice(-3)] })).findings;
    expect(fault).toMatchObject({ kind: "adapter-fault", firstTurn: 3 });
  });

  it("is not a default that was filled in, nor an id of the adapter's own", () => {
    const filled = each((message) => ({
      ...message,
      toolCalls: message.toolCalls?.map((call) => ({ ...call, args: { limit: 9, ...(call.args as object) } })),
    }));
    const unnamed = each((message) => ({
      ...message,
      callId: undefined,
      toolCalls: message.toolCalls?.map((call) => ({ ...call, id: undefined })),
    }));
    expect(findingsOf(chat(moves, filled))).toEqual([]);
    expect(findingsOf(chat(moves, unnamed))).toEqual([]);
  });

  it("is not looked for in a history that was pieced together", () => {
    expect(findingsOf(chat(moves, firstResult({ toolName: "x" })), { fidelity: "reconstructed" })).toEqual([]);
  });
});

describe("provider errors", () => {
  const failed = (error: TurnDraft["error"]) =>
    times(4, () => [turnWith([say("user", "Go")], { reply: undefined, error })]);

  it("are an outage and no loop", () => {
    expect(findingsOf(failed({ kind: "server", status: 503, message: "Overloaded" }))).toEqual(["outage 1-4"]);
  });

  it("are an outage when a retry got through", () => {
    const attempts = [{ provider: "groq", model: "m", error: { kind: "rate-limit", message: "Slow down" } }];
    expect(findingsOf([turnWith([say("user", "Go")], { attempts })])).toEqual(["outage 1-1"]);
  });

  it("are a loop when the model keeps making the same malformed call", () => {
    expect(findingsOf(failed({ kind: "malformed", message: "Bad call", failedGeneration: "click(" }))).toEqual([
      "loop 1-4",
    ]);
  });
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
