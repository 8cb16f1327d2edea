/** Whether a page is still as a recording saw it. The view plays no part, since its wording changes between releases. */
import { mask } from "../analysis/inputs/masks.ts";
import { isControl, roleOf } from "../page/roles.ts";
import type { PageElement, Snapshot } from "../page/snapshot.ts";
import { stateOf } from "../page/state.ts";
import { childElements, elementsOf, squash } from "../page/tree.ts";
import { excerpt } from "../trace/text.ts";

/** The live refs by the recorded ones, or else the first difference. */
export type Match = { refs: Map<string, string> } | { difference: string };

type Seen = { ref: string; tag: string; text: string };

/** Every element that has words, state or a use of its own. */
function seenIn({ root, styles }: Snapshot): Seen[] {
  return elementsOf(root).flatMap((element) => {
    // Earlier releases did not mark a drop-down that is not laid out as hidden, nor the options of any.
    const isUnlaid = element.tag === "select" && !styles[element.style]?.display;
    if (element.hidden || isUnlaid || element.tag === "option") return [];
    const { ref, tag, children, attributes } = element;
    const role = roleOf(element);
    const own = squash(children.filter((child) => typeof child === "string").join(" "));
    const words = own || (attributes["aria-label"] ?? attributes.alt ?? "");
    const { selection: _, highlighted: __, ...state } = stateOf({ ...element, noted: undefined });
    const pairs = Object.entries(state).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
    if (!words && pairs.length === 0 && !isControl({ ...element, role })) return [];
    return { ref, tag, text: [role ?? tag, words && JSON.stringify(words), ...pairs].filter(Boolean).join(" ") };
  });
}

/** The refs whose words differ between two snapshots of one visit. */
export function rewordedBetween(before: Snapshot, after: Snapshot): string[] {
  const now = new Map(seenIn(after).map(({ ref, text }) => [ref, text]));
  return seenIn(before).flatMap(({ ref, text }) => (now.has(ref) && now.get(ref) !== text ? [ref] : []));
}

/** Clocks may differ, and so may the elements in `restless`, which the recording saw change by themselves. */
export function matchPage(recorded: Snapshot, live: Snapshot, restless: Set<string>): Match {
  const [then, now] = [seenIn(recorded), seenIn(live)];
  const refs = new Map(pairsByPlace(recorded.root, live.root));
  for (let at = 0; at < Math.max(then.length, now.length); at++) {
    const [was, is] = [then[at], now[at]];
    const isAlike =
      was && is && (restless.has(was.ref) ? was.tag === is.tag : mask(was.text, "tool") === mask(is.text, "tool"));
    if (!isAlike) return { difference: `it had ${shown(was)} where there is now ${shown(is)}` };
    refs.set(was.ref, is.ref);
  }
  return { refs };
}

const shown = (seen: Seen | undefined) => (seen ? excerpt(seen.text, 200) : "nothing");

/** An icon or a shape has nothing to be known by but its place in the tree. */
function pairsByPlace(was: PageElement, is: PageElement): [string, string][] {
  const [olds, news] = [childElements(was), childElements(is)];
  const inner = olds.flatMap((old, at) => (news[at]?.tag === old.tag ? pairsByPlace(old, news[at]) : []));
  return [[was.ref, is.ref], ...inner];
}
