/** Reads Gemini's `generateContent`, in the REST API's camel case or the Python SDK's snake case. */
import type { Image, Message, Params, Tool, Usage } from "../trace/message.ts";
import type { Answer, DecodedRequest, Decoder } from "./codec.ts";
import { type Content, emptyContent, readArguments, readTools, toMessages, toReply } from "./content.ts";
import {
  asList,
  asNumber,
  asObject,
  asObjects,
  asString,
  asText,
  defined,
  isObject,
  type JsonObject,
  nonEmpty,
  sumOf,
  without,
} from "./json.ts";

/** One level only: arguments and results are the user's own data. Null is how the Python SDK writes "absent". */
function fields(raw: unknown): JsonObject {
  const entries = Object.entries(asObject(raw)).filter(([, value]) => value !== null);
  return Object.fromEntries(entries.map(([name, value]) => [name.includes("_") ? camelCase(name) : name, value]));
}

function camelCase(name: string): string {
  return name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
}

function readParts(parts: unknown): Content {
  const content = emptyContent();
  for (const raw of asList(parts)) readPart(typeof raw === "string" ? { text: raw } : fields(raw), content);
  return content;
}

function readPart(part: JsonObject, into: Content): void {
  if (part.functionCall) {
    const { id, name, args } = asObject(part.functionCall);
    const signature = asString(part.thoughtSignature);
    into.calls.push(defined({ id: asString(id), name: asText(name), args: readArguments(args), signature }));
  } else if (part.functionResponse) into.results.push(readResult(asObject(part.functionResponse)));
  else if (part.inlineData || part.fileData) readMedia(fields(part.inlineData ?? part.fileData), into);
  else if (asString(part.text)) (part.thought ? into.thoughts : into.texts).push(asText(part.text));
  else if (part.executableCode || part.codeExecutionResult) into.texts.push(asText(part));
}

function readMedia({ mimeType, data, fileUri }: JsonObject, into: Content): void {
  const image: Image = defined({ mime: asString(mimeType), data: asString(data), url: asString(fileUri) });
  if (image.mime === undefined || image.mime.startsWith("image/")) into.images.push(image);
  else into.texts.push(`[${image.mime}]`);
}

/** A result must be an object, so plain text comes wrapped in one field, under one of these names. */
const WRAPPERS = ["output", "error", "result", "content"];

function readResult({ id, name, response, parts }: JsonObject): Message {
  const entries = Object.entries(asObject(response));
  const [wrapper, wrapped] = (entries.length === 1 && entries[0]) || [];
  const isWrapped = typeof wrapped === "string" && WRAPPERS.includes(wrapper ?? "");
  return defined<Message>({
    role: "tool",
    text: isWrapped ? wrapped : asText(response),
    images: nonEmpty(readParts(parts).images),
    callId: asString(id),
    toolName: asString(name),
    isError: (wrapper === "error" && Boolean(wrapped)) || undefined,
  });
}

/** SDKs take a string or a part wherever a content is due. */
function partsOf(raw: unknown): unknown {
  return isObject(raw) && ("parts" in raw || "role" in raw) ? raw.parts : raw;
}

function message(raw: unknown): Message[] {
  const sentAs = asString(asObject(raw).role) ?? "user";
  const content = readParts(partsOf(raw));
  if (sentAs !== "user") content.results = content.results.map((result) => ({ ...result, sentAs }));
  if (sentAs === "model") return toMessages("assistant", content);
  const role = sentAs === "assistant" || sentAs === "system" ? sentAs : "user";
  return toMessages(role, content, sentAs === "user" ? undefined : sentAs);
}

function tools(raw: unknown): Tool[] | undefined {
  const declared = asList(raw).flatMap((group) => {
    const { functionDeclarations, ...builtIn } = fields(group);
    const functions = asList(functionDeclarations).map(fields);
    return [
      ...functions.map((tool) => ({ ...tool, parameters: tool.parametersJsonSchema ?? tool.parameters })),
      ...Object.keys(builtIn).map((name) => ({ name })),
    ];
  });
  return readTools(declared);
}

function readToolChoice(toolConfig: unknown): Params["toolChoice"] {
  const { mode, allowedFunctionNames } = fields(fields(toolConfig).functionCallingConfig);
  const [name, ...others] = asList(allowedFunctionNames).map(asText);
  const choice = asText(mode).toLowerCase();
  if (choice === "any") return name && others.length === 0 ? { name } : "required";
  return choice === "auto" || choice === "none" ? choice : undefined;
}

const NOT_SETTINGS = ["model", "contents", "systemInstruction", "tools", "toolConfig", "generationConfig", "config"];

function request(raw: JsonObject): DecodedRequest {
  // The newer SDKs' own arguments, as people log them, keep everything but the contents under `config`.
  const body = { ...fields(raw.config), ...fields(raw) };
  const settings = { ...without(body, NOT_SETTINGS), ...fields(body.generationConfig) };
  const { maxOutputTokens, temperature, ...other } = settings;
  if (asList(other.safetySettings).length === 0) delete other.safetySettings;
  const params = defined({
    toolChoice: readToolChoice(body.toolConfig),
    maxOutputTokens: asNumber(maxOutputTokens),
    temperature: asNumber(temperature),
    other: nonEmpty(other),
  });
  const system = body.systemInstruction ? toMessages("system", readParts(partsOf(body.systemInstruction))) : [];
  const messages = [...system, ...asList(body.contents).flatMap(message)];
  const input = defined({ messages, tools: tools(body.tools), params: nonEmpty(params) });
  return defined({ input, model: asString(body.model)?.replace(/^models\//, "") });
}

function usage(raw: unknown): Usage | undefined {
  const counts = fields(raw);
  const read = defined({
    input: sumOf(counts.promptTokenCount, counts.toolUsePromptTokenCount),
    output: sumOf(counts.candidatesTokenCount, counts.thoughtsTokenCount),
    cached: asNumber(counts.cachedContentTokenCount),
    reasoning: asNumber(counts.thoughtsTokenCount),
  });
  return nonEmpty(read);
}

function replyOf(body: JsonObject): Answer["reply"] {
  const blockReason = asString(fields(body.promptFeedback).blockReason);
  const [first] = asObjects(body.candidates);
  if (!first) return blockReason ? { ...toReply(emptyContent(), blockReason), finish: "blocked" } : undefined;
  const { content, finishReason } = fields(first);
  return toReply(readParts(asObject(content).parts), asString(finishReason));
}

function merge(events: JsonObject[]): JsonObject {
  const chunks = events.map(fields);
  const candidates = chunks.flatMap((chunk) => asList(chunk.candidates).map(fields)).filter(({ index }) => !index);
  const parts = candidates.flatMap(({ content }) => asList(asObject(content).parts));
  const finishReason = candidates.findLast((candidate) => candidate.finishReason)?.finishReason;
  const latest = Object.fromEntries(chunks.flatMap(Object.entries));
  return { ...latest, candidates: candidates.length > 0 ? [{ content: { parts }, finishReason }] : [] };
}

export const gemini: Decoder = {
  message,
  tools,
  usage,
  request,
  reply(raw) {
    const body = fields(raw);
    return defined({
      reply: replyOf(body),
      usage: usage(body.usageMetadata),
      modelVersion: asString(body.modelVersion),
      responseId: asString(body.responseId),
    });
  },
  merge,
};
