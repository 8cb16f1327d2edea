/** Finds the flaws that an agent's own plumbing puts in a history: results and calls that do not belong together. */
import { describeCall, type Message, type ToolCall } from "../../trace/message.ts";
import { isObject } from "../../wire/json.ts";
import { canonical, parseJson, shorten } from "../digest.ts";

export type AdapterFault = {
  kind: "arguments" | "orphan" | "wrong-name" | "wrong-role" | "unanswered";
  /** The index of the message at fault. */
  at: number;
  /** The call in question: as the model made it, for `arguments`. Absent for an orphan. */
  call?: ToolCall;
  detail: string;
};

/** The faults that show in a request by itself. */
export function lintMessages(messages: Message[]): AdapterFault[] {
  const faults: AdapterFault[] = [];
  let open: { at: number; call: ToolCall }[] = [];
  const closeExchange = () => {
    for (const { at, call } of open)
      faults.push({ kind: "unanswered", at, call, detail: `the call ${shown(call)} was never answered` });
    open = [];
  };
  messages.forEach((message, at) => {
    const answered =
      open[
        answeredBy(
          message,
          open.map(({ call }) => call),
        )
      ];
    if (answered) {
      open = open.filter((each) => each !== answered);
      faults.push(...resultFaults(message, answered.call, at));
    } else if (message.role === "tool") {
      faults.push({
        kind: "orphan",
        at,
        detail: `a result (${message.callId ?? message.toolName ?? "unnamed"}) has no call before it`,
      });
    } else if (message.role === "assistant") {
      // Some logs hold the parallel calls of one reply as a message each.
      if (messages[at - 1]?.role !== "assistant") closeExchange();
      open.push(...(message.toolCalls ?? []).map((call) => ({ at, call })));
    }
  });
  closeExchange();
  return faults;
}

function answeredBy({ role, callId, toolName }: Message, calls: ToolCall[]): number {
  if (role !== "tool" && callId === undefined) return -1;
  const byId = calls.findIndex(({ id }) => id !== undefined && id === callId);
  if (byId >= 0) return byId;
  const canPair = ({ id }: ToolCall) => id === undefined || callId === undefined;
  const byName = calls.findIndex((call) => canPair(call) && call.name === toolName);
  return byName >= 0 ? byName : calls.findIndex(canPair);
}

function resultFaults({ role, sentAs, toolName }: Message, call: ToolCall, at: number): AdapterFault[] {
  const faults: AdapterFault[] = [];
  if (toolName !== undefined && toolName !== call.name) {
    faults.push({
      kind: "wrong-name",
      at,
      call,
      detail: `the result of ${call.name} was sent under the name ${toolName}`,
    });
  }
  if (role !== "tool" || sentAs !== undefined) {
    faults.push({
      kind: "wrong-role",
      at,
      call,
      detail: `the result of ${call.name} was sent under the role ${sentAs ?? role}`,
    });
  }
  return faults;
}

/** The same words twice running. Two results, or two calls, may rightly be alike. */
export function isDuplicate(before: Message | undefined, message: Message): boolean {
  const { role, text, section, toolCalls } = message;
  if (before?.text !== text || role === "tool" || section || toolCalls?.length || text.trim() === "") return false;
  return canonical(before) === canonical(message);
}

/** Compares the calls that the model made with the history's copy of them, which is message `at`. */
export function lintEcho(made: ToolCall[], echo: Message, at: number): AdapterFault[] {
  const copies = echo.toolCalls ?? [];
  return made.flatMap((call, position): AdapterFault | [] => {
    const copy = copies[echoOf(made, position, copies)];
    if (!copy || (copy.name === call.name && keepsAll(argumentsOf(copy), argumentsOf(call)))) return [];
    if (!(call.id && copy.id === call.id) && isAnotherCall(argumentsOf(copy), argumentsOf(call))) return [];
    return {
      kind: "arguments",
      at,
      call,
      detail: `the model called ${shown(call)}, but its history says ${shown(copy)}`,
    };
  });
}

/** Where among `copies` the call `made[position]` is, or -1. Adapters often give calls ids of their own. */
export function echoOf(made: ToolCall[], position: number, copies: ToolCall[]): number {
  const call = made[position];
  const hasId = ({ id }: ToolCall) => id !== undefined && id === call?.id;
  if (copies.filter(hasId).length === 1) return copies.findIndex(hasId);
  return made.length === copies.length && copies[position]?.name === call?.name ? position : -1;
}

function argumentsOf({ args }: ToolCall): unknown {
  return typeof args === "string" ? (parseJson(args) ?? (args.trim() || {})) : (args ?? {});
}

/** Filling in defaults and leaving out nulls lose nothing that the model said. */
function keepsAll(copy: unknown, original: unknown): boolean {
  if (!isObject(copy) || !isObject(original)) return canonical(copy) === canonical(original);
  return Object.entries(original).every(([key, value]) => value === null || keepsAll(copy[key], value));
}

/** Plumbing drops, cuts and doubles values, and makes up none. With no id in common, this is another turn's call. */
function isAnotherCall(copy: unknown, original: unknown): boolean {
  if (!isObject(copy) || !isObject(original)) return false;
  return Object.entries(original).some(([key, made]) => {
    const told = copy[key];
    if (typeof made === "number") return typeof told === "number" && told !== made;
    if (typeof made !== "string" || typeof told !== "string") return false;
    return !made.startsWith(told.replace(/\W+$/, "")) && !told.startsWith(made);
  });
}

function shown({ name, args }: ToolCall): string {
  const call = describeCall({ name, args });
  return shorten(call === name ? `${name} {}` : call, 100);
}
