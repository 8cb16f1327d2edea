/** What a home-made record says the model was sent: a provider's request body, a list of messages, or a prompt. */
import * as z from "zod";
import type { Input } from "../../../trace/message.ts";
import { DECODERS } from "../../../wire/decode.ts";
import { asText, defined, isObject, type JsonObject, without } from "../../../wire/json.ts";
import type { Ledger } from "../../ledger.ts";
import * as maybe from "../../shared/maybe.ts";
import { isMessage, readMessage, said } from "../../shared/messages.ts";
import { createHistoryReader, rememberLast } from "../../shared/resent.ts";
import type { Fields } from "./fields.ts";

export type Request = { input: Input; keep?: number; model?: string; continues?: string };

const HISTORY_NAMES = ["messages", "contents", "input", "prompt"];
const BODY_NAMES = ["body", "json", "data", "kwargs", "params", "payload"];

/** Of the fields that stand beside `messages` in a record, the ones that were sent. */
const SETTINGS = new Set(
  `temperature top_p seed stop max_tokens max_completion_tokens max_output_tokens tool_choice
  response_format reasoning_effort generationConfig generation_config toolConfig previous_response_id`.split(/\s+/),
);

export function createRequestReader(ledger?: Ledger): (fields: Fields, record: JsonObject) => Request {
  const readHistory = createHistoryReader((raw) => {
    const messages = readMessage(raw);
    if (!isPlainPrompt(raw)) ledger?.reconcile(raw, () => messages);
    return messages;
  });
  const readSetup = rememberLast(decodeSetup);
  let setupBefore: Request | undefined;

  return (fields, record) => {
    const { history, settings } = unpack(fields.prompt ?? fields.preview, record);
    const setup = readSetup([fields.system, fields.tools, settings]);
    const { messages, keep } = readHistory(history);
    const system =
      messages[0]?.role === "system" && messages[0].text === setup.input.messages[0]?.text ? [] : setup.input.messages;
    const isKept = keep !== undefined && setup === setupBefore;
    const { tools, params } = setup.input;
    setupBefore = setup;
    return {
      model: setup.model,
      continues: setup.continues,
      input: { messages: system.length > 0 ? [...system, ...messages] : messages, tools, params },
      keep: isKept ? system.length + keep : undefined,
    };
  };
}

function isPlainPrompt(raw: unknown): boolean {
  return isObject(raw) && typeof raw.content === "string" && (raw.role === "user" || raw.role === "system");
}

/** Tells the history, which grows, from the settings, which seldom change. */
function unpack(prompt: unknown, record: JsonObject): { history: unknown[]; settings: JsonObject } {
  const value = parsedIfRequest(prompt);
  const body = bodyIn(value);
  const name = body && HISTORY_NAMES.find((known) => body[known]);
  if (body && name) return { history: historyOf(body[name]), settings: without(body, [name]) };
  const settings: JsonObject = {};
  for (const holder of [record.kwargs, record.params, record].filter(isObject))
    for (const key in holder) if (SETTINGS.has(key)) settings[key] = holder[key];
  return { history: historyOf(value), settings };
}

/** Loggers often store a body, or its messages, as a JSON string. */
function parsedIfRequest(prompt: unknown): unknown {
  const parsed = maybe.structured(prompt);
  const isBody = isObject(parsed) && (parsed.messages || parsed.contents || parsed.model);
  return isBody || (Array.isArray(parsed) && isMessage(parsed[0])) ? parsed : prompt;
}

function bodyIn(value: unknown): JsonObject | undefined {
  if (!isObject(value)) return undefined;
  if (HISTORY_NAMES.some((name) => value[name])) return value;
  return BODY_NAMES.map((name) => bodyIn(parsedIfRequest(value[name]))).find(Boolean);
}

function historyOf(value: unknown): unknown[] {
  if (isObject(value) && !isMessage(value) && typeof value.user === "string")
    return [...said("system", value.system), ...said("user", value.user)];
  if (!Array.isArray(value))
    return value === undefined ? [] : [isMessage(value) ? value : { role: "user", content: asText(value) }];
  // LangChain's callbacks get a batch of one history.
  const items = value.length === 1 && Array.isArray(value[0]) ? value[0] : value;
  return items.length === 0 || items.some(isMessage) ? items : [{ role: "user", content: items }];
}

const GEMINI_SETTINGS = ["systemInstruction", "system_instruction", "generationConfig", "generation_config", "config"];

const Setup = z.looseObject({
  tools: maybe.list(z.union([z.string().transform((name): JsonObject => ({ name })), z.looseObject({})])),
  previous_response_id: maybe.string,
});

/** A request without its history: the system prompt, the tools and the parameters. */
function decodeSetup([logged, tools, settings]: [unknown, unknown, JsonObject]): Request {
  const { system, instructions = system, ...body } = Setup.parse({ system: logged, tools, ...settings });
  // Gemini alone names a tool, or a list of them, by the key that holds it.
  const [tool] = body.tools;
  const isKeyed = tool && !tool.function && Object.values(tool).every((value) => typeof value === "object");
  const isGemini = isKeyed || GEMINI_SETTINGS.some((name) => body[name]);
  const { input, model } = DECODERS[isGemini ? "gemini" : "chat"].request(body);
  const given = said("system", (isObject(instructions) && instructions.parts) || instructions);
  const messages = input.messages.length > 0 ? input.messages : given;
  return defined({ input: { ...input, messages }, model, continues: body.previous_response_id });
}
