import { expect, it } from "vitest";
import type { Message } from "../../../src/trace/message.ts";
import { say, turnWith } from "../../support/traces.ts";
import { chat, findingsOf, type Move, read } from "../scripts.ts";

const moves = [read("a"), read("b")];
const doubling = (at: number) => chat(moves, { edit: (all) => all.toSpliced(at, 0, all[at]) });

it.each([0, 1])("reports message %i, sent twice, once", (at) => {
  expect(findingsOf(doubling(at))).toEqual(["duplicate-message 1-1"]);
});

it("reports each new message that is doubled", () => {
  const talk = ["Oslo?", "Rome?"].map((next): Move => ["say", `Before ${next}`, next]);
  const edit = (all: Message[]) => (all.length > 2 ? [...all, all.at(-1)] : all);
  expect(findingsOf(chat(talk, { edit }))).toEqual(["duplicate-message 2-3"]);
});

it("is quiet when someone says again what got no reply", () => {
  const failed = turnWith([say("user", "Hello?")], { reply: undefined, error: { kind: "server", message: "Down" } });
  expect(findingsOf([failed, turnWith([say("user", "Hello?"), say("user", "Hello?")])])).toEqual(["outage 1-1"]);
});

it("does not blame the agent for an importer's work", () => {
  expect(findingsOf(doubling(1), { fidelity: "reconstructed" })).toEqual([]);
});
