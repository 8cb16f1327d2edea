import { afterAll, describe, expect, test } from "vitest";
import { openBrowser } from "../../src/browser/session.ts";
import { state } from "../../src/page/pruners.ts";
import { fixture } from "../support/folders.ts";
import { driver } from "./drive.ts";
import { serveSite } from "./site.ts";

const site = await serveSite(
  {
    "/": "Home",
    "/slow": '<script src="/slow.js?delay=5000"></script><p>At last</p>',
    "/slow.js": "",
    "/login": '<input type="password" aria-label="Password">',
    "/cdn.css": (_, response) =>
      response
        .writeHead(200, { "content-type": "text/css", "access-control-allow-origin": "*" })
        .end("button:hover { color: red } .turned { rotate: 90deg }"),
    "/cdn": (_, response) =>
      response
        .writeHead(200, { "content-type": "text/html" })
        .end(`<link rel="stylesheet" href="${site.otherUrl}/cdn.css">
        <button onclick="this.className = 'tracked'">Dead</button><button onclick="p.className = 'turned'">Turn</button><p id="p">▲</p>`),
  },
  fixture("faults"),
);
const session = await openBrowser({ url: site.url });
const { act, view, on, click, open } = driver(session);

afterAll(async () => {
  await session.close();
  site.close();
});

async function visit(page: string) {
  await open(`${site.url}/${page}.html`);
  return view();
}

function refIn(text: string, line: string) {
  const ref = text
    .split("\n")
    .find((each) => each.includes(`] ${line}`))
    ?.match(/e\d+/)?.[0];
  if (!ref) throw new Error(`No line starts with ${line} in:\n${text}`);
  return ref;
}

describe("a row that is pressed as a whole", () => {
  test("gives a ref to its anchor and to its icon, whose swap by CSS is a change with a name", async () => {
    const before = await visit("inbox");
    expect((await act("click", { ref: refIn(before, 'clickable "Reply to Bo"') })).effect.summary).toContain(
      "Pressed a Reply to Bo",
    );
    const star = refIn(before, 'icon looks="star"');
    const { effect } = await act("click", { ref: star });
    expect(effect.summary).toMatch(
      /\[e\d+\] icon "[^"]*star[^"]*" near "Ada" class "\+lit" \(content "star-lit.svg"\)/,
    );
    expect(await view()).toContain('class="star lit"');
  });

  test("lists a button that shows only on hover, which one click reaches", async () => {
    const before = await visit("inbox");
    const ref = refIn(before, 'button "Archive Bo" shown="on hover"');
    expect((await act("find", { text: "archive bo" })).text).toContain(`[${ref}]`);
    expect((await act("click", { ref })).effect.summary).toContain("Pressed button Archive Bo");
  });

  test("is marked when it is bold and others are not, and text that cannot be seen is left out", async () => {
    const text = await visit("inbox");
    expect(text).toMatch(/"Ada" font="bold"/);
    expect(text).not.toMatch(/Bo" font=|no size|Far left|Unseen/);
  });
});

test("sliders of three kinds can be set", async () => {
  const text = await visit("sliders");
  expect(text).toContain('slider "Volume" min=0 max=11');
  expect((await on("Volume", "type", { text: "3" })).effect.summary).toContain("→ 3");
  expect((await on("Price", "type", { text: "135" })).effect.summary).toContain("10 → 135");
  expect((await on("Price", "type", { text: "22" })).text).toMatch(/stopped at 2[05], and not at 22/);
  const handle = refIn(text, 'clickable color="blue #3366cc"');
  expect((await act("press", { ref: handle, key: "ArrowRight", times: 7 })).effect.summary).toContain("Level 7");
});

test("a long value says that it is cut, and can be found and read", async () => {
  expect(await visit("long-value")).toMatch(/characters; read shows all/);
  expect((await act("find", { text: "word777 " })).text).toMatch(/textbox ".*word776 word777 word778/);
  const parts = [];
  for (const part of [1, 2, 3]) parts.push((await act("read", { part })).text);
  expect(parts.join(" ").match(/word\d+/g)).toHaveLength(1500);
});

test("a toast outlives hundreds of other changes, in the change line and in a small view", async () => {
  await visit("busy-toast");
  expect((await click("Ship all")).effect.summary).toContain("One order failed");
  expect(state(await session.snapshot(), { budget: 400 })).toMatch(/One order failed[\s\S]*link "Retry"/);
});

test.each(["Native", "Drawn"])("what is behind a modal is marked for as long as it is open: %s", async (name) => {
  await visit("modals");
  await click(name);
  const text = await view();
  expect(text).toMatch(/main covered=true[\s\S]*button "Native" covered=true/);
  expect(text).toMatch(/button "Keep"$/m);
  await click("Keep");
  expect(await view()).not.toContain("covered");
});

test("a style sheet on a CDN is read like the page's own", async () => {
  await open(`${site.url}/cdn`);
  await act("wait", { seconds: 0.3 });
  expect((await click("Dead")).effect.summary).toBe("UNCHANGED");
  expect((await click("Turn")).effect.summary).toContain('rotate "90deg"');
});

describe("what has no words", () => {
  test("is in the view with its colour, place and size", async () => {
    const text = await visit("board");
    for (const line of [
      'drawing size="200×100"',
      'circle color="red #ff0000" at="30,40" size="20×20"',
      'polygon color="dark blue #000080" corners=3 at="100,30"',
      'box color="light green #90ee90" at="10,110" size="20×20"',
      'canvas size="120×80"',
    ])
      expect(text).toContain(`] ${line}`);
    expect(text).toMatch(/line stroke="black" from="1(49|50),9[01]" to="19[01],(9|10)"/);
  });

  test.each([
    ["drawing", { x: 30, y: 40 }, "click circle 30,40"],
    ["drawing", { x: 5, y: 6, double: true }, "dblclick svg 5,6"],
    ["polygon", { right: true }, "contextmenu polygon 100,30"],
    ["screen", { x: 60, y: 70 }, "click svg 10,70"],
  ])("takes a click on the %s with %j", async (line, args, says) => {
    const text = await visit("board");
    const { effect } = await act("click", { ref: line === "screen" ? line : refIn(text, line), ...args });
    expect(effect.summary).toContain(says);
  });

  test("refuses a position outside it, and can be drawn in", async () => {
    const ref = refIn(await visit("board"), "canvas");
    expect((await act("click", { ref, x: 500, y: 1 })).text).toContain("outside it. It is 120×80");
    expect((await act("drag", { ref })).text).toContain("Say where");
    await act("drag", { ref, x: 10, y: 10, via: "50,10 50,60", toX: 10, toY: 60 });
    expect(await view()).toMatch(/Drew .*50,10 .*50,60 .*10,60"/);
  });
});

test("text is selected by its words, across elements and in a field, and can be typed over", async () => {
  await visit("board");
  const ref = refIn(await view(), 'clickable "Within');
  expect((await act("highlight", { ref, text: "in", through: "process" })).effect.summary).toContain(
    "Quote: in the process",
  );
  expect((await act("highlight", { ref, text: "absent" })).isError).toBe(true);
  await on("Title", "highlight", { text: "wool" });
  expect((await act("type", { text: "silk" })).effect.summary).toContain("red silk scarf");
});

test("selecting text cannot be used to guess at a password", async () => {
  await open(`${site.url}/login`);
  await on("Password", "type", { text: "hunter-two" });
  const guesses = [
    await on("Password", "highlight", { text: "hun" }),
    await on("Password", "highlight", { text: "zzz" }),
  ];
  expect(guesses.map(({ isError }) => isError)).toEqual([true, true]);
});

test("a page that is blank while it loads is waited for", async () => {
  await open(`${site.url}/slow`);
  expect(await view()).toContain("At last");
});
