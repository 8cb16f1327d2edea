/** The texts that an editing call wants to replace, however its tool has them written. */
import { isObject } from "../../wire/json.ts";

export type Edit = { path: string; old: string };

const OLD_TEXT = /^(?:old|search|find|original|before)(?:_?(?:str|string|text|content|code))?$/i;
const PATH = /path|file/i;
const SEARCH_BLOCK = /^[<-]{3,} SEARCH\n(?::start_line:.*\n-+\n)?([\s\S]*?)\n={3,}$/gm;
const PATCHED_FILE = /^\*\*\* Update File: (.+)\n((?:[ +@-].*\n|\n)*)/gm;
const MOST_EDITS = 8;

/** `path` is the file that an enclosing object has named. */
export function editsIn(value: unknown, path = ""): Edit[] {
  const edits = typeof value === "string" ? editsInText(value, path) : editsInFields(value, path);
  return edits.filter(({ path, old }) => path !== "" && old.trim() !== "").slice(0, MOST_EDITS);
}

function editsInFields(value: unknown, enclosing: string): Edit[] {
  const fields = isObject(value) || Array.isArray(value) ? Object.entries(value) : [];
  const named = fields.find(([key, field]) => PATH.test(key) && typeof field === "string")?.[1];
  const path = String(named ?? enclosing);
  return fields.flatMap(([key, field]) =>
    OLD_TEXT.test(key) && typeof field === "string" ? { path, old: field } : editsIn(field, path),
  );
}

function editsInText(text: string, path: string): Edit[] {
  const blocks = [...text.matchAll(SEARCH_BLOCK)].map(([, old = ""]) => ({ path, old }));
  const hunks = [...text.matchAll(PATCHED_FILE)].flatMap(([, path = "", patch = ""]) =>
    patch.split(/^@@.*\n/m).map((hunk) => ({ path, old: hunk.replace(/^\+.*\n|^[ -]/gm, "") })),
  );
  return [...blocks, ...hunks];
}
