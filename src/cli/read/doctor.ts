import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { findBrowser } from "../../browser/find.ts";
import { checkModel } from "../../model/listing.ts";
import { DEFAULT_PROVIDERS, providersWithKeys, resolveModels } from "../../model/models.ts";
import { sqliteVersion } from "../../trace/database.ts";
import { messageOf, UserError } from "../../trace/errors.ts";
import { traceDir } from "../../trace/files.ts";
import type { JsonFlag } from "../arguments.ts";
import { print, printJson, styled } from "../output.ts";

/** `absent` is something optional that is not set up, and is no failure. */
type Finding = { status: "ok" | "absent" | "failed"; message: string; cure?: string };
type Check = [name: string, check: () => Finding | Promise<Finding>];

const MARKS = { ok: styled("green", "ok    "), absent: styled("yellow", "absent"), failed: styled("red", "failed") };

export async function doctor({ json, model }: JsonFlag & { model?: string }): Promise<void> {
  const checks: Check[] = [
    ["node", checkNode],
    ["sqlite", () => ({ status: "ok", message: `SQLite ${sqliteVersion()}` })],
    ["traces", checkFolder],
    ["browser", checkBrowser],
    ...(model?.split(",").map((spec): Check => [spec, () => checkSpec(spec)]) ?? defaultModelChecks()),
  ];
  const results = await Promise.all(checks.map(async ([name, check]) => ({ name, ...(await outcomeOf(check)) })));
  const ok = results.every(({ status }) => status !== "failed");
  process.exitCode = ok ? 0 : 2;
  if (json) return printJson({ ok, checks: results });
  for (const { name, status, message, cure } of results) {
    print(MARKS[status], "  ", styled("bold", name.padEnd(8)), " ", message);
    if (cure) print(" ".repeat(17), styled("dim", cure));
  }
}

async function outcomeOf(check: Check[1]): Promise<Finding> {
  try {
    return await check();
  } catch (error) {
    return { status: "failed", message: messageOf(error), cure: error instanceof UserError ? error.cure : undefined };
  }
}

function checkNode(): Finding {
  const message = `Node ${process.versions.node}`;
  if (Number.parseInt(process.versions.node, 10) >= 20) return { status: "ok", message };
  return { status: "failed", message, cure: "Install Node 20 or later." };
}

function checkFolder(): Finding {
  const dir = traceDir();
  let nearest = dir;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  try {
    // The trailing dot makes this fail for a file that stands where a folder should.
    accessSync(`${nearest}/.`, constants.W_OK);
    return { status: "ok", message: dir };
  } catch {
    return {
      status: "failed",
      message: `Cannot write to ${dir}.`,
      cure: "Set TURNSCOPE_DIR to a folder that you can write to.",
    };
  }
}

async function checkBrowser(): Promise<Finding> {
  const path = await findBrowser();
  if (path) return { status: "ok", message: path };
  const cure = "The first `run`, `look` or `demo` installs one; or set TURNSCOPE_BROWSER to yours.";
  return { status: "absent", message: "No Chromium, Chrome or Edge was found.", cure };
}

function defaultModelChecks(): Check[] {
  return DEFAULT_PROVIDERS.map(({ name: provider, keyVariables, keyPage }) => {
    const cure = `Get a key at ${keyPage} and put it in .env. Without one, use --model offline.`;
    const absent: Finding = { status: "absent", message: `${keyVariables[0]} is not set.`, cure };
    return [provider, () => (providersWithKeys().includes(provider) ? checkSpec(provider) : absent)];
  });
}

async function checkSpec(spec: string): Promise<Finding> {
  const [model] = resolveModels(spec);
  if (!model) throw new UserError(`"${spec}" names no model.`);
  const { ok, message, cure } = await checkModel(model);
  return { status: ok ? "ok" : "failed", message, cure };
}
