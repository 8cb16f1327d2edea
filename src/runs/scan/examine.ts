/** Streams one log through the analyser, and keeps what a scan needs of each of its runs. Nothing is written. */
import { dirname } from "node:path";
import { createAnalyser } from "../../analysis/analyser.ts";
import { type Prices, priceOf, surchargeOn, tokensOf } from "../../analysis/cost/prices.ts";
import { totalOf } from "../../analysis/cost/profile.ts";
import { billOf, type Charge, chargeOf } from "../../analysis/cost/profiler.ts";
import type { ReadBlob } from "../../analysis/diff/world.ts";
import { digestOf, shorten } from "../../analysis/digest.ts";
import { createRecent } from "../../analysis/recent.ts";
import { type Closing, type Finding, headlineOf, overlap } from "../../analysis/report.ts";
import type { Rule } from "../../analysis/rule.ts";
import { claimsSuccess } from "../../analysis/rules/false-success.ts";
import type { LogSink } from "../../formats/read.ts";
import { readBlob } from "../../trace/blobs.ts";
import { createEncoder, redactEvent } from "../../trace/encode.ts";
import { messageOf } from "../../trace/errors.ts";
import { type EndEvent, FORMAT_VERSION, type RunEvent, type TraceEvent } from "../../trace/events.ts";
import { hashOf } from "../../trace/hash.ts";
import { createPacker } from "../../trace/history.ts";
import { readLines, withFile } from "../../trace/reader.ts";
import { createRedactor, keysIn } from "../../trace/redact.ts";
import { isNative } from "../folder.ts";
import { statusOf } from "../run.ts";
import type { Source } from "./files.ts";
import type { ScanFinding, ScannedRun } from "./result.ts";

/** `[turn, id, input, output, cacheRead, cacheWrite, dollars]` of a call that has an id, by which a copy is known. */
export type KnownCall = [number, number, number, number, number, number, number];

export type ExaminedRun = Omit<ScannedRun, "id" | "path" | "run"> & {
  /** The id that a stored run gives itself. */
  name?: string;
  lastTimestamp?: string;
  /** Why it ended, in the log's words. */
  reason?: string;
  closing: Pick<Closing, "answer" | "lastError">;
  calls: KnownCall[];
};

/** `reason` says why the file has no runs. */
export type Examined = { runs: ExaminedRun[]; reason?: string };

export type ExamineOptions = { rules?: Rule[]; prices?: Prices; map?: Record<string, string> };

// The analyser looks back only at the worlds of a conversation's last few turns.
const KEPT_WORLD_CHARS = 32 << 20;
const TEXT_LENGTH = 300;
const MOST_WARNINGS = 3;

export async function examine(source: Source, options: ExamineOptions): Promise<Examined> {
  const warnings: string[] = [];
  try {
    const read = isNative(source.path) ? readNative : readForeign;
    const runs = await read(source, options, (text) => void warnings.push(text));
    const [first] = runs;
    if (!first) return { runs, reason: "It holds no model calls, or only a replay's." };
    const more = warnings.length > MOST_WARNINGS ? [`And ${warnings.length - MOST_WARNINGS} more warnings.`] : [];
    if (warnings.length > 0) first.warnings = [...warnings.slice(0, MOST_WARNINGS), ...more];
    return { runs };
  } catch (error) {
    if (process.env.TURNSCOPE_DEBUG && !(error instanceof Error && error.name === "UserError")) throw error;
    return { runs: [], reason: messageOf(error) };
  }
}

type Warn = LogSink["warn"];

function readNative({ path, bytes }: Source, options: ExamineOptions, warn: Warn): ExaminedRun[] {
  const run = startRun((name) => readBlob(dirname(path), name), options);
  let [line, turn] = [0, 0];
  return withFile(path, (fd) => {
    for (const { event, problem } of readLines(fd, 0, bytes)) {
      line++;
      if (problem) warn(`Skipped line ${line}: ${problem}.`);
      if (event?.type === "run" && event.source === "replay") return [];
      if (!event || (event.type === "turn" && event.turn <= turn)) continue;
      if (event.type === "turn") turn = event.turn;
      run.add(event);
    }
    return turn > 0 ? [run.finish()] : [];
  });
}

async function readForeign({ path }: Source, options: ExamineOptions, warn: Warn): Promise<ExaminedRun[]> {
  const { readLog } = await import("../../formats/read.ts");
  const redact = createRedactor(keysIn(process.env));
  const runs: ExaminedRun[] = [];
  let started = 0;

  const start: LogSink["startRun"] = (header) => {
    const at = started++;
    const worlds = createRecent<string, string>(KEPT_WORLD_CHARS, ({ length }) => length);
    const run = startRun((name) => {
      const world = worlds.get(name);
      return world === undefined ? undefined : Buffer.from(world);
    }, options);
    function storeBlob(content: string | Uint8Array, extension: string): string {
      const name = `${hashOf(content)}.${extension}`;
      if (typeof content === "string") worlds.set(name, content);
      return name;
    }
    const encode = createEncoder({ redact, storeBlob, packer: createPacker(), turns: 0 });
    run.add(redactEvent<RunEvent>(redact, { ...header, type: "run", version: FORMAT_VERSION, id: "" }));
    return {
      append: (draft) => run.add(encode(draft)),
      close() {
        runs[at] = run.finish();
      },
    };
  };

  await readLog(path, { startRun: start, warn }, { map: options.map });
  return runs;
}

function startRun(read: ReadBlob, { rules, prices }: ExamineOptions) {
  const analyser = createAnalyser(read, rules);
  const charges: (Charge & { id?: number; isCounted: boolean })[] = [];
  let header: RunEvent | undefined;
  let end: EndEvent | undefined;
  let lastTimestamp: string | undefined;
  let toolCalls = 0;

  function add(event: TraceEvent): void {
    analyser.add(event);
    lastTimestamp = event.timestamp ?? lastTimestamp;
    if (event.type === "run") header = event;
    else if (event.type === "end") end = event;
    else if (event.type === "turn") {
      toolCalls += event.reply?.toolCalls.length ?? 0;
      const charge = chargeOf(event, header, 0);
      const id = event.responseId === undefined ? undefined : digestOf(`${event.responseId} ${event.timestamp}`);
      if (charge) charges.push({ ...charge, id, isCounted: event.usage?.input !== undefined });
    }
  }

  function finish(): ExaminedRun {
    const { findings, timeline, closing } = analyser.report();
    const sizes = new Map(timeline.map(({ turn, contextTokens }) => [turn, contextTokens]));
    for (const { turn, usage, isCounted } of charges) if (!isCounted) usage.input = sizes.get(turn);
    const { tokens, estimated, dollars } = billOf(charges, prices);
    const status = statusOf({ header, end });
    const answer = end?.answer ?? closing.answer;
    return {
      name: header?.id || undefined,
      format: header?.format ?? "turnscope",
      status,
      task: header?.task,
      taskId: header?.taskId,
      model: charges.at(-1)?.model ?? header?.model,
      timestamp: header?.timestamp,
      lastTimestamp,
      turns: timeline.length,
      toolCalls,
      tokens,
      estimated: estimated || undefined,
      dollars,
      passed: end?.passed,
      claimedSuccess: (status === "done" || status === "unknown") && claimsSuccess(answer ?? "", status === "done"),
      reason: end?.reason && shorten(end.reason, TEXT_LENGTH),
      closing: { answer: answer && shorten(answer, TEXT_LENGTH), lastError: closing.lastError },
      findings: findings.map((finding) => briefly(finding, findings, costOf(finding, charges, prices))),
      calls: charges.flatMap(({ id, ...charge }): KnownCall[] => {
        const { input, output, cacheRead, cacheWrite } = tokensOf(charge.usage);
        const price = dollars === undefined ? 0 : (priceOf(charge, prices) ?? 0);
        return id === undefined ? [] : [[charge.turn, id, input, output, cacheRead, cacheWrite, price]];
      }),
    };
  }

  return { add, finish };
}

function briefly(finding: Finding, all: Finding[], cost: number | undefined): ScanFinding {
  const { kind, severity, signature, firstTurn, lastTurn, advice, tokensWasted, estimated, cause } = finding;
  const causes = all.filter((other) => other.kind === cause?.kind && overlap(other, finding));
  const group = (causes.find(({ summary }) => summary === cause?.summary) ?? causes[0])?.signature ?? signature;
  const summary = headlineOf(finding);
  return { kind, severity, signature, group, firstTurn, lastTurn, summary, advice, tokensWasted, estimated, cost };
}

/** Wasted tokens are priced as the tokens of the finding's own turns were, cached or not. */
function costOf(finding: Finding, charges: Charge[], prices: Prices | undefined): number | undefined {
  const { kind, firstTurn, lastTurn, tokensWasted } = finding;
  if (!tokensWasted || (kind === "cache-break" && !prices)) return finding.cost;
  const own = charges.filter(({ turn }) => turn >= firstTurn && turn <= lastTurn);
  const { tokens, dollars } = billOf(own, prices);
  if (dollars === undefined) return undefined;
  if (kind !== "cache-break") return (dollars * tokensWasted) / (totalOf(tokens) || 1);
  return own.reduce((sum, charge) => sum + (surchargeOn(charge, tokensWasted / own.length, prices) ?? 0), 0);
}
