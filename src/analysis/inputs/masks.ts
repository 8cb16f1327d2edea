/** Hides what differs between two turns without telling the model anything: ids, clocks, step numbers, durations. */
import type { Message } from "../../trace/message.ts";

export type MaskKind = "id" | "clock" | "step" | "duration";

export type Mask = { kind: MaskKind; text: string };

/** `label` is kept, and the `value` after it is hidden. */
type Rule = { kind: MaskKind; label?: string; value: string };

const IS = String.raw`\\?["']?[ \t]{0,3}[:=#]?[ \t]{0,3}\\?["']?`;
const NUMBER = String.raw`\d{1,15}(?:\.\d{1,18})?`;
const TIME = String.raw`\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?: ?[ap]m\b)?`;
const DATE = String.raw`\d{4}-\d\d-\d\d(?![t ]\d)|(?:[a-z]{3,9},? ){1,2}\d\d?,? \d{4}`;
const TOKEN = String.raw`(?=[\w+/-]{0,64}\d)[\w+/=-]{1,128}`;
const UNIT = String.raw`(?:[mnuµ]?s|secs?|(?:milli)?seconds?)\b`;
const COUNTERS = "step|turn|iteration|tick|round";

const SPAN = String.raw`(?:\d{1,3}h ?)?(?:\d{1,3}m ?)`;

/** An id with no label. In a prompt it is as a rule the harness's; in a result it may be just what was asked for. */
const BARE_ID = String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b`;

const EVERYWHERE: Rule[] = [
  { kind: "id", value: String.raw`(?:call|toolu|chatcmpl|msg|req|resp|fc)[_-](?=[a-z_]{0,32}\d)\w{1,64}` },
  { kind: "id", value: String.raw`0x[\da-f]{8,16}\b` },
  {
    kind: "id",
    label: `(?:(?:call|chunk|request|req|trace|span|correlation|ray)[ _-]?id|nonce|csrf(?:[_-]?token)?)${IS}`,
    value: TOKEN,
  },
  { kind: "id", label: `(?:p?pg?id|process (?:group )?id|process group)${IS}`, value: NUMBER },
  // The numbers that browser agents hand out afresh to the elements of each page view.
  { kind: "id", value: String.raw`(?<=\[)\d{1,7}(?=\]<)` },
  { kind: "clock", value: String.raw`\d{4}[-/]\d\d[-/]\d\d[t ]${TIME}(?:z|[+-]\d\d:?\d\d)?` },
  // A file name can hold no colon.
  { kind: "clock", value: String.raw`\d{4}-?\d\d-?\d\d[t_-]\d\d[-_.]?\d\d[-_.]?\d\d(?:[-_.]\d{3,6})?z?\b` },
  { kind: "clock", value: String.raw`\d\d?:\d\d:\d\d(?:[.,]\d{1,9})?(?: ?[ap]m\b)?` },
  { kind: "clock", label: `(?:current time|time now|time is|now|clock)${IS}`, value: TIME },
  {
    kind: "clock",
    label: `(?:timestamp|time|ts|now|(?:created|updated|started|finished)_at)${IS}`,
    value: String.raw`1\d{9,18}(?:\.\d{1,9})?`,
  },
  {
    kind: "duration",
    label: `(?:duration|elapsed|latency|took|uptime|(?:wall|execution|response|run)[ _]?time)[a-z_]{0,13}${IS}`,
    value: `${NUMBER}(?: ?${UNIT})?`,
  },
  // A measured time has a fraction, a fine unit or a word that says so. "1960s" and "30 seconds" may be the subject.
  { kind: "duration", value: String.raw`(?:${SPAN}${NUMBER}|\d{1,9}\.\d{1,18}) ?${UNIT}|\d{1,9} ?[mnuµ]s\b` },
  { kind: "duration", label: "(?:in|after) ", value: String.raw`\d{1,3} ?${UNIT}` },
  { kind: "duration", value: String.raw`\d{1,3} ?(?:s|(?:sec|second|min|minute|hour)s?) ago\b` },
  { kind: "step", label: `(?:attempt|retry|try)${IS}`, value: NUMBER },
];

// A prompt that says "step 3 of 10" counts the agent's turns. A tool that says so reports progress.
const IN_PROMPTS = compile([
  { kind: "id", value: BARE_ID },
  ...EVERYWHERE,
  {
    kind: "step",
    label: `(?:current_)?(?:${COUNTERS})s?(?:[ _]?(?:number|count|left|remaining))?(?:_|${IS})`,
    value: NUMBER,
  },
  { kind: "step", value: String.raw`\d{1,6}(?= (?:${COUNTERS})s? (?:left|remaining))` },
  // A meter of what the run has spent moves with every turn, as a count of them does.
  {
    kind: "step",
    label: String.raw`(?:current cost|context window usage|current context size \(tokens\))\r?\n\$?`,
    value: String.raw`\d[\d,.]{0,15}(?: / [\d,.]{1,9}k tokens used)?(?: \(\d{1,3}%\))?`,
  },
  // A harness that nudges a stuck agent counts its steps too.
  {
    kind: "step",
    label: "(?:taken|across|in the last) ",
    value: String.raw`\d{1,6}(?= (?:consecutive )?(?:${COUNTERS}|action)s\b)`,
  },
  { kind: "step", label: "you have repeated [a-z ]{1,30} ", value: String.raw`\d{1,6}(?= times)` },
  { kind: "clock", label: `(?:today(?:'s date)?|current[ _]date)(?: is)?(?:>|${IS})`, value: DATE },
]);
const IN_RESULTS = compile([
  ...EVERYWHERE,
  { kind: "step", label: `(?:turn|tick)${IS}`, value: NUMBER },
  { kind: "step", label: String.raw`(?<=\[)(?:${COUNTERS}) `, value: String.raw`\d{1,6}(?=\])` },
]);

/** One pass over the text: each rule has two groups, its label and its value. */
function compile(rules: Rule[]): { rules: Rule[]; pattern: RegExp } {
  const choices = rules.map(({ label = "", value }) => `(${label})(${value})`);
  return { rules, pattern: new RegExp(String.raw`\b(?=\w)(?:${choices.join("|")})`, "gi") };
}

/** `Step 12, took 3.1s` becomes `Step ‹step›, took ‹duration›`. What was hidden is added to `found`. */
export function mask(text: string, role: Message["role"], found?: Mask[]): string {
  if (!/\d/.test(text)) return text;
  const { rules, pattern } = role === "tool" ? IN_RESULTS : IN_PROMPTS;
  const masked = text.replace(pattern, (_, ...groups: (string | undefined)[]) => {
    const at = groups.findIndex((group) => group !== undefined);
    const kind = rules[at / 2]?.kind ?? "id";
    found?.push({ kind, text: groups[at + 1] ?? "" });
    return `${groups[at]}‹${kind}›`;
  });
  // A star says that the element's number is new.
  return masked.replaceAll("*[‹id›]<", "[‹id›]<");
}

export function bareIdsIn(text: string): string[] {
  return text.match(new RegExp(BARE_ID, "gi")) ?? [];
}

/** An agent with no tool calling gets its results as a user's messages. Their bare ids stay, as in any result. */
export function maskAnswer({ message: { role, text }, masked }: { message: Message; masked: string }): string {
  return role !== "tool" && masked.includes("‹id›") && bareIdsIn(text).length > 0 ? mask(text, "tool") : masked;
}

/** The message with its noise hidden, call ids and signatures included. */
export function maskMessage(message: Message, found?: Mask[]): Message {
  const hide = (id: string | undefined) => {
    if (id !== undefined) found?.push({ kind: "id", text: id });
    return id === undefined ? undefined : "‹id›";
  };

  return {
    ...message,
    text: mask(message.text, message.role, found),
    callId: hide(message.callId),
    toolCalls: message.toolCalls?.map((call) => ({ ...call, id: hide(call.id), signature: undefined })),
  };
}
