/** `record` and `proxy`. They speak on stderr, since stdout is the agent's. */
import { basename, parse } from "node:path";
import { type Exit, runChild } from "../../record/child.ts";
import { type Surroundings, withoutDetours } from "../../record/detours.ts";
import { launcherFor } from "../../record/launchers.ts";
import type { RunEnd } from "../../record/recorder.ts";
import { type Route, routesFrom } from "../../record/routes.ts";
import { onInterrupt } from "../keyboard.ts";
import { note, print, printJson } from "../output.ts";
import { explainSilence, type RecordFlags, startSession, warn } from "./session.ts";

function safeRoutes(around: Omit<Surroundings, "env">): Route[] {
  const { routes, warnings } = withoutDetours(routesFrom(process.env), { ...around, env: process.env });
  warnings.forEach(warn);
  return routes;
}

export async function proxy(shellEnv: NodeJS.ProcessEnv, flags: RecordFlags): Promise<void> {
  const { url, variables, run, stop } = await startSession({ name: "proxy", routes: safeRoutes({ shellEnv }) }, flags);
  const interrupted = new Promise<void>(onInterrupt);

  note(run ? `Recording to ${run.id} through ${url}.` : `Listening on ${url}.`);
  note("Set these variables where your agent runs, and press Ctrl-C here when it is done.");
  if (flags.json) printJson({ url, variables, run: run?.id ?? null, path: run?.path ?? null });
  else
    print(
      Object.entries(variables)
        .map(([name, value]) => `export ${name}=${value}`)
        .join("\n"),
    );

  await interrupted;
  const recorded = await stop({ status: "done" });
  explainSilence(recorded);
  if (recorded.playback?.missed) process.exitCode = 1;
}

const SCRIPT = /^[\w./\\:-]+\.(?:py|[cm]?[jt]sx?|rb|sh|go|php|jar)$/;
const INTERRUPTIONS = new Set(["SIGINT", "SIGTERM", "SIGHUP"]);

export async function record(words: string[], shellEnv: NodeJS.ProcessEnv, flags: RecordFlags): Promise<void> {
  // The other arguments are not stored, since any of them may be a key.
  const program = basename(words[0] ?? "");
  const script = words.slice(1).find((word) => SCRIPT.test(word));
  const command = script ? `${program} ${basename(script)}` : program;
  const launcher = launcherFor(words, shellEnv, routesFrom(process.env));
  const routes = safeRoutes({ shellEnv, script, envFiles: launcher?.envFiles });
  if (launcher?.warning) warn(launcher.warning);
  if (launcher?.route) routes.push(launcher.route);
  const recording = await startSession({ name: parse(script ?? program).name, command, routes }, flags);

  const added = launcher?.flags?.(recording.url + launcher.route?.prefix) ?? [];
  const launched = words.toSpliced((launcher?.at ?? 0) + 1, 0, ...added);
  const env = { ...shellEnv, ...recording.variables, ...launcher?.env, ...bypassingHttpProxy(shellEnv) };
  const exit = await runChild(launched, { env, stdout: flags.json ? process.stderr : process.stdout }).catch(
    async (error: unknown) => {
      await recording.stop({ status: "failed" });
      throw error;
    },
  );

  const recorded = await recording.stop(endOf(exit));
  explainSilence(recorded);
  // An agent that swallows errors must not turn a failed playback into a pass.
  process.exitCode = exit.code || (recorded.playback?.missed ? 1 : 0);
  if (flags.json) printJson({ ...recorded, exitCode: exit.code });
}

/** Behind an HTTP proxy, many clients would send it even their requests for loopback. */
function bypassingHttpProxy(env: NodeJS.ProcessEnv): Record<string, string> {
  const isBehindOne = Object.keys(env).some((name) => /^(?:https?|all)_proxy$/i.test(name));
  const exempt = env.no_proxy || env.NO_PROXY;
  if (!isBehindOne || exempt === "*") return {};
  const hosts = exempt ? `${exempt},127.0.0.1` : "127.0.0.1";
  return { NO_PROXY: hosts, no_proxy: hosts };
}

function endOf({ code, signal }: Exit): RunEnd {
  if (code === 0) return { status: "done" };
  const reason = signal ? `The command was ended by ${signal}.` : `The command exited with code ${code}.`;
  // 130 is how a program that handles Ctrl-C itself reports it.
  return { status: code === 130 || INTERRUPTIONS.has(signal ?? "") ? "cancelled" : "failed", reason };
}
