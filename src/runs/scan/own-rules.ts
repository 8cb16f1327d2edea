import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Rule } from "../../analysis/rule.ts";
import { checkRules } from "../../analysis/rules/table.ts";
import { messageOf, UserError } from "../../trace/errors.ts";

/** The rules that a user's module exports as its default: one, or a list. */
export async function loadRules(path: string): Promise<Rule[]> {
  if (!existsSync(path))
    throw new UserError(`There is no file ${path}.`, "Give --rules the path of a JavaScript module.");
  const exported: { default?: unknown } = await import(pathToFileURL(resolve(path)).href).catch((error) => {
    throw new UserError(
      `The rules in ${path} did not load: ${messageOf(error)}`,
      "It must be a module that Node can import.",
    );
  });
  return checkRules([exported.default].flat(), `The default export of ${path}`);
}
