import { counted } from "../../trace/text.ts";
import { shorten } from "../digest.ts";
import { quote } from "../quote.ts";
import type { Rule } from "../rule.ts";
import { handleOf } from "../steps/action.ts";
import { viewIn } from "../steps/views.ts";

// A line that has a role and a handle, and no name: `[7]<button />`, `[e7] button` or `- button [ref=e7]`.
// Boxes and fields are left out, as the text beside one is its name.
const BARE =
  /^([ \t]*)(?:\*?\[(\w+)\] ?<?(button|a|link)(?: ?\/?>)?|- (button|link) \[ref=(\w+)\](?: \[[^\]\n]*\])*:?)$/gm;
const MARKUP = /\[[^\]]*\]|<\w+ ?\/?>|<!--.*?-->|- (?:img|generic)\b/g;
const MOST_CHILDREN = 8;

export const unnamedTarget: Rule = {
  kind: "unnamed-target",
  severity: "note",
  help: "The model chose one of several buttons or links that its page text gave no name",

  visit({ turn, steps, context }, { report }) {
    const chosen = steps.filter(({ action }) => action.purpose === "steer" && handleOf(action.call));
    // A picture shows the icon that the text leaves out.
    if (chosen.length === 0 || context.told.some(({ message }) => message.images)) return;
    const unnamed = unnamedIn(viewIn(context)?.entry.message.text ?? "");
    for (const { action } of chosen) {
      const own = unnamed.find(({ handle }) => handle === String(handleOf(action.call)?.[1]));
      const alike = unnamed.filter(({ role }) => role === own?.role).length;
      if (!own || alike < 2) continue;
      const name = /"(.+)"/.exec(action.call.label ?? action.call.target ?? "")?.[1];
      const real = name ? ` On the page it is "${shorten(name, 40)}".` : "";
      report({
        subject: own.role,
        summary: `The model chose ${own.line}, one of ${counted(alike, own.role)} that its page text gave no name, so it may have guessed.${real}`,
        evidence: [`Turn ${turn}: ${action.call.name} ${own.line}`],
        quotes: quote(turn, own.line),
        advice: "Keep icons and symbols in the page text, or give such controls an aria-label, or send a screenshot.",
      });
    }
  },
};

function unnamedIn(page: string): { line: string; handle?: string; role: string }[] {
  return [...page.matchAll(BARE)].flatMap((match) => {
    const [line, indent = "", index, tag, role = tag, ref] = match;
    const below = page.slice(match.index + line.length + 1).split("\n", MOST_CHILDREN);
    const end = below.findIndex((each) => each.search(/\S|$/) <= indent.length);
    const inside = below.slice(0, end < 0 ? undefined : end).join("");
    if (inside.replace(MARKUP, "").replace(/[\s*:]/g, "") !== "") return [];
    return {
      line: line.trim().replace(/^[*-] ?|:$/g, ""),
      handle: index ?? ref,
      role: role === "button" ? role : "link",
    };
  });
}
