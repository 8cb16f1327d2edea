import { expect, it } from "vitest";
import type { Message } from "../../../src/trace/message.ts";
import { say, turnWith } from "../../support/traces.ts";
import { analyse, chat, findingsOf, type Move, offering, read } from "../scripts.ts";

const moves = ["a", "b", "c", "d"].map(read);
const TASK = "Review the shop code, and change nothing under vendor.";
const run = (edit: (all: Message[], turn: number) => Message[], some = moves) =>
  offering(chat(some, { task: TASK, edit: (all, turn) => (turn < 3 ? all : edit(all, turn)) }), { name: "read_file" });

it.each<[string, (all: Message[]) => Message[]]>([
  ["system prompt", (all) => all.slice(1)],
  ["system prompt", ([, ...rest]) => [say("system", ""), ...rest]],
  ["task", (all) => all.toSpliced(1, 1)],
  ["task", (all) => all.with(1, say("user", "[earlier messages truncated]"))],
  ["task", (all) => [say("system", `You use tools. Open: ${all.length}`), ...all.slice(2)]],
  ["task", (all) => [all[0], ...all.slice(-4)]],
])("reports a lost %s", (what, edit) => {
  expect(analyse(run(edit)).findings).toMatchObject([
    { kind: "lost-instructions", firstTurn: 3, lastTurn: 5, summary: expect.stringContaining(what) },
  ]);
});

it.each<[string, (all: Message[], turn: number) => Message[]]>([
  ["a summary in the task's place", (all) => all.with(1, say("user", "Bisher: zwei Dateien gelesen."))],
  ["a summary in the system prompt", (all) => [say("system", "You use tools. So far: read a, b."), ...all.slice(2)]],
  ["a window that keeps both", (all) => [...all.slice(0, 2), ...all.slice(-2)]],
  ["another agent's system prompt", (all) => all.with(0, say("system", "You use tools. You handle refunds."))],
  ["a system prompt moved into the task", (all) => [say("user", `${all[0].text}\n${TASK}`), ...all.slice(2)]],
  ["a task that is said again at the end", (all) => [all[0], ...all.slice(2), say("user", `Remember: ${TASK}`)]],
])("is quiet for %s", (_, edit) => {
  expect(findingsOf(run(edit))).toEqual([]);
});

it("is quiet for a chat whose window has moved on to later questions", () => {
  const talk = ["Oslo?", "Rome?", "Lima?"].map((next): Move => ["say", `Before ${next}`, next]);
  expect(findingsOf(run((all) => [all[0], ...all.slice(-3)], talk))).toEqual([]);
});

it("is quiet for a side call that gets the history and no tools", () => {
  const turns = run((all) => all);
  const title = turnWith([...turns[4].input.messages.slice(1), say("user", "Give this a title.")]);
  expect(findingsOf([...turns, title])).toEqual([]);
});

it("does not blame the agent for an importer's gaps", () => {
  expect(
    findingsOf(
      run((all) => all.slice(1)),
      { fidelity: "reconstructed" },
    ),
  ).toEqual([]);
});
