/** What a source (agent, proxy, importer, replay) hands to the writer, which numbers, packs and redacts it. */
import type { EndEvent, Exchange, OutcomeEvent, RunEvent, ToolResult, TurnEvent, World } from "./events.ts";
import type { Input } from "./message.ts";

export type RunDraft = Omit<RunEvent, "type" | "version" | "id" | "pid">;

export type WorldDraft = Omit<World, "blob" | "screenshot"> & {
  /** JSON text for the kinds `snapshot` and `json`. */
  content?: string;
  /** PNG or JPEG. */
  screenshot?: Uint8Array;
};

export type TurnDraft = Omit<TurnEvent, "turn" | "input" | "world" | "http"> & {
  /** Passing the same message object again, unchanged, saves hashing it again. */
  input: Input;
  /**
   * The input is this many messages from the start of turn `previous` (or the latest), then `input.messages`.
   * It lets a source with a growing history do work only for what is new.
   */
  keep?: number;
  world?: WorldDraft;
  http?: Omit<Exchange, "request" | "requestBase"> & { request: string };
};

export type ResultDraft = ToolResult & { world?: WorldDraft };

/** Without `turn`, it belongs to the latest one. */
export type OutcomeDraft = Omit<OutcomeEvent, "turn" | "results"> & { turn?: number; results: ResultDraft[] };

export type Draft = TurnDraft | OutcomeDraft | EndEvent;
