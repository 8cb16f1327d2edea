/** The three levels at which two inputs can be the same to a model. */

import {
  estimateTokens,
  type Input,
  type Message,
  type Reply,
  type Section,
  tokensInBytes,
} from "../../trace/message.ts";
import { canonical, combine, type Digest, digestOf, digestOfSums, sumOf } from "../digest.ts";
import type { IdenticalLevel } from "../report.ts";
import { type Copied, type Passage, passagesOf } from "./passages.ts";
import { newsIn, type Prompt, promptIn } from "./prompt-news.ts";

/** A message reduced to what comparing it takes. */
export type Fingerprint = {
  role: Message["role"];
  section?: Section;
  exact: Digest;
  masked: Digest;
  /** What it says, masked, whoever says it and in answer to whatever. */
  says: Digest;
  tokens: number;
};

/** A message with its text masked, and its fingerprint. */
export type Said = { message: Message; masked: string; passages: Passage[]; fingerprint: Fingerprint };

/** An input reduced to what comparing it takes. */
export type Context<Item extends Said = Said> = {
  /** How many messages it has. */
  length: number;
  /** Of the whole input. Lazy, as only inputs of one length need them. */
  digests(): { exact: Digest; masked: Digest };
  /** What the system prompt says. Some agents keep the state of the world there. */
  briefing: Digest;
  /** What the model is told after its own last reply. */
  told: Item[];
  /** Of `told`. Absent when that is empty. */
  newest?: Digest;
  /** An input with no replies and no sections can only be read as one text, written afresh each turn. */
  prompt?: Prompt;
};

export function saidOf(message: Message, copied?: Copied): Said {
  const passages = passagesOf(message, copied);
  const masked = passages.reduce((text, passage) => text + passage.masked, "");
  return { message, masked, passages, fingerprint: fingerprintOf(message, passages) };
}

function fingerprintOf(message: Message, passages: Passage[]): Fingerprint {
  const { role, section, images, reasoning, toolCalls = [], callId, toolName, isError = false, sentAs } = message;
  const pictures = images ? [sumOf(canonical(images))] : [];
  const verbatim = digestOfSums([...passages.map(({ exact }) => exact), ...pictures]);
  const says = digestOfSums([...passages.map(({ says }) => says), ...pictures]);
  const calls = toolCalls.length > 0 ? JSON.stringify(toolCalls.map(({ name, args }) => [name, args])) : "";
  const envelope = digestOf(`${role} ${section} ${toolName} ${isError} ${sentAs} ${reasoning} ${calls}`);
  const ids = digestOf(`${callId} ${toolCalls.map(({ id, signature }) => `${id} ${signature}`)}`);
  const tokens = tokensInBytes(passages.reduce((sum, { bytes }) => sum + bytes, 0)) + estimateTokens(calls);
  return { role, section, exact: combine([verbatim, envelope, ids]), masked: combine([says, envelope]), says, tokens };
}

export function digestsOf(fingerprints: Fingerprint[], settings: Digest): ReturnType<Context["digests"]> {
  return {
    exact: combine([settings, ...fingerprints.map((fingerprint) => fingerprint.exact)]),
    masked: combine([settings, ...fingerprints.map((fingerprint) => fingerprint.masked)]),
  };
}

export function briefingOf(first: Fingerprint | undefined): Digest {
  return first?.role === "system" ? first.says : 0;
}

/** `tail` runs from the model's last reply to the end, or is the whole input if that has no reply. */
export function readTail<Item extends Said>(tail: Item[]): Pick<Context<Item>, "told" | "newest" | "prompt"> {
  // A model's own plan and past steps tell it nothing.
  const told = tail.filter(
    ({ fingerprint: { role, section } }) =>
      role !== "system" && role !== "assistant" && section !== "history" && section !== "plan",
  );
  const isOnePrompt = tail.every(
    ({ fingerprint: { role, section } }) => (role === "system" || role === "user") && !section,
  );
  return {
    told,
    newest: told.length > 0 ? combine(told.map(({ fingerprint }) => fingerprint.says)) : undefined,
    prompt: isOnePrompt
      ? promptIn(
          tail.map(({ message, passages, fingerprint }) => ({
            passages,
            says: fingerprint.says,
            hasImages: Boolean(message.images),
          })),
        )
      : undefined,
  };
}

/** The strongest level that holds. `reply` is the model's answer to `a`, which a later prompt may quote. */
export function levelBetween(a: Context, b: Context, reply: Reply | undefined): IdenticalLevel | undefined {
  if (a.length === 0 || b.length === 0) return undefined;
  if (a.length === b.length) {
    const [left, right] = [a.digests(), b.digests()];
    if (left.exact === right.exact) return "exact";
    if (left.masked === right.masked) return "masked";
  }
  if (a.prompt !== undefined && b.prompt !== undefined) {
    return a.prompt.digest !== b.prompt.digest && newsIn(a.prompt, b.prompt, reply) === "" ? "observation" : undefined;
  }
  return a.newest !== undefined && a.newest === b.newest ? "observation" : undefined;
}

/** For an input that is held whole. */
export function contextOf({ tools, params }: Input, messages: Said[]): Context {
  const fingerprints = messages.map(({ fingerprint }) => fingerprint);
  return {
    length: fingerprints.length,
    digests: () => digestsOf(fingerprints, digestOf(canonical([tools ?? [], params ?? {}]))),
    briefing: briefingOf(fingerprints[0]),
    ...readTail(
      messages.slice(
        Math.max(
          fingerprints.findLastIndex(({ role }) => role === "assistant"),
          0,
        ),
      ),
    ),
  };
}
