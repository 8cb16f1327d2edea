import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openBrowser } from "../../../src/browser/session.ts";
import { chat, type Move, withEach } from "../../analysis/scripts.ts";
import { workspace } from "../../support/cli.ts";
import { servePage } from "../../support/site.ts";
import { say, turnWith } from "../../support/traces.ts";
import { click, clicking, FLIP, history, LISTED, redo, SETTINGS, STYLE, type Step } from "./support.ts";

describe("a verdict", () => {
  test("is given on a single action, and names a switch by its row", async () => {
    const { verdicts, reenacted, stoppedAt, run } = await redo(
      history(LISTED, click("div[2]/label/i"), click("button")),
      SETTINGS,
    );
    expect([reenacted, stoppedAt]).toEqual([3, null]);
    expect(verdicts).toEqual([
      expect.stringMatching(
        /^blind-spot 1: checkbox near "Play sounds" changed \(checked false → true\), but the prompt left it out.*picture may not/,
      ),
      expect.stringMatching(/^no-effect 2: click button "Save"/),
    ]);
    expect(run.turn(1)).toMatchObject({ world: { kind: "snapshot" }, input: { messages: [{}, { section: "page" }] } });
  });

  test.each([
    ["it is disabled", "<button disabled>Save</button>"],
    ['it is covered by div "Cookies"', '<button>Save</button><div style="position:fixed;inset:0">Cookies</div>'],
    ["it is already selected", "<button aria-current=page>Save</button>"],
  ])("of no effect says that %s", async (reason, html) => {
    const { verdicts } = await redo(clicking("button", "<button>Save</button>", "<button>Save</button>"), html);
    expect(verdicts).toEqual([expect.stringMatching(new RegExp(`^no-effect 1: .*: ${reason}`))]);
  });

  test("is not a blind spot for a scroll, a hover or the focus", async () => {
    const steps: Step[] = [
      [{ scroll: { down: true } }],
      [{ scroll: { down: true } }],
      [{ hover: { index: 1 } }, "button"],
      [{ send_keys: { keys: "Tab" } }],
    ];
    const { verdicts } = await redo(history(LISTED, ...steps), `${SETTINGS}<p style="height:1200px">`);
    expect(verdicts.filter((verdict) => verdict.startsWith("blind"))).toEqual([]);
    expect(verdicts).toContainEqual(expect.stringContaining("scroll"));
  });

  const M = "<h1>Jumper</h1>\n<span>M</span>\n<button>Buy</button>";
  const page = (script: string) =>
    `${STYLE}<h1>Jumper</h1><span onclick="this.classList.toggle('on'); ${script}">M</span><p id=note></p><div id=toast role=status></div><button>Buy</button>`;

  test.each([
    [
      "a clock",
      page(""),
      [`${M}\n<p>Sale ends in 9 days</p>`, `${M}\n<p>Sale ends in 8 days</p>`],
      "Sale ends in 9 days",
    ],
    ["a toast", page("toast.textContent = 'Saved for later'"), [M, `${M}\n<div>Saved for later</div>`], ""],
  ])("is a blind spot although %s changed in view", async (_, html, views, more) => {
    expect((await redo(clicking("span", ...views), html + more)).verdicts).toEqual([
      expect.stringMatching(/^blind-spot 1: .*"M".*class/),
    ]);
  });

  test("is no blind spot when the view shows part of what the action did", async () => {
    const turns = clicking("span", M, M.replace("<button", "<p>Two left in stock</p>\n<button"));
    expect(await redo(turns, page("note.textContent = 'Two left in stock'"))).toMatchObject({
      verdicts: [],
      stoppedAt: null,
    });
  });
});

describe("an element is found", () => {
  const ROWS = `${STYLE}<ul><li>Milk <button ${FLIP}>Star</button><li>Eggs <button id=eggs ${FLIP}>Star</button></ul>`;
  const starred = (run) => JSON.parse(run.blob(run.turn(run.turnCount).world.blob).toString());
  const isEggsStarred = (run) =>
    JSON.stringify(starred(run))
      .match(/"attributes":\{[^}]*"class":"on"/g)
      ?.map((each) => each.includes("eggs"));

  test("by Playwright MCP's ref, among others of its name, when the look is a turn of its own", async () => {
    const outline =
      '- list [ref=e2]:\n  - listitem [ref=e3]:\n    - text: Milk\n    - button "Star" [ref=e14]\n  - listitem [ref=e5]:\n    - text: Eggs\n    - button "Star" [ref=e16]';
    const look: Move = ["browser_snapshot", {}, outline];
    const moves: Move[] = [
      ["browser_navigate", { url: "https://app.test/" }, "Went there."],
      look,
      ["browser_click", { target: "e99" }, "### Error\nError: Ref e99 not found"],
      ["browser_click", { element: "star", target: "e16" }, "Clicked."],
      look,
    ];
    const { verdicts, run } = await redo(chat(moves), ROWS);
    expect(verdicts).toEqual([expect.stringMatching(/^blind-spot 4: button "Star"/)]);
    expect(isEggsStarred(run)).toEqual([true]);
  });

  test("by Stagehand's id", async () => {
    const tree =
      "Accessibility Tree:\n[0-1] list\n  [0-2] listitem\n    [0-3] StaticText: Milk\n    [0-4] button: Star\n  [0-5] listitem\n    [0-6] StaticText: Eggs\n    [0-7] button: Star";
    const text = JSON.stringify({ action: { elementId: "0-7", method: "click", arguments: [] } });
    const turns = [
      turnWith([say("user", `instruction: star the eggs\n${tree}`)], { reply: { text, toolCalls: [] } }),
      turnWith([say("user", `instruction: is Star set?\n${tree}`)]),
    ];
    const { verdicts, run } = await redo(turns, ROWS);
    expect([verdicts, isEggsStarred(run)]).toEqual([[expect.stringMatching(/^blind-spot 1/)], [true]]);
  });

  test("by its number in a list of markup", async () => {
    const turns = chat([
      ["look", {}, "Milk\n[1]<button>Star</button>\nEggs\n[2]<button>Star</button>"],
      ["click", { index: 2 }, "ok"],
    ]);
    expect(isEggsStarred((await redo(turns, ROWS)).run)).toEqual([true]);
  });

  test("by coordinates, in a window of the screenshot's size, unless the page looks different", async () => {
    const html = `${STYLE}<h1>Jumper</h1><button style="position:fixed;right:0;top:0;width:99px;height:99px" ${FLIP}>M</button>`;
    const session = await openBrowser({ url: await servePage(html), viewport: { width: 500, height: 300 } });
    const images = [{ mime: "image/jpeg", data: (await session.screenshot()).toString("base64") }];
    await session.close();
    const turns = withEach(
      chat([
        ["computer", { action: "screenshot" }, ""],
        ["computer", { action: "left_click", coordinate: [450, 50] }, ""],
      ]),
      ({ input }, at) =>
        at === 1 && { input: { messages: input.messages.with(-1, { ...input.messages.at(-1), images }) } },
    );
    expect((await redo(turns, html)).run.turn(2).outcome.effect.changes).toMatchObject([
      { element: 'button "M"', attribute: "class" },
    ]);
    expect(await redo(turns, "<p style='margin:150px 0;font-size:60px'>Sold out")).toMatchObject({
      stoppedAt: 2,
      reason: expect.stringContaining("screenshot"),
    });
  });

  test("although it shows only on hover", async () => {
    const html = `${STYLE}<style>p:not(:hover) b { display: none }</style><p>Milk <b><button ${FLIP}>Star</button></b>`;
    expect(await redo(history("Milk\n[1]<p />", click("p/b/button")), html)).toMatchObject({ stoppedAt: null });
  });
});

describe("it stops", () => {
  const FLIPS = click("div[1]/label/i");

  test.each<[string, Step, string]>([
    ["the target is gone", click("div[3]/a"), "is not on the page"],
    ["the target is one of several", [{ click: { selector: "i" } }], "any of 2"],
    ["the log goes to another host", [{ navigate: { url: "http://127.0.0.1:1/" } }], "--allow-host 127.0.0.1:1"],
    ["the log opens a file", [{ navigate: { url: "file:///" } }], "outside the app"],
    ["the log runs a script", [{ evaluate: { code: "document.title = 'x'" } }], "--allow-scripts"],
    ["the log types a secret", [{ input: { text: "<secret>pin</secret>" } }], "--secret PIN"],
  ])("where %s, and keeps what was learned", async (_, step, reason) => {
    const result = await redo(history(LISTED, FLIPS, step, FLIPS), SETTINGS);
    expect(result).toMatchObject({ reenacted: 1, stoppedAt: 2, reason: expect.stringContaining(reason) });
    expect(result.verdicts).toEqual([expect.stringMatching(/^blind-spot 1/)]);
    expect(result.run.turnCount).toBe(4);
  });

  test("on another page, before it does anything", async () => {
    expect(await redo(history(LISTED, click("button")), "<h1>Sign in</h1><button>Go</button>")).toMatchObject({
      reenacted: 0,
      stoppedAt: 1,
      verdicts: [],
    });
  });

  test("with no verdict on an action that does not do now what it did then", async () => {
    const opened = `${LISTED}\nUndo changes\nKeep editing\n[5]<button />`;
    const didLess = await redo(history(LISTED, click("button"), click("button", opened)), SETTINGS);
    const didMore = await redo(
      history(LISTED, click("button")),
      SETTINGS.replace("<button", `<button onclick="this.after('Your changes are stored')"`),
    );
    for (const result of [didLess, didMore]) expect(result).toMatchObject({ stoppedAt: 2, verdicts: [] });
  });
});

test("it runs scripts and types secrets when it is allowed to, and stores no secret", async () => {
  const steps: Step[] = [
    [{ evaluate: { code: "document.querySelector('input').click()" } }],
    [{ input: { text: "<secret>pin</secret>" } }, "input"],
  ];
  const html = `${SETTINGS}<input oninput="document.title = this.value === 'tulip-42' ? 'Right' : ''">`;
  const { run, stoppedAt } = await redo(history(LISTED, ...steps), html, {
    allowScripts: true,
    secrets: { PIN: "tulip-42" },
  });
  expect(stoppedAt).toBeNull();
  expect([1, 2].map((turn) => run.turn(turn).outcome.effect.summary)).toEqual([
    expect.stringContaining("checked"),
    expect.stringContaining("Right"),
  ]);
  expect(readFileSync(run.path, "utf8") + run.blob(run.turn(3).world.blob)).not.toContain("tulip-42");
});

test("the walk-through's second story holds: check suggests it, it asks first, and replay can repair its run", async () => {
  const [log, page] = ["calls.jsonl", "shop.html"].map((name) =>
    join(import.meta.dirname, "../../../examples/reenact", name),
  );
  const { run, json } = workspace();
  expect((await run(["check", log])).stdout).toMatch(/cause: same-view.*turnscope reenact \S+ --url URL/s);
  expect(await run(["reenact", log, "--url", page])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--yes"),
  });
  expect(await json(["reenact", log, "--url", page, "--yes"])).toMatchObject({
    code: 1,
    json: {
      reenacted: 4,
      stoppedAt: null,
      findings: [{ cause: { kind: "blind-spot" } }, { lost: [{ after: "size selected" }] }],
    },
  });
  expect((await json(["replay", "last", "--model", "offline", "--repair"])).json.repair).toContain("size selected");
});
