/** How one turn's input differs from another's, as plain JSON that every front end shows. Runs in a browser too. */
import type { RunEvent, Turn, WorldChange } from "../../trace/events.ts";
import { estimateTokens, type Message } from "../../trace/message.ts";
import { canonical } from "../digest.ts";
import { contextOf, levelBetween } from "../inputs/identical.ts";
import { type Mask, maskMessage } from "../inputs/masks.ts";
import type { IdenticalLevel } from "../report.ts";
import type { Pair } from "./align.ts";
import { layOutJson, layOutMessage } from "./layout.ts";
import { diffLines } from "./line-diff.ts";
import type { DiffLine } from "./lines.ts";
import { alignParts, type DiffSection, type Part, partsOf, sectionsOf, tokensOf } from "./parts.ts";
import { isUnseen } from "./unseen.ts";
import { sharedEnds } from "./word-marks.ts";
import type { WorldDiff } from "./world.ts";

export type { DiffSection };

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
  /** Of the inputs as the log holds them. Say it with `describeIdentical`. */
  identical: IdenticalLevel | null;
  /** Present when the log does not hold exactly what was sent: what it lacks, as a sentence. */
  caveat?: string;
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
  /** What `worldBetween` gives. Without it, only an effect that was recorded is known. */
  world?: WorldDiff;
  /** Says how much of each input the log holds. Without it, they are taken to be exact. */
  header?: Fidelity;
};

export type Fidelity = Pick<RunEvent, "fidelity" | "fidelityNote" | "notReplayable">;

export function diffTurns(a: Turn, b: Turn, options: DiffOptions = {}): TurnDiff {
  const { masked = false, header, world = b.previous === a.turn ? a.outcome?.effect : undefined } = options;
  const [left, right] = partsOf(a.input.messages, b.input.messages);
  const [before, after] = [contextOf(a.input, left), contextOf(b.input, right)];
  const identical = levelBetween(before, after, a.reply) ?? null;
  const masks: Mask[] | undefined = masked ? [] : undefined;
  const changes = [
    ...settingChange("tools", toolsOf(a), toolsOf(b)),
    ...settingChange("params", a.input.params, b.input.params),
    ...alignParts(left, right).flatMap((pair) => messageChange(left, right, pair, masks)),
  ];
  return {
    from: a.turn,
    to: b.turn,
    identical,
    caveat: header && caveatOf(header),
    sections: summarise(b, changes),
    changes,
    prefix: prefixOf(b, left, right, changes),
    world: world && {
      changed: world.changed,
      blind: identical !== null && !holdsOnlyScraps(header) && isUnseen(world, before, after),
      changes: world.changes,
      pruner: b.world?.pruner,
    },
    masks: masks && [...new Map(masks.map((found) => [found.text, found])).values()],
  };
}

function caveatOf({ fidelity, fidelityNote }: Fidelity): string | undefined {
  return fidelity === "exact" ? undefined : (fidelityNote ?? `The inputs are ${fidelity}.`);
}

/** Such as previews. What the model could not see cannot be told from them. */
function holdsOnlyScraps(header: Fidelity | undefined): boolean {
  return header?.fidelity === "partial" && header.notReplayable !== undefined;
}

function messageChange(left: Part[], right: Part[], { from, to }: Pair, masks: Mask[] | undefined): Change[] {
  const [old, now] = [left[from ?? -1], right[to ?? -1]];
  const named = now ?? old;
  if (!named || old?.fingerprint.exact === now?.fingerprint.exact) return [];
  const [before, after] = [old, now].map((part) => part && (masks ? maskMessage(part.message, masks) : part.message));
  if (masks && old?.fingerprint.masked === now?.fingerprint.masked) return [];
  const diff = (verbatim: boolean) =>
    diffLines(before ? layOutMessage(before, verbatim) : [], after ? layOutMessage(after, verbatim) : []);
  let { lines, coarse } = diff(false);
  // Laying out hides a change of spacing.
  if (lines.every(({ kind }) => kind === "same")) ({ lines, coarse } = diff(true));
  const kind = before && after ? (isTruncation(before, after) ? "truncated" : "changed") : before ? "dropped" : "added";
  return [
    {
      section: named.section,
      kind,
      label: named.label,
      from: old?.at,
      to: now?.at,
      lines,
      coarse: coarse || undefined,
    },
  ];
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

function summarise(b: Turn, changes: Change[]): SectionSummary[] {
  const sectionOf = sectionsOf(b.input.messages);
  const sizes: Partial<Record<DiffSection, number>> = toolsOf(b) ? { tools: toolTokens(b) } : {};
  for (const message of b.input.messages) {
    const section = sectionOf(message);
    sizes[section] = (sizes[section] ?? 0) + tokensOf(message);
  }
  return ORDER.flatMap((section) => {
    const own = changes.filter((change) => change.section === section);
    const counts: SectionSummary["counts"] = {};
    for (const { kind } of own) counts[kind] = (counts[kind] ?? 0) + 1;
    return section in sizes || own.length > 0 ? { section, tokens: sizes[section] ?? 0, counts } : [];
  });
}

function toolsOf({ input: { tools } }: Turn): Turn["input"]["tools"] {
  return tools?.length ? tools : undefined;
}

function toolTokens(turn: Turn): number {
  return estimateTokens(JSON.stringify(toolsOf(turn)) ?? "");
}

/** Providers put the tools ahead of the messages, so a change in them leaves nothing to reuse. */
function prefixOf(b: Turn, left: Part[], right: Part[], changes: Change[]): TurnDiff["prefix"] {
  const { messages } = b.input;
  const tokensIn = (some: Message[]) => some.reduce((sum, message) => sum + tokensOf(message), toolTokens(b));
  const total = tokensIn(messages);
  if (changes[0]?.section === "tools") return { messages: 0, tokens: 0, total, endsAt: "tools" };
  const at = right.findIndex(({ fingerprint }, position) => fingerprint.exact !== left[position]?.fingerprint.exact);
  const [old, now] = [left[at]?.message, right[at]];
  if (!now) return { messages: messages.length, tokens: total, total, endsAt: null };
  const { role, text } = now.message;
  const partly = old?.role === role ? text.slice(0, sharedEnds(old.text, text).start) : "";
  return {
    messages: now.at,
    tokens: tokensIn(messages.slice(0, now.at)) + estimateTokens(partly),
    total,
    endsAt: now.label,
  };
}
