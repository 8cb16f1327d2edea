import type { CallStatus } from "../model/chain.ts";
import type { Pruner } from "../page/pruners.ts";
import type { Attempt, EndEvent, TraceEvent } from "../trace/events.ts";

export type AgentOptions = AgentSettings &
  AgentHooks & {
    task: string;
    /** The page to start on. */
    url: string;
  };

export type AgentSettings = {
  /** A fallback chain, such as `gemini,groq`. By default, the providers whose keys are set. */
  model?: string;
  /** The trace folder. By default `TURNSCOPE_DIR`, or `./traces`. */
  dir?: string;
  /** What the run's id starts with. By default, the first words of the task. */
  name?: string;

  /** `state` (the default), `naive`, the path of a module, or a function. */
  pruner?: string | Pruner;
  /** The size of the page view, in tokens. */
  budget?: number;
  /** False leaves the CHANGED or UNCHANGED line out of the prompt. */
  signal?: boolean;
  /** False turns the repetition guard off. */
  guard?: boolean;
  /** The text of a system prompt, in place of ours. */
  system?: string;
  /** Also send a screenshot each turn, to models that take images. */
  vision?: boolean;

  maxTurns?: number;
  maxTokens?: number;
  maxSeconds?: number;

  headed?: boolean;
  /** The path of a Playwright storage state: cookies and local storage. */
  storageState?: string;
  /** Drive the Chromium that listens at this address instead of launching one. */
  cdp?: string;
  /** When given, the only hosts that the agent may visit, besides that of `url`. */
  allowHosts?: string[];
  /** The paths of the only files that it may upload. */
  uploads?: string[];
  /** Values that it may type as `{{NAME}}`, and that reach neither the model nor the trace. */
  secrets?: Record<string, string>;
};

export type AgentHooks = {
  /** Ends the run as `cancelled`. */
  abort?: AbortSignal;
  /** Called once the page is open, before the first turn. */
  onStart?(started: { run: string; path: string }): void;
  /** Each event as it was stored, and so with secrets removed. */
  onEvent?(event: TraceEvent): void;
  /** What a model call has just begun to do: an attempt, or a wait before one. */
  onStatus?(status: CallStatus): void;
  /** Each try at a model call, before any wait that follows it. */
  onAttempt?(attempt: Attempt): void;
  /** The browser's picture, as it changes. */
  onFrame?(jpeg: Buffer): void;
  /** Word of anything slow, such as installing a browser. */
  onNote?(line: string): void;
};

export type AgentResult = {
  /** The run's id. */
  run: string;
  /** Its JSONL file. */
  path: string;
  status: EndEvent["status"];
  turns: number;
  answer: string | null;
  /** Why it ended, unless it is done. */
  reason?: string;
};
