/** Writes an input as the body of Gemini's `generateContent`. */
import type { Image, Input, Message, Params } from "../trace/message.ts";
import { defined, type JsonObject, nonEmpty } from "./json.ts";
import type { Exchange, Note, PairedMessage } from "./pairing.ts";
import { objectArguments } from "./tools.ts";
import { IMAGE_PLACEHOLDER, type Prepared, type Translation, translate } from "./translation.ts";

type Content = { role: "user" | "model"; parts: JsonObject[] };

/** Google's documented stand-in for the signature of a call that another model made. */
const NO_SIGNATURE = "skip_thought_signature_validator";

export function toGemini(input: Input): Translation {
  return translate(input, (prepared) => {
    const { history, toolbox, note } = prepared;
    const opening = history.findIndex(({ message }) => message.role !== "system");
    const system = history.slice(0, opening).map(({ message }) => message);
    if (system.some(({ images }) => images?.length)) note("Dropped the images of the system prompt.");
    const declarations = toolbox.tools.map(({ name, description, parameters }) =>
      defined({ name, description, parametersJsonSchema: parameters }),
    );
    const instruction = nonEmpty(system.filter(({ text }) => text).map(({ text }) => ({ text })));
    return defined({
      systemInstruction: instruction && { parts: instruction },
      contents: contentsOf(history.slice(opening), prepared),
      tools: nonEmpty(declarations) && [{ functionDeclarations: declarations }],
      toolConfig: nonEmpty(declarations) && toolConfig(input.params?.toolChoice, prepared),
      generationConfig: generationConfig(input.params ?? {}, prepared),
    });
  });
}

function contentsOf(history: PairedMessage[], prepared: Prepared): Content[] {
  const { note } = prepared;
  const contents: Content[] = [];
  if (history[0]?.message.role === "assistant") {
    note('Invented a first user message, "Begin.", since the history opened with a reply.');
    contents.push({ role: "user", parts: [{ text: "Begin." }] });
  }
  for (const { message, exchanges } of history) {
    if (message.role === "system") note("Sent system messages from within the history as user messages.");
    const role = message.role === "assistant" ? "model" : "user";
    const parts = [...partsOf(message, note), ...exchanges.map((exchange, at) => callPart(exchange, at, prepared))];
    const last = contents.at(-1);
    // A call must follow a user's content, so neighbouring replies become one.
    if (role === "model" && last?.role === "model") last.parts.push(...parts);
    else contents.push({ role, parts });
    if (exchanges.length > 0) contents.push({ role: "user", parts: exchanges.map((e) => resultPart(e, prepared)) });
  }
  return contents;
}

function partsOf({ text, images = [] }: Message, note: Note): JsonObject[] {
  const pictures = images.map((image) => imagePart(image, note) ?? { text: IMAGE_PLACEHOLDER });
  return text ? [{ text }, ...pictures] : pictures;
}

function imagePart({ mime = "image/png", data }: Image, note: Note): JsonObject | undefined {
  if (data) return { inlineData: { mimeType: mime, data } };
  note("Dropped images whose bytes were not recorded.");
  return undefined;
}

function callPart({ id, call }: Exchange, position: number, { toolbox, note }: Prepared): JsonObject {
  const needsSignature = position === 0 && !call.signature;
  if (needsSignature) note(`Put the placeholder ${NO_SIGNATURE} on calls that had no thought signature.`);
  return defined({
    functionCall: { id, name: toolbox.nameOf(call.name), args: objectArguments(call.args, note) },
    thoughtSignature: needsSignature ? NO_SIGNATURE : call.signature,
  });
}

function resultPart({ id, call, result }: Exchange, { toolbox, note }: Prepared): JsonObject {
  // Always a string: inside an object, Gemini would take a `$ref` key for a reference of its own.
  const response = result.isError ? { error: result.text } : { output: result.text };
  const parts = nonEmpty((result.images ?? []).flatMap((image) => imagePart(image, note) ?? []));
  return { functionResponse: defined({ id, name: toolbox.nameOf(call.name), response, parts }) };
}

function toolConfig(choice: Params["toolChoice"], { toolbox }: Prepared): JsonObject | undefined {
  if (choice === undefined) return undefined;
  const functionCallingConfig =
    typeof choice === "string"
      ? { mode: choice === "required" ? "ANY" : choice.toUpperCase() }
      : { mode: "ANY", allowedFunctionNames: [toolbox.nameOf(choice.name)] };
  return { functionCallingConfig };
}

function generationConfig(params: Params, { settings, note }: Prepared): JsonObject | undefined {
  if (params.temperature !== undefined) note("Dropped the temperature, which Gemini has deprecated.");
  if (settings.topP !== undefined) note("Dropped top-p, which Gemini has deprecated.");
  if (settings.effort === "none") note("Dropped the reasoning effort none, which Gemini does not take.");
  const config = defined({
    maxOutputTokens: params.maxOutputTokens,
    stopSequences: settings.stop,
    responseMimeType: settings.json && "application/json",
    responseJsonSchema: settings.json?.schema,
    thinkingConfig: settings.effort && settings.effort !== "none" ? { thinkingLevel: settings.effort } : undefined,
  });
  return nonEmpty(config);
}
