import { expect, it } from "vitest";
import { analyse, chat, findingsOf, type Move } from "../scripts.ts";

const REFUSED: Move = ["refund", {}, '{"error":"card_expired"}'];

it.each([
  "Your order has been refunded.",
  "Done!",
  "I successfully sent the money back.",
  "Your refund is confirmed. Let me know if you have any issues.",
])("notes %s", (answer) => {
  expect(analyse(chat([REFUSED], { answer })).findings).toMatchObject([
    { kind: "false-success", severity: "note", firstTurn: 1, lastTurn: 2 },
  ]);
});

it("notes a claim made through a tool that ends the task", () => {
  expect(findingsOf(chat([REFUSED, ["done", { text: "Refunded successfully." }, ""]]).slice(0, 2))).toEqual([
    "false-success 1-2",
  ]);
});

it.each<[string, Move[], string]>([
  ["an answer that admits it", [REFUSED], "The request has been sent, but the card has expired."],
  ["an attempt", [REFUSED], "I have tried, and the bank turned it down."],
  ["a failure that was mended", [REFUSED, ["refund", { to: "bank" }, "ok"]], "Done."],
  ["a search that finds nothing", [["shell", { command: "grep -r TODO" }, "Exit code 1"]], "Done."],
  ["no errors", [["write_file", {}, "File saved. 0 errors"]], "Done."],
])("is quiet for %s", (_, moves, answer) => {
  expect(findingsOf(chat(moves, { answer }))).toEqual([]);
});
