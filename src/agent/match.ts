/** Whether a live page is the one in a recording, and if so which of its elements are the recorded ones. */
import { mask } from "../analysis/inputs/masks.ts";
import { formatLine, type Line, linesOf } from "../page/lines.ts";
import type { Snapshot } from "../page/snapshot.ts";

export type Match = { refs: Map<string, string> } | { difference: string };

type Seen = { ref: string; kind: string; text: string };

/** The whole page as the `state` pruner would word it, less the refs, which another visit may number differently. */
function seenIn(page: Snapshot): Seen[] {
  const flatten = (line: Line): Line[] => [line, ...line.children.flatMap(flatten)];
  return linesOf(page, { withState: true })
    .flatMap(flatten)
    .map((line) => ({ ref: line.element.ref, kind: line.kind, text: formatLine({ ...line, hasRef: false }) }));
}

/** The refs whose words differ between two snapshots of one visit. */
export function rewordedBetween(before: Snapshot, after: Snapshot): string[] {
  const wordsOf = (page: Snapshot) => {
    const words = new Map<string, string>();
    for (const { ref, text } of seenIn(page)) words.set(ref, (words.get(ref) ?? "") + text);
    return words;
  };
  const now = wordsOf(after);
  return [...wordsOf(before)].flatMap(([ref, text]) => (now.has(ref) && now.get(ref) !== text ? [ref] : []));
}

/** Clocks may differ, and so may the elements in `restless`, which the recording saw change by themselves. */
export function matchPage(recorded: Snapshot, live: Snapshot, restless: Set<string>): Match {
  const [then, now] = [seenIn(recorded), seenIn(live)];
  const refs = new Map<string, string>();
  for (let at = 0; at < Math.max(then.length, now.length); at++) {
    const [was, is] = [then[at], now[at]];
    const isAlike =
      was && is && (restless.has(was.ref) ? was.kind === is.kind : mask(was.text, "tool") === mask(is.text, "tool"));
    if (!isAlike) return { difference: `it had ${was?.text ?? "nothing"} where there is now ${is?.text ?? "nothing"}` };
    refs.set(was.ref, is.ref);
  }
  return { refs };
}
