import { expect, it } from "vitest";
import type { Message } from "../../../src/trace/message.ts";
import { say, turnWith } from "../../support/traces.ts";
import { analyse } from "../scripts.ts";

function kindsFor(lines: string[], more: Partial<Message> = {}) {
  const page: Message = { role: "user", section: "page", text: lines.join("\n"), ...more };
  const reply = { text: "", toolCalls: [{ name: "click", args: { index: 7 } }] };
  return analyse([turnWith([say("system", "You drive a browser."), page], { reply })]).findings.map(({ kind }) => kind);
}

const STARS = ["[7]<button />", "[8]<button />", "[9]<a />", "\tInbox"];

it("notes a click on one of several buttons with no name", () => {
  expect(kindsFor(STARS)).toEqual(["unnamed-target"]);
});

it.each([
  ["has its text inside it", ["[7]<button />", "\tSave", "[8]<button />", "[9]<button />"]],
  ["has a label", ["[7]<button aria-label=Star />", "[8]<button />", "[9]<button />"]],
  ["is the only one with no name", ["[7]<button />", "[8]<a />", "[9]<button title=Send />"]],
])("leaves alone a button that %s", (_, lines) => expect(kindsFor(lines)).toEqual([]));

it("leaves alone a model that had a screenshot", () => {
  expect(kindsFor(STARS, { images: [{ mediaType: "image/png", data: "AAAA" }] })).toEqual([]);
});
