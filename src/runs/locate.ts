/** What a RUN argument stands for: an id, a unique prefix, `last`, or a path. */
import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UserError } from "../trace/errors.ts";
import { TRACE_FILE } from "../trace/events.ts";
import { STDIN } from "./convert.ts";
import { isNative, isReplay, storedTraces } from "./folder.ts";

/** `stored` is in the trace folder, `native` is in our format but elsewhere, and `foreign` has to be converted. */
export type Located = { kind: "stored" | "native" | "foreign"; id: string; path: string };

const MOST_LISTED = 5;

export function locate(dir: string, ref: string): Located {
  if (ref === "last") return lastRun(dir);
  if (ref === STDIN) return { kind: "foreign", id: ref, path: ref };
  const isName = ref === basename(ref) && !ref.startsWith(".") && ref !== "";
  if (isName && existsSync(join(dir, ref, TRACE_FILE))) return stored(dir, ref);
  if (existsSync(ref)) return atPath(dir, resolve(ref));

  const ids = storedTraces(dir).flatMap(({ id }) => (isName && id.startsWith(ref) ? [id] : []));
  const [only] = ids;
  if (only === undefined) {
    throw new UserError(
      `There is no run or file named "${ref}".`,
      `\`turnscope ls\` lists the runs in ${dir}; TURNSCOPE_DIR chooses another folder.`,
    );
  }
  if (ids.length === 1) return stored(dir, only);
  const listed = ids.slice(0, MOST_LISTED).join(", ") + (ids.length > MOST_LISTED ? ", …" : "");
  throw new UserError(`"${ref}" starts ${ids.length} runs: ${listed}.`, "Give more of the id.");
}

function stored(dir: string, id: string): Located {
  return { kind: "stored", id, path: join(dir, id, TRACE_FILE) };
}

function lastRun(dir: string): Located {
  const last = storedTraces(dir).find(({ path }) => !isReplay(path));
  if (last) return stored(dir, last.id);
  throw new UserError(`There are no runs in ${dir} yet.`, "Make one with `turnscope demo`, `run` or `record`.");
}

function atPath(dir: string, given: string): Located {
  const inside = join(given, TRACE_FILE);
  const path = statSync(given).isDirectory() && existsSync(inside) ? inside : given;
  const id = basename(path) === TRACE_FILE ? basename(dirname(path)) : basename(path);
  if (!isNative(path)) return { kind: "foreign", id, path };
  return { kind: path === stored(dir, id).path ? "stored" : "native", id, path };
}
