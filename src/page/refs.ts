/** Hands out refs. An element keeps its own for life, and an exact copy that takes its place inherits it. */
import type { PageElement } from "./snapshot.ts";

export type Refs = {
  /** Fills in the ref of every element. `identities` names the browser's node behind each. */
  assign(root: PageElement, url: string, identities: Map<PageElement, string>): void;
  refOf(identity: string): string | undefined;
};

const MOST_REMEMBERED = 300_000;

export function createRefs(): Refs {
  const byIdentity = new Map<string, string>();
  const byPlace = new Map<string, string>();
  let count = 0;

  function assign(root: PageElement, url: string, identities: Map<PageElement, string>): void {
    const taken = new Set<string>();
    for (const [element, identity] of identities) {
      const ref = byIdentity.get(identity);
      if (ref === undefined || taken.has(ref)) continue;
      element.ref = ref;
      taken.add(ref);
    }
    if (byIdentity.size + byPlace.size > MOST_REMEMBERED) {
      byIdentity.clear();
      byPlace.clear();
    }
    const contents = contentHashes(root);
    const visit = (element: PageElement, position: string) => {
      const place = `${position} ${element.tag} ${contents.get(element)}`;
      if (element.ref === "") {
        const inherited = byPlace.get(place);
        element.ref = inherited && !taken.has(inherited) ? inherited : `e${++count}`;
        taken.add(element.ref);
      }
      byPlace.set(place, element.ref);
      byIdentity.set(identities.get(element) ?? "", element.ref);
      element.children.forEach((child, index) => {
        if (typeof child !== "string") visit(child, `${element.ref}/${index}`);
      });
    };
    visit(root, url);
  }

  return { assign, refOf: (identity) => byIdentity.get(identity) };
}

/** A number for the text within each element, built from its children's so that each character is read once. */
function contentHashes(root: PageElement): Map<PageElement, number> {
  const hashes = new Map<PageElement, number>();
  const mix = (hash: number, value: number) => Math.imul(hash ^ value, 0x01000193);
  const visit = (element: PageElement): number => {
    let hash = 1;
    for (const child of [element.name ?? "", ...element.children]) {
      if (typeof child !== "string") hash = mix(hash, visit(child));
      else for (let at = 0; at < child.length; at++) hash = mix(hash, child.charCodeAt(at));
    }
    hashes.set(element, hash);
    return hash;
  };
  visit(root);
  return hashes;
}
