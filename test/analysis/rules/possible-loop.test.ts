import { expect, it } from "vitest";
import { analyse, chat, faultsOf, findingsOf, type Move, times } from "../scripts.ts";

const uuid = (at: number) => `0f8fad5${at}-d9cb-469f-a165-70867728950e`;
const jobs = times(4, (at): Move[] => [["take_job", {}, `{"job":"${uuid(at)}"}`]]);

it("notes answers that differ only in an id that is never used", () => {
  expect(analyse(chat(jobs)).findings).toMatchObject([
    { kind: "possible-loop", severity: "note", summary: expect.stringContaining("guess") },
  ]);
});

it("is withdrawn when the agent uses the ids", () => {
  expect(findingsOf(chat([...jobs, ["start", { jobs: [0, 1, 2, 3].map(uuid) }, "Started"]]))).toEqual([]);
});

it("notes different calls whose one answer only reads like an error", () => {
  const moves = times(3, (at): Move[] => [["book", { seat: at }, "That seat is not available"]]);
  expect(findingsOf(chat(moves))).toEqual(["possible-loop 1-3"]);
});

it("notes a remark that moves after a call which may be what moves it", () => {
  const moves = times(4, (at): Move[] => [["bauen", {}, `Nichts zu tun.\n[Vorgang ${4100 + at * 31} beendet]`]]);
  expect(findingsOf(chat(moves))).toEqual(["possible-loop 1-4"]);
});

it.each<[string, Move, object, string]>([
  ["words", ["say", "Paris, on the Seine.", ""], {}, "possible-loop"],
  ["a label", ["say", '{"mood":"glad"}', ""], {}, "possible-loop"],
  ["a call in a cassette", ["weather", {}, ""], { format: "vcr" }, "possible-loop"],
  ["an action", ["say", '{"selector":"#buy"}', ""], {}, "loop"],
  ["a call whose answer never joins the history", ["weather", {}, ""], {}, "loop"],
])("judges one request, sent four times, that gets %s", (_, move, header, kind) => {
  const turns = times(4, () => chat([move]).slice(0, 1));
  expect(findingsOf(turns, header)[0]).toBe(`${kind} 1-4`);
});

it("notes a wizard's steps when they come as a user's messages, where they may be the harness's count", () => {
  const moves = times(4, (at): Move[] => [["say", "click(next)", `Step ${at + 1} of 7`]]);
  expect(faultsOf(chat(moves))).toEqual([]);
  expect(findingsOf(chat(moves))).toContain("possible-loop 1-4");
});
