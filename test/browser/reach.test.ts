/** One thing to a person, in each kind of markup that sites use for it. */
import { afterAll, expect, test } from "vitest";
import { openBrowser } from "../../src/browser/session.ts";
import { driver } from "./drive.ts";
import { serveSite } from "./site.ts";

const routes = { "/": "Home" };
const site = await serveSite(routes);
const session = await openBrowser({ url: site.url });
const { act, open, view, click } = driver(session);

afterAll(async () => {
  await session.close();
  site.close();
});

async function show(html: string) {
  const path = `/page-${Object.keys(routes).length}`;
  routes[path] = `<!doctype html><body>${html}`;
  await act("hover", { ref: "screen", x: 900, y: 600 });
  await open(site.url + path);
  return view();
}

const TELL = `onclick="this.after('Hit ' + event.target.tagName)"`;

test.each([
  `<li ${TELL}>Invoice 7 <a>Void</a></li>`,
  `<div role="button" ${TELL}>Invoice 7 <a>Void</a></div>`,
  `<div role="option" style="cursor: pointer" ${TELL}>Invoice 7 <a>Void</a></div>`,
])("an anchor with no address in a row has a line of its own: %s", async (html) => {
  expect(await show(html)).toMatch(/^ +\[e\d+\] clickable "Void"$/m);
  expect((await click("Void")).effect.summary).toContain("Hit A");
});

test.each([
  ".row:not(:hover) span { visibility: hidden }",
  "span { display: inline-block; max-width: 0; overflow: hidden } .row:hover span { max-width: 200px }",
  "button { transform: scale(0) } .row:hover button { transform: none }",
  ".row { width: 200px; overflow: hidden } button { transform: translateX(300px) } .row:hover button { transform: none }",
])("a button that shows on hover is listed, and can be clicked by its name: %s", async (css) => {
  const text = await show(
    `<style>${css}</style><div class="row">Report <span><button ${TELL}>Delete</button></span></div>`,
  );
  expect(text).toContain('button "Delete" shown="on hover"');
  expect((await click("Delete")).effect.summary).toContain("Hit BUTTON");
});

test.each([
  "font-size: 0.01px",
  "scale: 0",
  "clip-path: circle(0)",
  "width: 60px; text-indent: 100%; white-space: nowrap; overflow: hidden",
])("words that cannot be seen are left out: %s", async (style) => {
  const clipped = `<p style="width: 40px; white-space: nowrap; overflow: hidden">Shown <b>in part</b> only</p>`;
  const text = await show(`${clipped}<p style="${style}">Unseen</p>`);
  expect(text).toContain("Shown");
  expect(text).not.toContain("Unseen");
});

test.each([
  [400, 500, ""],
  [500, 700, ""],
  [400, 700, "<br>and a second line"],
])("a row is bold if it is bolder than the others: %i against %i%s", async (read, unread, more) => {
  const row = (weight: number, words: string) => `<div class="mail" style="font-weight: ${weight}">${words}</div>`;
  const text = await show(row(read, "Ada") + row(unread, `Grace${more}`) + row(read, "Edsger"));
  expect(text).toContain('"Grace" font="bold"');
  expect(text).not.toMatch(/"(?:Ada|Edsger)" font/);
});

const PANEL = `<div role="dialog" style="position: fixed; z-index: 2; top: 40%; pointer-events: auto"><button>Keep</button></div>`;
const inShadow = (html: string) =>
  `<div id="host"></div><script>const root = host.attachShadow({ mode: "closed" }); root.innerHTML = \`${html}\`;
  root.querySelector("dialog")?.showModal()</script>`;

test.each(
  Object.entries({
    "a page that takes no pointer": `<style>body { pointer-events: none }</style>${PANEL}`,
    "a pseudo-element": `<style>body::after { content: ""; position: fixed; inset: 0; background: #0008 }</style>${PANEL}`,
    "a sheet as tall as the page": `<div style="position: absolute; top: 0; left: 0; width: 100%; height: 200vh"></div>${PANEL}`,
    "a dialog in a shadow root": inShadow("<dialog><button>Keep</button></dialog>"),
    "a sheet in a shadow root": inShadow(`<div style="position: fixed; inset: 0"></div>${PANEL}`),
  }),
)("what is behind a modal is marked, and a click on it fails: %s", async (_, html) => {
  const text = await show(`<button>Behind</button>${html}`);
  expect(text).toContain('button "Behind" covered=true');
  expect(text).toMatch(/button "Keep"$/m);
  expect(await click("Behind")).toMatchObject({ isError: true, text: expect.stringMatching(/is covered by \[e\d+\]/) });
});

test("a fixed background covers nothing", async () => {
  const html = `<div style="position: fixed; inset: 0; z-index: -1; background: #eee"></div><button ${TELL}>Go</button>`;
  expect(await show(html)).not.toContain("covered");
  expect((await click("Go")).effect.changed).toBe(true);
});

test("what has no words is known by its row though it has an id, and a field by the title of its label", async () => {
  const text = await show(`<style>i { display: inline-block; padding: 5px } .up { background: green }</style>
    <ul><li>Server A <i id="lamp"></i></ul><button onclick="lamp.className = 'up'">Start</button>
    <input id="star" type="checkbox"><label for="star" title="Star"></label>`);
  expect(text).toContain('checkbox "Star"');
  expect((await click("Start")).effect.summary).toContain('green box near "Server A"');
});
