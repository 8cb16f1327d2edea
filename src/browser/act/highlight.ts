/** Selects a range of text, in a field or anywhere else. */
import type { ArgumentsOf } from "../../page/actions.ts";
import { patternOf, quoted, textOf } from "../../page/tree.ts";
import { callOn } from "./pointer.ts";
import { approach, type Move, type Stage } from "./stage.ts";

export async function highlight(stage: Stage, { ref, text, through }: ArgumentsOf<"highlight">): Promise<Move> {
  const target = await approach(stage, ref);
  const ends = [text, through].filter((words) => words !== undefined);
  const range = ends.map((words) => quoted(words, 60)).join(" through ");
  // A view shows any run of white space as one space, and sets blocks apart by one.
  const pattern = ends.map((words) => words.trim().split(/\s+/).map(patternOf).join("\\s*")).join(".*?");
  // Asked of the snapshot first, which holds no secrets: the page itself would give one away, a guess at a time.
  const shown = target.element.properties?.value ?? textOf(target.element);
  const absent = new Error(`${target.name} does not hold ${range || "any text"}.`);
  if (!new RegExp(pattern, "isu").test(shown)) throw absent;
  async function run(): Promise<void> {
    if (!(await callOn(target, selectMatch, pattern))) throw absent;
  }
  return { text: `Selected ${range || "all the text"} in ${target.name}.`, run };
}

/** Runs in the page. An empty pattern stands for all the text. */
function selectMatch(element: HTMLElement, pattern: string): boolean {
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  const whole = isField ? element.value : nodes.map(({ data }) => data).join("");
  // "in" means the word, and only failing that the end of "within".
  const match = pattern
    ? (new RegExp(`(?<![\\p{L}\\p{N}])${pattern}(?![\\p{L}\\p{N}])`, "su").exec(whole) ??
      new RegExp(pattern, "isu").exec(whole))
    : /.+/s.exec(whole);
  if (!match) return false;
  const [start, end] = [match.index, match.index + match[0].length];

  if (isField) {
    element.focus();
    if (pattern) element.setSelectionRange(start, end);
    else element.select();
  } else {
    element.closest<HTMLElement>("[contenteditable]")?.focus();
    const range = new Range();
    let passed = 0;
    for (const node of nodes) {
      if (start >= passed && start < passed + node.length) range.setStart(node, start - passed);
      if (end > passed && end <= passed + node.length) range.setEnd(node, end - passed);
      passed += node.length;
    }
    getSelection()?.removeAllRanges();
    getSelection()?.addRange(range);
  }
  // Pages offer what can be done with a selection once the pointer lets go of it.
  element.dispatchEvent(new PointerEvent("pointerup", { bubbles: true, composed: true }));
  element.dispatchEvent(new MouseEvent("mouseup", { bubbles: true, composed: true }));
  return true;
}
