/** Pairs the children of an element then with its children now, by structure: ids and classes play no part. */
import type { PageElement } from "./snapshot.ts";
import { childElements, textOf } from "./tree.ts";

export type Alignment = {
  /** In their new order. */
  pairs: [before: PageElement, after: PageElement][];
  added: PageElement[];
  removed: PageElement[];
  /** The paired children, in their old order. */
  formerOrder: PageElement[];
};

export const contentKey = (element: PageElement): string => `${element.tag} ${element.name} ${textOf(element)}`;

export function alignChildren(before: PageElement, after: PageElement): Alignment {
  const olds = childElements(before);
  const news = childElements(after);
  const unpaired = new Set(olds);
  const partners = new Map<PageElement, PageElement>();

  function pairBy(keyOf: (element: PageElement) => string): void {
    if (unpaired.size === 0 || partners.size === news.length) return;
    const waiting = new Map<string, PageElement[]>();
    for (const old of [...unpaired].reverse()) {
      const key = keyOf(old);
      waiting
        .set(key, waiting.get(key) ?? [])
        .get(key)
        ?.push(old);
    }
    for (const element of news) {
      const partner = partners.has(element) ? undefined : waiting.get(keyOf(element))?.pop();
      if (!partner) continue;
      partners.set(element, partner);
      unpaired.delete(partner);
    }
  }

  pairBy(({ ref }) => ref);
  pairBy(contentKey);
  pairBy(({ tag, role }) => `${tag} ${role}`);

  return {
    pairs: news.flatMap((element): Alignment["pairs"] => {
      const partner = partners.get(element);
      return partner ? [[partner, element]] : [];
    }),
    added: news.filter((element) => !partners.has(element)),
    removed: [...unpaired],
    formerOrder: olds.filter((old) => !unpaired.has(old)),
  };
}
