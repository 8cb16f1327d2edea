import { readFileSync } from "node:fs";
import { afterAll, describe, expect, test } from "vitest";
import { openBrowser } from "../../src/browser/session.ts";
import { fixture } from "../support/folders.ts";
import { driver } from "./drive.ts";
import { serveSite } from "./site.ts";
import { DEAD, REAL } from "./tricks.ts";

const pathOf = (name: string) => `/${name.replace(/\W+/g, "-")}`;
const tricks = [...Object.entries(DEAD), ...Object.entries(REAL).map(([name, [html]]) => [name, html])];
const routes = Object.fromEntries(tricks.map(([name, html]) => [pathOf(name), `<!doctype html><body>${html}`]));
const site = await serveSite({ ...routes, "/": "Home", "/elsewhere": "Elsewhere" }, fixture("pages"));
const session = await openBrowser({ url: site.url });
const { open, view, click } = driver(session);

afterAll(async () => {
  await session.close();
  site.close();
});

async function tryClick(path: string, name: string) {
  await open(site.url + path);
  const before = await view();
  const result = await click(name);
  return { ...result, before, after: await view() };
}

describe("the sample pages", () => {
  const cases = JSON.parse(readFileSync(fixture("pages/cases.json"), "utf8"));

  test.each(cases)("$page: $mechanism", async ({ page, click: name, expect: expected, covered }) => {
    const { effect, before, after, text, isError } = await tryClick(`/${page}`, name);
    expect(effect.summary).toMatch(expected === "changed" ? /^CHANGED: ./ : /^UNCHANGED$/);
    if (expected === "changed") expect(after).not.toBe(before);
    expect(isError, text).toBe(Boolean(covered));
    if (covered) expect(text).toContain("div.backdrop");
  });

  test.each([
    [
      "shipping-faq",
      "Delivery options",
      { element: 'button "Delivery options"', attribute: "aria-expanded", before: "false", after: "true" },
    ],
    ["chores", "Finish laundry", { attribute: "class", before: "job", after: "job done" }],
    ["mail-digest", "Weekly digest", { attribute: "data-state", before: "off", after: "on" }],
    ["paint-preview", "Try sage green", { element: "div#wall", after: "background-color: rgb(156, 175, 136)" }],
    ["library-signup", "Send me due-date reminders", { attribute: "checked", after: "true" }],
  ])("%s names the attribute behind the change first", async (page, name, change) => {
    const { effect } = await tryClick(`/${page}.html`, name);
    expect(effect.changes[0]).toMatchObject({ ...change, box: expect.any(Array) });
  });

  test("a toggle returns to a state that it has been in", async () => {
    await open(`${site.url}/recipe-filters.html`);
    const states = [];
    for (const name of ["Spicy", "Spicy", "Spicy", "Quick"]) states.push((await click(name)).effect.state);
    expect(states[2]).toBe(states[0]);
    expect(new Set(states).size).toBe(3);
  });

  test("a re-render of the same content keeps its refs", async () => {
    const { before, after } = await tryClick("/team-list.html", "Reload members");
    expect(after).toBe(before);
  });
});

test.each(Object.keys(REAL))("sees %s", async (name) => {
  const { effect, before, after } = await tryClick(pathOf(name), "Go");
  expect(effect.summary).toMatch(/^CHANGED: /);
  expect(effect.summary).toContain(REAL[name][1]);
  expect(after).not.toBe(before);
});

test.each(Object.keys(DEAD))("is not fooled by %s", async (name) => {
  const { effect, isError } = await tryClick(pathOf(name), "Go");
  expect({ summary: effect.summary, isError }).toEqual({ summary: "UNCHANGED", isError: false });
});
