/** What a call is for, judged by the words of its name and its command. The same repeat means different things for each. */
import type { ToolCall } from "../../trace/message.ts";
import { isObject } from "../../wire/json.ts";

/** `steer` moves about a page or a world, `say` is a reply with no call, and `other` may or may not change things. */
export type Purpose = "think" | "wait" | "read" | "write" | "steer" | "say" | "other";

// The first that fits wins.
const NAMES: [Purpose, RegExp][] = [
  ["think", /^(?:\w+ )?(?:think|thinking|reflect|todo ?write|write todos|update plan|task tracker)$/],
  ["wait", /\b(?:wait|await|sleep|poll|pause)\b/],
  ["read", /^(?:get|read|list|search|find|fetch)\b/],
  ["write", /\b(?:write|edit|create|update|delete|remove|replace|insert|patch|add|set|save|send|append|rename)\b/],
  [
    "steer",
    /\b(?:click|tap|scroll|swipe|press|keys?|type|input|fill|select|hover|toggle|drag|navigate|go|goto|back|next|move)\b/,
  ],
  [
    "read",
    /\b(?:get|read|list|ls|search|find|fetch|grep|glob|view|look|lookup|query|show|describe|check|status|inspect|screenshot|snapshot|extract|retrieve)\b/,
  ],
];

const SLEEPS = /(?:^|[\s;&|(.])(?:sleep[ (]+[\d$]|start-sleep\b)|\b(?:kubectl|docker|aws \w+) wait\b|\bgh run watch\b/i;
const READS =
  /^(?:cat|ls|head|tail|grep|rg|find|wc|nl|pwd|tree|stat|sort|view|open|search_\w+|find_file|sed -n|git (?:status|diff|log|show)|str_replace_editor view)(?:\s|$)/;
const WRITES =
  /^(?:str_replace|str_replace_editor|create|insert|edit|apply_patch|sed -i|rm|mv|cp|mkdir|touch|tee)(?:\s|$)/;
const REDIRECTS = /(?:^|[^2=>-])>>? ?(?!\/dev\/null|&)[\w./~"']/;
const WAIT_ARGUMENT = /^(?:wait|sleep|delay|yield|poll|block)/i;

export function purposeOf({ name, args }: ToolCall): Purpose {
  const command = commandOf(args);
  if (command !== undefined) return purposeOfCommand(command.slice(0, 2000));
  // A tool such as `computer` or `browser` does many things, and is told which.
  const verb = isObject(args) && typeof args.action === "string" ? args.action.slice(0, 40) : "";
  const named = purposeOfName(name) ?? purposeOfName(verb) ?? "other";
  if (named === "steer" || (named !== "read" && holdsGesture({ name, args }))) return "steer";
  return asksToWait(args) ? "wait" : named;
}

/** Stagehand and OpenAI's computer use name the gesture in their arguments, and to send keys is not to send a thing. */
function holdsGesture({ name, args }: ToolCall): boolean {
  const inner = isObject(args) ? [args, args.action, args.actions].flat().filter(isObject) : [];
  return inner.some(
    (each) =>
      ("keys" in each && (each.type === "keypress" || /\bsend keys\b/.test(spelledOut(name)))) ||
      ("elementId" in each && "method" in each) ||
      (typeof each.x === "number" && /click|scroll/.test(String(each.type))),
  );
}

/** `browserClick` and `browser_click` become `browser click`. */
export function spelledOut(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[\W_]+/g, " ")
    .toLowerCase();
}

function purposeOfName(name: string): Purpose | undefined {
  const words = spelledOut(name);
  return NAMES.find(([, pattern]) => pattern.test(words))?.[0];
}

/** It sets out to change something, so that an outcome which stays the same is worth a word. */
export function isAct(purpose: Purpose): boolean {
  return purpose === "steer" || purpose === "write";
}

const DRAWS = /\b(?:next|take|pop|dequeue|claim|draw|receive|new|create|generate|allocate)\b/;

/** It asks for the next or a new one of something, so a value that differs each time may be just what it is for. */
export function drawsAnew({ name }: ToolCall): boolean {
  return DRAWS.test(spelledOut(name).replace(/take (?=screenshot|snapshot)/, ""));
}

/** The shell or editor command among a call's arguments. */
export function commandOf(args: unknown): string | undefined {
  const command = isObject(args) ? (args.command ?? args.cmd) : undefined;
  if (!Array.isArray(command)) return typeof command === "string" ? command : undefined;
  return (/^-l?c$/.test(String(command[1])) ? command.slice(2) : command).join(" ");
}

function purposeOfCommand(command: string): Purpose {
  const parts = command
    .replace(/"[^"]*"|'[^']*'/g, "''")
    .split(/&&|[;|\n]/)
    .map((part) => part.trim())
    .filter((part) => part !== "" && !/^(?:cd|echo) [^>]*$/.test(part));
  if (parts.some((part) => !READS.test(part) && WRITES.test(part)) || REDIRECTS.test(parts.join(";"))) return "write";
  // An empty command is how several agents ask a running one for more output.
  if (SLEEPS.test(command) || command.trim() === "") return "wait";
  return parts.length > 0 && parts.every((part) => READS.test(part)) ? "read" : "other";
}

function asksToWait(args: unknown): boolean {
  if (!isObject(args)) return false;
  return Object.entries(args).some(([key, value]) => WAIT_ARGUMENT.test(key) && !/id$/i.test(key) && Number(value) > 0);
}
