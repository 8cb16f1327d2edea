/** `record` and `proxy`: a proxy with a recorder behind it. They speak on stderr, since stdout is the agent's. */
import { basename, parse } from "node:path";
import type { Finding } from "../../analysis/report.ts";
import { type Exit, runChild } from "../../record/child.ts";
import { createPlayback, type Playback, type PlaybackTally } from "../../record/playback.ts";
import { startProxy } from "../../record/proxy.ts";
import type { RecordedRun, RunEnd } from "../../record/recorder.ts";
import { routesFrom } from "../../record/routes.ts";
import { startRecorderThread } from "../../record/thread.ts";
import { messageOf, UserError } from "../../trace/errors.ts";
import { traceDir } from "../../trace/files.ts";
import { counted } from "../../trace/text.ts";
import { onInterrupt } from "../keyboard.ts";
import { note, print, printJson, styled } from "../output.ts";
import type { RecordFlags } from "./commands.ts";

export type Recorded = {
  /** Null when nothing was stored. */
  run: string | null;
  path: string | null;
  turns: number;
  findings: Finding[];
  playback?: PlaybackTally;
};

export type Recording = {
  url: string;
  variables: Record<string, string>;
  run?: RecordedRun;
  /** Stops the proxy, and says on stderr what was recorded and found. */
  stop(end: RunEnd): Promise<Recorded>;
};

const CODE_OPTIONS = `These clients ignore the variables, and need the base URL in code:
  @google/generative-ai     getGenerativeModel({ model }, { baseUrl: process.env.GOOGLE_GEMINI_BASE_URL })
  @langchain/google-genai   new ChatGoogleGenerativeAI({ model, baseUrl: process.env.GOOGLE_GEMINI_BASE_URL })
  @ai-sdk/google            createGoogleGenerativeAI({ baseURL: process.env.GEMINI_API_BASE })
  @ai-sdk/groq              createGroq({ baseURL: process.env.GROQ_API_BASE })
  google-generativeai       genai.configure(transport="rest", client_options={"api_endpoint": os.environ["GOOGLE_GEMINI_BASE_URL"]})
If your code sets a base URL of its own, move it to the variable, such as OPENAI_BASE_URL: it becomes the upstream.`;

function warn(text: string): void {
  note(styled("yellow", `turnscope: ${text}`));
}

export async function startRecording(name: string, task: string | undefined, flags: RecordFlags): Promise<Recording> {
  const routes = routesFrom(process.env);
  const playback = await openPlayback(flags);
  const scenes = flags.browser ? (await import("../../record/observe.ts")).createSceneTaker(flags.browser) : undefined;

  // A plain playback would only store a copy of its recording, which would then be `last`.
  const isStored = !playback || playback.mayGoLive || scenes !== undefined;
  const header = { task, parent: playback && { run: playback.tally().run, turn: flags.liveFrom } };
  const recorder = isStored ? await startRecorderThread({ name, dir: traceDir(), header }, warn) : undefined;

  let calls = 0;
  const proxy = await startProxy({
    routes,
    port: flags.port,
    playback,
    look: scenes?.look,
    warn,
    onCall(capture) {
      calls++;
      recorder?.add(capture);
    },
  }).catch(async (error: unknown) => {
    await Promise.all([recorder?.close({ status: "failed" }), scenes?.close()]);
    throw error;
  });

  async function stop(end: RunEnd): Promise<Recorded> {
    await proxy.close();
    const [run] = await Promise.all([recorder?.close(end), scenes?.close()]);
    const tally = playback?.tally();
    if (tally) note(describeTally(tally));
    if (calls > 0 && scenes?.hasSeen === false) {
      warn(`No page was seen at ${flags.browser}. Start the agent's Chromium with --remote-debugging-port.`);
    }
    return {
      run: run?.id ?? null,
      path: run?.path ?? null,
      turns: calls,
      findings: await report(run),
      playback: tally,
    };
  }

  return { url: proxy.url, variables: proxy.variables, run: recorder?.run, stop };
}

/** Says how to point a client at the proxy, if none came. */
export function explainSilence({ turns, playback }: Recorded): void {
  if (turns > 0 || playback?.missed) return;
  warn("No model call came through the proxy, so nothing was recorded.");
  note(CODE_OPTIONS);
}

async function openPlayback({ playback, liveFrom }: RecordFlags): Promise<Playback | undefined> {
  if (playback !== undefined) return createPlayback(await (await import("../open.ts")).openRun(playback, {}), liveFrom);
  if (liveFrom === undefined) return undefined;
  throw new UserError("--live-from needs a recording to play back first.", "Add --playback RUN.");
}

function describeTally({ run, recorded, played, missed, live }: PlaybackTally): string {
  const parts = [`Played back ${played} of ${counted(recorded, "call")} from ${run}`];
  if (live > 0) parts.push(`${live} went live`);
  if (missed > 0) parts.push(`${missed} did not match`);
  return `${parts.join("; ")}.`;
}

/** The agent has had its run, and its exit code must come through even if ours cannot be read back. */
async function report(recorded: RecordedRun | undefined): Promise<Finding[]> {
  if (!recorded) return [];
  try {
    const [{ openStore }, { printFindings }] = await Promise.all([
      import("../../runs/store.ts"),
      import("../diagnose/check.ts"),
    ]);
    const run = await openStore(recorded.dir).open(recorded.id);
    const ref = recorded.dir === traceDir() ? run.id : run.path;
    note("\nRecorded ", styled("bold", run.id), `: ${counted(run.turnCount, "turn")}.`);
    printFindings(run.findings(), note);
    note(styled("dim", `Open it with: turnscope view ${ref}`));
    return run.findings();
  } catch (error) {
    warn(`Recorded ${recorded.path}, but could not check it: ${messageOf(error)}`);
    return [];
  }
}

export async function proxy(flags: RecordFlags): Promise<void> {
  const { url, variables, run, stop } = await startRecording("proxy", undefined, flags);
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
