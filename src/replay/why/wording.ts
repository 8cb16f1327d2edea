/** What `why` found, in words that are the same in every front end. A browser can load it. */
import { counted, excerpt } from "../../trace/text.ts";
import type { Count } from "../result.ts";
import { describeInstead, describeModel, describeShare } from "../wording.ts";
import type { BlamedPart, ModelSearch, PartKind, WhyResult } from "./result.ts";

const NOUNS: Record<PartKind, string> = { text: "line", image: "image", call: "call and its result", tool: "tool" };

/** `5/5 with this line, 0/5 without, 5/5 placebo`. */
export function describeCounts(cause: BlamedPart, all: BlamedPart[]): string {
  const others = all.filter(({ model, group }) => model === cause.model && group === cause.group).length - 1;
  const [present, absent] =
    others > 0 ? [" alone", `without it and the other ${others > 1 ? others : "one"}`] : ["", "without"];
  const counts = [cause.with, cause.without, cause.placebo].map(describeShare);
  return `${counts[0]} with this ${NOUNS[cause.kind]}${present}, ${counts[1]} ${absent}, ${counts[2]} placebo`;
}

const OTHERS_SHOWN = 2;

/** What the model did instead. Replies in prose all differ, so only the commonest are spelled out. */
export function describeOthers(count: Count): string {
  const more = count.instead.length - OTHERS_SHOWN;
  const shown = describeInstead({ ...count, instead: count.instead.slice(0, OTHERS_SHOWN) });
  return more > 0 ? `${shown}, and ${counted(more, "other")}` : shown;
}

/** The whole result, a line each. A blamed part's line starts with `>`. */
export function describeWhy({ source, turn, decision, causes, models, calls, reused, notes }: WhyResult): string[] {
  const linesFor = (search: ModelSearch) => [
    "",
    `${describeModel(search)}: ${search.summary}`,
    ...causes
      .filter(({ model }) => model === search.model)
      .flatMap((cause) => [
        "",
        `> ${excerpt(cause.text, 420)}`,
        `  in ${cause.where}`,
        `  ${describeCounts(cause, causes)}`,
        `  instead: ${describeOthers(cause.without)}`,
      ]),
    "",
    search.advice,
  ];
  const cost = `${counted(calls, "call")}${reused > 0 ? `, and ${counted(reused, "sample")} from before` : ""}.`;
  return [`Turn ${turn} of ${source}: ${decision}`, ...models.flatMap(linesFor), "", ...notes, cost];
}
