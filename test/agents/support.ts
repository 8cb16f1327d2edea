import { exec, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { upstream } from "../record/support.ts";
import { BIN } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { KEY } from "./provider.ts";

export const installed = (path: string) => join(import.meta.dirname, ".installed", path);

const QUIET = {
  DO_NOT_TRACK: "1",
  ANONYMIZED_TELEMETRY: "false",
  BROWSER_USE_CLOUD_SYNC: "false",
  BROWSER_USE_VERSION_CHECK: "false",
  LITELLM_LOCAL_MODEL_COST_MAP: "True",
  OPENAI_AGENTS_DISABLE_TRACING: "1",
  AWS_EC2_METADATA_DISABLED: "true",
  METADATA_SERVER_DETECTION: "none",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  OPENCODE_DISABLE_AUTOUPDATE: "1",
  OPENCODE_DISABLE_MODELS_FETCH: "1",
  OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
};

export const CODEX_SETTINGS = {
  "home/.codex/config.toml": "[analytics]\nenabled = false\n[features]\nplugins = false\n",
};
export const GEMINI_SETTINGS = { "home/.gemini/settings.json": '{ "privacy": { "usageStatisticsEnabled": false } }' };

/**
 * A scratch home and project with an environment of their own. A proxy that refuses all keeps traffic on loopback.
 * `setUp` is a shell command, run there before each of Turnscope's.
 */
export async function sandbox(settings: Record<string, string>, files: Record<string, string> = {}, setUp = "") {
  const root = tempFolder();
  const [home, project, traces] = ["home", "project", "traces"].map((name) => join(root, name));
  symlinkSync(installed("node/node_modules"), join(root, "node_modules"));
  // The agents get a newer Node than the one that SQLite was built for.
  writeFileSync(join(root, "turnscope"), `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`, { mode: 0o755 });

  const wall = await upstream((response) => response.writeHead(403).end());
  wall.server.on("connect", (_, socket) => socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n"));
  const proxies = { http_proxy: wall.url, https_proxy: wall.url, no_proxy: "127.0.0.1,localhost" };
  const env = {
    PATH: [root, installed("node/node_modules/.bin"), installed("tools/bin"), "/usr/bin", "/bin"].join(delimiter),
    ...{ HOME: home, TURNSCOPE_DIR: traces, OPENAI_API_KEY: KEY, ...QUIET, ...proxies, ...settings },
    ...Object.fromEntries(Object.entries(proxies).map(([name, value]) => [name.toUpperCase(), value])),
  };

  /** Each command starts from the same files, as a playback needs. */
  function reset() {
    for (const folder of [home, project]) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    for (const [path, content] of Object.entries({
      "home/.keep": "",
      "project/stock.txt": "17 in stock\n",
      ...files,
    })) {
      mkdirSync(join(root, path, ".."), { recursive: true });
      writeFileSync(join(root, path), content);
    }
  }

  /** Runs Turnscope with `--json`. */
  async function turnscope(command: string, ...args: string[]) {
    reset();
    if (setUp) await promisify(exec)(setUp, { cwd: project, env });
    const child = spawn(process.execPath, [BIN, command, "--json", ...args], {
      cwd: project,
      env,
      stdio: ["ignore", "pipe", "pipe"],
    });
    onTestFinished(() => void child.kill());
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    if (stdout === "") throw new Error(`Nothing printed; exit ${code}: ${stderr}`);
    return { ...JSON.parse(stdout), code, stderr };
  }

  /** A Node program is put where it finds the installed packages. */
  function node(name: string) {
    copyFileSync(join(import.meta.dirname, "programs", name), join(root, name));
    return ["node", join(root, name)];
  }

  return { turnscope, node, traces, home, wall: wall.url };
}

export function python(environment: string, name: string) {
  return [installed(`${environment}/bin/python`), join(import.meta.dirname, "programs", name)];
}
