import { expect, it } from "vitest";
import { actionOf, describeAction } from "../../src/analysis/steps/action.ts";

it.each([
  ["click", { index: 3 }, 'click input "Search"'],
  ["input", { index: 3, text: "Oslo", clear: true }, 'input "Oslo" in input "Search"'],
  ["scroll", { index: 3, down: true, pages: 2 }, 'scroll down in input "Search"'],
])("describes %s so that it reads as a phrase", (name, args, words) => {
  expect(describeAction(actionOf({ name, args, target: 'input "Search"' }))).toBe(words);
});
