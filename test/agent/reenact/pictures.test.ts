import { expect, it } from "vitest";
import { cellsAstray } from "../../../src/agent/reenact/pictures.ts";

it("doubts a cell from when it changes in the log alone until the two agree again, and never for its font", () => {
  const start = { logged: [255, 255, 90], live: [255, 255, 140] };
  const starred = { logged: [100, 100, 90], live: [255, 100, 140] };
  expect(cellsAstray(starred, start, [])).toEqual([0]);
  expect(cellsAstray(starred, starred, [0])).toEqual([0]);
  expect(cellsAstray(start, starred, [0])).toEqual([]);
});
