/**
 * A rule-based stand-in for a model, so that everything runs without a key. It is a pure function of the request:
 * it moves on when its context shows that a step took effect, and otherwise tries again. So it loops for the same
 * reason that a real model does.
 */
import { quoteTarget } from "../page/quote.ts";
import { type Context, readContext } from "../prompt/layout.ts";
import { oneLine, type RecentStep } from "../prompt/steps.ts";
import type { Input, Reply, ToolCall } from "../trace/message.ts";
import { counted } from "../trace/text.ts";
import { findRef } from "./offline/elements.ts";
import { type Instruction, readInstructions } from "./offline/instructions.ts";

/**
 * Other temperaments, for trying replay's verdicts. `visual` believes only the page view, never the change line;
 * `hasty` takes every step for a success; `stubborn` clicks for as long as the target is there.
 */
export const OFFLINE_VARIANTS = ["visual", "hasty", "stubborn"] as const;

// A request holds only the recent steps, so the place in the task is kept in the plan, as a real model would keep it.
const PLACE = /^Step (\d+) of \d+/;
const AWAITING = ", which should bring up what the next step needs";

// These are done once they have run. They ask for no change in the page.
const ALWAYS_DONE = new Set(["wait", "find", "read", "hover"]);

export function offlineReply(input: Input, variant?: string): Reply {
  const context = readContext(input);
  if (!context) return continueConversation(input, variant);

  const instructions = readInstructions(context.task.split("\n\n", 1)[0] ?? "");
  const unread = instructions.find(({ tool }) => tool === "");
  if (unread) {
    return done(`The offline stand-in follows only steps such as: Click "Save". It cannot read: ${unread.text}`, false);
  }
  const at = nextPlace(instructions, context, variant);
  const instruction = instructions[at];
  if (!instruction) return done(`Carried out ${counted(instructions.length, "step")}.`, true);

  const call = callFor(instruction, context.view) ?? searchFor(instruction, context);
  if (!call) return done(`Found nothing on the page for the step: ${instruction.text}`, false);
  const following = instructions[at + 1];
  const awaiting = following && !callFor(following, context.view) ? AWAITING : "";
  const plan = oneLine(`Step ${at + 1} of ${instructions.length}: ${instruction.text}${awaiting}`);
  return replyWith({ name: call.name, args: plan === context.plan ? call.args : { ...call.args, plan } });
}

function nextPlace(instructions: Instruction[], context: Context, variant?: string): number {
  const last = context.steps.at(-1);
  if (!last) return 0;
  const planned = PLACE.exec(context.plan ?? "")?.[1];
  // Without its own plan, it has taken over from another model.
  const at = planned ? Number(planned) - 1 : instructions.findLastIndex((each) => wasAttempt(each, last));
  if (at < 0) return 0;
  if (last.call?.name !== instructions[at]?.tool) return at;
  return tookEffect(last, context, instructions[at + 1], variant) ? at + 1 : at;
}

function wasAttempt(instruction: Instruction, { call, before = "" }: RecentStep): boolean {
  return call?.name === instruction.tool && callFor(instruction, before) !== undefined;
}

function tookEffect(last: RecentStep, context: Context, following?: Instruction, variant?: string): boolean {
  if (variant === "hasty") return true;
  if (last.isError || !last.call) return false;
  if (ALWAYS_DONE.has(last.call.name)) return true;

  const isClick = last.call.name === "click";
  const now = quoteTarget(context.view, String((last.call.args as { ref?: unknown } | null)?.ref));
  if (variant === "stubborn") return !isClick || now === undefined;
  if (context.change && variant !== "visual") return context.change.startsWith("CHANGED");
  // A result says what was typed, chosen or pressed, but never what a click brought about.
  if (!isClick || now === undefined || oneLine(now) !== last.before) return true;
  return Boolean(context.plan?.endsWith(AWAITING) && following && callFor(following, context.view));
}

type Call = { name: string; args: Record<string, unknown> };

/** Undefined when an element that it needs is not in the view. */
function callFor({ tool, args, elements }: Instruction, view: string): Call | undefined {
  const refs = Object.entries(elements).map(([argument, description]) => [
    argument,
    findRef(view, description, tool === "type" || tool === "select"),
  ]);
  return refs.every(([, ref]) => ref) ? { name: tool, args: { ...Object.fromEntries(refs), ...args } } : undefined;
}

/** The element may be beyond the view's budget, so it is worth one search. */
function searchFor({ elements }: Instruction, { steps }: Context): Call | undefined {
  const [wanted] = Object.values(elements);
  const text = wanted?.beside ?? wanted?.name;
  return text && steps.at(-1)?.call?.name !== "find" ? { name: "find", args: { text } } : undefined;
}

/** On another agent's request it can follow no steps, but the rule holds: with nothing new to go on, try again. */
function continueConversation({ messages }: Input, variant?: string): Reply {
  const lastCall = messages.findLast(({ toolCalls }) => toolCalls?.length)?.toolCalls?.[0];
  const results = messages.filter(({ role }) => role === "tool");
  const latest = results.pop();
  const isNews = messages.at(-1) !== latest || !(latest?.isError || results.some(({ text }) => text === latest?.text));
  const triesAgain = variant === "stubborn" || (variant !== "hasty" && !isNews);
  if (lastCall && triesAgain) return replyWith({ name: lastCall.name, args: lastCall.args });
  return { text: "The offline stand-in sees no reason to repeat its last call.", toolCalls: [], finish: "stop" };
}

function done(answer: string, success: boolean): Reply {
  return replyWith({ name: "done", args: success ? { answer } : { answer, success } });
}

function replyWith(call: ToolCall): Reply {
  return { text: "", toolCalls: [call], finish: "stop" };
}
