import { describe, expect, it } from "vitest";
import type { Draft } from "../../src/trace/draft.ts";
import { analyse, chat, clicks, effectOf, type Move, times } from "./scripts.ts";

const signatures = (drafts: Draft[]) => analyse(drafts).findings.map(({ signature }) => signature);

function failing(error: string, args: unknown = {}, tool = "run_job") {
  const [signature] = signatures(chat(times(3, (): Move[] => [[tool, args, error]])));
  expect(signature).toMatch(/^loop: error/);
  return signature;
}

describe("a loop on an error", () => {
  const traceback = (file: string, last: string) =>
    `Traceback (most recent call last):\n${`  File "${file}", line 12, in main\n    run()\n`.repeat(8)}${last}`;
  const json = (message: string) =>
    `Error:\n${JSON.stringify({ message, help: "See the manual. ".repeat(12) }, null, 2)}`;

  it.each([
    ["Error: ENOENT, open '/tmp/a/b.txt'", "Error: ENOENT, open 'C:\\Users\\jo\\c.md'"],
    ["Error: job 550e8400-e29b-41d4-a716-446655440000 is locked", "Error: job 7 is locked"],
    ["Error: timed out after 30s at 2026-01-02T10:00:00Z", "Error: timed out after 1.5s at 10:04"],
    ["Error: no account for ann@example.com", "Error: no account for bo@test.org"],
    ["Error: cannot reach https://a.example/x?y=1&z=b", "Error: cannot reach http://localhost:8001/"],
    ["Error: `if a:\n    pass` was not found", "Error: `return b` was not found"],
    ["Error: rows 1, 2, 3 are locked", "Error: rows 14 are locked"],
    [traceback("a.py", "KeyError: 4"), traceback("/srv/b.py", "KeyError: 17")],
  ])("has one signature for %j and its like", (a, b) => expect(failing(a)).toBe(failing(b)));

  it("is signed by a command's own words, and not by the shell tool's header", () => {
    const error = "Exit code: 1\nWall time: 0.3 seconds\nOutput:\ncat: a.txt: No such file";
    expect(failing(error)).toBe("loop: error: run_job cat: … No such file");
  });

  it("has one signature whatever argument the error quotes", () => {
    const of = (name: string) => failing(`Error: user ${name} is already there`, { user: { name } });
    expect(new Set(["alice", "Bo Li", "read", "u17"].map(of)).size).toBe(1);
  });

  it("has one signature whatever part of a query or a command the error quotes", () => {
    const query = (table: string) => failing(`Error: relation "${table}" is absent`, { sql: `SELECT 1 FROM ${table}` });
    const command = (path: string) => failing(`Error: can't open '${path}'`, { command: `cat "${path}" | wc` });
    expect([query("orders"), command("My Notes")]).toEqual([query("line_items"), command("old drafts")]);
  });

  it.each([
    ["Error: HTTP 403", "Error: HTTP 500"],
    ["Error 401 from the server", "Error 429 from the server"],
    ["Error: requests.exceptions.SSLError", "Error: requests.exceptions.ReadTimeout"],
    ["Error: /a/b.txt: permission denied", "Error: /a/b.txt: no such file"],
    ["Error: missing field 'email'", "Error: missing field 'date'"],
    [traceback("a.py", "KeyError: 4"), traceback("a.py", "IndexError: 4")],
    [json("The card was declined"), json("The address is unknown")],
  ])("has two for %j and %j", (a, b) => expect(failing(a)).not.toBe(failing(b)));

  it("has two for two tools", () =>
    expect(failing("Error: no", {}, "s3_put")).not.toBe(failing("Error: no", {}, "s4_put")));
});

describe("an action that the view does not show", () => {
  const view = '[e7] button "Options"';

  it("is signed by the attribute that was lost, in the loop and in its cause", () => {
    const toggling = (attribute: string) =>
      signatures(
        clicks(times(4, (at) => [[view, effectOf(`s${at % 2}`, [attribute, `${at % 2}`, `${(at + 1) % 2}`])]])),
      ).sort();
    expect(toggling("aria-expanded")).toEqual(["blind-spot: aria-expanded", "loop: blind-spot: aria-expanded"]);
    expect(toggling("checked")).toEqual(["blind-spot: checked", "loop: blind-spot: checked"]);
  });

  function dead(name: string, target: string) {
    const drafts = clicks(times(2, () => [[view, effectOf("s")]])).map((draft) =>
      draft.type === "turn"
        ? { ...draft, reply: { text: "", toolCalls: [{ name, args: { ref: "e7" }, target }] } }
        : draft,
    );
    return signatures(drafts).join();
  }

  it("is signed by the element for a click, and by the tool for typing", () => {
    expect(dead("click", 'button "Pay"')).toBe('no-effect: click button "Pay"');
    expect(dead("type", 'textbox "Town"')).toBe("no-effect: type");
  });

  it("knows an element with no name by the tags above it", () => {
    const [row, nextRow, menu] = ["table/tr[2]/td/span", "table/tr[9]/td/span", "nav/span"].map((path) =>
      dead("click", `span at html/body/${path}`),
    );
    expect([row === nextRow, row === menu]).toEqual([true, false]);
  });
});
