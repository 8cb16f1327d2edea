import { describe, expect, it } from "vitest";
import { createGuard, type GuardOutcome } from "../../src/analysis/repetition/guard.ts";
import type { ToolCall } from "../../src/trace/message.ts";

const click = (ref: string): ToolCall => ({ name: "click", args: { ref } });
const still = (state = "s"): GuardOutcome => ({
  result: "Done.",
  effect: { changed: false, summary: "UNCHANGED", state },
});
const moved = (state?: string): GuardOutcome => ({
  result: "Done.",
  effect: { changed: true, summary: "CHANGED", state },
});

/** A letter for each model call: allowed (`.`), allowed with a warning (`w`), refused (`r`) or stuck (`S`). */
function drive(count: number, play: (at: number) => [ToolCall, GuardOutcome]) {
  const guard = createGuard();
  let letters = "";
  for (let at = 0; at < count && !letters.endsWith("S"); at++) {
    const [call, outcome] = play(at);
    const { verdict } = guard.check(call);
    letters += verdict === "allow" ? (guard.record(call, outcome) ? "w" : ".") : verdict === "refuse" ? "r" : "S";
  }
  return letters;
}

describe("the guard", () => {
  it.each<[string, (at: number) => [ToolCall, GuardOutcome], string]>([
    ["a call with no effect", () => [click("e1"), still()], "..wrrrrS"],
    [
      "a call whose note is reworded",
      (at) => [{ name: "click", args: { ref: "e1", note: `n${at}`, plan: `p${at}` } }, still()],
      "..wrrrrS",
    ],
    ["a toggle", (at) => [click("e1"), moved(`s${at % 2}`)], "..wrrrrS"],
    ["other fruitless calls after it", (at) => [click(at < 3 ? "e1" : `e${at}`), still()], "..w....S"],
    ["the same toggle by other means", (at) => [click(at < 3 ? "e1" : `e${at}`), moved(`s${at % 2}`)], "..w....S"],
    ["a cycle of two", (at) => [click(`e${at % 2}`), moved(`s${at % 2}`)], "....wwrS"],
    ["a cycle of three", (at) => [click(`e${at % 3}`), moved(`s${at % 3}`)], "......wwwS"],
    ["an element that is drawn anew", (at) => [{ ...click(`e${at}`), target: 'button "Go"' }, still()], "..wwwwwS"],
    ["a result with no effect known", (at) => [click("e1"), { result: `No luck after ${at} ms` }], "..wrrrrS"],
    [
      "scrolling past the end",
      (at) => [{ name: "scroll", args: {} }, at < 2 ? moved(`y${at}`) : still("y1")],
      "....wrrrrS",
    ],
  ])("stops %s", (_, play, letters) => {
    expect(drive(40, play)).toBe(letters);
  });

  it.each<[string, (at: number) => [ToolCall, GuardOutcome]]>([
    ["scrolling", (at) => [{ name: "scroll", args: { direction: "down" } }, moved(`y${at}`)]],
    ["paging there and back", (at) => [click(at < 14 ? "next" : "back"), moved(`p${at < 14 ? at : 26 - at}`)]],
    ["counting", (at) => [click("plus"), { result: `Count: ${at}` }]],
    [
      "changes whose states are unknown",
      (at) => [click("plus"), { effect: { changed: true, summary: `CHANGED ${at}` } }],
    ],
    [
      "visiting items from a list",
      (at) => (at % 2 ? [click("back"), moved("list")] : [click(`e${at}`), moved(`item${at}`)]),
    ],
    ["a wait", () => [{ name: "wait", args: {} }, still()]],
  ])("lets %s go on", (_, play) => {
    expect(drive(26, play)).toBe(".".repeat(26));
  });

  it("recovers fully once the model makes progress", () => {
    const play = (at: number): [ToolCall, GuardOutcome] =>
      at === 5 ? [click("e2"), moved("open")] : [click("e1"), still(at < 5 ? "shut" : "open")];
    expect(drive(40, play)).toBe("..wrr...wrrrrS");
  });

  it("blames stale refs on the error, and not on the page", () => {
    const guard = createGuard();
    const warnings = ["e1", "e2", "e3"].map((ref) =>
      guard.record(click(ref), {
        ...still(),
        result: `There is no element ${ref} on the page now. Use a ref from the latest view.`,
        isError: true,
      }),
    );
    expect(warnings[2]).toMatch(/^3 calls to click failed with the error "There is no element e3 .*Do as that error/);
  });

  it("says why, to the model and to the person", () => {
    const guard = createGuard();
    const call = { ...click("e7"), target: 'button "Go"' };
    for (let at = 0; at < 3; at++) guard.record(call, still());
    const verdicts = Array.from({ length: 5 }, () => guard.check(call));
    expect(verdicts[0]).toMatchObject({
      message: expect.stringMatching(/click button "Go" was tried 3 times with no change.*another strategy/),
    });
    expect(verdicts[4]).toMatchObject({
      evidence: expect.arrayContaining(['click button "Go": no change', 'click button "Go": refused']),
    });
  });
});
