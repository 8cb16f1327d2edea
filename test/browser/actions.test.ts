import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { openBrowser } from "../../src/browser/session.ts";
import { tempFolder } from "../support/folders.ts";
import { driver } from "./drive.ts";
import { serveSite } from "./site.ts";

const routes = {
  "/": "<h1>Home</h1>",
  "/report": (_, response) =>
    response.writeHead(200, { "content-disposition": "attachment; filename=q3.csv" }).end("a,b"),
};
const site = await serveSite(routes);
const folder = tempFolder();
const offered = join(folder, "cv.txt");
writeFileSync(offered, "Curriculum vitae");
const session = await openBrowser({ url: site.url, uploads: [offered], downloadDir: join(folder, "downloads") });
const { act, open, view, ref, on, click } = driver(session);

afterAll(async () => {
  await session.close();
  site.close();
});

function show(html: string) {
  const path = `/page-${Object.keys(routes).length}`;
  routes[path] = `<!doctype html><body>${html}`;
  return open(site.url + path);
}

test("typing replaces a field's text with real keys, and can submit", async () => {
  await show(`<form onsubmit="event.preventDefault(); this.after(city.value + ' in ' + keys + ' keys')">
    <label>City <input id="city" value="Rome" onkeydown="keys++"></label></form><script>let keys = 0</script>`);
  const { effect, text } = await on("City", "type", { text: "Oslo", submit: true });
  expect(effect.changes[0]).toMatchObject({ attribute: "value", before: "Rome", after: "Oslo" });
  expect(text).toBe('Typed into textbox "City" and pressed Enter.');
  expect(await view()).toContain("Oslo in 5 keys");
});

test("dates, rich text and drop-downs take their values", async () => {
  await show(`<input type="date" aria-label="Day"><div contenteditable aria-label="Note">old</div>
    <label>Size <select><option>Small<option>Large</select></label><input readonly aria-label="Code">`);
  await on("Day", "type", { text: "2026-01-31" });
  await on("Note", "type", { text: "new" });
  await on("Size", "select", { option: "large" });
  const shown = await view();
  expect(shown).toContain('value="2026-01-31"');
  expect(shown).toMatch(/textbox "Note"\n +text "new"/);
  expect(shown).toContain('options="Small | Large" value="Large"');
  expect((await on("Day", "type", { text: "soon" })).text).toContain("needs a date");
  expect((await on("Size", "select", { option: "Huge" })).text).toContain('It has "Small | Large"');
  expect((await on("Code", "type", { text: "x" })).text).toContain("read-only");
});

test("a field that refuses the keys is unchanged, unless the page takes them elsewhere", async () => {
  await show(`<input aria-label="Guests" value="2" onkeydown="return false"><input type="number" aria-label="Age">
    <input aria-label="Shell" onkeydown="line.append(event.key); return false"><p id="line">$ </p>`);
  for (const name of ["Guests", "Age"]) {
    const { effect } = await on(name, "type", { text: "six" });
    expect(effect).toMatchObject({ changed: false, reason: "the field did not take the text" });
  }
  expect((await on("Guests", "type", { text: "2" })).effect.reason).toBe("it already held that text");
  expect(await on("Shell", "type", { text: "ls" })).toMatchObject({ isError: false, effect: { changed: true } });
});

test("text that overflows its field is no scroll", async () => {
  await show(`<input aria-label="Note" size="4">`);
  const { effect } = await on("Note", "type", { text: "wider than the field" });
  expect(effect.changes.map(({ attribute }) => attribute)).toEqual(["value"]);
  expect(await view()).not.toContain("scroll");
});

test("a key that moves the focus is a change, and one that does nothing is not", async () => {
  await show("<button>One</button><button>Two</button>");
  expect((await on("One", "press", { key: "tab" })).effect.summary).toBe('CHANGED: the focus moved to button "Two"');
  expect(await view()).toContain('button "Two" focused=true');
  expect((await act("press", { key: "esc" })).effect.changed).toBe(false);
  expect((await act("press", { key: "Nonsense" })).isError).toBe(true);
});

test("scrolling a container makes progress until its end", async () => {
  await show(`<div style="height:100px;overflow:auto"><p style="height:180px;margin:0">Terms</p></div>`);
  expect(await view()).toContain('scroll="0 of 80 px"');
  expect((await on("Terms", "scroll", { direction: "down" })).effect.changed).toBe(true);
  expect(await view()).toContain('scroll="80 of 80 px"');
  expect((await act("scroll", { direction: "down" })).effect.changed).toBe(false);
});

test("find and read reach what the view leaves out", async () => {
  await show(Array.from({ length: 900 }, (_, n) => `<p>Clause ${n} of the contract.</p>`).join(""));
  expect(await view()).not.toContain("Clause 700");
  expect((await act("find", { text: "clause 700" })).text).toMatch(/^1 match on this page.\n\[e\d+\] text "Clause 700/);
  expect(await view()).toContain("Clause 700");
  expect((await act("read", { part: 5 })).text).toMatch(/^Part 5 of 5:\n.*Clause 899 of the contract.$/s);
  expect((await act("read", { part: 6 })).isError).toBe(true);
});

test("hover counts what it reveals, and drag drops", async () => {
  await show(`<style>i{display:none}p:hover+i{display:block}</style>
    <div draggable="true">Card</div><div ondragover="event.preventDefault()" ondrop="this.append(' got it')">Bin</div><p>Help</p><i>A hint</i>`);
  expect((await on("Help", "hover")).effect.summary).toContain("A hint");
  expect((await on("Card", "drag", { to: await ref("Bin") })).effect.summary).toContain("Bin got it");
});

test("a wait reports what has arrived since the last look, but not a clock", async () => {
  await show(
    `<p id="n">0</p><button onclick="setTimeout(() => this.after('Ready'), 4000)">Go</button><script>setInterval(() => n.textContent++, 100)</script>`,
  );
  await view();
  expect((await act("wait", { seconds: 0.3 })).effect.summary).toBe("UNCHANGED");
  await click("Go");
  await view();
  expect((await act("wait", { seconds: 4 })).effect.summary).toContain("Ready");
});

test("tabs open, switch and close, and back goes back", async () => {
  await show(`<a href="/" target="_blank">Aside</a> <a href="/">Onward</a>`);
  await click("Aside");
  expect(await view()).toContain(`tab 2 (this one): ${site.url}/\n`);
  await act("tab", { number: 1 });
  await act("tab", { number: 2, close: true });
  expect((await act("tab", { number: 1, close: true })).isError).toBe(true);
  await click("Onward");
  await act("back");
  expect(await view()).toContain('link "Onward"');
});

test("a prompt blocks the page until it is answered", async () => {
  await show(`<button onclick="this.after('Hello ' + prompt('Name?'))">Greet</button>`);
  expect((await click("Greet")).text).toContain('A prompt dialog is open: "Name?"');
  expect(await view()).toContain('dialog: prompt "Name?"');
  expect((await click("Greet")).text).toContain("Answer it first");
  expect((await act("dialog", { accept: true, text: "Ida" })).effect.summary).toContain("Hello Ida");
});

test("only an offered file is uploaded, and a download is saved", async () => {
  await show(`<input type="file" id="pick" hidden onchange="this.files[0].text().then((text) => this.after(text))">
    <button onclick="pick.click()">Attach</button><a href="/report">Report</a>`);
  expect(await on("Attach", "upload", { file: import.meta.filename })).toMatchObject({ isError: true });
  expect((await on("Attach", "upload", { file: "cv.txt" })).text).toBe('Gave "cv.txt" to button "Attach".');
  await vi.waitFor(async () => expect(await view()).toContain("Curriculum vitae"), 20_000);
  expect((await click("Report")).text).toContain('download: "q3.csv"');
  expect(readFileSync(join(folder, "downloads/q3.csv"), "utf8")).toBe("a,b");
});

test("a result says what was done, and not what came of it", async () => {
  await show(`<button aria-expanded="false" onclick="this.ariaExpanded = true">Open</button>`);
  const [first, second] = [await click("Open"), await click("Open")];
  expect([first.effect.changed, second.effect.changed]).toEqual([true, false]);
  expect(first.text).toBe(second.text);
});

test("a stale ref and a covered target are errors that say so", async () => {
  await show(`<button onclick="this.remove()">Once</button><button>Under</button>
    <div role="dialog" aria-label="Cookies" style="position:fixed;inset:0 0 0 60px"></div>`);
  const once = await ref("Once");
  await act("click", { ref: once });
  expect(await act("click", { ref: once })).toMatchObject({
    isError: true,
    text: expect.stringContaining("no element"),
  });
  await show(`<button>Under</button><div role="dialog" aria-label="Cookies" style="position:fixed;inset:0"></div>`);
  expect((await click("Under")).text).toMatch(/is covered by \[e\d+\] dialog "Cookies"/);
});

test("a hung page is stopped, and works again", async () => {
  await show(`<button onclick="for (;;);">Hang</button><button onclick="this.after('Alive')">Ping</button>`);
  expect(await click("Hang")).toMatchObject({ isError: true, text: expect.stringContaining("not responding") });
  expect((await click("Ping")).effect.summary).toContain("Alive");
});

test("viewers get frames", async () => {
  const frames: Buffer[] = [];
  const stop = session.onFrame((jpeg) => frames.push(jpeg));
  await show("<h1>Live</h1>");
  await vi.waitFor(() => expect(frames[0]?.toString("hex", 0, 2)).toBe("ffd8"), 20_000);
  stop();
});
