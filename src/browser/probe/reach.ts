/** Runs in the page, as source text: it can use nothing from outside itself. */
import type { Rule, rulesIn } from "./rules.ts";
import type { Fact } from "./sensors.ts";
import type { Sheets } from "./styles.ts";

/** Senses what the pointer can bring up, and what keeps it from the page. */
export function createReachSensor(readRules: typeof rulesIn): (roots: Root[], sheets: Sheets) => Fact[] {
  const HOVER = /(?<!\\):hover/g;
  const POP_UPS = "[role$=dialog], :is([role=listbox], [role=menu]):not([role$=dialog] *)";
  const UNLESS_HOVER = ":not(:hover";
  const NONE = /^0(?:%|px)?$/;
  /** The properties that can hide an element, each with the values that may. */
  const HIDING = {
    display: /^none$/,
    visibility: /^(?:hidden|collapse)$/,
    transform: /^matrix/,
    ...Object.fromEntries(
      ["opacity", "scale", "width", "height", "max-width", "max-height"].map((name) => [name, NONE]),
    ),
  };
  let known = { text: "", rules: new WeakMap<Root, Rule[]>() };

  function hoverRules(root: Root, sheets: Sheets): Rule[] {
    if (known.text !== sheets.text) known = { text: sheets.text, rules: new WeakMap() };
    const isOnHover = (selector: string) => selector.includes(":hover");
    const rules = known.rules.get(root) ?? readRules(root, sheets, isOnHover).filter(({ pseudo }) => !pseudo);
    known.rules.set(root, rules);
    return rules;
  }

  /** Those that a property hides now, and that it would not if the pointer were everywhere. */
  function hiddenUntilHover(root: Root, sheets: Sheets): Element[] {
    const hidden = Object.entries(HIDING).flatMap(([property, hides]) => {
      const selectors = hoverRules(root, sheets).flatMap(({ selector, style }) => {
        const value = style?.getPropertyValue(property);
        if (!value) return [];
        if (selector.includes(UNLESS_HOVER)) return selector;
        return hides.test(value) ? [] : selector.replace(HOVER, ":is(*)");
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

  /** What a modal dialog or its like stands in, and which pseudo-element of that it is, if any. */
  type Cover = [element: Element, pseudo: string];

  function modalIn(roots: Root[]): Cover | undefined {
    // Some libraries keep the pointer off by taking the whole page out of its way.
    const isLocked = document.body && getComputedStyle(document.body).pointerEvents === "none";
    const selector = isLocked ? `dialog:modal, ${POP_UPS}` : "dialog:modal";
    const modal = roots
      .flatMap((root) => [...root.querySelectorAll(selector)])
      .findLast((each) => each.checkVisibility() && getComputedStyle(each).pointerEvents !== "none");
    return modal && [modal, ""];
  }

  /** The element at a point and all that hold it, through shadow roots. */
  function elementsAt(x: number, y: number, roots: Root[]): Element[] {
    const elements: Element[] = [];
    for (let root: Root | undefined = document; root; ) {
      const hit: Element | null = root.elementFromPoint(x, y);
      if (!hit || elements.includes(hit)) break;
      for (let at: Element | null = hit; at; at = at.parentElement) elements.push(at);
      root = roots.find((each) => (each as ShadowRoot).host === hit);
    }
    return elements;
  }

  /** A sheet over the whole window, however the page is scrolled, that takes the pointer in one of its corners. */
  function sheetIn(roots: Root[]): Cover | undefined {
    const { clientWidth, clientHeight, scrollHeight } = document.documentElement;
    const [width, height] = [Math.min(clientWidth, innerWidth), Math.min(clientHeight, innerHeight)];

    function isSheet([element, pseudo]: Cover): boolean {
      const style = getComputedStyle(element, pseudo);
      if (!/fixed|absolute/.test(style.position) || Number(style.zIndex) < 0 || style.pointerEvents === "none")
        return false;
      const box = pseudo ? style : element.getBoundingClientRect();
      const [across = 0, down = 0] = [box.width, box.height].map((length) => Number.parseFloat(String(length)));
      return across >= width - 1 && down >= (style.position === "fixed" ? height : Math.max(height, scrollHeight)) - 1;
    }

    const hits = [...elementsAt(1, 1, roots), ...elementsAt(width - 2, height - 2, roots)];
    return [...new Set(hits)]
      .flatMap((hit) => ["::after", "::before", ""].map((pseudo): Cover => [hit, pseudo]))
      .find(isSheet);
  }

  return (roots, sheets) => {
    // Many of a page's frames have no size, and the pointer reaches nothing in them.
    if (innerWidth < 2 || innerHeight < 2 || !document.documentElement) return [];
    const cover = modalIn(roots) ?? sheetIn(roots);
    return [
      ...roots.flatMap((root) => hiddenUntilHover(root, sheets)).map((element): Fact => [element, "hover", ""]),
      ...(cover ? [[cover[0], "cover", cover[1]] satisfies Fact] : []),
    ];
  };
}

type Root = Document | ShadowRoot;
