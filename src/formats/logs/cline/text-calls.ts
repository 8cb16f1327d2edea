/** Calls and results as Cline writes them in text: XML in a reply, and a heading before each result. */
import type { Message, ToolCall } from "../../../trace/message.ts";
import { readContent, toMessages } from "../../../wire/content.ts";
import { defined } from "../../../wire/json.ts";

// A call is an element with a snake-case name, whose content is its parameters' elements.
const XML_CALL = /(?<!`)<([a-z]+(?:_[a-z]+)+)>(?=\s*<(?:\w+>|\/\1>))/g;
const THINKING = /^[\s\S]*?<(think|thinking)>[\s\S]*?<\/\1>/;

/** Only a reply's first call is run, and only if it was written to its end. */
export function xmlCallsIn(reply: string): ToolCall[] {
  const thought = THINKING.exec(reply)?.[0] ?? "";
  const isThoughtFirst = thought.search(XML_CALL) < 0 || thought.search(XML_CALL) > thought.indexOf("<think");
  const text = isThoughtFirst ? reply.slice(thought.length) : reply;
  const [opening] = text.matchAll(XML_CALL);
  const name = opening?.[1];
  const end = opening ? text.indexOf(`</${name}>`, opening.index) : -1;
  if (!opening || !name || end < 0) return [];
  return [{ name, args: parametersIn(text.slice(opening.index + opening[0].length, end)) }];
}

/** A value may be markup itself, such as a file's content, so it reaches to the last tag that closes it. */
function parametersIn(body: string): Record<string, string> {
  const parameters = new Map<string, string>();
  const tags = /<(\w+)>/g;
  for (let tag = tags.exec(body); tag; tag = tags.exec(body)) {
    const [, name = ""] = tag;
    const end = body.lastIndexOf(`</${name}>`);
    if (end < tags.lastIndex) break;
    parameters.set(name, body.slice(tags.lastIndex, end).trim());
    tags.lastIndex = end;
  }
  return Object.fromEntries(parameters);
}

const RESULT = /^(?:\[\w+[\s\S]*?\] Result:|Tool \[\w+\] was not executed|Skipping tool|Tool was interrupted)/;
const ASIDE = /^\s*(?:<environment_details>|# task_progress|# TODO LIST|New instructions|\[TASK RESUMPTION\])/;
const FAILURE = /^(?:\[\w+.*\] Result:\s*)?(?:The tool execution failed|Tool \[\w+\] was not executed)/;

/** Results are often plain text under a heading, even for native calls, and come in the order of the calls. */
export function answersIn(blocks: unknown[], calls: ToolCall[]): Message[] {
  const content = readContent(blocks);
  const written: string[] = [];
  const rest: string[] = [];
  let isInResult = false;
  const open = calls.filter(({ id }) => !content.results.some(({ callId }) => callId === id));
  for (const text of content.texts) {
    if (RESULT.test(text) && written.length < open.length) written.push(text);
    else if (isInResult && !ASIDE.test(text)) written.push(`${written.pop()}\n${text}`);
    else rest.push(text);
    isInResult = rest.at(-1) !== text;
  }
  const results = written.map((text, at): Message => {
    const { id, name } = open[at] ?? {};
    const isError = FAILURE.test(text) || undefined;
    return defined(id ? { role: "tool", text, callId: id, toolName: name, isError } : { role: "user", text, isError });
  });
  return toMessages("user", { ...content, texts: rest, results: [...content.results, ...results] });
}
