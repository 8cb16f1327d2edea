/** Explains a playback miss: which recorded request is most like the one that came, and how they differ. */
import { structuredPatch } from "diff";

const MOST_LINES = 40;
const LINE_LENGTH = 200;
const LEAD_IN = 40;

/** A prompt is one JSON string; breaking it at its own line ends keeps a diff to the line that changed. */
function linesOf(request: string): string[] {
  return request.split(/\n|(?<=\\n)/);
}

/** The first of the candidates that have the fewest lines to add or remove. */
export function nearest<T>(request: string, candidates: T[], requestOf: (candidate: T) => string): T | undefined {
  const lines = linesOf(request);
  let best: { candidate: T; distance: number } | undefined;
  for (const candidate of candidates) {
    const distance = distanceBetween(lines, linesOf(requestOf(candidate)));
    if (!best || distance < best.distance) best = { candidate, distance };
  }
  return best?.candidate;
}

function distanceBetween(a: string[], b: string[]): number {
  const surplus = new Map<string, number>();
  for (const line of a) surplus.set(line, (surplus.get(line) ?? 0) + 1);
  for (const line of b) surplus.set(line, (surplus.get(line) ?? 0) - 1);
  return [...surplus.values()].reduce((sum, count) => sum + Math.abs(count), 0);
}

/** A short unified diff. */
export function describeDifference(recorded: string, request: string): string {
  const [before = "", after = ""] = [recorded, request].map((text) => `${linesOf(text).join("\n")}\n`);
  const patch = structuredPatch("", "", before, after, "", "", { context: 2, maxEditLength: 2000 });
  if (!patch) return "(They differ in thousands of lines.)";
  const lines = patch.hunks.flatMap((hunk) => [`@@ line ${hunk.oldStart}`, ...shortened(hunk.lines)]);
  const more = lines.length > MOST_LINES ? [`… and ${lines.length - MOST_LINES} more lines`] : [];
  return [...lines.slice(0, MOST_LINES), ...more].join("\n");
}

/** Cuts long lines, and not before the place where a removed line and the added one part ways. */
function shortened(lines: string[]): string[] {
  const removed = lines.filter((line) => line.startsWith("-"));
  const added = lines.filter((line) => line.startsWith("+"));
  return lines.map((line) => {
    if (line.length <= LINE_LENGTH) return line;
    const counterpart = added[removed.indexOf(line)] ?? removed[added.indexOf(line)] ?? "";
    let common = 1;
    while (common < line.length && line[common] === counterpart[common]) common++;
    const start = Math.max(1, common - LEAD_IN);
    const end = start + LINE_LENGTH;
    return `${line[0]}${start > 1 ? "…" : ""}${line.slice(start, end)}${end < line.length ? "…" : ""}`;
  });
}
