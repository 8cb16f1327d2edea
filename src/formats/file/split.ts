/** Cuts a stream of bytes into JSON values without parsing them, so that no file is ever held whole. */
import { isObject, parseJson } from "../../wire/json.ts";
import { MOST_NESTING, MOST_RECORD_BYTES, tooDeep, tooLong } from "./limits.ts";

/** The bytes of one value. `list` numbers the top-level array that it is an element of. */
export type Slice = { bytes: Buffer; line: number; list?: number };

export type Splitter = { push(chunk: Buffer): void; end(): void };

const LF = 0x0a;
const [QUOTE, COMMA, COLON, BACKSLASH] = Buffer.from('",:\\');
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from("[]{}");

/** Chooses, from the start of a file, between a value a line and values laid out freely. */
export function splitterFor(head: Buffer, emit: (slice: Slice) => void): Splitter {
  const text = head.toString("utf8", 0, 1 << 16).trimStart();
  const isArray = /^\[(?:\s*[[\]{]|[ \t]*\r?\n\s*"\{)/.test(text);
  // A fence or a comment may stand above it.
  const isIndented =
    /^(?:\{|(?:[^{[\s].*\r?\n\s*){1,5}[{[])[ \t]*[\r\n]/.test(text) ||
    /^\{[^\r\n]*[^}\s][ \t]*[\r\n]+[ \t",}]/.test(text);
  const hasNoLineFeed = !text.trimEnd().includes("\n");
  const isOneValue = !hasNoLineFeed && isObject(parseJson(text));
  if (isArray || isIndented || isOneValue || (hasNoLineFeed && /\}\s*\{"/.test(text))) return splitValues(emit);
  return splitLines(emit);
}

/** Gathers a value that spans chunks. */
function createGatherer() {
  let parts: Buffer[] = [];
  let size = 0;
  function add(part: Buffer, line: number): void {
    size += part.length;
    if (size > MOST_RECORD_BYTES) throw tooLong(`line ${line}`);
    parts.push(part);
  }
  function take(last: Buffer, line: number): Buffer {
    if (size === 0) return last;
    add(last, line);
    const whole = Buffer.concat(parts);
    [parts, size] = [[], 0];
    return whole;
  }
  return { add, take };
}

export function splitLines(emit: (slice: Slice) => void): Splitter {
  const gathered = createGatherer();
  let line = 1;
  return {
    push(chunk) {
      let start = 0;
      for (let at = chunk.indexOf(LF); at >= 0; at = chunk.indexOf(LF, start)) {
        emit({ bytes: gathered.take(chunk.subarray(start, at), line), line: line++ });
        start = at + 1;
      }
      if (start < chunk.length) gathered.add(chunk.subarray(start), line);
    },
    end: () => emit({ bytes: gathered.take(Buffer.alloc(0), line), line }),
  };
}

/** Top-level objects, and the elements of top-level arrays. Other text comes out a line at a time. */
function splitValues(emit: (slice: Slice) => void): Splitter {
  const gathered = createGatherer();
  let [line, firstLine, lists, depth] = [1, 1, 0, 0];
  let state: "between" | "value" | "string" | "escape" | "stray" = "between";
  let isInList = false;
  let startsLine = true;
  let previous: number | undefined;

  function finish(last: Buffer): void {
    emit({ bytes: gathered.take(last, firstLine), line: firstLine, list: isInList ? lists : undefined });
    [state, depth] = ["between", 0];
  }

  /** Says whether the byte opens a slice. */
  function stepBetween(byte: number): boolean {
    if (byte <= 0x20 || byte === COMMA || byte > 0x7f) return false;
    if (byte === OPEN_LIST && (!isInList || (startsLine && previous !== COMMA && previous !== OPEN_LIST))) {
      [isInList, lists] = [true, lists + 1];
    } else if (byte === CLOSE_LIST && isInList) isInList = false;
    else {
      [state, depth, firstLine] = [byte === OPEN_OBJECT || byte === OPEN_LIST ? "value" : "stray", 1, line];
      return true;
    }
    return false;
  }

  /** Says whether the byte closes the slice. */
  function stepInValue(byte: number): boolean {
    if (byte === QUOTE) state = "string";
    else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) return --depth === 0;
    else if ((byte === OPEN_OBJECT || byte === OPEN_LIST) && ++depth > MOST_NESTING) throw tooDeep(`line ${line}`);
    return false;
  }

  /** JSON allows neither a line break in a string nor a value straight after another, so the one before was torn. */
  function isTornAt(byte: number): boolean {
    if (state !== "value") return byte === LF && state !== "between";
    const opens = byte === OPEN_OBJECT || byte === OPEN_LIST;
    return opens && startsLine && previous !== COMMA && previous !== COLON && previous !== OPEN_LIST;
  }

  function push(chunk: Buffer): void {
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at] ?? 0;
      if (state === "string" && byte !== QUOTE && byte !== BACKSLASH && byte !== LF) continue;
      if (isTornAt(byte)) finish(chunk.subarray(start, at));

      if (state === "string") state = byte === QUOTE ? "value" : "escape";
      else if (state === "escape") state = "string";
      else if (state === "value" && stepInValue(byte)) finish(chunk.subarray(start, at + 1));
      else if (state === "between" && stepBetween(byte)) start = at;

      if (byte === LF) line++;
      else if (byte > 0x20) previous = byte;
      startsLine = byte === LF;
    }
    if (state !== "between") gathered.add(chunk.subarray(start), firstLine);
  }

  return { push, end: () => state === "between" || finish(Buffer.alloc(0)) };
}
