/** A decision as a case names it: a call, some words, or both. */
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { type Action, actionOf, actionsOf, answerIn, literalKey } from "../../analysis/steps/action.ts";
import { UserError } from "../../trace/errors.ts";
import { describeCall, type Reply } from "../../trace/message.ts";
import { excerpt } from "../../trace/text.ts";
import { defined, isObject, parseJson } from "../../wire/json.ts";
import { says } from "../likeness.ts";

/** With no `args`, any call of that tool. `says` is text that the reply holds, in its words or its calls. */
export const Pattern = z
  .strictObject({
    call: z.string().min(1).optional(),
    args: z.unknown().optional(),
    says: z.string().regex(/\S/, "must hold some words").optional(),
  })
  .refine(({ call, args, says: text }) => call ?? (args === undefined && text), "needs `call` or `says`");
export type Pattern = z.infer<typeof Pattern>;

/** One more argument makes another decision, which may be the very fix. The model's reasoning aside, all must be equal. */
export function isAvoided(pattern: Pattern, reply: Reply): boolean {
  const isSame = (action: Action) =>
    literalKey(action) === literalKey(actionOf({ name: action.call.name, args: pattern.args }));
  return matches(pattern, reply, isSame);
}

/** Only the arguments that the pattern lists are compared. */
export function isExpected(pattern: Pattern, reply: Reply): boolean {
  const { args: wanted } = pattern;
  return matches(pattern, reply, ({ call }, at) => {
    const given = reply.toolCalls[at]?.args ?? call.args;
    if (!isObject(wanted) || !isObject(given)) return isDeepStrictEqual(wanted, given);
    return Object.entries(wanted).every(([name, value]) => isDeepStrictEqual(value, given[name]));
  });
}

function matches(pattern: Pattern, reply: Reply, hasArgs: (action: Action, at: number) => boolean): boolean {
  const { call, args, says: text } = pattern;
  const isCall = (action: Action, at: number) =>
    action.call.name === call && (args === undefined || hasArgs(action, at));
  return (call === undefined || actionsOf(reply).some(isCall)) && (text === undefined || says(reply, text));
}

/** What a reply decided. To look, think or wait is no part of that when it does more. */
export function patternsIn(reply: Reply): Pattern[] {
  const actions = actionsOf(reply);
  if (actions[0]?.purpose === "say") return [{ says: answerIn(actions) }];
  const acts = actions.filter(({ purpose }) => !["read", "think", "wait"].includes(purpose));
  return (acts.length > 0 ? acts : actions).map(({ call }) => ({ call: call.name, args: call.args }));
}

const CallAsJson = z.object({ name: z.string(), args: z.unknown().optional(), arguments: z.unknown().optional() });

/** Reads `done`, `click {"ref":"e7"}`, `click({"ref":"e7"})` or `{"name":"click","args":{"ref":"e7"}}`. */
export function parseCall(text: string): Pattern {
  const whole = CallAsJson.safeParse(parseJson(text)).data;
  if (whole) return defined({ call: whole.name, args: whole.args ?? whole.arguments });
  const [, call, rest = ""] = /^([\w.:/-]+)\s*(.*)$/s.exec(text.trim()) ?? [];
  const written = rest.replace(/^\((.*)\)$/s, "$1").trim();
  const args = parseJson(written);
  if (call && (written === "" || isObject(args))) return defined({ call, args });
  throw new UserError(
    `"${text}" is not a call.`,
    `Give a tool's name, then in JSON any arguments that matter: --expect '${call ?? "click"} {"name":"value"}'.`,
  );
}

/** `click {"ref":"e7"}`, or `a reply that holds "sold out"`. */
export function describePattern({ call, args, says: text }: Pattern): string {
  const subject = call === undefined ? "a reply" : excerpt(describeCall({ name: call, args }), 120);
  return text === undefined ? subject : `${subject} that holds "${excerpt(text, 120)}"`;
}
