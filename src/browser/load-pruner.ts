import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { naive, type Pruner, state } from "../page/pruners.ts";
import { messageOf, UserError } from "../trace/errors.ts";

const SHAPE = "A pruner is a JavaScript module: `export default (snapshot, { budget }) => text`.";

/** `state`, `naive`, or the path of a module that exports the user's own. */
export async function loadPruner(name: string): Promise<Pruner> {
  if (name === "state") return state;
  if (name === "naive") return naive;
  if (!existsSync(name)) throw new UserError(`There is no pruner ${name}.`, "Give state, naive or the path of a file.");

  const exported: Record<string, unknown> = await import(pathToFileURL(resolve(name)).href).catch((error) => {
    throw new UserError(`The pruner ${name} did not load: ${messageOf(error)}`, SHAPE);
  });
  const functions = Object.values(exported).filter((value) => typeof value === "function");
  const prune = [exported.default, exported.prune, functions.length === 1 && functions[0]].find(
    (value) => typeof value === "function",
  );
  if (!prune) throw new UserError(`The pruner ${name} has no function as its default export.`, SHAPE);

  return (snapshot, options) => {
    let view: unknown;
    try {
      // It gets a copy: the snapshot itself is evidence, and is stored as it was taken.
      view = prune(structuredClone(snapshot), options);
    } catch (error) {
      throw new UserError(`The pruner ${name} threw: ${messageOf(error)}`, SHAPE);
    }
    if (typeof view === "string") return view;
    throw new UserError(`The pruner ${name} returned ${view instanceof Promise ? "a promise" : typeof view}.`, SHAPE);
  };
}
