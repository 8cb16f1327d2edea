/** Sets a run up, and sees that it ends in good order whatever happens: recorded, with its browser closed. */
import { basename, dirname, join } from "node:path";
import { createGuard } from "../analysis/repetition/guard.ts";
import { loadPruner } from "../browser/load-pruner.ts";
import { BrowserGone, type BrowserOptions, openBrowser, type Session } from "../browser/session.ts";
import { createChain } from "../model/chain.ts";
import { resolveModels } from "../model/models.ts";
import { DEFAULT_BUDGET } from "../page/pruners.ts";
import { whyStale } from "../page/stale.ts";
import { SYSTEM_PROMPT } from "../prompt/system.ts";
import type { Draft, RunDraft } from "../trace/draft.ts";
import { messageOf, UserError } from "../trace/errors.ts";
import { traceDir } from "../trace/files.ts";
import { counted } from "../trace/text.ts";
import { createRun, type RunWriter } from "../trace/writer.ts";
import { type Agent, type Ending, runLoop } from "./loop.ts";
import type { AgentOptions, AgentResult } from "./options.ts";
import { offeredTools } from "./tools.ts";

/** What makes a run a fork: where it comes from, and its hold on the parts that must follow the recording. */
export type Lineage = { parent: RunDraft["parent"]; adapt(agent: Agent): Agent };

const DEFAULT_MAX_TURNS = 50;

/** Runs a task in a real Chromium, and records it. Rejects only for bad input or set-up. */
export function runAgent(options: AgentOptions): Promise<AgentResult> {
  return startRun(options);
}

export async function startRun(options: AgentOptions, lineage?: Lineage): Promise<AgentResult> {
  const {
    url,
    secrets = {},
    dir = traceDir(),
    budget = DEFAULT_BUDGET,
    signal = true,
    guard = true,
    vision = false,
  } = options;
  const { maxTurns = DEFAULT_MAX_TURNS, maxTokens, maxSeconds, allowHosts, pruner: chosen = "state" } = options;
  if (options.task.trim() === "") throw new UserError("The task is empty.", "Say what the agent should do.");
  const task = withPlaceholders(options.task, secrets);
  const models = resolveModels(options.model);
  const prune = typeof chosen === "string" ? await loadPruner(chosen) : chosen;
  const pruner = typeof chosen === "string" ? basename(chosen) : chosen.name || "custom";

  const header: RunDraft = {
    timestamp: new Date().toISOString(),
    source: "agent",
    task,
    url,
    model: models.map(({ name }) => name).join(","),
    fidelity: "exact",
    parent: lineage?.parent,
    options: { pruner, budget, signal, guard, vision, maxTurns, maxTokens, maxSeconds, allowHosts },
  };
  const writer = createRun(options.name ?? task, header, { dir, secrets: Object.values(secrets) });
  const chain = createChain(models);
  let turns = 0;

  function record<D extends Draft>(draft: D) {
    const event = writer.append(draft);
    if (draft.type === "turn") turns++;
    options.onEvent?.(event);
    return event;
  }

  function end(ending: Ending): AgentResult {
    const { status, answer = null, reason } = record({ type: "end", timestamp: new Date().toISOString(), ...ending });
    return { run: writer.id, path: writer.path, status, turns, answer, reason };
  }

  const session = await openUnlessStopped(options, writer);
  if (!session) {
    const result = end(endingOnAbort(options));
    writer.close();
    return result;
  }
  const { abort, release } = stopSignal(options);
  const agent: Agent = {
    task: task + offersOf(options),
    system: options.system ?? SYSTEM_PROMPT,
    tools: offeredTools({
      canUpload: Boolean(options.uploads?.length),
      canLook: !vision && models.some(({ readsImages }) => readsImages),
    }),
    pruner: { name: pruner, prune: (snapshot) => prune(snapshot, { budget }) },
    signal,
    vision,
    guard: guard ? createGuard() : undefined,
    limits: { maxTurns, maxTokens },
    session,
    abort,
    whyStale,
    ask: (input) => chain.ask(input, { abort, onStatus: options.onStatus, onAttempt: options.onAttempt }),
    record,
  };

  try {
    options.onStart?.({ run: writer.id, path: writer.path });
    if (options.onFrame) session.onFrame(options.onFrame);
    const ending = await Promise.race([runLoop(lineage?.adapt(agent) ?? agent), stopped(abort)]).catch(
      (error: unknown): Ending => {
        if (abort.aborted) return endingOnAbort(options);
        if (error instanceof BrowserGone) return { status: "failed", reason: error.message };
        end({ status: "failed", reason: messageOf(error) });
        throw error;
      },
    );
    return end(ending);
  } finally {
    release();
    writer.close();
    await session.close();
  }
}

/** Undefined when the caller cancels first. A browser that is still being installed is not waited for. */
function openUnlessStopped(options: AgentOptions, writer: RunWriter): Promise<Session | undefined> {
  const { abort = new AbortController().signal } = options;
  if (abort.aborted) return Promise.resolve(undefined);
  return Promise.race([openSession(options, writer), stopped(abort)]).catch((error: unknown) =>
    abort.aborted ? undefined : Promise.reject(error),
  );
}

/** A run whose page failed to open has nothing to show, so it is not kept. */
export async function openSession(options: BrowserOptions, writer: RunWriter): Promise<Session> {
  const downloadDir = join(dirname(writer.path), "downloads");
  try {
    return await openBrowser({ ...options, downloadDir, onSecret: writer.addSecret });
  } catch (error) {
    if (!options.abort?.aborted) writer.discard();
    throw error;
  }
}

function withPlaceholders(task: string, secrets: Record<string, string>): string {
  return Object.entries(secrets).reduce(
    (text, [name, value]) => (value ? text.replaceAll(value, `{{${name}}}`) : text),
    task,
  );
}

/** Tells the model of the secrets and files that it may use. */
function offersOf({ secrets = {}, uploads = [] }: AgentOptions): string {
  const placeholders = Object.keys(secrets).map((name) => `{{${name}}}`);
  return [
    placeholders.length > 0 ? `\n\nSecrets that you may type, written just so: ${placeholders.join(", ")}` : "",
    uploads.length > 0 ? `\n\nFiles that you may upload: ${uploads.map((path) => basename(path)).join(", ")}` : "",
  ].join("");
}

/** Aborts when the caller cancels or the time is up. */
function stopSignal({ abort, maxSeconds }: AgentOptions): { abort: AbortSignal; release(): void } {
  const controller = new AbortController();
  const stop = () => controller.abort();
  const timer = maxSeconds === undefined ? undefined : setTimeout(stop, Math.min(maxSeconds * 1000, 2 ** 31 - 1));
  if (abort?.aborted) stop();
  abort?.addEventListener("abort", stop);
  return {
    abort: controller.signal,
    release() {
      clearTimeout(timer);
      abort?.removeEventListener("abort", stop);
    },
  };
}

// Long enough for a cancelled model call to be recorded, and too short to wait for a slow action.
const GRACE_MS = 200;

function stopped(abort: AbortSignal): Promise<never> {
  return new Promise((_, reject) => abort.addEventListener("abort", () => setTimeout(reject, GRACE_MS, abort.reason)));
}

function endingOnAbort({ abort, maxSeconds = 0 }: AgentOptions): Ending {
  if (abort?.aborted) return { status: "cancelled", reason: "Stopped by the user." };
  return { status: "limit", reason: `Reached the limit of ${counted(maxSeconds, "second")} (--max-time).` };
}
