import { openStore } from "../runs/store.ts";
import type { JsonFlag } from "./arguments.ts";
import { print, printJson } from "./output.ts";

export function rm(refs: string[], { json }: JsonFlag): void {
  const store = openStore();
  // Every name is resolved first, so that one mistake among them deletes nothing.
  const ids = [...new Set(refs.map(store.idOf))];
  for (const id of ids) {
    store.remove(id);
    if (!json) print(`Deleted ${id}.`);
  }
  if (json) printJson({ removed: ids });
}
