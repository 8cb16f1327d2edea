/** Splits a text into its lines, or the sentences of a long one, and cuts some of them out. */
export type Span = { text: string; start: number; end: number };

const LONGEST_LINE = 160;
/** Up to the end of a sentence, or of a field, record or tag in text that has no sentences. */
const SENTENCE = /\S.{0,400}?(?:[.!?](?=\s)|[。！？]|\\n|\},|",(?= ?")|>(?=<)|$)|\S.{0,400}(?=\s)|\S.{0,400}/gu;
/** Brackets, rules and bare tags say nothing, and hold the rest together. */
const FRAME = /^(?:[^\p{L}\p{N}\p{Extended_Pictographic}]*|<\/?[\w-]+>|```\w+)$/u;

/** `offset` is where `whole` starts in a longer text. */
export function spansOf(whole: string, offset = 0): Span[] {
  return within(whole, /\S.*/g, offset)
    .flatMap((line) => (line.text.length > LONGEST_LINE ? within(line.text, SENTENCE, line.start) : [line]))
    .filter(({ text }) => !FRAME.test(text));
}

function within(whole: string, pattern: RegExp, offset: number): Span[] {
  return [...whole.matchAll(pattern)].map(({ 0: found, index }) => {
    const text = found.trimEnd();
    return { text, start: offset + index, end: offset + index + text.length };
  });
}

/** A line that is cut leaves no blank line behind, and a sentence no space. */
export function cut(whole: string, isRemoved: (span: Span) => boolean): string {
  return whole.replace(/.+(?:\r?\n)?/g, (line, offset: number) => {
    const gone = spansOf(line, offset).filter(isRemoved);
    if (gone.length === 0) return line;
    const after = gone.map(({ end }, at) => whole.slice(end, gone[at + 1]?.start ?? offset + line.length));
    const left = whole.slice(offset, gone[0]?.start) + after.map((text) => text.replace(/^[ \t]+/, "")).join("");
    return left.trim() === "" ? "" : left;
  });
}
