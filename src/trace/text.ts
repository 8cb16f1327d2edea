/** Trace text is untrusted, and often huge. These make it fit to show. */

// Control characters start escape sequences, and the direction marks reorder what is around them.
const UNPRINTABLE = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out whatever a terminal would obey, as `\x1b`. Line breaks and tabs stay. */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(UNPRINTABLE, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
}

/** The start of a text, on one line of at most `length` characters. */
export function excerpt(text: string, length: number): string {
  const head = text.trimStart().slice(0, length * 8);
  // A character takes two places at most.
  const characters = [
    ...head
      .replace(/\s+/g, " ")
      .trimEnd()
      .slice(0, 2 * length + 1),
  ];
  const isWhole = characters.length <= length && head.length < length * 8;
  return isWhole ? characters.join("") : `${characters.slice(0, length - 1).join("")}…`;
}

/** `1 turn`, `1,204 turns`. */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  // `toLocaleString` would load ICU, which costs more than the rest of start-up.
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${count === 1 ? noun : plural}`;
}

/** `950`, `4.2k`, `61k`, `1.3M`. */
export function compact(count: number): string {
  if (count < 1000) return String(count);
  const [scaled, unit] = count < 999_500 ? [count / 1e3, "k"] : [count / 1e6, "M"];
  return `${scaled < 9.95 ? scaled.toFixed(1) : Math.round(scaled)}${unit}`;
}

/** `850 ms`, `12.4 s`. */
export function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** How long ago a timestamp was: `now`, `5m`, `3h`, `12d`. */
export function age(timestamp: string | undefined, now: number = Date.now()): string {
  const minutes = (now - Date.parse(timestamp ?? "")) / 60_000;
  if (Number.isNaN(minutes)) return "";
  if (minutes < 1) return "now";
  if (minutes < 60) return `${Math.floor(minutes)}m`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / 1440)}d`;
}
