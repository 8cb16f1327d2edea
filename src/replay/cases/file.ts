/** A case: one input, and what the model must or must not decide on it. People read and edit its file. */
import { existsSync, mkdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { parse, stringify } from "yaml";
import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { messageOf, UserError } from "../../trace/errors.ts";
import { readUserText } from "../../trace/files.ts";
import { Message, Params, Tool } from "../../trace/message.ts";
import { writeOut } from "../../trace/write-out.ts";
import { isObject } from "../../wire/json.ts";
import { describePattern, Pattern } from "./pattern.ts";

export const CASE_VERSION = 1;
const MARK = /(?:^|[{,])\s*["']?turnscopeCase["']?\s*:/m;
const HOW_TO_PIN = "Make a case with `turnscope pin RUN TURN --out FILE`.";

/** Strict, since a misspelt `avoid` would let everything pass. */
export const Case = z
  .strictObject({
    turnscopeCase: z.literal(CASE_VERSION),
    /** Where it came from, for people. */
    about: z.string().optional(),
    /** A good reply matches none of `avoid`, and all of `expect`. */
    avoid: z.array(Pattern).optional(),
    expect: z.array(Pattern).optional(),
    messages: z.array(z.strictObject({ ...Message.shape, text: z.string().default("") })).min(1),
    tools: z.array(Tool).optional(),
    params: Params.optional(),
  })
  .refine(({ avoid = [], expect = [] }) => avoid.length + expect.length > 0, "it needs `avoid` or `expect`");
export type Case = z.infer<typeof Case>;

/** `expects done; avoids click {"ref":"e7"}`. */
export function describeCase({ avoid = [], expect = [] }: Case): string {
  const list = (verb: string, patterns: Pattern[]) =>
    patterns.length > 0 ? [`${verb} ${patterns.map(describePattern).join(" and ")}`] : [];
  return [...list("expects", expect), ...list("avoids", avoid)].join("; ");
}

/** Not an error, since a model may call a tool that it was never offered. But a misspelt one would never be met. */
export function doubtsAbout({ avoid = [], expect = [], tools = [] }: Case): string[] {
  const isUnknown = (call: string) => tools.length > 0 && !tools.some(({ name }) => name === call);
  return [...avoid, ...expect].flatMap(({ call }) =>
    call && isUnknown(call) ? [`The case names ${call}, which is not among its tools.`] : [],
  );
}

/** A folder stands for the YAML and JSON files in it and below it. */
export function caseFiles(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const names = globSync("**/*.{yaml,yml,json}", { cwd: path, caseSensitiveMatch: false });
  if (names.length === 0) throw new UserError(`${path} holds no YAML or JSON file.`, HOW_TO_PIN);
  return names.sort().map((name) => join(path, name));
}

export function readCase(path: string): Case {
  const text = readUserText(path, "the case");
  const written = MARK.test(text) ? parsed(text, path) : undefined;
  if (!isObject(written)) throw new UserError(`${path} is not a case.`, HOW_TO_PIN);
  if (Number(written.turnscopeCase) > CASE_VERSION) {
    throw new UserError(`${path} was written by a later Turnscope.`, "Upgrade to test it.");
  }
  const { data, error } = Case.safeParse(written);
  if (data) return data;
  const faults = error.issues.slice(0, 3).map(({ path: at, message }) => `${toDotPath(at)} ${message}`.trim());
  throw new UserError(`The case ${path} is not valid: ${faults.join("; ")}.`, "Mend it, or pin the turn again.");
}

/** JSON is YAML too. */
function parsed(text: string, path: string): unknown {
  try {
    return parse(text, { logLevel: "error" });
  } catch (error) {
    const [reason] = messageOf(error).split(/:?\n/);
    throw new UserError(`The case ${path} is not valid: ${reason}.`, "Mend it, or pin the turn again.");
  }
}

/** As YAML if `path` ends so, which keeps a prompt's lines as lines; otherwise as JSON. It replaces only a case. */
export function writeCase(path: string, pinned: Case): void {
  const isTaken = existsSync(path) && statSync(path).isFile() && statSync(path).size > 0;
  if (isTaken && !MARK.test(readUserText(path, "the file"))) {
    throw new UserError(`${path} exists, and is not a case.`, "Give --out another path.");
  }
  const text = /\.ya?ml$/i.test(path)
    ? stringify(pinned, { lineWidth: 0, aliasDuplicateObjects: false })
    : `${JSON.stringify(pinned, null, 2)}\n`;
  try {
    mkdirSync(dirname(path), { recursive: true });
  } catch (error) {
    throw new UserError(`Cannot make the folder of ${path}: ${messageOf(error)}.`, "Give --out another path.");
  }
  writeOut([text], path);
}
