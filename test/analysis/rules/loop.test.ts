import { describe, expect, it } from "vitest";
import type { Draft, TurnDraft } from "../../../src/trace/draft.ts";
import type { Message } from "../../../src/trace/message.ts";
import { say, turnWith } from "../../support/traces.ts";
import { analyse, chat, effectOf, faultsOf, type Move, offering, read, times, withEach } from "../scripts.ts";

const causeOf = (drafts: Draft[], header = {}) =>
  analyse(drafts, header).findings.find(({ kind }) => kind === "loop")?.cause;
const thrice = (move: Move) => times(3, () => [move]);
const withUnheard = (move: Move) =>
  times(3, (at): Move[] => [move, ["say", `write{"path":"a.py","text":"${at}"}`, "Error: you did not use any tool."]]);

describe("a call that is refused", () => {
  const FILE: Move = [
    "read_file",
    { path: "src/tax.py" },
    "     1\tdef tax(total):\n     2\t    rate = 0.21\n     3\t    return total * rate",
  ];
  const edit = (old_string: string): Move => [
    "edit",
    { file_path: "src/tax.py", old_string, new_string: "" },
    "Error: not found",
  ];
  const schema = { type: "object", properties: { id: { type: "integer" }, unit: { enum: ["kg"] } }, required: ["id"] };

  it.each<[string, TurnDraft[], string]>([
    [
      "a line that differs",
      chat([FILE, ...thrice(edit("def tax(total):\n    rate = 0.20"))]),
      'file has "    rate = 0.21", and the call has "    rate = 0.20"',
    ],
    ["a tab", chat([FILE, ...thrice(edit("\trate = 0.21"))]), "the file has spaces where the call has a tab"],
    [
      "one of a list of edits",
      chat([FILE, ...thrice(["edit", { path: "src/tax.py", edits: [{ oldText: "\trate = 0.21" }] }, "Error: no"])]),
      "the call has a tab",
    ],
    [
      "a search block",
      chat([
        FILE,
        ...thrice(["edit", { path: "tax.py", diff: "<<<<<<< SEARCH\n\trate = 0.21\n=======" }, "Error: no"]),
      ]),
      "the call has a tab",
    ],
    [
      "a patch",
      chat([FILE, ...thrice(["patch", { input: "*** Update File: tax.py\n@@\n-\trate = 0.21\n+0\n" }, "Error: no"])]),
      "the call has a tab",
    ],
    [
      "line endings",
      chat([[FILE[0], FILE[1], FILE[2].replaceAll("\n", "\r\n")], ...thrice(edit("(total):\n    rate"))]),
      "end in CRLF",
    ],
    [
      "a tool that was not offered, in any language",
      offering(chat(thrice(["fetch", {}, "そのツールはありません"])), { name: "get" }),
      "fetch was never offered",
    ],
    [
      "replies in between that were turned away",
      chat(withUnheard(["shell", { command: "python a.py" }, "Error: there is no a.py"])),
      "The replies in between did nothing",
    ],
    [
      "a text that was never there",
      chat([FILE, ...thrice(edit("import os"))]),
      "Nothing that the model was shown of tax.py",
    ],
    [
      "a wrong type",
      offering(chat(thrice(["get", { id: "7" }, "Error: bad request"])), { name: "get", parameters: schema }),
      "id: expected number, received string",
    ],
    [
      "a missing argument",
      offering(chat(thrice(["get", {}, "Error: bad request"])), { name: "get", parameters: schema }),
      "id: is required",
    ],
    [
      "a tool that was not offered",
      offering(chat(thrice(["fetch", {}, "Error: no"])), { name: "get" }),
      "fetch was never offered: the request has get",
    ],
    [
      "an element that was not offered",
      chat([["look", {}, "[3]<a>Home</a>\n[4]<a>Cart</a>"], ...thrice(["click", { index: 9 }, "Error: no"])]),
      "has no index 9",
    ],
  ])("is traced to %s", (_, turns, words) => {
    expect(causeOf(turns)).toMatchObject({ kind: "error", summary: expect.stringContaining(words) });
  });

  it("is only quoted when the call is as the schema and the file would have it", () => {
    const valid = offering(chat(thrice(["get", { id: 7 }, "Error: 503"])), { name: "get", parameters: schema });
    expect(causeOf(valid)).toEqual({
      kind: "error",
      summary: 'get {"id":7} fails each time: Error: 503.',
      quotes: [{ turn: 3, text: "Error: 503" }],
    });
    expect(causeOf(chat([FILE, ...thrice(edit("rate = 0.21"))]))?.summary).toMatch(/not found\.$/);
  });

  it.each([
    "HTTP 403 Forbidden",
    "错误：文件不存在",
    '{"status":"error"}',
    '{"content":[],"isError":true}',
    "1 validation error for Args",
    "Saved the plot.\nKeyError: 4",
  ])("is known by the answer %s", (answer) => {
    expect(causeOf(chat(thrice(["run", {}, answer])))?.kind).toBe("error");
  });

  it("is not blamed on the text to replace when the error is about something else", () => {
    const [name, args] = edit("import os");
    expect(causeOf(chat([FILE, ...thrice([name, args, "Error: read-only"])]))?.summary).toMatch(/read-only\.$/);
  });

  it("has one signature whatever the paths and numbers, and another for another error", () => {
    const signature = (path: string, error: string) =>
      analyse(chat(thrice(["open", { path }, error]))).findings[0]?.signature;
    expect(signature("a/b.ts", "Error: a/b.ts is locked by 4100")).toBe(
      signature("c.py", "Error: c.py is locked by 7"),
    );
    expect(signature("c.py", "Error: c.py is too large")).not.toBe(signature("c.py", "Error: c.py is locked by 7"));
  });
});

describe("a cause", () => {
  const lastExchange = (all: Message[]) => [...all.slice(0, 2), ...all.slice(2).slice(-2)];
  const cutCalls = withEach(
    chat(thrice(["write", { path: "a" }, "Error: text is required"])),
    ({ reply }, at) => at < 3 && { reply: { ...reply, finish: "length" }, usage: { output: 900 } },
  );

  it.each<[string, TurnDraft[], string[]]>([
    [
      "the harness's complaint",
      chat(thrice(["say", 'read{"path":"a"}', "You did not use any tool."])),
      ["loop 1-3 (bad-reply)"],
    ],
    ["arguments that are not JSON", chat(thrice(["read", '{"path": "a', "Error: bad JSON"])), ["loop 1-3 (bad-reply)"]],
    [
      "a window that hides the earlier tries",
      chat(thrice(read("a")), { edit: lastExchange }),
      ["loop 1-3 (lost-history)", "lost-history 1-3"],
    ],
    ["the fault behind an error", cutCalls, ["loop 1-3 (cut-reply)", "cut-reply 1-3"]],
    [
      "the replies that were turned away between its runs",
      chat(withUnheard(["shell", { command: "python a.py" }, "12 rows"])),
      ["loop 1-5 (bad-reply)"],
    ],
    [
      "not a person who speaks of a tool",
      chat(times(3, (at) => [["say", "I am sorry, but I cannot refund that.", `I bought the tool ${at} days ago`]])),
      ["loop 1-3 (ignored)"],
    ],
    [
      "a placeholder for its one result",
      chat(thrice(["fetch", {}, "[result omitted]"])),
      ["loop 1-3 (lost-result)", "lost-result 1-3"],
    ],
    ["unknown when a read gives None", chat(thrice(["fetch", {}, "None"])), ["loop 1-3 (unknown)"]],
    [
      "the action, when a look of any form stays the same",
      chat(
        times(3, () => [
          ["tap", { x: 1 }, "OK"],
          ["get_screen", {}, "Wifi: off"],
        ]),
      ),
      ["loop 1-6 (same-view)"],
    ],
    ["the model, when it had it all", chat(thrice(read("a"))), ["loop 1-3 (ignored)"]],
    [
      "not a flaw that was there all along",
      chat(thrice(read("a")), { edit: (all) => all.toSpliced(1, 0, all[1]) }),
      ["loop 1-3 (ignored)", "duplicate-message 1-1"],
    ],
  ])("is %s", (_, turns, faults) => {
    expect(faultsOf(turns)).toEqual(faults);
  });

  it("is not the model when its replies were played back", () => {
    const turns = chat(thrice(read("a")));
    expect(causeOf(turns, { parent: { run: "a" } })?.summary).toContain("played back");
    expect(causeOf(turns, { parent: { run: "a", turn: 2 } })?.kind).toBe("ignored");
  });

  it("is not a lost history when one prompt holds every try", () => {
    const reply = { text: 'Action: search\nAction Input: {"q":"x"}', toolCalls: [] };
    const prompt = (at: number) => `Find x.${`\n${reply.text}\nObservation: closed`.repeat(at)}`;
    expect(causeOf(times(5, (at) => [turnWith([say("user", prompt(at))], { reply })]))?.kind).toBe("ignored");
  });

  it.each([
    ["<returncode>0</returncode>\n<output>\nnothing to do\n</output>", "nothing to do"],
    ["<persisted-output>\n12 rows\n</persisted-output>", "12 rows"],
    ["Here is the file that you asked for:\nrate = 0.21 # since May", "rate = 0.21 # since May"],
    ['{"data_refueling_price": 2, "plan": "Unlimited Plus"}', "Unlimited Plus"],
  ])("quotes what an answer says, and not its wrapping: %j", (answer, text) => {
    expect(causeOf(chat(thrice(["run", {}, answer])))?.quotes).toEqual([{ turn: 3, text }]);
  });

  it("is unknown, with what to log, when the inputs are not the real ones", () => {
    const cause = causeOf(chat(thrice(["click", { x: 1 }, "ok"])), {
      fidelity: "partial",
      notReplayable: "No prompts.",
    });
    expect(cause).toMatchObject({ kind: "unknown", summary: expect.stringContaining("Log each call's whole input") });
  });
});

describe("a prompt that is written afresh", () => {
  const OPEN = '{"action":"open","path":"a.yml"}';
  const prompts = (told: (at: number) => string, text: string) =>
    times(5, (at) => [turnWith([say("user", `Mend it.\n${told(at)}`)], { reply: { text, toolCalls: [] } })]);

  it.each<[string, (at: number) => string, string, string]>([
    ["its last result", (at) => `Last result: ${at ? "Error: no a.yml" : "none"}`, OPEN, "error"],
    ["its steps", (at) => times(at, (n) => [`${n + 1}. open a.yml -> Error: no a.yml`]).join("\n"), OPEN, "error"],
    [
      "a complaint",
      (at) => "I will open it.\nObservation: Invalid Format\n".repeat(at),
      "I will open it.",
      "bad-reply",
    ],
    ["a lost result", (at) => (at ? "Tool result: [object Object]" : ""), OPEN, "lost-result"],
    ["no example of its own", (at) => `Observation: Error: an example\nStep ${at}`, OPEN, "lost-history"],
  ])("has its cause in %s", (_, told, reply, kind) => {
    expect(causeOf(prompts(told, reply))?.kind).toBe(kind);
  });
});

describe("a call that closes a reply's text", () => {
  const written = (call: (at: number) => string, answer: string) =>
    chat(times(3, (at) => [["say", `${"Again. ".repeat(at)}\n${call(at)}`, answer]]));

  it.each([
    ["<read_file>\n<path>a.py</path>\n</read_file>", "def parse(json): pass", "ignored"],
    ["<write_file><path>a</path></write_file>", "[write_file] Result:\nIt went wrong:\n<error>full</error>", "error"],
    ["click(12)", "TimeoutError: it is hidden", "error"],
  ])("is the action in %j", (call, answer, kind) => {
    expect(faultsOf(written(() => call, answer))).toEqual([`loop 1-3 (${kind})`]);
  });

  it("is batch work when its arguments differ", () => {
    const touch = (at: number) => `<run_command><command>touch ${at}</command></run_command>`;
    expect(faultsOf(written(touch, "The command has finished, and the terminal is idle again."))).toEqual([]);
  });
});

describe("an agent that acts in one turn and looks in the next", () => {
  const look: Move = ["browser_snapshot", {}, '- generic [ref=e5]: M\n- button "Buy" [ref=e7]'];
  const click: Move = ["browser_click", { ref: "e5" }, "Clicked."];
  /** The state after each click. Looks change nothing. */
  const watched = (...states: string[]) =>
    chat([look, ...times(states.length, () => [click, look])]).flatMap((turn, at): Draft[] => {
      const [before = "size", after = "size"] = [states[Math.ceil(at / 2) - 2], states[Math.ceil(at / 2) - 1]];
      const isChange = at % 2 === 1 && at < states.length * 2 && before !== after;
      return [
        turn,
        { type: "outcome", results: [], effect: effectOf(after, isChange ? ["class", before, after] : undefined) },
      ];
    });
  const ON = "size selected";

  it.each([
    ["selects once", [ON, ON, ON, ON]],
    ["flips", [ON, "size", ON]],
  ])("has a blind spot as the cause when its click %s", (_, states) => {
    const drafts = watched(...states);
    const { findings, timeline } = analyse(drafts);
    const loop = findings.find(({ kind }) => kind === "loop");
    expect(loop?.cause).toMatchObject({
      kind: "blind-spot",
      summary: expect.stringContaining("class size → size selected"),
    });
    expect(findings.find(({ kind }) => kind === "blind-spot")?.firstTurn).toBe(2);
    expect(timeline[1]).toMatchObject({ action: "browser_click e5", mark: "blind" });
    expect(timeline[loop.establishedAt - 1].action).toBe("browser_click e5");
  });

  it("has no effect as the cause when its click is dead", () => {
    expect(faultsOf(watched("size", "size", "size"))).toEqual(["loop 1-7 (no-effect)"]);
  });
});

describe("equal calls in one reply", () => {
  const reply = (name: string, count: number) => [
    turnWith([say("user", "Go")], {
      reply: { text: "", toolCalls: times(count, () => [{ name, args: { of: "x" } }]) },
    }),
  ];

  it.each([
    ["read_file", 3],
    ["weather", 9],
    ["send_email", 9],
  ])("are a loop for %s, %i times", (name, count) => {
    expect(faultsOf(reply(name, count))).toEqual(["loop 1-1 (unknown)"]);
  });

  it.each([
    ["roll_die", 3],
    ["press_key", 9],
    ["add_item", 6],
  ])("are meant for %s, %i times", (name, count) => {
    expect(faultsOf(reply(name, count))).toEqual([]);
  });
});
