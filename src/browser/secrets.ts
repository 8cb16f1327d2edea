/** Values that may go into a page, but never come out of it. */
import { REDACTED, spellingsOf } from "../trace/redact.ts";

export type Secrets = {
  /** Puts in the value of each `{{NAME}}`. */
  reveal(text: string): string;
  /** Takes out every known value, leaving its placeholder. */
  conceal(text: string): string;
  learnPassword(value: string): void;
  isEmpty(): boolean;
};

// Removing a shorter password from all text would shred the page, and give the password away by the gaps.
const SHORTEST_PASSWORD = 4;

export function createSecrets(named: Record<string, string> = {}, onPassword?: (value: string) => void): Secrets {
  const standIns = new Map<string, string>();
  let pattern: RegExp | undefined;

  function add(value: string, standIn: string): void {
    for (const spelling of spellingsOf(value)) standIns.set(spelling.toLowerCase(), standIn);
    const longestFirst = [...standIns.keys()].sort((a, b) => b.length - a.length);
    const escaped = longestFirst.map((spelling) => spelling.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    // Placeholders match too, and stay as they are, so that concealing twice does no harm.
    const placeholders = Object.keys(named).map((name) => `\\{\\{${name.replace(/\W/g, ".")}\\}\\}`);
    pattern = new RegExp(`(${[...placeholders, "\\[redacted\\]"].join("|")})|${escaped.join("|")}`, "gi");
  }
  for (const [name, value] of Object.entries(named)) if (value) add(value, `{{${name}}}`);

  return {
    reveal: (text) =>
      text.replace(/\{\{\s*(\w+)\s*\}\}/g, (all, name: string) =>
        Object.hasOwn(named, name) ? `${named[name]}` : all,
      ),
    conceal: (text) =>
      pattern ? text.replace(pattern, (found, kept) => kept ?? standIns.get(found.toLowerCase()) ?? REDACTED) : text,
    learnPassword(value) {
      if (value.length < SHORTEST_PASSWORD || standIns.has(value.toLowerCase())) return;
      add(value, REDACTED);
      onPassword?.(value);
    },
    isEmpty: () => pattern === undefined,
  };
}
