/** How one turn's input differs from another's, as plain JSON that every front end shows. */
import type { Turn, WorldChange } from "../trace/events.ts";
import { estimateTokens, type Message, type Section } from "../trace/message.ts";
import { align, type Pair, realign } from "./align.ts";
import { canonical } from "./digest.ts";
import { isObservation, levelOfTurns, type Print, printOf } from "./identical.ts";
import { layOutJson, layOutMessage } from "./layout.ts";
import { diffLines } from "./line-diff.ts";
import type { DiffLine } from "./lines.ts";
import { type Mask, maskMessage } from "./masks.ts";
import type { IdenticalLevel } from "./report.ts";
import { sharedEnds } from "./word-marks.ts";
import { compareWorlds, isUnseen, type ReadBlob, signalsChange } from "./world.ts";

/** A message with no section of its own is `system`, or else `history`; `prompt` when it is the only one. */
export type DiffSection = "system" | "tools" | "params" | "prompt" | Section;

export type Change = {
  section: DiffSection;
  kind: "added" | "dropped" | "changed" | "truncated";
  /** `page`, `tools`, `message 5 (tool read_file)`. */
  label: string;
  /** For a message: its index in the first input, and in the second. */
  from?: number;
  to?: number;
  /** Every line, changed or not. `foldLines` and `markWords` make them fit to read. */
  lines: DiffLine[];
  /** The texts were too unlike to line up, so all between their shared start and end is shown as replaced. */
  coarse?: boolean;
};

export type SectionSummary = {
  section: DiffSection;
  /** Estimated, in the second input. */
  tokens: number;
  /** How many of its parts are marked so. Empty when the section is the same. */
  counts: Partial<Record<Change["kind"], number>>;
};

export type TurnDiff = {
  from: number;
  to: number;
  identical: IdenticalLevel | null;
  /** Every section of either input. */
  sections: SectionSummary[];
  changes: Change[];
  /** The start that the inputs share, which a provider can cache: whole messages, and estimated tokens out of `total`. */
  prefix: { messages: number; tokens: number; total: number; endsAt: string | null };
  /** What really changed, when that was recorded. `blind`: it changed, and the model could not tell. */
  world?: { changed: boolean; blind: boolean; changes: WorldChange[]; pruner?: string };
  /** With the option `masked`: what was hidden in the messages that differ. */
  masks?: Mask[];
};

export type DiffOptions = {
  /** Compare, and show, the text with its ids, clocks, step numbers and durations masked. */
  masked?: boolean;
  /** Needed to compare the pages that another agent logged. */
  readBlob?: ReadBlob;
};

type Part = { message: Message; print: Print; section: DiffSection; label: string };

export function diffTurns(a: Turn, b: Turn, { masked = false, readBlob }: DiffOptions = {}): TurnDiff {
  const [left, right] = [partsOf(a), partsOf(b)];
  const identical = levelOfTurns(a, b, [left.map(({ print }) => print), right.map(({ print }) => print)]) ?? null;
  const masks: Mask[] | undefined = masked ? [] : undefined;
  const settings = [
    ...settingChange(
      "tools",
      a.input.tools?.length ? a.input.tools : undefined,
      b.input.tools?.length ? b.input.tools : undefined,
    ),
    ...settingChange("params", a.input.params, b.input.params),
  ];
  const changes = [...settings, ...alignParts(left, right).flatMap((pair) => messageChange(left, right, pair, masks))];
  return {
    from: a.turn,
    to: b.turn,
    identical,
    sections: summarise(b, right, changes),
    changes,
    prefix: prefixOf(b, left, right, settings),
    world: worldBetween(a, b, identical, readBlob),
    masks: masks && [...new Map(masks.map((found) => [found.text, found])).values()],
  };
}

// Turns read from one run share their message objects, so stepping through it digests each message once.
const prints = new WeakMap<Message, Print>();

function partsOf({ input: { messages } }: Turn): Part[] {
  const isLone = messages.filter(({ role }) => role !== "system").length === 1;
  return messages.map((message, at) => {
    const print = prints.get(message) ?? printOf(message);
    prints.set(message, print);
    const { role, toolName } = message;
    const section = message.section ?? (role === "system" ? role : isLone ? "prompt" : "history");
    const isListed = section === "history" && !message.section;
    return {
      message,
      print,
      section,
      label: isListed ? `message ${at + 1} (${toolName ? `${role} ${toolName}` : role})` : section,
    };
  });
}

/** By content first; what is left, by the call that it belongs to, then by masked content, then by role. */
function alignParts(left: Part[], right: Part[]): Pair[] {
  const roleOf = ({ message }: Part) => `${message.role} ${message.section}`;
  const callOf = ({ message }: Part) => message.callId ?? message.toolCalls?.[0]?.id;
  const looserKeys = [
    (part: Part) => `${roleOf(part)} ${callOf(part) ?? part.print.masked}`,
    (part: Part) => part.print.masked,
    (part: Part) => `${roleOf(part)} ${callOf(part)}`,
  ];
  const { pairs } = align(
    left.map(({ print }) => print.exact),
    right.map(({ print }) => print.exact),
  );
  return looserKeys.reduce(
    (loose, keyOf) =>
      realign(
        loose,
        (at) => left[at] && keyOf(left[at]),
        (at) => right[at] && keyOf(right[at]),
      ),
    pairs,
  );
}

function messageChange(left: Part[], right: Part[], { from, to }: Pair, masks: Mask[] | undefined): Change[] {
  const [old, now] = [left[from ?? -1], right[to ?? -1]];
  const named = now ?? old;
  if (!named || old?.print.exact === now?.print.exact) return [];
  const [before, after] = [old, now].map((part) => part && (masks ? maskMessage(part.message, masks) : part.message));
  if (masks && old?.print.masked === now?.print.masked) return [];
  const diff = (verbatim: boolean) =>
    diffLines(before ? layOutMessage(before, verbatim) : [], after ? layOutMessage(after, verbatim) : []);
  let { lines, coarse } = diff(false);
  // Laying out hides a change of spacing.
  if (lines.every(({ kind }) => kind === "same")) ({ lines, coarse } = diff(true));
  const kind = before && after ? (isTruncation(before, after) ? "truncated" : "changed") : before ? "dropped" : "added";
  return [{ section: named.section, kind, label: named.label, from, to, lines, coarse: coarse || undefined }];
}

const ELISION = /truncat|omitted|elided|cleared|pruned|removed|\.\.\.|…/i;
const LONGEST_ELISION = 200;

/** Its end or its middle is cut, with at most a short note in place of it. */
function isTruncation({ text: before }: Message, { text: after, section }: Message): boolean {
  if (section || after.length >= before.length) return false;
  const { start, end } = sharedEnds(before, after);
  const note = after.slice(start, after.length - end);
  return note === ""
    ? end === 0 || after.length * 2 <= before.length
    : note.length <= LONGEST_ELISION && ELISION.test(note);
}

function settingChange(section: "tools" | "params", before: object | undefined, after: object | undefined): Change[] {
  if (canonical(before ?? {}) === canonical(after ?? {})) return [];
  const { lines, coarse } = diffLines(before ? layOutJson(before) : [], after ? layOutJson(after) : []);
  const kind = before && after ? "changed" : before ? "dropped" : "added";
  return [{ section, kind, label: section, lines, coarse: coarse || undefined }];
}

const ORDER: DiffSection[] = ["system", "tools", "params", "prompt", "task", "plan", "history", "change", "page"];

function summarise(b: Turn, right: Part[], changes: Change[]): SectionSummary[] {
  return ORDER.flatMap((section) => {
    const counts: SectionSummary["counts"] = {};
    for (const change of changes) if (change.section === section) counts[change.kind] = (counts[change.kind] ?? 0) + 1;
    const parts = right.filter((part) => part.section === section);
    const tokens = section === "tools" ? toolTokens(b) : tokensIn(parts);
    const isPresent = tokens > 0 || parts.length > 0 || Object.keys(counts).length > 0;
    return isPresent ? { section, tokens, counts } : [];
  });
}

function tokensIn(parts: Part[]): number {
  return parts.reduce((sum, { print }) => sum + print.tokens, 0);
}

function toolTokens({ input: { tools } }: Turn): number {
  return tools?.length ? estimateTokens(JSON.stringify(tools)) : 0;
}

/** Providers put the tools ahead of the messages, so a change in them leaves nothing to reuse. */
function prefixOf(b: Turn, left: Part[], right: Part[], settings: Change[]): TurnDiff["prefix"] {
  const total = toolTokens(b) + tokensIn(right);
  if (settings.some(({ section }) => section === "tools")) return { messages: 0, tokens: 0, total, endsAt: "tools" };
  const { start } = sharedEnds(
    left.map(({ print }) => print.exact),
    right.map(({ print }) => print.exact),
  );
  const [old, now] = [left[start]?.message, right[start]?.message];
  const partly = old && now?.role === old.role ? now.text.slice(0, sharedEnds(old.text, now.text).start) : "";
  const tokens = toolTokens(b) + tokensIn(right.slice(0, start)) + estimateTokens(partly);
  return { messages: start, tokens, total, endsAt: right[start]?.label ?? null };
}

function worldBetween(a: Turn, b: Turn, identical: IdenticalLevel | null, readBlob?: ReadBlob): TurnDiff["world"] {
  const effect = b.previous === a.turn ? a.outcome?.effect : undefined;
  const world = effect ?? (readBlob && compareWorlds(a.world, b.world, readBlob));
  if (!world) return undefined;
  const newest = ({ input: { messages } }: Turn) =>
    messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1).filter(isObservation);
  const signalled = newest(b).some(({ section, text }) => section === "change" && signalsChange(text));
  const [before, after] = [a, b].map((turn) =>
    newest(turn)
      .map(({ text }) => text)
      .join(),
  );
  const blind = identical !== null && isUnseen(world, { signalled, differsUnmasked: before !== after });
  return { changed: world.changed, blind, changes: world.changes, pruner: b.world?.pruner };
}
