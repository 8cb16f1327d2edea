/** What a reply does, apart from how the model worded it. */
import { describeCall, type Reply, type ToolCall } from "../../trace/message.ts";
import { isObject } from "../../wire/json.ts";
import { canonical, type Digest, digestOf, parseJson, shorten } from "../digest.ts";
import { commandOf, type Purpose, purposeOf } from "./purpose.ts";

export type Action = {
  /** Without the arguments that only hold the model's reasoning. */
  call: ToolCall;
  /** Equal for the same thing done to the same target. */
  key: Digest;
  purpose: Purpose;
};

const REASONING =
  /^(?:thoughts?|thinking|reasoning|rationale|justification|explanation|security_risk|current_state|evaluation\w*|next_goal)$/i;
// These describe a click or a command, but are the very content of a note or a ticket.
const COMMENTARY =
  /^(?:description|reason|why|plan|notes?|memory|summary|intent|goal|comment|analysis|confidence|element)$/i;
const HANDLE = /^(?:index|ref|idx|bid|uid|element_?(?:id|index))$/i;
const ADDRESS = /^(?:selector|target|xpath|action|actions|commands|direction|url|key)$/i;

/** What may follow the first group of each, and differ, in what is still the same action. */
const VARYING: Partial<Record<Purpose, RegExp>> = {
  // Backing off is the same wait, for longer.
  wait: /(sleep\W{1,2}|(?:seconds|ms|duration|time|timeout|delay|tokens)":)[\d.]+/gi,
  // A tool that saves each look at the page names the file after the time.
  read: /([\w/]-)\d{4}-\d\d-\d\dT\d\d-\d\d-[\d-]+Z(?=\.\w)/g,
};

const ENDS_TASK = /^(?:done|finish|final_?answer|attempt_completion|task_complete|complete_task|terminate)$/i;

const NAME_FIELDS = ["tool", "tool_name", "name", "function", "action", "type"];
const ARGS_FIELDS = ["args", "arguments", "parameters", "params", "input", "action_input", "tool_input"];

const LABEL_LENGTH = 80;

/**
 * Its tool calls; failing those, the command or JSON in its text; failing that, the text itself. An agent that
 * `usesTools` of its provider's runs no fenced code or plain data, which is then part of what it says.
 */
export function actionsOf({ toolCalls, text }: Reply, { usesTools = false } = {}): Action[] {
  if (toolCalls.length > 0) return toolCalls.map(actionOf);
  const written = writtenCall(text, usesTools);
  if (written) return (listedCalls(written) ?? [written]).map(actionOf);
  const call = { name: "reply", args: text.trim() };
  return [{ call, key: digestOf(call.args), purpose: "say" }];
}

export function actionOf({ name, args, target, label }: ToolCall): Action {
  const call = { name, args: withoutWording(args), target, label };
  const purpose = purposeOf(call);
  const subject = target === undefined ? call.args : [target, without(call.args, (key) => HANDLE.test(key))];
  const varying = VARYING[purpose];
  const described = varying ? canonical(subject).replace(varying, "$1") : canonical(subject);
  return { call, purpose, key: digestOf(name + described) };
}

/** What the model tells the user: a reply with no call, or the words of a call that ends the task. */
export function answerIn(actions: Action[]): string | undefined {
  const last = actions.at(-1);
  if (!last || (last.purpose !== "say" && !ENDS_TASK.test(last.call.name))) return undefined;
  const { args } = last.call;
  const texts = (isObject(args) ? Object.values(args) : [args]).filter((value) => typeof value === "string");
  return texts.join("\n") || undefined;
}

/** JSON that names no tool and no target, such as a label or a score. */
export function isData({ call: { name, args } }: Pick<Action, "call">): boolean {
  return name === "action" && isObject(args) && !Object.keys(args).some((key) => HANDLE.test(key) || ADDRESS.test(key));
}

/** The element that a call points at by a number or a ref, as `["index", 7]`. */
export function handleOf({ args }: ToolCall): [string, unknown] | undefined {
  return isObject(args) ? Object.entries(args).find(([key]) => HANDLE.test(key)) : undefined;
}

function withoutWording(args: unknown): unknown {
  if (!isObject(args)) return args ?? {};
  const isPointed =
    commandOf(args) !== undefined || Object.keys(args).some((key) => HANDLE.test(key) || ADDRESS.test(key));
  return without(args, (key) => args[key] === null || REASONING.test(key) || (isPointed && COMMENTARY.test(key)));
}

function without(args: unknown, isLeftOut: (key: string) => boolean): unknown {
  if (!isObject(args) || !Object.keys(args).some(isLeftOut)) return args;
  return Object.fromEntries(Object.entries(args).filter(([key]) => !isLeftOut(key)));
}

/** The call of an agent that does not use its provider's tool calling. */
function writtenCall(text: string, usesTools: boolean): ToolCall | undefined {
  const [, language, block] = [...text.matchAll(/```([\w-]*)[ \t]*\r?\n(.*?)```/gs)].at(-1) ?? [];
  const afterBlocks = block === undefined ? text : text.slice(text.lastIndexOf("```"));
  const json = jsonCall(afterBlocks) ?? (block && /^(?:json\w*)?$/.test(language ?? "") && jsonCall(block));
  if (json) return usesTools && isData({ call: json }) ? undefined : json;
  if (block !== undefined && usesTools) return undefined;
  if (block !== undefined) return { name: language || "command", args: { command: block.trim() } };
  const [, name, rest] = /^[ \t]*Action:[ \t]*([\w.-]+)(.*)/ims.exec(text) ?? [];
  if (name) return { name, args: rest?.replace(/^\s*Action Input:/i, "").trim() };
  const [tagged, tag] = /<(?:function|invoke)(?:=| name=")([\w.-]+).*/s.exec(text) ?? [];
  if (tag) return { name: tag, args: tagged };
  return usesTools ? undefined : closingCall(text.trimEnd());
}

/** A reply that ends in `<read_file><path>a</path></read_file>`, `click(12)` or `search[shoes]`. */
function closingCall(text: string): ToolCall | undefined {
  const lastLine = text.slice(text.lastIndexOf("\n") + 1);
  const [, name, args] = /^([a-z][\w.]*)[([](.*)[)\]]$/.exec(lastLine) ?? [];
  if (name) return { name, args };
  const [closing = "", tag] = /<\/([a-z]+(?:_[a-z]+)+|execute|action|bash)>$/.exec(lastLine) ?? [];
  const start = text.lastIndexOf(`<${tag}>`);
  if (!tag || start < 0) return undefined;
  const body = text.slice(start + `<${tag}>`.length, -closing.length).trim();
  const fields = [...body.matchAll(/<(\w+)>\n?(.*?)\n?<\/\1>/gs)].map(([, key, value]) => [key, value]);
  return { name: tag, args: fields.length > 0 ? Object.fromEntries(fields) : body };
}

/** `{"action": "click", …}`, or `click{…}`, with any words around it. */
function jsonCall(text: string): ToolCall | undefined {
  const start = text.search(/\{\s*"/);
  const json = start < 0 ? undefined : parseJson(text.slice(start, text.lastIndexOf("}") + 1));
  if (!isObject(json)) return undefined;
  const prefix = /([\w.-]+)(?:\(|\s+Action Input:\s*)?$/.exec(text.slice(Math.max(start - 80, 0), start))?.[1];
  const nameField = NAME_FIELDS.find((field) => typeof json[field] === "string");
  if (prefix || nameField === undefined) return { name: prefix ?? "action", args: json };
  const rest = without(json, (key) => key === nameField || REASONING.test(key) || COMMENTARY.test(key));
  const [only, ...others] = isObject(rest) ? Object.entries(rest) : [];
  const isWrapped = only && others.length === 0 && ARGS_FIELDS.includes(only[0]);
  return { name: String(json[nameField]), args: isWrapped ? only[1] : rest };
}

/** `{"action": [{"click": {…}}, …]}` is a list of calls, each under its name, as browser-use has its model write them. */
function listedCalls({ name, args }: ToolCall): ToolCall[] | undefined {
  const list = name === "action" && isObject(args) ? (args.action ?? args.actions) : undefined;
  if (!Array.isArray(list) || list.length === 0) return undefined;
  const calls = list.flatMap((item) => {
    const [only, ...others] = isObject(item) ? Object.entries(item).filter(([, value]) => value !== null) : [];
    return only && others.length === 0 && isObject(only[1]) ? { name: only[0], args: only[1] } : [];
  });
  return calls.length === list.length ? calls : undefined;
}

/** On one short line: `click button "Delivery options"`, `shell make test`. */
export function describeAction({ call }: Action): string {
  const { name, args, label: target = call.target } = call;
  const within = target === undefined ? undefined : doneWithin(call);
  if (target && within) return shorten(`${name} ${within} in ${shortTarget(target)}`, LABEL_LENGTH);
  const shown =
    target === undefined ? args : without(args, (key) => HANDLE.test(key) || /^(?:target|selector)$/.test(key));
  const values = isObject(shown) ? Object.values(shown) : [shown];
  const command = commandOf(args);
  const isPlain = values.length > 0 && values.length <= 2 && values.every((value) => typeof value === "string");
  // An editor's command is one word, and means little without its path.
  const words = command?.includes(" ")
    ? [command]
    : command && isObject(args)
      ? [command, args.path]
      : isPlain && values;
  const head = target === undefined ? name : `${name} ${shortTarget(target)}`;
  return shorten(words ? [head, ...words].join(" ") : describeCall({ name: head, args: shown }), LABEL_LENGTH);
}

/** What browser-use's `input` and `scroll` do in an element, and not to it. */
function doneWithin({ name, args }: ToolCall): string | undefined {
  const { text, down } = isObject(args) ? args : {};
  if (name.startsWith("input") && typeof text === "string") return `"${shorten(text, 24)}"`;
  return name === "scroll" && typeof down === "boolean" ? (down ? "down" : "up") : undefined;
}

/** The path to an element is left out when it has a name, and otherwise says most at its end. */
function shortTarget(target: string): string {
  return target
    .slice(0, 4 * LABEL_LENGTH)
    .replace(/(?<=") at \S+\/\S+$/, "")
    .replace(/\S+(\/\S{30,})$/, "…$1");
}

/** What the model decided, on one short line. */
export function describeActions(actions: Action[]): string {
  const [first] = actions;
  if (!first) return "no reply";
  return actions.length === 1 ? describeAction(first) : `${describeAction(first)} (+${actions.length - 1})`;
}

/** A fresh reply has handles and no targets, so replies to one input are compared by their arguments. */
export function literalKey({ call, key }: Action): Digest {
  return call.target === undefined ? key : digestOf(call.name + canonical(call.args));
}
