/** Reads stored inputs, which point at earlier messages by number, in time that grows only with what is new in them. */
import type { MessageRange, StoredInput } from "../trace/events.ts";
import { estimateTokens, type Message } from "../trace/message.ts";
import { canonical, combine, type Digest, digestOf } from "./digest.ts";
import {
  type Context,
  digestsOf,
  isObservation,
  isOnePrompt,
  newestOf,
  type Print,
  printOf,
  promptText,
} from "./identical.ts";
import { maskMessage } from "./masks.ts";
import { createPrintTable } from "./print-table.ts";
import { createRecent } from "./recent.ts";

/** `number` is absent in a turn that stands alone. */
export type Entry = { number?: number; message: Message; masked: Message; print: Print };

export type StoredContext = Context & {
  tokens: number;
  /** It has replies of the model's in it. */
  hasHistory: boolean;
  /** The model's latest reply, as the history has it. */
  lastReply?: Entry;
  /** What the model is told after that. */
  told: Entry[];
  /** The messages that are new, and those next to a cut: the only places where a new flaw can be. */
  seams: Entry[];
  holds(entry: Pick<Entry, "number"> & Pick<Print, "says">): boolean;
};

type Piece = Entry | MessageRange;

const KEPT_CHARS = 8 << 20;
const ENTRY_CHARS = 600;
// No provider takes more results than this in answer to one reply.
const LONGEST_EXCHANGE = 256;

export function createContextReader(): (turn: number, input: StoredInput) => StoredContext {
  const prints = createPrintTable();
  const entries = createRecent<number, Entry>(KEPT_CHARS, ({ print }) => print.tokens * 4 + ENTRY_CHARS);
  const toolSets = createRecent<number, { digest: Digest; tokens: number }>(1000);

  function entryAt(number: number): Entry {
    const kept = entries.get(number);
    if (kept) return kept;
    const print = prints.get(number);
    const message = { role: print.role, section: print.section, text: "" };
    return { message, masked: message, print };
  }

  function piecesOf({ messages, firstMessage }: StoredInput): Piece[] {
    let next = firstMessage;
    return messages.flatMap((message): Piece | [] => {
      // A damaged trace can point past its own end.
      if ("ref" in message)
        return message.ref[0] > prints.last() ? [] : { ref: [message.ref[0], Math.min(message.ref[1], prints.last())] };
      const masked = maskMessage(message);
      const entry = {
        number: next === undefined ? undefined : next++,
        message,
        masked,
        print: printOf(message, masked),
      };
      if (entry.number !== undefined && prints.add(entry.number, entry.print)) entries.set(entry.number, entry);
      return entry;
    });
  }

  function toolsOf(turn: number, { tools, toolsFrom }: StoredInput) {
    if (toolsFrom) return toolSets.get(toolsFrom) ?? { digest: toolsFrom, tokens: 0 };
    if (!tools?.length) return { digest: 0, tokens: 0 };
    const text = canonical(tools);
    const described = { digest: digestOf(text), tokens: estimateTokens(text) };
    toolSets.set(turn, described);
    return described;
  }

  /** From the last reply to the end, or the whole input if it has no reply. */
  function tailOf(pieces: Piece[]): Entry[] {
    const tail: Entry[] = [];
    const isWhole = () => tail.at(-1)?.print.role === "assistant" || tail.length > LONGEST_EXCHANGE;
    for (const piece of pieces.toReversed()) {
      if (!("ref" in piece)) tail.push(piece);
      else for (let number = piece.ref[1]; number >= piece.ref[0] && !isWhole(); number--) tail.push(entryAt(number));
      if (isWhole()) break;
    }
    return tail.reverse();
  }

  /** What comes before a range's first reply, and its last exchange. */
  function edgesOf({ ref: [first, last] }: MessageRange): Entry[] {
    const isReply = (number: number) => prints.roleOf(number) === "assistant";
    let head = first;
    while (head <= last && head < first + LONGEST_EXCHANGE && !isReply(head)) head++;
    let tail = last;
    while (tail > head && tail > last - LONGEST_EXCHANGE && !(isReply(tail) && !isReply(tail - 1))) tail--;
    const edges: Entry[] = [];
    for (let number = first; number < head; number++) edges.push(entryAt(number));
    for (let number = Math.max(tail, head); number <= last; number++) edges.push(entryAt(number));
    return edges;
  }

  function printsOf(pieces: Piece[]): Print[] {
    const all: Print[] = [];
    for (const piece of pieces) {
      if (!("ref" in piece)) all.push(piece.print);
      else for (let number = piece.ref[0]; number <= piece.ref[1]; number++) all.push(prints.get(number));
    }
    return all;
  }

  return (turn, input) => {
    const pieces = piecesOf(input);
    const tools = toolsOf(turn, input);
    const settings = combine([tools.digest, digestOf(canonical(input.params ?? {}))]);
    const tail = tailOf(pieces);
    const lastReply = tail[0]?.print.role === "assistant" ? tail[0] : undefined;
    const sinceReply = lastReply ? tail.slice(1) : tail;
    let length = 0;
    let tokens = tools.tokens;
    for (const piece of pieces) {
      length += "ref" in piece ? Math.max(piece.ref[1] - piece.ref[0] + 1, 0) : 1;
      tokens += "ref" in piece ? prints.tokensIn(piece) : piece.print.tokens;
    }
    let digests: ReturnType<Context["digests"]> | undefined;
    return {
      length,
      tokens,
      digests: () => (digests ??= digestsOf(printsOf(pieces), settings)),
      newest: newestOf(sinceReply.map(({ print }) => print)),
      prompt: isOnePrompt(tail.map(({ print }) => print)) ? promptText(tail.map(({ masked }) => masked)) : undefined,
      hasHistory: lastReply !== undefined,
      lastReply,
      told: sinceReply.filter(({ print }) => isObservation(print)),
      seams: pieces.flatMap((piece) => ("ref" in piece ? edgesOf(piece) : piece)),
      holds: ({ number = 0, says }) =>
        pieces.some((piece) => "ref" in piece && piece.ref[0] <= number && number <= piece.ref[1]) ||
        printsOf(pieces).some((print) => print.says === says),
    };
  };
}
