import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { layOutMessage } from "../../src/analysis/diff/layout.ts";
import { type DiffLine, foldLines } from "../../src/analysis/diff/lines.ts";
import { type Change, diffTurns } from "../../src/analysis/diff/turn-diff.ts";
import { markWords } from "../../src/analysis/diff/word-marks.ts";
import type { Message } from "../../src/trace/message.ts";
import { say } from "../support/traces.ts";
import { effectOf, times, turnOf } from "./scripts.ts";

const diff = (a: Message[], b: Message[], masked = false) => diffTurns(turnOf(1, a), turnOf(2, b), { masked });
const marks = (a: Message[], b: Message[]) => diff(a, b).changes.map(({ kind, label }) => `${kind} ${label}`);
const changedLines = ({ lines }: Change) => lines.filter(({ kind }) => kind !== "same").map(({ text }) => text.trim());

const OPENING = [say("system", "You use tools."), say("user", "Tidy up.")];
const exchange = (id: number, text: string): Message[] => [
  { role: "assistant", text: "", toolCalls: [{ id: `call_${id}`, name: "ls", args: {} }] },
  { role: "tool", callId: `call_${id}`, text },
];

describe("the turn diff", () => {
  it("gives the next turn when it is applied", () => {
    const text = fc
      .array(
        fc.oneof(fc.constantFrom("a", "b", "", " ", `{"k":"${"v".repeat(70)}"}`), fc.string({ unit: "grapheme" })),
        { maxLength: 6 },
      )
      .map((lines) => lines.join("\n"));
    const message: fc.Arbitrary<Message> = fc.record(
      {
        role: fc.constantFrom("system", "user", "assistant", "tool"),
        text,
        callId: fc.constantFrom("x", "y"),
        section: fc.constantFrom("page", "history"),
      },
      { requiredKeys: ["role", "text"] },
    );
    const inputs = fc.array(fc.tuple(message, fc.constantFrom("both", "both", "a", "b")), { maxLength: 12 });
    fc.assert(
      fc.property(inputs, (all) => {
        const [a = [], b = []] = ["b", "a"].map((other) =>
          all.filter(([, side]) => side !== other).map(([each]) => each),
        );
        const { changes } = diff(a, b);
        const side = ({ lines }: Change, without: DiffLine["kind"]) =>
          lines.filter(({ kind }) => kind !== without).map((line) => line.text);
        for (const change of changes)
          expect(side(change, "added")).toEqual(
            a
              .slice(change.from ?? a.length)
              .slice(0, 1)
              .flatMap((each) => layOutMessage(each)),
          );
        const applied = a
          .filter((_, at) => !changes.some(({ from }) => from === at))
          .map((each) => layOutMessage(each));
        for (const change of changes)
          if (change.to !== undefined) applied.splice(change.to, 0, side(change, "dropped"));
        expect(applied).toEqual(b.map((each) => layOutMessage(each)));
      }),
      { numRuns: 300 },
    );
  });

  it("reports the strongest level", () => {
    const first = [...OPENING, ...exchange(1, "a.txt")];
    expect(diff(first, first)).toMatchObject({ identical: "exact", changes: [] });
    expect(diff(first, [...OPENING, ...exchange(2, "a.txt")]).identical).toBe("masked");
    expect(diff(first, [...first, ...exchange(2, "a.txt")]).identical).toBe("observation");
    expect(diff(first, [...first, ...exchange(2, "b.txt")]).identical).toBeNull();
  });

  it("marks messages as added, dropped, changed or truncated", () => {
    const long = "A long listing. ".repeat(9);
    const before = [...OPENING, ...exchange(1, "one"), ...exchange(2, long), ...exchange(3, long)];
    const after = [
      say("system", "You use more tools."),
      say("user", "Tidy up."),
      ...exchange(2, "[output omitted]"),
      ...exchange(3, long.slice(0, 30)),
      ...exchange(4, "four"),
    ];
    expect(marks(before, after)).toEqual([
      "changed system",
      "dropped message 3 (assistant)",
      "dropped message 4 (tool)",
      "truncated message 4 (tool)",
      "truncated message 6 (tool)",
      "added message 7 (assistant)",
      "added message 8 (tool)",
    ]);
  });

  it("shows where the cacheable prefix ends", () => {
    expect(diff(OPENING, [...OPENING, ...exchange(1, "a")]).prefix).toMatchObject({
      messages: 2,
      endsAt: "message 3 (assistant)",
    });
    const tooled = turnOf(2, [], { input: { messages: OPENING, tools: [{ name: "ls" }] } });
    expect(diffTurns(turnOf(1, OPENING), tooled)).toMatchObject({
      prefix: { tokens: 0, endsAt: "tools" },
      changes: [{ section: "tools", kind: "added" }],
    });
  });

  it("is the same whether or not two turns share their message objects", () => {
    const before = [...OPENING, ...times(9, (at) => exchange(at, "a.txt"))];
    for (const after of [
      before,
      [...before, ...exchange(9, "a.txt")],
      before.with(14, say("user", "Stop.")),
      before.slice(0, 9),
    ]) {
      expect(diff(before, after)).toEqual(diff(before, structuredClone(after)));
    }
  });

  it("lays JSON and minified markup out so that one change is one line", () => {
    const json = (open: boolean) =>
      JSON.stringify({ title: "Checkout page of the shop", rows: ["first", "second"], open });
    const html = (state: string) => `${"<p>Some text</p>".repeat(20)}<b class=${state}>Go</b><p>End</p>`;
    expect(diff([say("tool", json(false))], [say("tool", json(true))]).changes.map(changedLines)).toEqual([
      ['"open": false', '"open": true'],
    ]);
    expect(diff([say("user", html("off"))], [say("user", html("on"))]).changes.map(changedLines)).toEqual([
      ["<b class=off>Go</b>", "<b class=on>Go</b>"],
    ]);
  });

  it("never lets the layout hide a change", () => {
    const json = (gap: string, id: string) => [say("tool", `{"name": "${"n".repeat(60)}",${gap}"id": ${id}}`)];
    expect(diff(json("", "1"), json(" ", "1")).changes.flatMap(changedLines)).toHaveLength(2);
    expect(
      diff(json("", "90071992547409921"), json("", "90071992547409922")).changes.flatMap(changedLines).join(),
    ).toContain("409922");
  });

  it("masks on request, and lists what it masked", () => {
    const { changes, masks } = diff([say("user", "Step 1 at 10:00:01")], [say("user", "Step 2 at 10:00:01")], true);
    expect(changes).toEqual([]);
    expect(masks).toEqual([
      { kind: "step", text: "1" },
      { kind: "clock", text: "10:00:01" },
      { kind: "step", text: "2" },
    ]);
  });

  it("says when the world changed unseen", () => {
    const outcome = {
      type: "outcome" as const,
      turn: 1,
      results: [],
      effect: effectOf("s", ["aria-expanded", "false", "true"]),
    };
    const next = (messages: Message[]) => turnOf(2, messages, { world: { kind: "snapshot", pruner: "naive" } });
    expect(diffTurns(turnOf(1, OPENING, { outcome }), next(OPENING)).world).toMatchObject({
      blind: true,
      pruner: "naive",
    });
    expect(diffTurns(turnOf(1, OPENING, { outcome }), next([say("user", "Open")])).world).toMatchObject({
      changed: true,
      blind: false,
    });
  });

  it("falls back to a coarse view of a hopeless 2 MB change, but not of a small change in 2 MB", () => {
    const lines = times(40_000, (at) => [`line ${at} ${"x".repeat(40)}`]);
    const against = (other: string[]) => diff([say("user", lines.join("\n"))], [say("user", other.join("\n"))]).changes;
    expect(against(lines.toReversed())).toMatchObject([{ coarse: true }]);
    expect(against(lines.map((line, at) => (at % 100 ? line : `${line}!`))).flatMap(changedLines)).toHaveLength(800);
  });
});

describe("word marks", () => {
  const marked = (text: string, counterpart: string) => markWords({ kind: "added", text, counterpart });

  it("pick out the words that differ", () => {
    expect(marked("button expanded=true", "button expanded=false").filter(({ changed }) => changed)).toEqual([
      { text: "true", changed: true },
    ]);
    expect(marked("配送は有料です", "配送は無料です").filter(({ changed }) => changed)).toEqual([
      { text: "有", changed: true },
    ]);
  });

  it("always join up to the line", () => {
    const line = fc.string({ unit: "binary" });
    fc.assert(
      fc.property(
        line,
        line,
        (a, b) =>
          marked(a, b)
            .map(({ text }) => text)
            .join("") === a,
      ),
    );
  });

  it("mark the middle of a very long line, between whole characters", () => {
    const pad = "word ".repeat(5000);
    expect(marked(`${pad}😀${pad}`, `${pad}😁${pad}`)[1]).toEqual({ text: "😀", changed: true });
  });
});

it("folds unchanged lines away from the changes", () => {
  const lines = times(20, (at): DiffLine[] => [{ kind: at === 10 ? "added" : "same", text: String(at) }]);
  const rows = foldLines(lines, 1).map((row) => (row.kind === "fold" ? `${row.count} from ${row.start}` : row.text));
  expect(rows).toEqual(["9 from 0", "9", "10", "11", "8 from 12"]);
  expect(foldLines(lines, 9)).toEqual(lines);
});
