/** Runs in the page, as source text: it can use nothing from outside itself. */
import type { Sheets } from "./styles.ts";

/** One selector of a style rule. Without a `style`, it is a rule whose reach cannot be worked out. */
export type Rule = { selector: string; pseudo: string; style?: CSSStyleDeclaration };

/** The rules in force in a document or shadow root whose selectors pass a test, with nesting and lists undone. */
export function rulesIn(root: Document | ShadowRoot, sheets: Sheets, isWanted: (selector: string) => boolean): Rule[] {
  const CROSSES_ROOTS = /:host|::slotted|::part/;
  const rules: Rule[] = [];

  function split(list: string): string[] {
    const selectors = [""];
    let depth = 0;
    for (const piece of list.match(/\\.|"(?:\\.|[^"\\])*"|./gs) ?? []) {
      depth += Number(piece === "(") - Number(piece === ")");
      selectors.push(piece === "," && depth === 0 ? "" : selectors.pop() + piece);
    }
    return selectors;
  }

  function add(list: string, style: CSSStyleDeclaration): void {
    for (const whole of split(list).filter(isWanted)) {
      const [, selector = "", pseudo = ""] = /^(.*?)((?<!\\)::.*)?$/s.exec(whole) ?? [];
      if (CROSSES_ROOTS.test(whole)) rules.push({ selector: whole, pseudo: "" });
      else rules.push({ selector: selector.replace(/(?<=[\s>+~])$/, "*"), pseudo, style });
    }
  }

  function visit(rule: CSSRule, outer: string): void {
    if (rule instanceof CSSImportRule) visitSheet(rule.styleSheet);
    if (rule instanceof CSSMediaRule && !matchMedia(rule.conditionText).matches) return;
    if (rule.constructor.name === "CSSScopeRule") {
      if (isWanted(outer + rule.cssText)) rules.push({ selector: outer + rule.cssText, pseudo: "" });
      return;
    }
    const { selectorText, style, cssRules = [] } = rule as Partial<CSSStyleRule>;
    const selector = selectorText?.replace(/(?<!\\)&/g, () => `:is(${outer || ":root"})`) ?? outer;
    if (style && isWanted(selector)) add(selector, style);
    for (const inner of cssRules) visit(inner, selector);
  }

  function visitSheet(sheet: CSSStyleSheet | null): void {
    if (!sheet || sheet.disabled || !matchMedia(sheet.media.mediaText).matches) return;
    for (const rule of sheets.rulesOf(sheet) ?? []) visit(rule, "");
  }

  for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) visitSheet(sheet);
  return rules;
}
