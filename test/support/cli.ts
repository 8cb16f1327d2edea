import { spawn } from "node:child_process";
import { join } from "node:path";
import { tempFolder } from "./folders.ts";

export const BIN = join(import.meta.dirname, "../../dist/bin/turnscope.js");

type Options = { env?: Record<string, string>; stdin?: string | Buffer };

/** The built program, with a working folder and a trace folder of its own. */
export function workspace(shared: Options = {}) {
  const cwd = tempFolder();
  const dir = join(cwd, "traces");

  function start(args: string[], { env, stdin }: Options = {}) {
    const child = spawn(process.execPath, [BIN, ...args], { cwd, env: { ...process.env, ...shared.env, ...env } });
    child.stdin.on("error", () => {}).end(stdin);
    const output = { stdout: "", stderr: "" };
    child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
    const finished = new Promise<typeof output & { code: number | null }>((resolve) =>
      child.on("close", (code) => resolve({ ...output, code })),
    );
    return { child, output, finished };
  }

  const run = (args: string[], options?: Options) => start(args, options).finished;

  async function json(args: string[], options?: Options) {
    const result = await run([...args, "--json"], options);
    if (result.stdout === "") throw new Error(`Nothing printed; exit ${result.code}: ${result.stderr}`);
    return { ...result, json: JSON.parse(result.stdout) };
  }

  return { cwd, dir, start, run, json };
}
