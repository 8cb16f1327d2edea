/** `run` and `fork`: flags to options, a line for each turn, and Ctrl-C as an orderly end. */
import { prepareFork } from "../../agent/fork.ts";
import type { AgentHooks, AgentResult, AgentSettings } from "../../agent/options.ts";
import { runAgent } from "../../agent/run-agent.ts";
import { UserError } from "../../trace/errors.ts";
import { readUserText } from "../../trace/files.ts";
import type { JsonFlag, RunFlags } from "../arguments.ts";
import { askToRedo, onInterrupt } from "../keyboard.ts";
import { openRun } from "../open.ts";
import { note, print, printJson } from "../output.ts";
import { createAgentPrinter, printResult } from "./agent-output.ts";
import { joinHooks } from "./call-output.ts";

export type AgentFlags = JsonFlag &
  Omit<AgentSettings, "maxSeconds" | "allowHosts" | "uploads" | "secrets"> & {
    maxTime?: number;
    allowHost?: string[];
    upload?: string[];
    secret?: string[];
    watch?: boolean;
  };

export function run(task: string, flags: AgentFlags & { url: string }): Promise<void> {
  const options = { ...settingsOf(flags), task, url: flags.url };
  return drive(flags, (hooks) => runAgent({ ...options, ...hooks }));
}

export function settingsOf({
  system,
  maxTime,
  allowHost,
  upload,
  secret = [],
  ...sameName
}: AgentFlags): AgentSettings {
  return {
    ...sameName,
    system: system === undefined ? undefined : readUserText(system, "the system prompt"),
    maxSeconds: maxTime,
    allowHosts: allowHost,
    uploads: upload,
    secrets: Object.fromEntries(secret.map((name) => [name, secretNamed(name)])),
  };
}

function secretNamed(name: string): string {
  const value = process.env[name];
  if (value) return value;
  // Anything that does not look like a variable's name may be the secret itself, given by mistake.
  const variable = /^[A-Z][A-Z\d_]*$/.test(name) ? name : "that --secret names";
  throw new UserError(
    `The variable ${variable} is not set.`,
    "Set it in the environment or in .env, and give --secret its name.",
  );
}

export async function drive(
  { json, watch, signal }: AgentFlags,
  start: (hooks: AgentHooks) => Promise<AgentResult>,
): Promise<void> {
  const interrupt = new AbortController();
  const stopListening = onInterrupt(() => interrupt.abort());
  const page = watch ? await (await import("../view/watch.ts")).startWatching() : undefined;
  try {
    const printer = createAgentPrinter(json ? note : print, signal);
    const result = await start(joinHooks({ ...printer, abort: interrupt.signal }, page?.hooks));
    page?.end();
    if (json) printJson(result);
    else printResult(result);
    process.exitCode = result.status === "done" ? 0 : 1;
    await page?.linger(interrupt.signal, Boolean(json));
  } catch (error) {
    page?.end(error);
    throw error;
  } finally {
    stopListening();
    await page?.close();
  }
}

type ForkFlags = AgentFlags & RunFlags & { from: number; url?: string; yes?: boolean };

export async function fork(ref: string, flags: ForkFlags): Promise<void> {
  const source = await openRun(ref, flags);
  const { url, signal, redone, start } = prepareFork(source, flags.from, { ...settingsOf(flags), url: flags.url });
  const actions = redone.filter(({ outcome }) => outcome?.effect).length;
  await askToRedo(actions, url, flags.yes);
  await drive({ ...flags, signal }, start);
}
