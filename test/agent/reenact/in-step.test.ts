import { describe, expect, test } from "vitest";
import { openBrowser } from "../../../src/browser/session.ts";
import { chat, type Move, withEach } from "../../analysis/scripts.ts";
import { servePage } from "../../support/site.ts";
import { say, turnWith } from "../../support/traces.ts";
import { click, clicking, FLIP, history, LISTED, redo, SETTINGS, STYLE, type Step } from "./support.ts";

const summaryOf = (run, turn: number) => run.turn(turn).outcome.effect.summary;
const ENDED = { stoppedAt: null };

/** Stagehand, which is shown each tree and does the step beside it. */
const stagehand = (...steps: [tree: string, elementId?: string, method?: string, argument?: string][]) =>
  steps.map(([tree, elementId, method = "click", ...args]) =>
    turnWith([say("user", `instruction: go on\nAccessibility Tree: \n${tree}`)], {
      reply: { text: JSON.stringify({ action: elementId && { elementId, method, arguments: args } }), toolCalls: [] },
    }),
  );

const MENU = `<h1>Settings</h1><style>ul:not(.open) { visibility: hidden }</style>
  <button onclick="document.querySelector('ul').classList.add('open')">Priority</button><ul><li>High<li>Low</ul>`;
const CLOSED = "[1]<h1 />\n\tSettings\n[2]<button />\n\tPriority";
const OPEN = `${CLOSED}\n[3]<li />\n\tHigh\n[4]<li />\n\tLow`;

describe("there is no blind spot", () => {
  test("in a menu that the view shows an item to a line", async () => {
    const log = history(CLOSED, click("button"), [{ wait: { seconds: 0 } }, undefined, OPEN]);
    log.history.pop();
    expect(await redo(log, MENU)).toMatchObject({ ...ENDED, verdicts: [] });
  });

  test("in a new address that the model was told, wherever the app is now", async () => {
    const at = (url: string): Move => ["browser_snapshot", {}, `- Page URL: ${url}\n- link "Profile" [ref=e1]`];
    const turns = chat([
      at("https://app.test/"),
      ["browser_click", { target: "e1" }, "ok"],
      at("https://app.test/#me"),
    ]);
    expect(await redo(turns, "<a href=#me>Profile</a>")).toMatchObject({ ...ENDED, verdicts: [] });
  });
});

describe("it goes on", () => {
  test("in the tab that the agent stayed in, and then in the one that it chose", async () => {
    const tabs = (current: number) =>
      ["", "#help"]
        .map((end, at) => `- ${at}: ${at === current ? "(current) " : ""}[App](https://app.test/${end})\n`)
        .join("");
    const outline = '- link "Help" [ref=e1]\n- button "Star" [ref=e2]';
    const look = (head: string): Move => ["browser_snapshot", {}, head + outline];
    const { run, ...result } = await redo(
      chat([
        look("- Page URL: https://app.test/\n"),
        ["browser_click", { target: "e1" }, tabs(0)],
        look(tabs(0)),
        ["browser_click", { target: "e2" }, "ok"],
        look(tabs(0)),
        ["browser_tabs", { action: "select", index: 1 }, tabs(1)],
      ]),
      `${STYLE}<a href=#help target=_blank>Help</a><button ${FLIP}>Star</button>`,
    );
    expect(result).toMatchObject({ ...ENDED, verdicts: [expect.stringMatching(/^blind-spot 4: button "Star"/)] });
    expect([4, 7].map((turn) => new URL(run.turn(turn).world.url).hash)).toEqual(["", "#help"]);
  });

  test("through Chromium's own tree, with its roles and its marks", async () => {
    const tree = (mark: string) => `[0-1] scrollable, html
  [0-2] checkbox: Sliced${mark}
  [0-3] DisclosureTriangle: Allergens
  [0-4] StaticText: Baked in
  [0-5] StaticText: Leeds`;
    const turns = stagehand(
      [tree(" [checked]"), "0-2"],
      [tree(""), "0-3"],
      [tree(""), "0-5"],
      [tree(""), "0-1", "scrollTo", "100%"],
    );
    const { run, stoppedAt } = await redo(
      turns,
      `${STYLE}<input type=checkbox aria-label=Sliced checked><details><summary>Allergens</summary></details>
        <p style="height:2000px">Baked in <b ${FLIP}>Leeds</b>`,
    );
    expect(stoppedAt).toBeNull();
    expect([1, 2, 3, 4].map((turn) => summaryOf(run, turn))).toEqual(
      [/checked true → false/, /open false → true/, /"Leeds" class/, /scroll 0 → 1\d{3}/].map((each) =>
        expect.stringMatching(each),
      ),
    );
  });

  test("past a switch that has no size, which an agent clicks by script", async () => {
    const html = "<label><input type=checkbox><span></span>Send reminders</label>";
    const { verdicts } = await redo(history("Send reminders\n[1]<span />", click("label/span")), html);
    expect(verdicts).toEqual([expect.stringMatching(/^blind-spot 1: checkbox "Send reminders"/)]);
  });

  test("past typing into what is no field", async () => {
    const log = history("[1]<span />\n\tSocial media", [{ input: { text: "a" } }, "span"]);
    expect(summaryOf((await redo(log, `${STYLE}<span ${FLIP}>Social media</span>`)).run, 1)).toContain("+on");
  });

  test("through snapshots that list only what has changed", async () => {
    const turns = chat([
      ["browser_snapshot", {}, '- button "More" [ref=e1]'],
      ["browser_click", { ref: "e1" }, '- <changed> button "Less" [active] [ref=e1]'],
      ["browser_click", { ref: "e1" }, "ok"],
    ]);
    expect(await redo(turns, `<button onclick="this.textContent = 'Less'">More</button>`)).toMatchObject(ENDED);
  });

  test("on another day", async () => {
    const html = '<button data-until="2031-01-02">Jan 2, 8:00</button>';
    const log = history("[1]<button />\n\tFeb 27, 9:00", click("button"));
    Object.assign(log.history[0].state.interacted_element[0], {
      ax_name: "Feb 27, 9:00",
      attributes: { "data-until": "2026-02-27" },
    });
    for (const each of [log, stagehand(["[0-2] button: Feb 27, 9:00", "0-2"])])
      expect(await redo(each, html)).toMatchObject(ENDED);
  });

  test("past the harness's own remarks", async () => {
    const remarked = LISTED.replace("[4]", "Open Shadow\nShadow End\n[4]");
    expect(await redo(history(remarked, click("button")), SETTINGS)).toMatchObject(ENDED);
  });

  test.each([
    ["accepted, if the log's page then changed", "<p>All gone</p>", /All gone/],
    ["dismissed, if it did not", "<p>Two loaves</p>", /^(?!.*All gone).*dialog closed/],
  ])("past a dialog that the harness %s", async (_, after, summary) => {
    const html = `<button onclick="if (confirm('Sure?')) this.nextSibling.textContent = 'All gone'">Empty</button><p>Two loaves</p>`;
    const views = ["<p>Two loaves</p>", after].map((text) => `<button>Empty</button>\n${text}`);
    const { run, stoppedAt } = await redo(clicking("button", ...views), html);
    expect([stoppedAt, summaryOf(run, 1)]).toEqual([null, expect.stringMatching(summary)]);
  });

  test("back through the history that the agent had", async () => {
    const back: Step = [{ go_back: {} }];
    const log = history(LISTED, [{ navigate: {} }], [{ navigate: { url: "https://app.test/#home" } }], back);
    Object.assign(log.history[0], { metadata: { step_number: 0 } });
    for (const step of log.history.slice(1, 3)) step.state.url += "#home";
    const html = `${SETTINGS}<script>onload = () => setTimeout(() => location.hash = "home")</script>`;
    expect(await redo(log, html)).toMatchObject({
      ...ENDED,
      verdicts: expect.arrayContaining([expect.stringMatching(/^no-effect 1: .*there already/)]),
    });
  });

  test("to an element that the turn's first action has covered", async () => {
    const html = `${SETTINGS}<a onclick="menu.hidden = false">More</a><div id=menu hidden style="position:fixed;inset:0">Archived messages</div>
      <script>document.querySelector("button").onclick = () => menu.hidden = true</script>`;
    const log = history(`${LISTED}\n[5]<a />\n\tMore`, click("a"));
    const [{ model_output, result, state }] = log.history;
    for (const list of [model_output.action, result]) list.push(list[0]);
    state.interacted_element.push({ x_path: "html/body/button", node_name: "button" });
    expect(await redo(log, html)).toMatchObject(ENDED);
  });

  test("from another site, when the app is where the log has it", async () => {
    const url = await servePage(SETTINGS);
    const log = history(
      LISTED,
      [{ navigate: { url } }, undefined, "[1]<a />\n\tSearch the web"],
      click("div[1]/label/i"),
    );
    for (const step of log.history.slice(1)) step.state.url = url;
    expect(await redo(log, "", { url })).toMatchObject({
      ...ENDED,
      verdicts: [expect.stringMatching(/^blind-spot 2/)],
    });
  });

  test("with the pointer where it was left, a key held, and a close-up that is no picture of the window", async () => {
    const html = `${STYLE}<h1>Jumper</h1><button style="position:fixed;right:0;top:0;width:99px;height:99px"
      onclick="this.classList.toggle('on', event.shiftKey)">M</button>`;
    const pictures = [];
    for (const each of [html, "<p style='margin:150px 0;font-size:60px'>Close-up"]) {
      const session = await openBrowser({ url: await servePage(each), viewport: { width: 500, height: 300 } });
      pictures.push([{ mime: "image/jpeg", data: (await session.screenshot()).toString("base64") }]);
      await session.close();
    }
    const turns = withEach(
      chat([
        ["computer", { action: "screenshot" }, ""],
        ["computer", { action: "zoom", region: [0, 0, 50, 30] }, ""],
        ["computer", { action: "mouse_move", coordinate: [450, 50] }, ""],
        ["computer", { action: "left_click", text: "shift" }, ""],
      ]),
      ({ input: { messages } }, at) =>
        pictures[at - 1] && {
          input: { messages: messages.with(-1, { ...messages.at(-1), images: pictures[at - 1] }) },
        },
    );
    expect(summaryOf((await redo(turns, html)).run, 4)).toContain('button "M" class "+on"');
  });
});

test("one of many alike is found in a list that held only what was in view", async () => {
  const rows = ["Milk", "Eggs", "Rye"].map(
    (name) => `<li>${name} <button id=${name} onclick="document.title = id">Star</button>`,
  );
  const turns = chat([
    ["look", {}, "Eggs\n[2]<button>Star</button>\nRye\n[3]<button>Star</button>"],
    ["click", { index: 3 }, "ok"],
  ]);
  expect(summaryOf((await redo(turns, rows.join(""))).run, 2)).toContain('"Rye"');
});

test("a recording of browser-use is judged by its page, and not by the history around it", async () => {
  const prompt = (told: string) =>
    `<agent_history>\n${told}\n</agent_history>\n<browser_state>\n[1]<button />\n\tStar\n</browser_state>`;
  const turns = clicking("button", prompt("Started"), prompt('Started\nIt pressed the button called "Star" at last'));
  expect((await redo(turns, `${STYLE}<button ${FLIP}>Star</button>`)).verdicts).toEqual([
    expect.stringMatching(/^blind-spot 1/),
  ]);
});

test("a click is dead although an earlier message runs out during it", async () => {
  const html = `<style>button:hover::after { content: "Keep this" }</style>
    <button onclick="document.querySelector('p').remove()">Save</button><p role=status>Draft discarded</p>`;
  const { verdicts } = await redo(clicking("button", "<button>Save</button>", "<button>Save</button>"), html);
  expect(verdicts).toEqual([expect.stringMatching(/^no-effect 1/)]);
});

test("plain markup is checked too, with its hidden parts, and without the prompt around it", async () => {
  const html = "<h1>Jumper</h1><ul hidden><li>Small</li><li>Large</li></ul><button>Buy</button>";
  const turns = clicking("button", ...Array(2).fill(`<task>Get a warm one</task> The page: ${html}`));
  expect(await redo(turns, html)).toMatchObject(ENDED);
  expect(await redo(turns, "<h1>Sign in</h1><button>Buy</button><script>// Jumper Small Large</script>")).toMatchObject(
    { stoppedAt: 1 },
  );
});

test.each([
  ["Stagehand's", () => stagehand(["[0-2] button: Save", "0-2"], ["[0-2] button: Save"])],
  ["a key of browser-use's", () => history("[1]<button />\n\tSave", [{ send_keys: { keys: "Enter" } }])],
  ["OpenAI's", () => chat([["computer", { type: "click", x: 20, y: 15 }, ""]])],
])("a dead action gets its verdict: %s", async (_, log) => {
  expect((await redo(log(), "<button>Save</button>")).verdicts).toEqual([expect.stringMatching(/^no-effect 1/)]);
});

test("a link to another host is stopped, with the flag that would allow it", async () => {
  const other = await servePage("Partner");
  const { reason } = await redo(clicking("a", "<a>Go</a>", "<a>Go</a>"), `<a href="${other}">Go</a>`);
  expect(reason).toContain(`--allow-host ${new URL(other).host}`);
});

test("browser-use's second click is dead when its first has the page drawn anew", async () => {
  const html = `${STYLE}<body onclick="event.target.className = 'on'; this.innerHTML += ''"><span>Milk</span><span>Eggs</span>`;
  const log = history("[1]<span />\n\tMilk\n[2]<span />\n\tEggs", click("span[1]"));
  const [{ model_output, result, state }] = log.history;
  for (const list of [model_output.action, result]) list.push(list[0]);
  state.interacted_element.push({ x_path: "html/body/span[2]", node_name: "span" });
  expect((await redo(log, html)).verdicts).toEqual([
    expect.stringMatching(/^blind-spot 1: .*"Milk"/),
    expect.stringMatching(/^no-effect 1: .*"Eggs".*had replaced the element/),
  ]);
});

describe("there is no verdict", () => {
  test("on a number that the action changes here and did not change there", async () => {
    const view = "<button>Add</button>\n<p>Basket (0)</p>";
    const html = `<button onclick="this.nextSibling.textContent = 'Basket (1)'">Add</button><p>Basket (0)</p>`;
    expect(await redo(clicking("button", view, view), html)).toMatchObject({ stoppedAt: 2, verdicts: [] });
  });

  test("on a page whose switch starts the other way round", async () => {
    const turns = stagehand(["[0-2] checkbox: Sliced [checked]", "0-2"]);
    expect(await redo(turns, "<input type=checkbox aria-label=Sliced>")).toMatchObject({
      stoppedAt: 1,
      reason: expect.stringContaining("is checked in the log"),
    });
  });

  test("on typing that changes nothing here, when it filled the log's field", async () => {
    const field = (value: string) => `Name\n[1]<input ${value}/>`;
    const log = history(field("value=Ann "), [{ input: { text: "Ann" } }, "input", field("")]);
    expect(await redo(log, "Name <input value=Ann>")).toMatchObject({ ...ENDED, verdicts: [] });
  });

  test("on an element that the log has in another state", async () => {
    const log = history("[1]<button />\n\tSave", click("button"));
    Object.assign(log.history[0].state.interacted_element[0], { attributes: { "aria-pressed": "false" } });
    expect(await redo(log, "<button aria-pressed=true>Save</button>")).toMatchObject({
      stoppedAt: 1,
      reason: expect.stringContaining('button "Save" has aria-pressed=true, and had false'),
    });
  });

  test("on a menu that stays hidden here", async () => {
    const log = history(CLOSED, click("button"), click("ul/li", OPEN));
    expect(await redo(log, MENU.replace("onclick", "title"))).toMatchObject({ stoppedAt: 2, verdicts: [] });
  });

  test("on an action that does nothing here, when the log's page then gained one phrase", async () => {
    const more = ["Email", "Phone", "Address", "Language", "Theme"].map((name) => `<p>${name}</p>`).join("\n");
    const view = `<h1>Settings</h1>\n${more}\n<button>Save</button>`;
    expect(await redo(clicking("button", view, `<p>Changes stored</p>\n${view}`), view)).toMatchObject({
      ...ENDED,
      verdicts: [],
    });
  });
});
