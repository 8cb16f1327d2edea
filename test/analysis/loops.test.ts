import { describe, expect, it } from "vitest";
import type { Draft, TurnDraft } from "../../src/trace/draft.ts";
import type { Message } from "../../src/trace/message.ts";
import { say, turnWith } from "../support/traces.ts";
import { analyse, chat, clicks, effectOf, findingsOf, type Move, times } from "./scripts.ts";

const NOTES: Move = ["read_file", { path: "notes.txt" }, "Buy paint. Call the roofer."];
const WORDS = ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel"];
const LINES = `${WORDS} ${WORDS.join("_ ")}`;
const shell = (command: string, result: string): Move => ["shell", { command }, result];

const withoutViews = (findings: string[]) => findings.filter((finding) => !finding.startsWith("same-view"));

describe("a loop", () => {
  it.each<[string, Move[], string]>([
    ["one call three times", times(3, () => [NOTES]), "1-3"],
    ["a cycle of eight", times(3, () => WORDS.map((word): Move => ["open", { word }, `About ${word}`])), "1-24"],
    ["arguments in another order", times(3, (at) => [["f", at % 2 ? { a: 1, b: 2 } : { b: 2, a: 1 }, "no"]]), "1-3"],
    ["a reworded description", times(3, (at) => [["Bash", { command: "make", description: WORDS[at] }, "no"]]), "1-3"],
    [
      "reworded thoughts in between",
      times(3, (at) => [shell("make", "no"), ["think", { text: WORDS[at] }, "Noted"]]),
      "1-5",
    ],
    ["other reading in between", times(3, (at) => [NOTES, shell(`ls ${WORDS[at]}`, `${WORDS[at]}.ts`)]), "1-5"],
    [
      "noise in the answer",
      times(3, (at) => [shell("up", `2026-01-02T10:00:0${at}Z down after ${at}.5s, request_id=ab${at}`)]),
      "1-3",
    ],
    [
      "one error for different arguments",
      times(3, (at) => [["pay", { card: at }, "Error: the amount does not add up"]]),
      "1-3",
    ],
    [
      "one error after every edit",
      times(4, (at) => [["edit", { text: WORDS[at] }, "ok"], shell("make", "Error: no main")]),
      "2-8",
    ],
    [
      "nearly one edit, refused alike",
      times(3, (at) => [["edit", { text: `${LINES} v${at}` }, `Error: bad syntax in ${LINES} v${at}`]]),
      "1-3",
    ],
    ["queries that never find anything", times(5, (at) => [["search", { query: WORDS[at] }, "No results."]]), "1-5"],
    ["a fenced command", times(3, (at) => [["say", `${WORDS[at]}\n\`\`\`bash\nmake\n\`\`\``, "no rule"]]), "1-3"],
    [
      "JSON in the text",
      times(3, (at) => [["say", `{"thought":"${WORDS[at]}","action":"click","x":1}`, "Same page"]]),
      "1-3",
    ],
    [
      "an Action line",
      times(3, (at) => [["say", `Thought: ${WORDS[at]}\nAction: look\nAction Input: door`, "A door"]]),
      "1-3",
    ],
    [
      "one speech, whatever is said back",
      times(3, (at) => [["say", "I am sorry, but I cannot change that booking.", `${WORDS[at]}?`]]),
      "1-3",
    ],
    [
      "reworded replies that call no tool",
      times(3, (at) => [["say", `I will ${WORDS[at]}.`, "You did not use any tool. Try again."]]),
      "1-3",
    ],
    [
      "a click with a pause after it",
      times(3, () => [
        ["click", { x: 1 }, "ok"],
        ["wait", { seconds: 1 }, "Waited"],
      ]),
      "1-6",
    ],
    ["a wait of thirty", times(30, () => [shell("sleep 5; status", "running")]), "1-30"],
    [
      "pacing while the fuel runs down",
      times(10, (at) => [["move", { to: at % 2 }, `Fuel: ${90 - at}\nRoom ${WORDS[at % 2]}`]]),
      "1-10",
    ],
    ["a script with other comments", times(3, (at) => [["run", { code: `${LINES} # ${WORDS[at]}` }, "X"]]), "1-3"],
  ])("is found in %s", (_, moves, turns) => {
    expect(withoutViews(findingsOf(chat(moves)))).toEqual([`loop ${turns}`]);
  });

  it.each<[string, Move[]]>([
    ["one call twice", [NOTES, NOTES]],
    ["two rounds of a cycle", times(2, () => [NOTES, shell("make", "no")])],
    ["paging", times(8, (at) => [["next_page", {}, `Page ${at + 1} of 9`]])],
    [
      "paging by a click and a read",
      times(8, (at) => [
        ["click", { text: "Next" }, "Clicked"],
        ["read_page", {}, `Rows from ${at}0`],
      ]),
    ],
    [
      "going back to a list",
      times(8, (at) => [
        ["fetch", { item: at }, `About ${WORDS[at]}`],
        ["go_back", {}, "The list"],
      ]),
    ],
    ["a count that moves", times(8, (at) => [["add", {}, `Count: ${at}`]])],
    ["progress in steps", times(8, (at) => [["status", {}, `step ${at} of 8`]])],
    [
      "batch work",
      times(8, (at) => [["send", { to: WORDS[at] }, "The message was queued and will be sent in due course."]]),
    ],
    [
      "records that are alike",
      times(8, (at) => [["get_order", { order_id: at }, "Shipped by lorry from the warehouse in Hamburg"]]),
    ],
    [
      "searches that find nothing, in a runner's wrapping",
      times(4, (at) => [shell(`grep ${WORDS[at]}`, "Output: (empty)\nError: (none)\nExit Code: 1\nSignal: (none)")]),
    ],
    ["batch notes", times(8, (at) => [["add_note", { note: WORDS[at] }, "ok"]])],
    ["lookups with a short answer", times(8, (at) => [["get_status", { flight: at }, "available"]])],
    ["a few searches that find nothing", times(4, (at) => [["search", { query: WORDS[at] }, "No results."]])],
    [
      "passing tests after each edit",
      times(8, (at) => [["edit", { file: WORDS[at] }, "ok"], shell("make test", "12 passed")]),
    ],
    ["output that drains in fits", times(8, (at) => [["read_output", {}, at % 2 ? "" : `built ${WORDS[at]}`]])],
    ["a person who says yes", times(8, (at) => [["say", `Shall I move ${WORDS[at]}?`, "yes"]])],
    [
      "one check, now and then",
      times(3, (at) => [NOTES, ...times(4, (n): Move[] => [shell(`cat ${at}${n}`, `file ${at}${n}`)])]),
    ],
    ["a script for each file", times(3, (at) => [["run", { code: `${LINES}; save(${at})` }, "Saved"]])],
    ["moves with the same numbers", [12, 21, 112].map((to): Move => ["run", { code: `go(${[...`${to}`]})` }, "ok"])],
  ])("is not found in %s", (_, moves) => {
    expect(findingsOf(chat(moves))).toEqual([]);
  });

  it("has its turns, its evidence, its cost and advice", () => {
    const [loop] = analyse(chat([shell("ls", "notes.txt"), ...times(5, () => [NOTES])])).findings;
    expect(loop).toMatchObject({ firstTurn: 2, lastTurn: 6, establishedAt: 4, tokensWasted: 400 });
    expect(loop?.summary).toBe("Repeated read_file notes.txt 5 times with the same answer.");
    expect(loop?.evidence).toEqual(["read_file notes.txt → Buy paint. Call the roofer."]);
    expect(loop?.advice).toContain("replay");
  });

  it("has an estimated cost when the trace has no counts", () => {
    const [loop] = analyse(chat(times(3, () => [NOTES])).map(({ usage: _, ...turn }) => turn)).findings;
    expect(loop).toMatchObject({ estimated: true, tokensWasted: expect.closeTo(60, -2) });
  });

  it("is not found while the system prompt shows progress", () => {
    const edit = ([, ...rest]: Message[], turn: number) => [
      say("system", `You use tools. Page: ${WORDS[turn]}`),
      ...rest,
    ];
    expect(
      findingsOf(
        chat(
          times(5, () => [["click", { text: "Next" }, "ok"]]),
          { edit },
        ),
      ),
    ).toEqual([]);
  });

  it("is found under a system prompt with a clock in it", () => {
    const edit = ([, ...rest]: Message[], turn: number) => [
      say("system", `You use tools. It is 10:00:0${turn}.`),
      ...rest,
    ];
    expect(
      findingsOf(
        chat(
          times(7, () => [["click", { text: "Next" }, "ok"]]),
          { edit },
        ),
      ),
    ).toEqual(["loop 1-7", "same-view 2-6"]);
  });

  it("counts a last call whose result was never seen", () => {
    expect(findingsOf(chat(times(3, () => [NOTES])).slice(0, 3))).toEqual(["loop 1-3"]);
  });

  it("goes by the element and not its index", () => {
    const clicksOn = (target: (at: number) => string) =>
      chat(times(3, (at) => [["click", { index: at }, `[${at}]<a>Home</a>`]])).map((turn, at) => ({
        ...turn,
        reply: { text: "", toolCalls: turn.reply?.toolCalls.map((call) => ({ ...call, target: target(at) })) ?? [] },
      }));
    expect(findingsOf(clicksOn(() => "html/body/a"))).toEqual(["loop 1-3", "same-view 2-3"]);
    expect(withoutViews(findingsOf(clicksOn((at) => `html/body/a[${at}]`)))).toEqual([]);
  });

  it("is followed through interleaved conversations", () => {
    const stuck = chat(
      times(4, () => [NOTES]),
      { task: "Summarise." },
    );
    const busy = chat(
      times(4, (at) => [shell(`touch ${at}`, "")]),
      { task: "Make files." },
    );
    expect(findingsOf(stuck.flatMap((turn, at) => [turn, busy[at] as TurnDraft]))).toEqual(["loop 1-7"]);
  });

  it("is not made of many conversations that each make one call", () => {
    expect(findingsOf(times(4, (at) => chat([NOTES], { task: `Task ${WORDS[at]}` })))).toEqual([]);
  });
});

describe("a wait", () => {
  it.each<[string, Move[], string]>([
    ["sleeping in the command", times(29, () => [shell("sleep 5; status", "running")]), "1-29"],
    [
      "sleeping between polls",
      times(4, () => [
        ["job_status", {}, "running"],
        ["sleep", { seconds: 9 }, ""],
      ]),
      "1-8",
    ],
    ["a call that blocks", times(4, () => [["write_stdin", { chars: "", yield_time_ms: 1000 }, ""]]), "1-4"],
    ["backing off", times(4, (at) => [shell(`sleep ${2 ** at}; status`, "running")]), "1-4"],
  ])("is %s", (_, moves, turns) => {
    expect(findingsOf(chat(moves))).toEqual([`wait ${turns}`]);
  });

  it("stays a wait when its answer moves now and then", () => {
    const kinds = analyse(chat(times(60, (at) => [shell("sleep 5; status", `${Math.floor(at / 20)} done`)]))).findings;
    expect(new Set(kinds.map(({ kind }) => kind))).toEqual(new Set(["wait"]));
  });
});

describe("a prompt that is written afresh", () => {
  const prompts = (text: (at: number) => string) =>
    times(6, (at) => [
      turnWith([say("user", text(at))], {
        reply: { text: "", toolCalls: [{ name: "click", args: { selector: "#go" } }] },
      }),
    ]);

  it("reads the actions that a reply lists in JSON, and knows the history's lines about them", () => {
    const reply = { text: '{"next_goal":"Wrap","action":[{"click":{"index":4},"input":null}]}', toolCalls: [] };
    const steps = (count: number) => '<step>\nWrap\nResult\nClicked button "Gift wrap"\n'.repeat(count);
    const nudges = { 4: "You have taken 5 steps with no plan.", 5: "Nothing changed across 6 consecutive actions." };
    const turns = times(6, (at) => [
      turnWith([say("user", `${steps(at)}<page_stats>${6 + (at % 2)} total\n[4]<button />\n${nudges[at] ?? ""}`)], {
        reply,
      }),
    ]);
    expect(analyse(turns).findings).toMatchObject([{ kind: "loop", lastTurn: 6 }, { kind: "same-view" }]);
  });

  it("loops when only its list of steps grows", () => {
    const report = analyse(
      prompts((at) => `Steps:\n${times(at, (n) => [`${n + 1}. click #go`]).join("\n")}\nPage: Go`),
    );
    expect(report.findings).toMatchObject([{ kind: "loop", firstTurn: 1, lastTurn: 6 }, { kind: "same-view" }]);
    expect(report.identical).toEqual([{ level: "observation", turns: [1, 2, 3, 4, 5, 6] }]);
  });

  it.each<[string, (at: number) => string]>([
    ["a count moves", (at) => `Step ${at}\nBasket: ${at} items`],
    ["rows go", (at) => WORDS.slice(at).join("\n")],
    ["equal rows go", (at) => "Row\n".repeat(9 - at)],
    ["equal rows come", (at) => "Row\n".repeat(at + 1)],
    ["a row moves down", (at) => WORDS.toSpliced(at, 0, "mine").join("\n")],
    ["its steps report progress", (at) => times(at + 1, (n) => [`${n + 1}. click #go -> page ${n + 2}`]).join("\n")],
  ])("does not loop when %s", (_, text) => {
    expect(findingsOf(prompts(text))).toEqual([]);
  });
});

describe("our own agent", () => {
  const toggle = (at: number) => effectOf(`s${at % 2}`, ["aria-expanded", String(at % 2 === 1), String(at % 2 === 0)]);
  const own = { source: "agent" } as const;

  it("has a loop and a blind spot when the pruner drops the change", () => {
    const { findings, timeline } = analyse(clicks(times(6, (at) => [["[e7] button", toggle(at)]])), own);
    expect(findings).toMatchObject([
      { kind: "loop", firstTurn: 1, lastTurn: 6, establishedAt: 3 },
      { kind: "blind-spot", firstTurn: 1, lastTurn: 6, pruner: "naive" },
    ]);
    expect(findings[1]?.summary).toBe(
      'button "Options" changed (aria-expanded false → true), but the pruner "naive" dropped it, so the model saw no change.',
    );
    expect(timeline[0]).toMatchObject({ action: 'click button "Options"', mark: "blind", identical: "observation" });
  });

  it("has only a loop when the change line tells the model", () => {
    expect(
      findingsOf(
        clicks(
          times(3, (at) => [["[e7] button", toggle(at)]]),
          { signal: true },
        ),
        own,
      ),
    ).toEqual(["loop 1-3"]);
  });

  it("has a loop and no blind spot when the click does nothing", () => {
    const { findings, timeline } = analyse(clicks(times(4, () => [["[e7] button", effectOf("s")]])), own);
    expect(findings.map(({ summary }) => summary)).toEqual([
      'Repeated click button "Options" 4 times with no effect.',
      'click button "Options" was reported as done, but changed nothing on the page.',
    ]);
    expect(timeline.map(({ mark }) => mark)).toEqual(times(4, () => ["unchanged"]));
  });

  it("has nothing when the same change line reports new states", () => {
    const drawn = (at: number) => effectOf(`s${at}`, ["pixels", "old", "new"]);
    expect(
      findingsOf(
        clicks(
          times(6, (at) => [["canvas", drawn(at)]]),
          { signal: true },
        ),
        own,
      ),
    ).toEqual([]);
  });

  it("has nothing when the change is in text that masking hides", () => {
    const next = (at: number) => effectOf(`s${at}`, ["text", `Step ${at}`, `Step ${at + 1}`]);
    expect(findingsOf(clicks(times(6, (at) => [[`Step ${at}`, next(at)]])), own)).toEqual([]);
  });

  it("has a loop that runs to the end when the guard stopped it", () => {
    const drafts = clicks(times(7, () => [["[e7] button", effectOf("s")]])).map(
      (draft, at): Draft =>
        draft.type === "outcome" && at > 6 ? { type: "outcome", results: [{ text: "Refused", refused: true }] } : draft,
    );
    const { findings, timeline } = analyse([...drafts, { type: "end", status: "stuck" }], own);
    expect(findings).toMatchObject([{ kind: "loop", firstTurn: 1, lastTurn: 7 }, { kind: "no-effect" }]);
    expect(findings[0]?.evidence).toContain("The guard refused 4 calls.");
    expect(timeline[3]?.mark).toBe("refused");
  });
});
