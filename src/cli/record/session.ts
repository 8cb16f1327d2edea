/** A proxy with a recorder behind it, and what it says when it stops. */
import type { Finding } from "../../analysis/report.ts";
import { createPlayback, type Playback, type PlaybackTally } from "../../record/playback.ts";
import { startProxy } from "../../record/proxy.ts";
import type { RecordedRun, RunEnd } from "../../record/recorder.ts";
import type { Route } from "../../record/routes.ts";
import { type RecorderThread, startRecorderThread } from "../../record/thread.ts";
import { messageOf, UserError } from "../../trace/errors.ts";
import { traceDir } from "../../trace/files.ts";
import { counted } from "../../trace/text.ts";
import type { JsonFlag } from "../arguments.ts";
import { note, styled } from "../output.ts";

export type RecordFlags = JsonFlag & {
  browser?: string;
  playback?: string;
  masked?: boolean;
  loose?: boolean;
  liveFrom?: number;
  port?: number;
};

export type SessionOptions = {
  /** What the run's id is made from. */
  name: string;
  /** The one agent that is recorded, if we start it. */
  command?: string;
  routes: Route[];
};

export type Recorded = {
  /** Null when nothing was stored. */
  run: string | null;
  path: string | null;
  turns: number;
  findings: Finding[];
  playback?: PlaybackTally;
  /** The calls that were passed on and not stored, counted by their kind and path. */
  unstored: Record<string, number>;
};

export type Session = {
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
If your code sets a base URL of its own, move it to the variable, such as OPENAI_BASE_URL: it becomes the upstream.
For Azure, that variable is AZURE_OPENAI_ENDPOINT, and for Bedrock AWS_ENDPOINT_URL_BEDROCK_RUNTIME.
boto3 sends AWS_BEARER_TOKEN_BEDROCK over HTTPS alone, and so cannot be recorded with it.`;

export function warn(text: string): void {
  note(styled("yellow", `turnscope: ${text}`));
}

export async function startSession({ name, command, routes }: SessionOptions, flags: RecordFlags): Promise<Session> {
  const playback = await openPlayback(flags);
  const scenes = flags.browser ? (await import("../../record/observe.ts")).createSceneTaker(flags.browser) : undefined;

  // A plain playback would only store a copy of its recording, which would then be `last`.
  const isStored = !playback || playback.mayGoLive || flags.loose || scenes !== undefined;
  const parent = playback && { run: playback.tally().run, turn: flags.liveFrom };
  const header = { task: command, parent, options: command ? { command } : undefined };
  const options = { name, dir: traceDir(), header, readsTask: command !== undefined };
  const recorder = isStored ? await startRecorderThread(options, warn) : undefined;

  let calls = 0;
  const proxy = await startProxy({
    routes,
    port: flags.port,
    playback,
    room: recorder?.room,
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
    const [run] = await Promise.all([recorder && finishWriting(recorder, end), scenes?.close()]);
    const tally = playback?.tally();
    if (tally) note(describeTally(tally));
    if (calls > 0 && scenes?.hasSeen === false) {
      warn(
        `No page was seen at ${flags.browser}. Start the agent's Chromium with --remote-debugging-port, and a --user-data-dir of its own.`,
      );
    }
    const unstored = [...proxy.unstored].map(([kind, count]) => `${kind} (${count})`);
    if (unstored.length > 0) warn(`Passed on, but not stored, as Turnscope cannot read them: ${listed(unstored)}.`);
    const findings = await report(run, calls);
    if (flags.loose && findings.some(({ kind }) => kind === "loop")) {
      note("The replies were the recording's, so its loop stays whatever the prompts now say. Only its cause is news.");
    }
    return {
      run: run?.id ?? null,
      path: run?.path ?? null,
      turns: calls,
      findings,
      playback: tally,
      unstored: Object.fromEntries(proxy.unstored),
    };
  }

  return { url: proxy.url, variables: proxy.variables, run: recorder?.run, stop };
}

function listed(names: string[]): string {
  return [...names.slice(0, 5), ...(names.length > 5 ? [`and ${names.length - 5} more`] : [])].join(", ");
}

async function finishWriting(recorder: RecorderThread, end: RunEnd): Promise<RecordedRun | undefined> {
  const notice = setTimeout(() => {
    if (recorder.backlog > 0) note(`Writing the last ${counted(recorder.backlog, "call")}, which a kill would lose…`);
  }, 250);
  return recorder.close(end).finally(() => clearTimeout(notice));
}

/** Says how to point a client at the proxy, if none came. */
export function explainSilence({ turns, playback, unstored }: Recorded): void {
  if (turns > 0 || playback?.missed) return;
  warn("No model call came through the proxy, so nothing was recorded.");
  if (Object.keys(unstored).length === 0) note(CODE_OPTIONS);
}

async function openPlayback({ playback, liveFrom, masked, loose }: RecordFlags): Promise<Playback | undefined> {
  if (playback !== undefined) {
    const run = await (await import("../open.ts")).openRun(playback, {});
    return createPlayback(run, { liveFrom, matching: loose ? "loose" : masked ? "masked" : "exact" });
  }
  const flag = (liveFrom && "--live-from") || (masked && "--masked") || (loose && "--loose");
  if (flag) throw new UserError(`${flag} needs a recording to play back first.`, "Add --playback RUN.");
  return undefined;
}

function describeTally({ run, recorded, played, missed, live }: PlaybackTally): string {
  const parts = [`Played back ${played} of ${counted(recorded, "call")} from ${run}`];
  if (live > 0) parts.push(`${live} went live`);
  if (missed > 0) parts.push(`${missed} did not match`);
  return `${parts.join("; ")}.`;
}

const SLOW_TO_CHECK = 1000;

/** The agent has had its run, and its exit code must come through even if ours cannot be read back. */
async function report(recorded: RecordedRun | undefined, turns: number): Promise<Finding[]> {
  if (!recorded) return [];
  try {
    const [{ openStore }, { printFindings }] = await Promise.all([
      import("../../runs/store.ts"),
      import("../diagnose/check.ts"),
    ]);
    if (turns > SLOW_TO_CHECK) note(`All is on disk. Checking ${counted(turns, "turn")}…`);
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
