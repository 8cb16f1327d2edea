/** Turns one recorded turn into a case that needs nothing else. */
import { basename } from "node:path";
import { actionsOf, answerIn } from "../../analysis/steps/action.ts";
import { UserError } from "../../trace/errors.ts";
import type { Input, Message, Reply } from "../../trace/message.ts";
import { createRedactor, keysIn } from "../../trace/redact.ts";
import type { StoredRun } from "../../trace/run.ts";
import { defined, nonEmpty } from "../../wire/json.ts";
import { sendableTurn } from "../inputs.ts";
import { CASE_VERSION, type Case, describeCase, writeCase } from "./file.ts";
import { isAvoided, type Pattern, parseCall, patternsIn } from "./pattern.ts";

export type PinOptions = {
  /** The file to write: YAML if it ends in `.yaml` or `.yml`, else JSON. */
  out: string;
  /** The call to make, such as `done` or `click {"ref":"e7"}`. */
  expect?: string;
  /** Text that the reply must hold. */
  expectText?: string;
  /** Avoid any reply that holds this text. */
  match?: string;
};

export type Pinned = Pick<Case, "avoid" | "expect"> & {
  path: string;
  source: string;
  turn: number;
  /** What the case asks, in words. */
  summary: string;
  notes: string[];
};

export function pin(source: StoredRun, turn: number, options: PinOptions): Pinned {
  const { input, reply, notes } = sendableTurn(source, turn);
  const asked = askedFor(options, input);
  const { avoid, expect } = asked ?? { avoid: decidedIn(reply, turn) };
  if (reply && !asked && answerIn(actionsOf(reply)) !== undefined) {
    notes.push(
      "Only these very words fail it. Say what makes the answer wrong with --match, or right with --expect-text.",
    );
  }
  if (reply && avoid && !avoid.some((pattern) => isAvoided(pattern, reply))) {
    notes.push("The recorded reply does not hold that text, so it would have passed.");
  }

  // A case is made to be committed, and an older trace may hold what is removed today.
  const redact = createRedactor(keysIn(process.env)).value;
  const { model } = source.turn(turn);
  const pinned: Case = {
    turnscopeCase: CASE_VERSION,
    about: `Turn ${turn} of ${basename(source.id)}${model ? `, recorded with ${model}` : ""}`,
    avoid: redact(avoid),
    expect,
    messages: input.messages.map(({ images, ...message }) => defined({ ...redact(bare(message)), images })),
    tools: redact(input.tools),
    params: redact(nonEmpty(input.params ?? {})),
  };
  writeCase(options.out, pinned);
  const summary = describeCase(pinned);
  return { path: options.out, source: source.id, turn, avoid: pinned.avoid, expect, summary, notes };
}

/** Undefined when the options name no decision. */
function askedFor(options: PinOptions, { tools = [] }: Input): Pick<Case, "avoid" | "expect"> | undefined {
  const { expect, expectText, match } = options;
  if ([expectText, match].some((text) => text?.trim() === "")) {
    throw new UserError("The text to look for is empty.", "Give a few words of the answer.");
  }
  const call = expect === undefined ? undefined : parseCall(expect);
  const names = tools.map(({ name }) => name);
  if (call?.call && names.length > 0 && !names.includes(call.call)) {
    throw new UserError(
      `That turn offers no tool named ${call.call}.`,
      `Give --expect one of ${names.join(", ")}; or, for a reply in words, use --expect-text.`,
    );
  }
  const wanted = nonEmpty(defined({ ...call, says: expectText }));
  return nonEmpty(defined({ avoid: match ? [{ says: match }] : undefined, expect: wanted && [wanted] }));
}

function decidedIn(reply: Reply | undefined, turn: number): Pattern[] {
  if (reply && (reply.text.trim() || reply.toolCalls.length > 0)) return patternsIn(reply);
  throw new UserError(
    `Turn ${turn} has no reply, so there is no decision to avoid.`,
    "Name the one to make with --expect.",
  );
}

/** Without what is never sent again, or is bound to one key: reasoning, signatures, and our own names for targets. */
function bare({ reasoning: _, toolCalls = [], ...message }: Message): Message {
  return defined({
    ...message,
    toolCalls: nonEmpty(toolCalls.map(({ id, name, args }) => defined({ id, name, args }))),
  });
}
