/** Runs in the page, as source text: it can use nothing from outside itself. */
import type { Rule, rulesIn } from "./rules.ts";
import type { Fact } from "./sensors.ts";
import type { Sheets } from "./styles.ts";

/** Senses what the pointer can bring up, and what keeps it from the page. */
export function createReachSensor(readRules: typeof rulesIn): (roots: Root[], sheets: Sheets) => Fact[] {
  const HOVER = /(?<!\\):hover/g;
  /** The properties that can hide an element, each with the values that do. */
  const HIDING = { display: /^none$/, visibility: /^(?:hidden|collapse)$/, opacity: /^0%?$/ };
  let known = { text: "", rules: new WeakMap<Root, Rule[]>() };

  function hoverRules(root: Root, sheets: Sheets): Rule[] {
    if (known.text !== sheets.text) known = { text: sheets.text, rules: new WeakMap() };
    const isOnHover = (selector: string) => selector.includes(":hover") && !selector.includes(":not(:hover");
    const rules = known.rules.get(root) ?? readRules(root, sheets, isOnHover).filter(({ pseudo }) => !pseudo);
    known.rules.set(root, rules);
    return rules;
  }

  /** Those that a property hides now, and that a rule would undo it for if the pointer were everywhere. */
  function hiddenUntilHover(root: Root, sheets: Sheets): Element[] {
    const hidden = Object.entries(HIDING).flatMap(([property, hides]) => {
      const selectors = hoverRules(root, sheets).flatMap(({ selector, style }) => {
        const value = style?.getPropertyValue(property);
        return value && !hides.test(value) ? selector.replace(HOVER, ":is(*)") : [];
      });
      // `:is` forgives a selector that it cannot parse.
      const matches = selectors.length > 0 ? [...root.querySelectorAll(`:is(${selectors.join()})`)] : [];
      return matches.filter((each) => hides.test(getComputedStyle(each).getPropertyValue(property)));
    });
    const all = new Set(hidden);
    const isWithinReach = (holder: Element | null): boolean =>
      !holder ||
      holder.checkVisibility({ opacityProperty: true, visibilityProperty: true }) ||
      ((all.has(holder) || getComputedStyle(holder).display !== "none") && isWithinReach(holder.parentElement));
    return [...all].filter(({ parentElement }) => isWithinReach(parentElement));
  }

  /** A modal dialog, or a fixed sheet over the whole window that takes the pointer in one of its corners. */
  function cover(): Element | undefined {
    const modal = [...document.querySelectorAll("dialog:modal")].at(-1);
    if (modal) return modal;
    const { clientWidth, clientHeight, scrollHeight } = document.documentElement;
    const [width, height] = [Math.min(clientWidth, innerWidth), Math.min(clientHeight, innerHeight)];
    // On a page that does not scroll, an absolute sheet is as good as fixed.
    const stays = scrollHeight > height ? /fixed/ : /fixed|absolute/;
    for (const hit of [document.elementFromPoint(1, 1), document.elementFromPoint(width - 2, height - 2)]) {
      for (let at = hit; at; at = at.parentElement) {
        const box = at.getBoundingClientRect();
        if (box.width >= width - 1 && box.height >= height - 1 && stays.test(getComputedStyle(at).position)) return at;
      }
    }
    return undefined;
  }

  return (roots, sheets) => {
    const covering = document.documentElement && cover();
    return [
      ...roots.flatMap((root) => hiddenUntilHover(root, sheets)).map((element): Fact => [element, "hover", ""]),
      ...(covering ? [[covering, "cover", ""] satisfies Fact] : []),
    ];
  };
}

type Root = Document | ShadowRoot;
