/** The lines of a diff, and how to fold them. Runs in a browser too. */

export type DiffLine = {
  kind: "same" | "added" | "dropped";
  text: string;
  /** The line that this one replaces or is replaced by, when the two are alike enough for word marks. */
  counterpart?: string;
};

export const SIGNS: Record<DiffLine["kind"], string> = { same: " ", added: "+", dropped: "-" };

/** Stands for `count` unchanged lines, from index `start` of the lines that were folded. */
export type Fold = { kind: "fold"; start: number; count: number };

/** Keeps `context` unchanged lines on each side of every change. */
export function foldLines(lines: DiffLine[], context: number): (DiffLine | Fold)[] {
  const rows: (DiffLine | Fold)[] = [];
  for (let start = 0, end = 0; start < lines.length; start = end) {
    const isSame = lines[start]?.kind === "same";
    while (end < lines.length && (lines[end]?.kind === "same") === isSame) end++;
    const from = start === 0 ? start : start + context;
    const to = end === lines.length ? end : end - context;
    // A fold takes a row itself, so it never hides just one.
    const isFolded = isSame && to - from > 1;
    for (let at = start; at < end; at++) {
      const line = lines[at];
      if (isFolded && at === from) rows.push({ kind: "fold", start: from, count: to - from });
      if (line && !(isFolded && at >= from && at < to)) rows.push(line);
    }
  }
  return rows;
}
