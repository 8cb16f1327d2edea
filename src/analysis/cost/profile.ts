/** Where a run's tokens and money went. Plain JSON: `cost --json` prints it, and every front end draws it. */

/** The four never overlap: `input` is what was neither read from the prompt cache nor written to it. */
export type Tokens = { input: number; output: number; cacheRead: number; cacheWrite: number };

/** `unlogged` is what the provider counted and the log does not hold, such as a system prompt that it leaves out. */
export type PartKind = "system" | "schema" | "user" | "result" | "picture" | "reply" | "reasoning" | "unlogged";

/** One use of tokens, counted each time that it was sent. The parts of a run add up to its tokens. */
export type CostPart = {
  /** `system prompt`, `Bash schema`, `Bash results`. */
  name: string;
  kind: PartKind;
  /** For a schema or results. */
  tool?: string;
  tokens: number;
};

/** One message or schema. */
export type CostItem = {
  /** The part that it belongs to. */
  part: string;
  /** The call that it answers, or else how it starts. */
  text: string;
  /** The first turn whose input has it. */
  turn: number;
  /** Its own size in tokens, how many inputs had it, and the tokens of them all. */
  size: number;
  times: number;
  tokens: number;
};

export type BreakCause =
  | "system-clock"
  | "system-changed"
  | "tools-reordered"
  | "tools-changed"
  | "message-edited"
  | "history-trimmed"
  | "compaction"
  | "model-changed"
  | "idle"
  | "provider-missed"
  | "unknown";

export type CacheBreak = {
  turn: number;
  cause: BreakCause;
  /** Paid for in full where the cache could have served them. */
  tokens: number;
  /** What that cost over reading them from the cache. */
  dollars?: number;
  /** The cause in a sentence, with the first bytes that changed. */
  summary: string;
};

/** The largest input among some turns, and how much of it was read from the cache. */
export type GrowthPoint = { firstTurn: number; lastTurn: number; input: number; cacheRead: number; isBreak?: boolean };

export type CostProfile = {
  turns: number;
  tokens: Tokens;
  /** Some turns report no counts, so theirs are estimated from the text. */
  estimated: boolean;
  /** Absent unless every model that answered has a known price. */
  dollars?: number;
  models: { model: string; turns: number; tokens: Tokens; dollars?: number }[];
  /** Largest first. The split is always an estimate, scaled to the reported counts. */
  parts: CostPart[];
  /** The items that took the most tokens in all, largest first. */
  largest: CostItem[];
  /** Offered and never called, the largest schema first. */
  unusedTools: string[];
  cacheBreaks: CacheBreak[];
  /** A point a turn, or for a long run a few hundred equal slices. */
  growth: GrowthPoint[];
};

export const NO_TOKENS: Tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export function totalOf({ input, output, cacheRead, cacheWrite }: Tokens): number {
  return input + output + cacheRead + cacheWrite;
}

export function addTokens(a: Tokens, b: Tokens): Tokens {
  return {
    input: a.input + b.input,
    output: a.output + b.output,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
  };
}
