/** Lays out the parts of an input as lines that diff well. */
import type { Image, Message, ToolCall } from "../../trace/message.ts";
import { digestOf, parseJson } from "../digest.ts";

const LONG_LINE = 200;
const LARGEST_JSON = 1 << 20;

/** With `verbatim`, JSON and markup stay on the lines that they were sent on. */
export function layOutMessage(message: Message, verbatim = false): string[] {
  const { text, reasoning, images = [], toolCalls = [] } = message;
  return [
    ...headOf(message),
    ...(reasoning ? reasoning.split("\n").map((line) => `(reasoning) ${line}`) : []),
    ...(text === "" ? [] : verbatim ? text.split("\n") : layOutText(text)),
    ...images.map(describeImage),
    ...toolCalls.flatMap((call) => layOutCall(call, verbatim)),
  ];
}

function headOf({ role, toolName, callId, isError, sentAs }: Message): string[] {
  const details = [toolName, callId, sentAs && `sent as ${sentAs}`].filter(Boolean);
  if (details.length === 0 && !isError) return [];
  return [`(${[isError ? "error" : role === "tool" ? "result" : role, ...details].join(" ")})`];
}

function layOutCall({ id, name, args, signature }: ToolCall, verbatim: boolean): string[] {
  const head = `(${["call", name, id, signature && `signature ${verbatim ? signature : shortName(signature)}`].filter(Boolean).join(" ")})`;
  const compact = JSON.stringify(args) ?? "";
  return verbatim || compact.length <= 60 ? [`${head} ${compact}`] : [head, ...layOutJson(args)];
}

function describeImage({ mime, blob, url, data }: Image): string {
  return `(${["image", mime, blob ?? url ?? shortName(data ?? "")].filter(Boolean).join(" ")})`;
}

function shortName(content: string): string {
  return digestOf(content).toString(16);
}

/** A field a line, and a string of several lines on as many. */
export function layOutJson(value: unknown): string[] {
  const text = JSON.stringify(value, null, 2) ?? "";
  return text.replace(/\\./g, (sequence) => (sequence === "\\n" ? "\\n\n" : sequence)).split("\n");
}

function layOutText(text: string): string[] {
  return text.split("\n").flatMap((line) => {
    if (line.length <= 60) return line;
    const json = isSafeToParse(line) ? parseJson(line) : undefined;
    return json === undefined ? breakUp(line) : layOutJson(json);
  });
}

/** Parsing rounds long numbers, which would hide a change in them. */
function isSafeToParse(line: string): boolean {
  return line.length <= LARGEST_JSON && !/[:,[] ?-?\d{16}/.test(line);
}

/** Minified markup and JSON break at their own joints, so that an insertion does not shift all the rest. */
function breakUp(line: string): string[] {
  return line.length <= LONG_LINE ? [line] : line.split(/(?<=>)(?=<[^/])|(?<=\},)/);
}
