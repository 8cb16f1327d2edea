import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { createFence, startUrlOf } from "../../src/browser/fence.ts";
import { type BrowserOptions, openBrowser } from "../../src/browser/session.ts";
import { tempFolder } from "../support/folders.ts";
import { driver } from "./drive.ts";
import { serveSite } from "./site.ts";

const site = await serveSite({
  "/away": (_, response) => response.writeHead(302, { location: `${site.otherUrl}/outside` }).end(),
  "/links": (_, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end(`<a href="${site.otherUrl}/outside">Link</a>
      <a href="/away">Redirect</a> <a href="/away" target="_blank">Tab</a>
      <button onclick="window.popup = window.open('${site.otherUrl}/outside')">Pop-up</button>
      <button onclick="this.after(popup.closed ? 'It is closed' : 'It is open')">Ask</button>`),
  "/login": `<form action="/login"><input name="user" aria-label="User" oninput="echo.textContent = this.value">
    <input name="pass" id="pass" type="password" aria-label="Password" value="prefilled-9"></form>
    <button onclick="pass.type = 'text'; alert(pass.value)">Reveal</button><p id="echo"></p>`,
  "/echo": `<input aria-label="Token" style="caret-color:transparent;font-family:monospace" spellcheck="false">`,
});
afterAll(site.close);

async function start(options: BrowserOptions) {
  const session = await openBrowser(options);
  onTestFinished(session.close);
  return { session, ...driver(session) };
}

describe("the fence", () => {
  test.each([
    ["https://shop.test/cart", true],
    ["http://www.shop.test:8080/", true],
    ["https://evilshop.test/", false],
    ["https://shop.test.evil.test/", false],
    ["https://shop.test@evil.test/", false],
    ["http://api.test:81/", true],
    ["http://api.test/", false],
    ["javascript:alert(1)", false],
    ["data:text/html,hi", false],
    ["view-source:https://shop.test/", false],
    ["file:///notes.txt", false],
  ])("%s is allowed: %s", (url, isAllowed) => {
    expect(createFence("https://shop.test/", ["Shop.test", "api.test:81"])(url) === undefined).toBe(isAllowed);
  });

  test("a start URL may be a bare host, but not a missing file", () => {
    expect(startUrlOf("localhost:3000/a")).toBe("http://localhost:3000/a");
    expect(startUrlOf("shop.test")).toBe("https://shop.test/");
    expect(() => startUrlOf("missing.html")).toThrow("neither a web address nor a file");
  });

  test("no link, redirect or pop-up reaches another host", async () => {
    const { act, click, view } = await start({ url: `${site.url}/links`, allowHosts: ["127.0.0.1"] });
    const results = [
      await act("navigate", { url: `${site.otherUrl}/outside` }),
      await act("navigate", { url: "/away" }),
    ];
    for (const name of ["Link", "Redirect", "Tab", "Pop-up"]) results.push(await click(name));
    for (const result of results)
      expect(result).toMatchObject({ isError: true, text: expect.stringContaining("allowed hosts") });
    expect(site.requests.filter((request) => request.includes("/outside"))).toEqual([]);
    expect(await view()).toContain(`url: ${site.url}/links`);
    expect((await click("Ask")).effect.summary).toContain("It is closed");
  });

  test("from a file, only the files beside it can be opened", async () => {
    const folder = tempFolder();
    const pages = join(folder, "pages");
    mkdirSync(pages);
    writeFileSync(join(folder, "private.txt"), "Private words");
    writeFileSync(join(pages, ".env"), "Private words");
    symlinkSync(join(folder, "private.txt"), join(pages, "link.txt"));
    writeFileSync(join(pages, "next.html"), "Next page");
    writeFileSync(join(pages, "index.html"), `<a href="../private.txt">Up</a><iframe src="../private.txt"></iframe>`);
    const { act, click, view } = await start({ url: join(pages, "index.html") });
    for (const url of ["../private.txt", "./link.txt", "./.env", pathToFileURL(folder).href]) {
      expect((await act("navigate", { url })).isError, url).toBe(true);
    }
    expect((await click("Up")).text).toContain("was blocked");
    expect(await view()).not.toContain("Private words");
    await act("navigate", { url: "next.html" });
    expect(await view()).toContain("Next page");
  });
});

describe("secrets", () => {
  test("are typed by placeholder, and neither they nor passwords come back", async () => {
    const passwords: string[] = [];
    const secrets = { USER: "ida+k7@mail.test" };
    const { session, on, click, view } = await start({
      url: `${site.url}/login`,
      secrets,
      onSecret: (value) => passwords.push(value),
    });
    const seen: unknown[] = [await session.snapshot()];
    seen.push(await on("User", "type", { text: "{{USER}}" }), await session.snapshot());
    expect(await view()).toContain('value="{{USER}}"');
    seen.push(await on("Password", "type", { text: "typed pass 4" }), await click("Reveal"), await session.snapshot());
    await on("Reveal", "press", { key: "Escape" });
    seen.push(
      await session.act({ name: "navigate", args: { url: "/login?user=ida%2Bk7%40mail.test&pass=typed+pass+4" } }),
    );
    seen.push(await session.snapshot());
    expect(JSON.stringify(seen)).not.toMatch(/k7|prefilled|typed.pass/);
    expect(passwords).toEqual(["prefilled-9", "typed pass 4"]);
  });

  test("leave no mark on a screenshot: two different ones give the same picture", async () => {
    const { session, on } = await start({ url: `${site.url}/echo`, secrets: { A: "first-secret", B: "other-hidden" } });
    const pictures = [];
    for (const text of ["{{A}}", "{{B}}", "plain-enough"]) {
      await on("Token", "type", { text });
      pictures.push(await session.screenshot());
    }
    const [first, second, plain] = pictures.map((jpeg) => jpeg?.toString("base64"));
    expect(first).toMatch(/^\/9j\//);
    expect(second === first).toBe(true);
    expect(plain === first).toBe(false);
  });
});
