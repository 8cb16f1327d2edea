/** Names the keys that Ink reports, as the key table spells them. */
import type { Key } from "ink";

/** A key, or text that was pasted and must not be taken for keys. */
export type Input = { key: string } | { pasted: string };

const FLAGGED: [keyof Key, string][] = [
  ["upArrow", "↑"],
  ["downArrow", "↓"],
  ["leftArrow", "←"],
  ["rightArrow", "→"],
  ["pageUp", "PgUp"],
  ["pageDown", "PgDn"],
  ["home", "Home"],
  ["end", "End"],
  ["return", "Enter"],
  ["escape", "Esc"],
  ["tab", "Tab"],
  ["backspace", "Backspace"],
  // What most terminals send for Backspace.
  ["delete", "Backspace"],
];

const NAMED: Record<string, string> = { "\r": "Enter", "\n": "Enter", "\t": "Tab", "\x7f": "Backspace", " ": "Space" };

function nameOf(character: string): string {
  const code = character.charCodeAt(0);
  return NAMED[character] ?? (code < 32 ? `Ctrl-${String.fromCharCode(code + 64)}` : character);
}

function keysOf(input: string, key: Key): string[] {
  const flagged = FLAGGED.find(([flag]) => key[flag]);
  if (flagged) return [flagged[1]];
  if (key.ctrl) return [`Ctrl-${input.toUpperCase()}`];
  // Ink passes on the escape sequences that it does not know, less their first byte.
  if (/^\[[\d;<?]+[~a-z]$/i.test(input)) return [];
  // Quick keys arrive as one string, and a key just after Esc looks like Alt.
  return [...(key.meta ? ["Esc"] : []), ...[...input].map(nameOf)];
}

export function createDecoder(): (input: string, key: Key) => Input[] {
  let isPasting = false;
  return (input, key) => {
    if (input === "[200~" || input === "[201~") {
      isPasting = input === "[200~";
      return [];
    }
    return isPasting ? [{ pasted: input }] : keysOf(input, key).map((name) => ({ key: name }));
  };
}
