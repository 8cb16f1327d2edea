/** An input as plain text that a person can edit: a heading over each message, and no escaping. */
import * as z from "zod";
import { UserError } from "../trace/errors.ts";
import { type Input, Message, Tool, ToolCall } from "../trace/message.ts";
import { parseJson } from "../wire/json.ts";

const HELP = `Edit the text under each heading. Delete a block to drop it. To add a message, copy a heading without its number.
Calls and tools are JSON. Save and quit to send this beside the recorded input.`;

/** Longer than any run of the same sign in the input, so that no text can pass for a heading. */
function markFor(input: Input): string {
  const runs = JSON.stringify(input).match(/={5,}/g) ?? [];
  return "=".repeat(runs.reduce((longest, { length }) => Math.max(longest, length), 4) + 1);
}

export function toEditable(input: Input): string {
  const mark = markFor(input);
  const block = (heading: string, text: string) => `${mark} ${heading}\n${text}\n`;
  const json = (value: unknown) => JSON.stringify(value, null, 2);
  const blocks = input.messages.flatMap(({ role, text, toolCalls }, at) => [
    block(`${role} ${at + 1}`, text),
    toolCalls?.length ? block("calls", json(toolCalls)) : "",
  ]);
  return [`${HELP}\n\n`, ...blocks, input.tools ? block("tools", json(input.tools)) : ""].join("");
}

/** What the text does not show of a message, such as its images and call id, comes from `original` by its number. */
export function fromEditable(text: string, original: Input): Input {
  const [, ...pieces] = text.split(new RegExp(`^${markFor(original)} (.*)(?:\\n|$)`, "m"));
  const input: Input = { ...original, messages: [], tools: undefined };
  for (let at = 0; at < pieces.length; at += 2) {
    const [kind, number] = pieces[at]?.trim().split(/\s+/) ?? [];
    const body = pieces[at + 1]?.replace(/\n$/, "") ?? "";
    const last = input.messages.at(-1);
    if (kind === "tools") input.tools = jsonList(Tool, body, kind);
    else if (kind === "calls" && last) last.toolCalls = jsonList(ToolCall, body, kind);
    else input.messages.push(messageOf(kind, body, original.messages[Number(number) - 1]));
  }
  if (input.messages.length === 0)
    throw new UserError("The edited input has no messages.", "Keep at least one heading.");
  return input;
}

function messageOf(kind: string | undefined, text: string, original: Message | undefined): Message {
  const role = Message.shape.role.safeParse(kind).data;
  if (!role) {
    throw new UserError(
      `The edited input has the heading "${kind}".`,
      "Use system, user, assistant, tool, calls or tools.",
    );
  }
  // Editors rewrite line ends, which is no edit.
  const isUntouched = original?.text.replaceAll("\r\n", "\n").replace(/\r$/, "") === text;
  return { ...original, role, text: isUntouched ? original.text : text, toolCalls: undefined };
}

function jsonList<T>(item: z.ZodType<T>, text: string, heading: string): T[] {
  const { data } = z.array(item).safeParse(parseJson(text));
  if (data) return data;
  throw new UserError(
    `The text under "${heading}" is not a JSON list of ${heading}.`,
    "Edit it again; each needs a name.",
  );
}
