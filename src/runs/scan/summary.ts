/** What a scan keeps of one run: its size, its bill, how it ended, and its findings in brief. */
import { createAnalyser } from "../../analysis/analyser.ts";
import { asidesOf, billOf, type Charge, chargeOf, reconciled } from "../../analysis/cost/bill.ts";
import { type Prices, priceOf, surchargeOn, tokensOf } from "../../analysis/cost/prices.ts";
import { totalOf } from "../../analysis/cost/profile.ts";
import type { ReadBlob } from "../../analysis/diff/world.ts";
import { digestOf, shorten } from "../../analysis/digest.ts";
import { type Closing, type Finding, headlineOf, overlap } from "../../analysis/report.ts";
import type { Rule } from "../../analysis/rule.ts";
import { claimsSuccess } from "../../analysis/rules/false-success.ts";
import type { EndEvent, RunEvent, TraceEvent } from "../../trace/events.ts";
import { type RunStatus, statusOf } from "../run.ts";
import type { ScanFinding, ScannedRun } from "./result.ts";

/** A call that has an id, by which a copy of it in another file is known. Its turn is 0 if the log holds none for it. */
export type KnownCall = [
  turn: number,
  id: number,
  input: number,
  output: number,
  cacheRead: number,
  cacheWrite: number,
  dollars: number,
];

/** How the agent ended, whatever a grader made of that. `reason` is in the log's words. */
export type RunEnd = Pick<Closing, "answer" | "lastError"> & { status: RunStatus; reason?: string };

export type ExaminedRun = Omit<ScannedRun, "id" | "path" | "run"> & {
  lastTimestamp?: string;
  ending: RunEnd;
  calls: KnownCall[];
};

export type SummaryOptions = { rules?: Rule[]; prices?: Prices };

const TEXT_LENGTH = 300;
// Providers' ids are longer. A shorter one is a counter, and comes again in other runs.
const UNIQUE_ID_LENGTH = 24;

export function startSummary(
  read: ReadBlob,
  { rules, prices }: SummaryOptions,
): { add(event: TraceEvent): void; finish(): ExaminedRun } {
  const analyser = createAnalyser(read, rules);
  const logged: Charge[] = [];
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
      logged.push(...(charge ? [charge] : []), ...asidesOf(event));
    }
  }

  function finish(): ExaminedRun {
    const { findings, timeline, closing } = analyser.report();
    const sizes = new Map(timeline.map(({ turn, contextTokens }) => [turn, contextTokens]));
    for (const { turn, usage, estimated } of logged) if (estimated) usage.input = sizes.get(turn);
    const charges = reconciled(logged, end?.usage);
    const ofTurns = charges.filter(({ isAside }) => !isAside);
    const { tokens, estimated, dollars } = billOf(charges, prices);
    const status = statusOf({ header, end });
    const answer = end?.answer ?? closing.answer;
    const reason = end?.reason && shorten(end.reason, TEXT_LENGTH);
    const isVerdict = end !== undefined && isGradersWord(end);
    const ended = isVerdict ? { status: "unknown" as const } : { status, reason };
    const isDone = ended.status === "done";
    return {
      format: header?.format ?? "turnscope",
      status,
      task: header?.task,
      taskId: header?.taskId,
      model: ofTurns.at(-1)?.model ?? header?.model,
      timestamp: header?.timestamp,
      lastTimestamp,
      turns: timeline.length,
      toolCalls,
      tokens,
      estimated: estimated || undefined,
      dollars,
      passed: end?.passed,
      verdict: isVerdict ? reason : undefined,
      claimedSuccess: (isDone || ended.status === "unknown") && claimsSuccess(answer ?? "", isDone),
      ending: { ...ended, answer: answer && shorten(answer, TEXT_LENGTH), lastError: closing.lastError },
      findings: findings.map((finding) => briefly(finding, findings, costOf(finding, ofTurns, prices))),
      calls: charges.flatMap((charge) => known(charge, dollars === undefined ? 0 : (priceOf(charge, prices) ?? 0))),
    };
  }

  return { add, finish };
}

/** A benchmark's log may end on a grade alone, which says nothing of how the agent ended. */
function isGradersWord({ passed, status, reason, answer }: EndEvent): boolean {
  return passed !== undefined && (reason ? /^reward\b/.test(reason) : status === "failed" && !answer);
}

function known({ turn, isAside, responseId, timestamp, usage }: Charge, dollars: number): KnownCall[] {
  if (responseId === undefined) return [];
  const id = digestOf(`${responseId} ${usage.input} ${responseId.length < UNIQUE_ID_LENGTH ? timestamp : ""}`);
  const { input, output, cacheRead, cacheWrite } = tokensOf(usage);
  return [[isAside ? 0 : turn, id, input, output, cacheRead, cacheWrite, dollars]];
}

function briefly(finding: Finding, all: Finding[], cost: number | undefined): ScanFinding {
  const { kind, severity, signature, firstTurn, lastTurn, advice, tokensWasted, estimated, cause } = finding;
  // A loop that a finding caused is signed with that finding's signature, after its own kind.
  const causes = cause ? all.filter((other) => other.kind === cause.kind && overlap(other, finding)) : [];
  const group = (causes.find((other) => signature === `${kind}: ${other.signature}`) ?? causes[0])?.signature;
  const brief = { kind, severity, signature, group: group ?? signature, firstTurn, lastTurn };
  return { ...brief, summary: headlineOf(finding), advice, tokensWasted, estimated, cost };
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
