/** A call that fails each time: the error, and why it comes, where the log shows that. */
import * as z from "zod";
import { shorten } from "../digest.ts";
import { quote } from "../quote.ts";
import type { RuleTurn } from "../rule.ts";
import { GAP, generalised } from "../signature.ts";
import { actionOf, describeAction, handleOf } from "../steps/action.ts";
import type { Step } from "../steps/step.ts";
import { isPageText, viewIn } from "../steps/views.ts";
import { unwrapped } from "../wrapping.ts";
import type { Explanation, Reason } from "./cause.ts";
import { staleEdit } from "./stale-edit.ts";

// In long output, the line that names the error. In a traceback that is the last.
const NAMES_ERROR = /^.{0,60}?(?:\w*(?:error|exception)\b(?!\()|\bfail(?:ed|ure)?\b|\bfatal\b).*$/gim;
// Not a fenced block, which holds the output itself.
const IN_BACKTICKS = /(?<!`)`[^`]+`(?!`)/g;
const IN_QUOTES = /(?<=(?:^|[\s(=:])(["']))[^"'\n]{3,200}(?=\1)/g;
const SHORT_ERROR = 200;
const LONGEST_ERROR = 20_000;
const MOST_NAMED = 8;
const MISSING = "is required, and missing";

/** The request itself shows that the call cannot have run, and its answer is short, whatever language it is in. */
export function isImpossible(step: Step, turn: RuleTurn): boolean {
  if (!step.result || step.result.length > SHORT_ERROR) return false;
  return Boolean(unofferedTool(step, turn) ?? brokenSchema(step, turn)?.summary.includes(MISSING));
}

/** `otherwise` is the reason to give if the call itself shows none. */
export function refusal(step: Step, turn: RuleTurn, otherwise?: Reason): Explanation {
  const { action, failure, result = "" } = step;
  const error = errorIn(result);
  const reason =
    unofferedTool(step, turn) ??
    brokenSchema(step, turn) ??
    unofferedElement(step, turn) ??
    staleEdit(step, turn) ??
    otherwise;
  const how =
    failure === "shown"
      ? "fails each time"
      : failure
        ? "gets what reads as an error each time"
        : "gets one answer each time";
  const shown = shorten(error, SHORT_ERROR).replace(/(?<![.!?…]):?$/, ".");
  const quotes = quote(step.turn, error);
  const subject = /…$|\{.{40}/.test(describeAction(action)) ? action.call.name : describeAction(action);
  return {
    kind: "error",
    problem: { name: action.call.name, detail: gistOf(result, action.call.args) },
    summary: [`${subject} ${how}${error ? `: ${shown}` : "."}`, reason?.summary].filter(Boolean).join(" "),
    quotes: [...quotes, ...(reason?.quotes ?? [])],
    advice:
      reason?.advice ??
      "Mend what the error names, or make it say what to do instead. Refuse a call that has failed twice.",
  };
}

function errorIn(result: string): string {
  const text = unwrapped(result) || result.trim();
  if (text.length <= SHORT_ERROR) return text;
  const named = text.slice(0, LONGEST_ERROR).match(NAMES_ERROR) ?? [];
  const [opening = ""] = text.split("\n", 1);
  if (text.includes("Traceback (most")) return named.at(-1) ?? opening;
  if (/^\W*(?:error\W*)?$/i.test(opening)) return text;
  return named[0] ?? opening;
}

/**
 * The error as it would read in any run. It often quotes its call, and what varies goes before a line is picked, so that
 * a longer path does not change the pick.
 */
function gistOf(result: string, args: unknown): string {
  const own = unwrapped(result.slice(0, LONGEST_ERROR)) || result;
  const given = textsIn(args);
  // A query or a command is one argument, of which the error quotes only a name or a path.
  const parts = (own.match(IN_QUOTES) ?? []).filter((part) => given.some((text) => withoutWord(text, part) !== text));
  const quoted = [...given, ...parts].filter(({ length }) => length > 2);
  const bare = quoted.sort((a, b) => b.length - a.length).reduce(withoutWord, own);
  return errorIn(generalised(bare.replace(IN_BACKTICKS, GAP)));
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** `read` is not taken out of `already`. */
function withoutWord(text: string, word: string): string {
  return text.replaceAll(word, (_, at: number) =>
    /[a-z]/i.test(text.charAt(at - 1) + text.charAt(at + word.length)) ? word : GAP,
  );
}

function unofferedTool({ action: { call }, reply }: Step, { context }: RuleTurn): Reason | undefined {
  const names = context.tools?.map(({ name }) => name) ?? [];
  if (names.length === 0 || !reply?.toolCalls.length || names.includes(call.name)) return undefined;
  const offered = names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? " and more" : "");
  return {
    summary: `The tool ${call.name} was never offered: the request has ${offered}.`,
    advice: `Offer ${call.name}, or take it out of the prompt. List the real tools in the error.`,
  };
}

function brokenSchema({ action: { call }, turn, reply }: Step, { context }: RuleTurn): Reason | undefined {
  const schema = context.tools?.find(({ name }) => name === call.name)?.parameters;
  // The action has lost the arguments that hold only wording, and the schema may ask for them.
  const made = reply?.toolCalls.find((each) => actionOf(each).key === actionOf(call).key);
  const issues = schema && made ? issuesOf(schema, made.args ?? {}) : [];
  if (issues.length === 0) return undefined;
  const described = issues.slice(0, 3).map(({ path, message }) => {
    const problem = /received undefined$/.test(message) ? MISSING : message.replace(/^Invalid \w+: /, "");
    return path.length > 0 ? `${path.join(".")}: ${problem}` : problem;
  });
  return {
    summary: `Its arguments break the tool's schema (${shorten(described.join("; "), 200)}).`,
    quotes: quote(
      turn,
      issues[0]?.path.findLast((key) => typeof key === "string"),
    ),
    advice: "Have the error name the argument and show a valid call, or turn on the provider's strict tool calling.",
  };
}

function issuesOf(schema: Record<string, unknown>, args: unknown): z.core.$ZodIssue[] {
  try {
    // A pattern from a trace could take for ever to match.
    const safe = JSON.parse(
      JSON.stringify(schema, (key, value) => (/^pattern/.test(key) && !value?.type ? undefined : value)),
    );
    return z.fromJSONSchema(safe).safeParse(args).error?.issues ?? [];
  } catch {
    // A schema that cannot be read shows nothing about the call.
    return [];
  }
}

function unofferedElement({ action: { call } }: Step, { context, turn }: RuleTurn): Reason | undefined {
  const [name, handle] = handleOf(call) ?? [];
  if (handle === undefined || call.target) return undefined;
  const page = viewIn(context)?.entry ?? context.latest(50).findLast(({ masked }) => isPageText(masked));
  const { text = "" } = page?.message ?? {};
  const offered = [...text.matchAll(/\[(?:ref=)?(\w*\d+)\]|\buid=(\w+)/g)].map(([, ref, uid]) => ref ?? uid);
  if (offered.length === 0 || offered.includes(String(handle))) return undefined;
  return {
    summary: `The page that the model was shown has no ${name} ${shorten(String(handle), 40)}: its elements go from ${offered[0]} to ${offered.at(-1)}.`,
    quotes: quote(turn, text, new RegExp(`[[=]${offered[0]}\\b`)),
    advice:
      "Check whether the element that the model wants is missing from the view. List the nearest real ones in the error.",
  };
}
