import { excerpt } from "../trace/text.ts";

const LONGEST_LINE = 200;
const MOST_ENCLOSING = 3;

const indentOf = (line: string) => line.search(/\S/);
const withoutText = (line: string) => line.replace(/"(?:[^"\\]|\\.)*"/g, '""');

/**
 * The line that a view has for a ref, then the lines around it that carry state, innermost first:
 * `[e9] button "Finish" in [e7] listitem class="done"`. Works on any view that names refs and indents children.
 */
export function quoteTarget(view: string, ref: string): string | undefined {
  const lines = view.split("\n");
  let at = lines.findIndex((line) => line.trimStart().startsWith(`[${ref}]`));
  if (at < 0) at = lines.findIndex((line) => withoutText(line).split(/\W+/).includes(ref));
  const target = lines[at];
  if (target === undefined) return undefined;

  const enclosing: string[] = [];
  let indent = indentOf(target);
  for (const line of lines.slice(0, at).reverse()) {
    if (indentOf(line) < 0 || indentOf(line) >= indent) continue;
    indent = indentOf(line);
    if (withoutText(line).includes("=")) enclosing.push(line);
  }
  return [target, ...enclosing.slice(0, MOST_ENCLOSING)].map((line) => excerpt(line, LONGEST_LINE)).join(" in ");
}
