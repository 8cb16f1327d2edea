import { expect, it } from "vitest";
import { analyse, clicks, effectOf, findingsOf, times } from "../scripts.ts";

it("notes a single action that changed nothing, with the browser's reason", () => {
  const dead = { ...effectOf("s"), reason: "it is already selected" };
  const turns = clicks([
    ["[e7] button", dead],
    ["[e7] button", effectOf("t", ["open", "false", "true"])],
  ]);
  expect(analyse(turns).findings).toMatchObject([
    {
      kind: "no-effect",
      severity: "note",
      firstTurn: 1,
      lastTurn: 1,
      summary: expect.stringContaining("already selected"),
    },
  ]);
});

it.each(["focused", "scroll"])("is the verdict, and not a blind spot, when only %s changed", (attribute) => {
  const moved = (at: number) => effectOf(`s${at}`, [attribute, `${at}`, `${at + 1}`]);
  expect(findingsOf(clicks(times(2, (at) => [["[e7] button", moved(at)]])))).toEqual(["no-effect 1-1"]);
});
