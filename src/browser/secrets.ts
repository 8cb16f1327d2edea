/** Values that may go into a page, but never come out of it. */
import { patternOf } from "../page/tree.ts";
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
  const known = new Set<string>();
  let pattern: RegExp | undefined;
  let hasPassword = false;

  function add(value: string, standIn: string): void {
    known.add(value);
    for (const spelling of spellingsOf(value)) standIns.set(spelling.toLowerCase(), standIn);
    const longestFirst = [...standIns.keys()].sort((a, b) => b.length - a.length);
    const escaped = longestFirst.map(patternOf);
    // Placeholders match too, and stay as they are, so that concealing twice does no harm.
    const placeholders = Object.keys(named).map((name) => `\\{\\{${name.replace(/\W/g, ".")}\\}\\}`);
    pattern = new RegExp(`(${[...placeholders, "\\[redacted\\]"].join("|")})|${escaped.join("|")}`, "gi");
  }
  for (const [name, value] of Object.entries(named)) if (value) add(value, `{{${name}}}`);

  /** A page may change the case of what it repeats. But "Password" is a label, even if "password" is a password. */
  function standInFor(found: string): string {
    const standIn = standIns.get(found.toLowerCase()) ?? REDACTED;
    return standIn === REDACTED && /^[a-z]{1,10}$/i.test(found) && !known.has(found) ? found : standIn;
  }

  return {
    reveal: (text) =>
      text.replace(/\{\{\s*(\w+)\s*\}\}/g, (all, name: string) =>
        Object.hasOwn(named, name) ? `${named[name]}` : all,
      ),
    conceal: (text) => (pattern ? text.replace(pattern, (found, kept) => kept ?? standInFor(found)) : text),
    learnPassword(value) {
      hasPassword ||= value !== "";
      if (value.length < SHORTEST_PASSWORD || known.has(value)) return;
      add(value, REDACTED);
      onPassword?.(value);
    },
    isEmpty: () => pattern === undefined && !hasPassword,
  };
}
