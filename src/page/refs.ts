/** Hands out refs. An element keeps its own for life, and an exact copy that takes its place inherits it. */
import type { PageElement } from "./snapshot.ts";
import { elementsOf } from "./tree.ts";

/** The browser's node behind an element. Its `id` is unique within the document that `key` names. */
export type Identity = { element: PageElement; key: string; id: number };

export type Refs = {
  /** Fills in the ref of every element. */
  assign(root: PageElement, url: string, identities: Identity[]): void;
  refOf(key: string, id: number | undefined): string | undefined;
};

const MOST_REMEMBERED = 300_000;

export function createRefs(): Refs {
  const byDocument = new Map<string, Map<number | undefined, string>>();
  const byPlace = new Map<string, string>();
  const refOf: Refs["refOf"] = (key, id) => byDocument.get(key)?.get(id);
  let count = 0;

  /** The latest tree, if its places are yet to be noted. They matter only once a new element comes. */
  let unplaced: { root: PageElement; url: string } | undefined;

  function assign(root: PageElement, url: string, identities: Identity[]): void {
    const taken = new Set<string>();
    for (const { element, key, id } of identities) {
      const ref = refOf(key, id);
      if (ref === undefined || taken.has(ref)) continue;
      element.ref = ref;
      taken.add(ref);
    }
    if (elementsOf(root).every(({ ref }) => ref !== "")) {
      unplaced = { root, url };
      return;
    }
    if ([...byDocument.values()].reduce((sum, { size }) => sum + size, byPlace.size) > MOST_REMEMBERED) {
      byDocument.clear();
      byPlace.clear();
    }
    if (unplaced) place(unplaced.root, unplaced.url, taken);
    unplaced = undefined;
    place(root, url, taken);
    for (const { element, key, id } of identities) {
      if (element.ref !== "") byDocument.set(key, (byDocument.get(key) ?? new Map()).set(id, element.ref));
    }
  }

  /** Notes where each element is, and gives a ref to any that has none. */
  function place(root: PageElement, url: string, taken: Set<string>): void {
    const contents = contentHashes(root);
    const visit = (element: PageElement, position: string) => {
      const key = `${position} ${element.tag} ${contents.get(element)}`;
      if (element.ref === "") {
        const inherited = byPlace.get(key);
        element.ref = inherited && !taken.has(inherited) ? inherited : `e${++count}`;
        taken.add(element.ref);
      }
      byPlace.set(key, element.ref);
      element.children.forEach((child, index) => {
        if (typeof child !== "string") visit(child, `${element.ref}/${index}`);
      });
    };
    visit(root, url);
  }

  return { assign, refOf };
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
