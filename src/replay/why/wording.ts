/** What `why` found, in words that are the same in every front end. A browser can load it. */
import { counted, excerpt } from "../../trace/text.ts";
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
        `  instead: ${excerpt(describeInstead(cause.without), 200)}`,
      ]),
    "",
    search.advice,
  ];
  const cost = `${counted(calls, "call")}${reused > 0 ? `, and ${counted(reused, "sample")} from before` : ""}.`;
  return [`Turn ${turn} of ${source}: ${decision}`, ...models.flatMap(linesFor), "", ...notes, cost];
}
