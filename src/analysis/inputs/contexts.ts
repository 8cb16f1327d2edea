/** Reads stored inputs, which point at earlier messages by number, in time that grows only with what is new in them. */
import type { MessageRange, StoredInput, TextCopy } from "../../trace/events.ts";
import { isRange, numberedMessages } from "../../trace/input.ts";
import { estimateTokens, type Message, type Params, type Tool } from "../../trace/message.ts";
import { canonical, combine, type Digest, digestOf } from "../digest.ts";
import { createRecent } from "../recent.ts";
import { createFingerprintTable } from "./fingerprint-table.ts";
import { briefingOf, type Context, digestsOf, type Fingerprint, readTail, type Said, saidOf } from "./identical.ts";
import type { Passage } from "./passages.ts";

export type Entry = Said & {
  /** The turn whose input wrote it out. */
  turn: number;
  /** Absent for a message that no later turn points at. */
  number?: number;
  /** It is too old for more than its fingerprint to have been kept. */
  isForgotten?: boolean;
};

export type StoredContext = Context<Entry> & {
  tokens: number;
  /** Its messages in order: those that it wrote out, and ranges of earlier ones, which `entryAt` gives. */
  pieces: ReadPiece[];
  entryAt(number: number): Entry;
  /** It has replies of the model's in it. */
  hasHistory: boolean;
  /** The model's latest reply, as the history has it. */
  lastReply?: Entry;
  /** The system prompt that it opens with. */
  system?: Entry;
  /** Absent when the log does not have them. */
  tools?: Tool[];
  params?: Params;
  /** Its last `count` messages. This costs as much as they are many, so it is not for every turn. */
  latest(count: number): Entry[];
  /** The messages that are new, and those next to a cut: the only places where a new flaw can be. */
  seams(): Entry[];
  holds(entry: Pick<Entry, "number"> & Pick<Fingerprint, "says">): boolean;
};

/** A piece of a stored input, once it has been read. */
type ReadPiece = Entry | MessageRange;

type ToolSet = { tools?: Tool[]; digest: Digest; tokens: number };

const KEPT_CHARS = 4 << 20;
const COPIED_CHARS = 2 << 20;
const ENTRY_CHARS = 600;
const LONG_TEXT = 2000;
// No provider takes more results than this in answer to one reply.
const LONGEST_EXCHANGE = 256;

export function createContextReader(): (turn: number, input: StoredInput) => StoredContext {
  const fingerprints = createFingerprintTable();
  const entries = createRecent<number, Entry>(KEPT_CHARS, ({ fingerprint }) => fingerprint.tokens * 4 + ENTRY_CHARS);
  const longTexts = createRecent<string, { role: Message["role"]; passages: Passage[] }>(COPIED_CHARS, ({ passages }) =>
    passages.reduce((sum, { bytes }) => sum + bytes, 0),
  );
  const toolSets = createRecent<number, ToolSet>(KEPT_CHARS, ({ tokens }) => tokens * 4);

  function entryAt(number: number): Entry {
    const kept = entries.get(number);
    if (kept) return kept;
    const fingerprint = fingerprints.get(number);
    return {
      turn: 0,
      number,
      message: { role: fingerprint.role, text: "" },
      masked: "",
      passages: [],
      fingerprint,
      isForgotten: true,
    };
  }

  function piecesOf(turn: number, input: StoredInput): ReadPiece[] {
    const numbers = new Map(numberedMessages(input).map(([number, message]) => [message, number]));
    const pieces: ReadPiece[] = [];
    const copies = new Map(input.copiedText?.map((copy) => [copy.at, copy]));
    for (const [at, message] of input.messages.entries()) {
      if (!isRange(message)) pieces.push(enter(turn, at, message, numbers.get(message), copies.get(at)));
      // A damaged trace can point past its own end.
      else if (message.ref[0] <= Math.min(message.ref[1], fingerprints.last())) {
        pieces.push({ ref: [message.ref[0], Math.min(message.ref[1], fingerprints.last())] });
      }
    }
    return pieces;
  }

  function enter(turn: number, at: number, message: Message, number?: number, copy?: TextCopy): Entry {
    const source = copy && longTexts.get(copy.from.join());
    const copied = copy && source?.role === message.role ? { passages: source.passages, spans: copy.spans } : undefined;
    const entry = { turn, number, ...saidOf(message, copied) };
    if (message.text.length > LONG_TEXT)
      longTexts.set(`${turn},${at}`, { role: message.role, passages: entry.passages });
    if (number !== undefined && fingerprints.add(number, entry.fingerprint)) entries.set(number, entry);
    return entry;
  }

  function toolsOf(turn: number, { tools, toolsFrom }: StoredInput): ToolSet {
    if (toolsFrom) return toolSets.get(toolsFrom) ?? { digest: toolsFrom, tokens: 0 };
    if (!tools?.length) return { digest: 0, tokens: 0 };
    const text = canonical(tools);
    const described = { tools, digest: digestOf(text), tokens: estimateTokens(text) };
    toolSets.set(turn, described);
    return described;
  }

  function backFromEnd(pieces: ReadPiece[], isEnough: (entries: Entry[]) => boolean): Entry[] {
    const tail: Entry[] = [];
    for (const piece of pieces.toReversed()) {
      if (!("ref" in piece)) tail.push(piece);
      else for (let at = piece.ref[1]; at >= piece.ref[0] && !isEnough(tail); at--) tail.push(entryAt(at));
      if (isEnough(tail)) break;
    }
    return tail.reverse();
  }

  const isReply = (number: number) => fingerprints.roleOf(number) === "assistant";

  /** Leaves out the whole exchanges in a row of ranges that an earlier input had too. */
  function withoutOldSeams(pieces: ReadPiece[], copied: StoredInput["copiedRanges"]): ReadPiece[] {
    function opensExchange(at: number): boolean {
      const [before, piece] = [pieces[at - 1], pieces[at]];
      return Boolean(
        before && piece && "ref" in before && "ref" in piece && isReply(piece.ref[0]) && !isReply(before.ref[1]),
      );
    }
    if (!copied) return pieces;
    let [first, last] = [copied.at + 1, Math.min(copied.at + copied.count, pieces.length) - 1];
    while (first < last && !opensExchange(first)) first++;
    while (last > first && !opensExchange(last)) last--;
    return pieces.toSpliced(first, last - first);
  }

  /** What comes before a range's first reply, and its last exchange. */
  function edgesOf({ ref: [first, last] }: MessageRange): Entry[] {
    let head = first;
    while (head <= last && head < first + LONGEST_EXCHANGE && !isReply(head)) head++;
    let tail = last;
    while (tail > head && tail > last - LONGEST_EXCHANGE && !(isReply(tail) && !isReply(tail - 1))) tail--;
    const edges: Entry[] = [];
    for (let number = first; number < head; number++) edges.push(entryAt(number));
    for (let number = Math.max(tail, head); number <= last; number++) edges.push(entryAt(number));
    return edges;
  }

  function fingerprintsOf(pieces: ReadPiece[]): Fingerprint[] {
    const all: Fingerprint[] = [];
    for (const piece of pieces) {
      if (!("ref" in piece)) all.push(piece.fingerprint);
      else for (let number = piece.ref[0]; number <= piece.ref[1]; number++) all.push(fingerprints.get(number));
    }
    return all;
  }

  return (turn, input) => {
    const pieces = piecesOf(turn, input);
    const { copiedRanges } = input;
    const tools = toolsOf(turn, input);
    const settings = combine([tools.digest, digestOf(canonical(input.params ?? {}))]);
    const tail = backFromEnd(pieces, isExchange);
    const lastReply = tail[0]?.fingerprint.role === "assistant" ? tail[0] : undefined;
    let length = 0;
    let tokens = tools.tokens;
    for (const piece of pieces) {
      length += "ref" in piece ? piece.ref[1] - piece.ref[0] + 1 : 1;
      tokens += "ref" in piece ? fingerprints.tokensIn(piece) : piece.fingerprint.tokens;
    }
    const [first] = pieces;
    const opening = first && ("ref" in first ? entryAt(first.ref[0]) : first);
    let digests: ReturnType<Context["digests"]> | undefined;
    let seams: Entry[] | undefined;
    const { told, newest, prompt } = readTail(tail);
    return {
      length,
      tokens,
      pieces,
      entryAt,
      digests: () => (digests ??= digestsOf(fingerprintsOf(pieces), settings)),
      briefing: briefingOf(opening?.fingerprint),
      told,
      newest,
      prompt,
      hasHistory: lastReply !== undefined,
      lastReply,
      system: opening?.fingerprint.role === "system" ? opening : undefined,
      tools: tools.tools,
      params: input.params,
      latest: (count) => backFromEnd(pieces, ({ length }) => length >= count),
      seams: () =>
        (seams ??= withoutOldSeams(pieces, copiedRanges).flatMap((piece) => ("ref" in piece ? edgesOf(piece) : piece))),
      holds: ({ number = 0, says }) =>
        pieces.some((piece) =>
          "ref" in piece ? piece.ref[0] <= number && number <= piece.ref[1] : piece.fingerprint.says === says,
        ) || fingerprintsOf(pieces).some((fingerprint) => fingerprint.says === says),
    };
  };
}

/** Read from the end of an input, these reach its last reply. */
function isExchange(entries: Entry[]): boolean {
  return entries.at(-1)?.fingerprint.role === "assistant" || entries.length > LONGEST_EXCHANGE;
}

/** Whether two inputs hold the very same message, and not two that read alike. */
export function isSameEntry(a: Entry | undefined, b: Entry | undefined): boolean {
  return a?.number !== undefined && a.number === b?.number;
}
