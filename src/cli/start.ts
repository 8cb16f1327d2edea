#!/usr/bin/env node
/**
 * The `turnscope` program. Commands that only read a trace would spend most of their time loading code, so they run
 * from one script that V8 has compiled before. All others load the ordinary modules.
 */
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

/** Set by the build, which bundles these commands into `quick.js`. */
declare const QUICK_COMMANDS: string[];

function runCompiled(path: string, cachePath: string): void {
  const cachedData = unlessItFails(() => readFileSync(cachePath));
  const script = new Script(`(require, __filename) => {${readFileSync(path, "utf8")}\n}`, {
    filename: path,
    cachedData,
  });
  // Another version of Node rejects the cache. It is made at the end, to hold all that the command came to need.
  if (!cachedData || script.cachedDataRejected) {
    process.on("exit", () =>
      unlessItFails(() => {
        writeFileSync(`${cachePath}.${process.pid}`, script.createCachedData());
        renameSync(`${cachePath}.${process.pid}`, cachePath);
      }),
    );
  }
  script.runInThisContext()(require, path);
}

/** Without a cache, as in a read-only install, a command only starts more slowly. */
function unlessItFails<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

const [, , command = ""] = process.argv;
if (QUICK_COMMANDS.includes(command)) runCompiled(join(__dirname, "quick.js"), join(__dirname, `${command}.cache`));
else void import("./main.ts");
