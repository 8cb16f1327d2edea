/** The three levels at which two inputs can be the same to a model. */
import type { Turn } from "../trace/events.ts";
import { estimateTokens, type Input, type Message, type Reply, type Section } from "../trace/message.ts";
import { canonical, combine, type Digest, digestOf } from "./digest.ts";
import { maskMessage } from "./masks.ts";
import { newsIn } from "./prompt-news.ts";
import type { IdenticalLevel } from "./report.ts";

/** A message reduced to what comparing it takes. */
export type Print = {
  role: Message["role"];
  section?: Section;
  exact: Digest;
  masked: Digest;
  /** What it says, masked, whoever says it and in answer to whatever. */
  says: Digest;
  tokens: number;
};

/** An input reduced likewise. */
export type Context = {
  /** How many messages it has. */
  length: number;
  /** Of the whole input. Lazy, as only inputs of one length need them. */
  digests(): { exact: Digest; masked: Digest };
  /** Of the newest thing that the model is told. Absent when it is told nothing after its own last reply. */
  newest?: Digest;
  /** The masked text of a prompt that is written afresh each turn, with nothing to say which part is history. */
  prompt?: string;
};

export function printOf(message: Message, masked: Message = maskMessage(message)): Print {
  const pictures = message.images ? canonical(message.images) : "";
  const text = digestOf(message.text + pictures);
  const says = masked.text === message.text ? text : digestOf(masked.text + pictures);
  const envelope = envelopeOf(message);
  return {
    role: message.role,
    section: message.section,
    exact: combine([text, digestOf(envelope)]),
    masked: combine([says, digestOf(envelopeOf(masked))]),
    says,
    tokens: estimateTokens(message.text) + (message.toolCalls ? estimateTokens(envelope) : 0),
  };
}

function envelopeOf({ role, section, reasoning, toolCalls, callId, toolName, isError, sentAs }: Message): string {
  const calls = toolCalls?.map(({ id, name, args, signature }) => [id, name, args, signature]) ?? [];
  return JSON.stringify([role, section, reasoning, calls, callId, toolName, isError ?? false, sentAs]);
}

export function digestsOf(prints: Print[], settings: Digest): ReturnType<Context["digests"]> {
  return {
    exact: combine([settings, ...prints.map((print) => print.exact)]),
    masked: combine([settings, ...prints.map((print) => print.masked)]),
  };
}

/** Of the messages after the model's last reply, those that tell it something: its own plan and steps do not. */
export function isObservation({ role, section }: Pick<Message, "role" | "section">): boolean {
  return role !== "system" && section !== "history" && section !== "plan";
}

export function newestOf(sinceReply: Print[]): Digest | undefined {
  const told = sinceReply.filter(isObservation);
  return told.length > 0 ? combine(told.map((print) => print.says)) : undefined;
}

/** An input with no replies and no sections in it can only be read as one text. */
export function isOnePrompt(prints: Print[]): boolean {
  return prints.every(({ role, section }) => (role === "system" || role === "user") && !section);
}

export function promptText(masked: Message[]): string {
  return masked.map(({ text, images }) => (images ? `${text}\n${digestOf(canonical(images))}` : text)).join("\n");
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
    return a.prompt !== b.prompt && newsIn(a.prompt, b.prompt, reply) === "" ? "observation" : undefined;
  }
  return a.newest !== undefined && a.newest === b.newest ? "observation" : undefined;
}

/** For two whole turns, whose messages' prints are at hand. */
export function levelOfTurns(a: Turn, b: Turn, prints: [Print[], Print[]]): IdenticalLevel | undefined {
  return levelBetween(contextOf(a.input, prints[0]), contextOf(b.input, prints[1]), a.reply);
}

function contextOf({ messages, tools, params }: Input, prints: Print[]): Context {
  return {
    length: prints.length,
    digests: () => digestsOf(prints, digestOf(canonical([tools ?? [], params ?? {}]))),
    newest: newestOf(prints.slice(prints.findLastIndex(({ role }) => role === "assistant") + 1)),
    prompt: isOnePrompt(prints) ? promptText(messages.map((message) => maskMessage(message))) : undefined,
  };
}
