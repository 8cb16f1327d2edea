import { expect, it } from "vitest";
import { analyse, chat, findingsOf, type Move, times } from "../scripts.ts";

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
