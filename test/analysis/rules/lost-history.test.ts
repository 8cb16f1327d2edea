import { describe, expect, it } from "vitest";
import type { Message } from "../../../src/trace/message.ts";
import { chat, faultsOf, findingsOf, type Move, read } from "../scripts.ts";

describe("lost history", () => {
  const moves = [read("a"), read("b"), read("c"), read("a")];

  it("is a result that a window dropped and the agent fetched again", () => {
    expect(findingsOf(chat(moves, { edit: (all) => [...all.slice(0, 2), ...all.slice(2).slice(-4)] }))).toEqual([
      "lost-history 4-4",
    ]);
  });

  it("is a result that was cut short, likewise", () => {
    const elide = (all: Message[]) =>
      all.map((message, at) =>
        message.role === "tool" && at < all.length - 1 ? { ...message, text: "[omitted]" } : message,
      );
    expect(findingsOf(chat(moves, { edit: elide }))).toEqual(["lost-history 4-4"]);
  });

  const lastTwo = { edit: (all: Message[]) => [...all.slice(0, 2), ...all.slice(2).slice(-4)] };

  it.each(["git status", "git reset HEAD"])("is not %s, run again after an edit", (command) => {
    const run: Move = ["shell", { command }, "On branch main, with two changed files"];
    expect(findingsOf(chat([run, ["edit", {}, "ok"], read("b"), run], lastTwo))).toEqual([]);
  });

  it("is not the cause of a loop whose own tries were in the input", () => {
    const turns = chat([read("a"), read("b"), read("c"), read("c"), read("a"), read("c"), read("c")], {
      edit: (all, turn) => (turn > 3 ? all.toSpliced(2, 2) : all),
    });
    expect(faultsOf(turns)).toEqual(["loop 3-7 (ignored)", "lost-history 5-5"]);
  });

  it("is not a second read of what the history still has, nor a loss that costs nothing", () => {
    expect(findingsOf(chat(moves))).toEqual([]);
    expect(
      findingsOf(chat(moves.slice(0, 3), { edit: (all) => [...all.slice(0, 2), ...all.slice(2).slice(-2)] })),
    ).toEqual([]);
  });
});
