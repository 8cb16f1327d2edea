/** Finds the element that a task describes, in a page view and nowhere else. */
import type { Description } from "./instructions.ts";

type Line = { at: number; ref?: string; role: string; name: string; whole: string };

const LINE = /^\s*(?:\[(\w+)\]\s*)?([\w-]*)\s*(?:"((?:[^"\\]|\\.)*)")?/;
const FIELD = /^(textbox|searchbox|combobox|spinbutton|listbox|slider)$/;
const CONTROL = /^(button|link|checkbox|radio|switch|tab|option|menuitem\w*|treeitem|clickable|summary)$/;

// How many lines may lie between a control and the text that a person would take for its label.
const NEARBY = 3;

export function findRef(view: string, { role, name, beside }: Description, wantsField: boolean): string | undefined {
  const lines = view.split("\n").map(parseLine);
  const kind = wantsField ? FIELD : CONTROL;
  const suits = (line: Line) => line.ref !== undefined && (role ? line.role === role : kind.test(line.role));
  const suitable = lines.filter(suits);

  if (beside !== undefined) return nearest(name ? named(suitable, name) : suitable, beside, lines)?.ref;
  if (name === undefined) return suitable[0]?.ref;
  const withRef = role || wantsField ? [] : lines.filter(({ ref }) => ref);
  const found =
    exactly(suitable, name)[0] ??
    exactly(withRef, name)[0] ??
    named(suitable, name)[0] ??
    named(withRef, name)[0] ??
    nearest(suitable, name, lines);
  return found?.ref;
}

function parseLine(whole: string, at: number): Line {
  const [, ref, role = "", name = ""] = LINE.exec(whole) ?? [];
  return { at, ref, role, name: name.replace(/\\(.)/g, "$1").toLowerCase(), whole: whole.toLowerCase() };
}

function exactly(lines: Line[], name: string): Line[] {
  return lines.filter((line) => line.name === name.toLowerCase());
}

function named(lines: Line[], name: string): Line[] {
  return [...exactly(lines, name), ...lines.filter((line) => line.name.includes(name.toLowerCase()))];
}

/** The candidate on or closest to a line that mentions `text`. On a tie the earlier wins, as a box precedes its label. */
function nearest(candidates: Line[], text: string, lines: Line[]): Line | undefined {
  const mentions = (spelling: string) => lines.filter(({ whole }) => whole.includes(spelling.toLowerCase()));
  const quoted = mentions(JSON.stringify(text));
  const anchors = quoted.length > 0 ? quoted : mentions(text);
  const distance = (line: Line) => Math.min(...anchors.map(({ at }) => Math.abs(at - line.at)));
  return candidates.filter((line) => distance(line) <= NEARBY).sort((a, b) => distance(a) - distance(b))[0];
}
