/** Inspect's own shape of message. */
import * as z from "zod";
import { isObject, type JsonObject } from "../../../wire/json.ts";
import * as maybe from "../../shared/maybe.ts";

/** The blocks that no provider spells the same way. */
const Block = z.union([
  z.object({ type: z.literal("image"), image: z.string() }).transform(({ image }) => ({ type: "image", url: image })),
  z
    .object({ type: z.literal("reasoning"), reasoning: maybe.text, summary: maybe.text, redacted: maybe.boolean })
    .transform(({ reasoning, summary, redacted }) => ({ type: "reasoning", text: redacted ? summary : reasoning })),
  // The provider ran this tool itself, so no result will follow.
  z
    .object({ type: z.literal("tool_use"), name: maybe.text, arguments: maybe.text, result: maybe.text })
    .transform((its) => ({ type: "text", text: `[${its.name} ${its.arguments}]\n${its.result}` })),
]);

const Said = maybe.object({
  role: maybe.string,
  content: maybe.anything,
  tool_calls: maybe.list(z.object({ id: maybe.string, function: maybe.text, arguments: maybe.anything })),
  tool_call_id: maybe.string,
  function: maybe.string,
  error: maybe.object({ message: maybe.string }),
});

export function inChatShape(raw: unknown): JsonObject {
  const { role, content, tool_calls, tool_call_id, function: name, error } = Said.parse(raw);
  const blocks = Array.isArray(content) ? content.map((block) => Block.safeParse(block).data ?? block) : content;
  return {
    role,
    content: error.message ?? blocks,
    tool_calls: tool_calls.map(({ id, function: name, arguments: args }) => ({ id, name, args })),
    tool_call_id: role === "tool" ? tool_call_id : undefined,
    name,
    is_error: error.message !== undefined,
  };
}

/** A sample keeps each long text once, and names it wherever it stood. */
export function withAttachments(value: unknown, attachments: JsonObject): unknown {
  if (typeof value === "string") {
    const name = /^(?:attachment|tc):\/\/(\w+)$/.exec(value)?.[1];
    return name !== undefined && Object.hasOwn(attachments, name) ? attachments[name] : value;
  }
  if (Array.isArray(value)) return value.map((item) => withAttachments(item, attachments));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, withAttachments(inner, attachments)]));
}
