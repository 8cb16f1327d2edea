/** The lines of `llm_calls.jsonl`. Stored traces must open forever: add optional fields, change none. */
import * as z from "zod";
import { type Input, Message, Params, Reply, Tool, Usage } from "./message.ts";

export const FORMAT_VERSION = 2;
export const TRACE_FILE = "llm_calls.jsonl";

const count = z.number().int().nonnegative();
const ordinal = z.number().int().positive();

export const RunEvent = z.object({
  type: z.literal("run"),
  version: ordinal,
  id: z.string(),
  timestamp: z.string().optional(),
  source: z.enum(["agent", "record", "import", "replay"]),
  /** For an import, the format that it was read from. */
  format: z.string().optional(),
  task: z.string().optional(),
  /** What a benchmark calls the task, the same in every run of it. */
  taskId: z.string().optional(),
  url: z.string().optional(),
  /** The models that were asked for; each turn says which one answered. */
  model: z.string().optional(),
  /** How closely the stored inputs match what the model was sent, and why when not exactly. */
  fidelity: z.enum(["exact", "reconstructed", "partial"]),
  fidelityNote: z.string().optional(),
  /** Present when the inputs cannot be sent again: the reason. */
  notReplayable: z.string().optional(),
  /** The run that this one replays or forks, by id or by path, and by the `digest` of what it held then. */
  parent: z.object({ run: z.string(), turn: ordinal.optional(), digest: z.string().optional() }).optional(),
  /** The settings of whatever made the run. */
  options: z.record(z.string(), z.unknown()).optional(),
  /** The writing process, which tells a run in progress from one that was killed. */
  pid: z.number().optional(),
});
export type RunEvent = z.infer<typeof RunEvent>;

export const CallError = z.object({
  /** `auth`, `quota`, `rate-limit`, `server`, `network`, `malformed` and the like. */
  kind: z.string(),
  message: z.string(),
  status: z.number().optional(),
  /** What the model produced, when the provider rejected it. Never executed. */
  failedGeneration: z.string().optional(),
});
export type CallError = z.infer<typeof CallError>;

export const Attempt = z.object({
  provider: z.string(),
  model: z.string(),
  latencyMs: z.number().optional(),
  error: CallError.optional(),
  /** How long was waited after this attempt. */
  waitMs: z.number().optional(),
  /** What was dropped, invented or shrunk to suit the provider. */
  notes: z.array(z.string()).optional(),
});
export type Attempt = z.infer<typeof Attempt>;

/** The world as it was when the model was called, unpruned. */
export const World = z.object({
  /** `snapshot` is our own capture of a page; the others are whatever an agent logged or attached. */
  kind: z.enum(["snapshot", "html", "json", "text"]),
  blob: z.string().optional(),
  screenshot: z.string().optional(),
  url: z.string().optional(),
  /** The agent took a screenshot, and its log does not say whether the model was sent it. */
  isPictured: z.boolean().optional(),
  /** What turned this world into the model's view. */
  pruner: z.string().optional(),
});
export type World = z.infer<typeof World>;

/** Messages `first` to `last`, inclusive, that earlier turns wrote out in full. */
export const MessageRange = z.object({ ref: z.tuple([ordinal, ordinal]) });
export type MessageRange = z.infer<typeof MessageRange>;

/** `length` characters of a text, from `at` on, are those of another from `start` on. */
export const TextSpan = z.tuple([count, count, count]);
export type TextSpan = [at: number, start: number, length: number];

/** An index into the `messages` of an earlier turn, as they are once restored. */
const Source = z.tuple([ordinal, count]);

/** The text of message `at` shares these spans with an earlier one. On disk it has only the rest. */
export const TextCopy = z.object({ at: count, from: Source, spans: z.array(TextSpan) });
export type TextCopy = z.infer<typeof TextCopy>;

export const StoredInput = z.object({
  messages: z.array(z.union([Message, MessageRange])),
  /** The number of the first message written out here, when later turns may point at it. The rest count on. */
  firstMessage: ordinal.optional(),
  /** Indexes into `messages` of those that the count passes over, as no later turn will point at them. */
  unnumbered: z.array(count).optional(),
  copiedText: z.array(TextCopy).optional(),
  /** From index `at` on come `count` ranges that an earlier turn had too. On disk they are left out. */
  copiedRanges: z.object({ at: count, from: Source, count }).optional(),
  tools: z.array(Tool).optional(),
  /** The turn that holds this turn's tools. */
  toolsFrom: ordinal.optional(),
  params: Params.optional(),
});
export type StoredInput = z.infer<typeof StoredInput>;

/** New text, or `[start, length]` copied from a base text. */
export const Delta = z.array(z.union([z.string(), z.tuple([count, count])]));
export type Delta = z.infer<typeof Delta>;

export const Exchange = z.object({
  method: z.string(),
  path: z.string(),
  status: z.number().optional(),
  contentType: z.string().optional(),
  /** The request body, as what changed since the body of turn `requestBase`. */
  request: Delta,
  requestBase: ordinal.optional(),
  response: z.string().optional(),
  /** Set when the bodies were not text. */
  encoding: z.literal("base64").optional(),
});
export type Exchange = z.infer<typeof Exchange>;

/** A call of which a log holds the counts, and too little else to make it a turn. */
export const BilledCall = z.object({
  timestamp: z.string().optional(),
  model: z.string().optional(),
  responseId: z.string().optional(),
  usage: Usage,
});
export type BilledCall = z.infer<typeof BilledCall>;

/** One model call, written before its action runs. */
export const TurnEvent = z.object({
  type: z.literal("turn"),
  turn: ordinal,
  /** The turn that this one continues: null if it opens a conversation, absent if it is the turn just before. */
  previous: ordinal.nullable().optional(),
  timestamp: z.string().optional(),
  provider: z.string().optional(),
  model: z.string().optional(),
  modelVersion: z.string().optional(),
  /** The provider's id for the reply, which tells a call that two logs both hold from two calls. */
  responseId: z.string().optional(),
  reply: Reply.optional(),
  error: CallError.optional(),
  usage: Usage.optional(),
  /** Made between this turn and the next, as by a sub-agent or to compact the history. */
  alsoBilled: z.array(BilledCall).optional(),
  latencyMs: z.number().optional(),
  attempts: z.array(Attempt).optional(),
  /** In a replay: which turn of the source this resends, and how. */
  replayOf: z.object({ turn: ordinal, model: z.string(), variant: z.string(), sample: ordinal }).optional(),
  world: World.optional(),
  input: StoredInput,
  http: Exchange.optional(),
});
export type TurnEvent = z.infer<typeof TurnEvent>;

export const WorldChange = z.object({
  /** As a person would name it: `button "Delivery options"`. */
  element: z.string(),
  ref: z.string().optional(),
  /** An attribute, property or style, or what else changed: `text`, `added`, `removed`, `url`, `dialog`… */
  attribute: z.string(),
  before: z.string().optional(),
  after: z.string().optional(),
  /** It is in a passing message, such as a toast. */
  isNotice: z.boolean().optional(),
  /** `[x, y, width, height]` in the screenshot taken after the action. */
  box: z.tuple([z.number(), z.number(), z.number(), z.number()]).optional(),
});
export type WorldChange = z.infer<typeof WorldChange>;

/** What an action did to the world, with whatever changes by itself left out. */
export const Effect = z.object({
  changed: z.boolean(),
  /** One line that starts with `CHANGED` or `UNCHANGED`. */
  summary: z.string(),
  changes: z.array(WorldChange),
  /** Why nothing changed, when the browser knows: `it is disabled`. */
  reason: z.string().optional(),
  /** Equal for two moments at which the world was in the same state. */
  state: z.string().optional(),
});
export type Effect = z.infer<typeof Effect>;

export const ToolResult = z.object({
  callId: z.string().optional(),
  name: z.string().optional(),
  text: z.string(),
  isError: z.boolean().optional(),
  /** The repetition guard did not let the call run. */
  refused: z.boolean().optional(),
  /** It did not run, as an earlier call of the same reply failed or made it stale. */
  skipped: z.boolean().optional(),
  /** In a reply of several calls: what this one did. */
  effect: Effect.optional(),
});
export type ToolResult = z.infer<typeof ToolResult>;

/** In a reply of several calls, each result may have the world as that call left it. */
export const StoredResult = ToolResult.extend({ world: World.optional() });
export type StoredResult = z.infer<typeof StoredResult>;

/** What came of a turn's calls. Without it, the results are whatever the next turn's input adds. */
export const OutcomeEvent = z.object({
  type: z.literal("outcome"),
  turn: ordinal,
  timestamp: z.string().optional(),
  /** In the order of the calls. Empty when only the effect was observed. */
  results: z.array(StoredResult),
  effect: Effect.optional(),
  /** The repetition guard's warning, when this turn tripped it. */
  warning: z.string().optional(),
});
export type OutcomeEvent = z.infer<typeof OutcomeEvent>;

export const EndEvent = z.object({
  type: z.literal("end"),
  timestamp: z.string().optional(),
  status: z.enum(["done", "stuck", "limit", "failed", "cancelled"]),
  answer: z.string().optional(),
  reason: z.string().optional(),
  /** What a grader said of the run, when the log holds that. */
  passed: z.boolean().optional(),
  /** The totals that a log states for the whole run, where its turns have no counts or only part of them. */
  usage: Usage.optional(),
  /** In a replay: what the experiment found. */
  result: z.unknown().optional(),
});
export type EndEvent = z.infer<typeof EndEvent>;

export const TraceEvent = z.discriminatedUnion("type", [RunEvent, TurnEvent, OutcomeEvent, EndEvent]);
export type TraceEvent = z.infer<typeof TraceEvent>;

/** A turn as readers want it: its whole input, and what came of it. */
export type Turn = Omit<TurnEvent, "type" | "input" | "previous"> & {
  previous: number | null;
  input: Input;
  outcome?: OutcomeEvent;
};

export function previousOf({ turn, previous }: Pick<TurnEvent, "turn" | "previous">): number | null {
  if (previous !== undefined) return previous;
  return turn > 1 ? turn - 1 : null;
}

/** A flaw in a history that an importer pieced together from events is more likely the importer's than the agent's. */
export function holdsRealHistory({ fidelity, format }: RunEvent): boolean {
  return fidelity === "exact" || format === "chat";
}
