/** Writes an input as the body of a chat completion. Messages are built field by field: Groq refuses unknown ones. */
import type { Image, Input, Message, Params } from "../trace/message.ts";
import { counted } from "../trace/text.ts";
import { defined, type JsonObject, nonEmpty } from "./json.ts";
import type { Note, PairedMessage } from "./pairing.ts";
import { objectArguments, withNullableOptionals } from "./tools.ts";
import { IMAGE_PLACEHOLDER, type Prepared, type Translation, translate } from "./translation.ts";

/** Where servers that speak this format differ. */
export type ChatTarget = {
  model: string;
  /** How many images one request may hold. The newest are kept. */
  images: number;
  capField: "max_tokens" | "max_completion_tokens";
  /** The highest output limit that it takes, where that is known. */
  highestCap?: number;
  /** Whether the server checks the model's arguments against the schema, and rejects the reply if they differ. */
  validatesCalls: boolean;
};

const TAKES_EFFORT = /gpt-oss|qwen3|^(?:o\d|gpt-[5-9])/;
const ALWAYS_REASONS = /gpt-oss|^o\d/;
const TOOLS_NEED_NO_EFFORT = /^gpt-5\.6/;

export function toChat(input: Input, target: ChatTarget): Translation {
  // The images to show are picked by identity, and one object may stand in several places.
  const messages = input.messages.map((message) => ({
    ...message,
    images: message.images?.map((image) => ({ ...image })),
  }));
  return translate({ ...input, messages }, (prepared) => {
    const shown = imagesToShow(prepared.history, target, prepared.note);
    const tools = nonEmpty(toolsOf(prepared, target));
    return defined({
      model: target.model,
      messages: prepared.history.flatMap((paired) => messagesOf(paired, shown, prepared)),
      tools,
      tool_choice: tools && toolChoice(input.params?.toolChoice, prepared),
      [target.capField]: capOf(input, target, prepared.note),
      temperature: input.params?.temperature,
      ...settingsOf(prepared, target),
    });
  });
}

function capOf({ params }: Input, { highestCap = Infinity }: ChatTarget, note: Note): number | undefined {
  const cap = params?.maxOutputTokens;
  if (cap === undefined || cap <= highestCap) return cap;
  note(`Limited the output to ${counted(highestCap, "token")}, the most that this provider takes.`);
  return highestCap;
}

function effortOf({ settings, toolbox, note }: Prepared, { model }: ChatTarget): string | undefined {
  const { effort } = settings;
  if (toolbox.tools.length > 0 && TOOLS_NEED_NO_EFFORT.test(model) && effort !== "none") {
    note(`Turned reasoning off, without which ${model} refuses tools.`);
    return "none";
  }
  if (effort === undefined || (effort === "none" ? !ALWAYS_REASONS.test(model) : TAKES_EFFORT.test(model)))
    return effort;
  note(`Dropped the reasoning effort, which ${model} may not take.`);
  return undefined;
}

function imagesToShow(history: PairedMessage[], { model, images: most }: ChatTarget, note: Note): Set<Image> {
  const messages = history.flatMap(({ message, exchanges }) => [message, ...exchanges.map(({ result }) => result)]);
  const all = messages.flatMap(({ images = [] }) => images);
  const showable = messages
    .filter(({ role }) => role === "user" || role === "tool")
    .flatMap(({ images = [] }) => images.filter(({ data, url }) => data ?? url?.startsWith("https:")));
  const shown = showable.slice(Math.max(0, showable.length - most));
  if (showable.length < all.length) note("Dropped images that were not recorded, or not in a user's message.");
  if (shown.length < showable.length) {
    note(most === 0 ? `Dropped the images: ${model} reads only text.` : `Dropped all but the last ${most} images.`);
  }
  return new Set(shown);
}

function messagesOf(
  { message, exchanges }: PairedMessage,
  shown: Set<Image>,
  { toolbox, note }: Prepared,
): JsonObject[] {
  if (exchanges.length === 0) return [{ role: message.role, content: contentOf(message, shown) }];
  const calls = exchanges.map(({ id, call }) => {
    if (call.signature) note("Dropped Gemini's thought signatures.");
    const args = JSON.stringify(objectArguments(call.args, note));
    return { id, type: "function", function: { name: toolbox.nameOf(call.name), arguments: args } };
  });
  const results = exchanges.map(({ id, result }) => ({
    role: "tool",
    tool_call_id: id,
    content: textOf(result, shown),
  }));
  const images = exchanges.flatMap(({ result }) => result.images ?? []).filter((image) => shown.has(image));
  const messages = [{ role: "assistant", content: textOf(message, shown) || null, tool_calls: calls }, ...results];
  if (images.length === 0) return messages;
  note("Moved the images of tool results to a user message after them.");
  return [...messages, { role: "user", content: images.map(imagePart) }];
}

function textOf({ text, images = [] }: Message, shown: Set<Image>): string {
  const placeholders = images.filter((image) => !shown.has(image)).map(() => IMAGE_PLACEHOLDER);
  return [text, ...placeholders].filter(Boolean).join("\n");
}

function contentOf(message: Message, shown: Set<Image>): string | JsonObject[] {
  const text = textOf(message, shown);
  const images = (message.images ?? []).filter((image) => shown.has(image)).map(imagePart);
  if (images.length === 0) return text;
  return text ? [{ type: "text", text }, ...images] : images;
}

export function imagePart({ mime = "image/png", data, url }: Image): JsonObject {
  return { type: "image_url", image_url: { url: data ? `data:${mime};base64,${data}` : url } };
}

function toolsOf({ toolbox, note }: Prepared, { validatesCalls }: ChatTarget): JsonObject[] {
  return toolbox.tools.map(({ name, description, parameters: recorded }) => {
    const parameters = validatesCalls ? withNullableOptionals(recorded) : recorded;
    if (JSON.stringify(parameters) !== JSON.stringify(recorded)) note("Allowed null in optional arguments.");
    return { type: "function", function: defined({ name, description, parameters }) };
  });
}

function toolChoice(choice: Params["toolChoice"], { toolbox }: Prepared): unknown {
  return typeof choice === "object" ? { type: "function", function: { name: toolbox.nameOf(choice.name) } } : choice;
}

function settingsOf(prepared: Prepared, target: ChatTarget): JsonObject {
  const { settings, toolbox, note } = prepared;
  const effort = effortOf(prepared, target);
  const json = target.validatesCalls && toolbox.tools.length > 0 ? undefined : settings.json;
  if (json !== settings.json) note("Dropped the response format, which cannot be combined with tools here.");
  const format = json?.schema
    ? { type: "json_schema", json_schema: { name: "reply", schema: json.schema } }
    : { type: "json_object" };
  return { stop: settings.stop, top_p: settings.topP, reasoning_effort: effort, response_format: json && format };
}
