/** `turnscope record -- COMMAND`. The command owns stdout, so all our words go to stderr. */
import { basename, parse } from "node:path";
import { type Exit, runChild } from "../record/child.ts";
import type { RunEnd } from "../record/recorder.ts";
import type { RecordFlags } from "./commands/record.ts";
import { printJson } from "./output.ts";
import { explainSilence, startRecording } from "./recording.ts";

const SCRIPT = /^[\w./\\:-]+\.(?:py|[cm]?[jt]sx?|rb|sh|go|php|jar)$/;
const INTERRUPTIONS = new Set(["SIGINT", "SIGTERM", "SIGHUP"]);

export async function record(words: string[], shellEnv: NodeJS.ProcessEnv, flags: RecordFlags): Promise<void> {
  // The other arguments are not stored, since any of them may be a key.
  const program = basename(words[0] ?? "");
  const script = words.slice(1).find((word) => SCRIPT.test(word));
  const task = script ? `${program} ${basename(script)}` : program;
  const recording = await startRecording(parse(script ?? program).name, task, flags);

  const env = { ...shellEnv, ...recording.variables, ...bypassingHttpProxy(shellEnv) };
  const exit = await runChild(words, { env, stdout: flags.json ? process.stderr : process.stdout }).catch(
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
