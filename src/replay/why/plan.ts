/** Works out what `why` would search, and the most that it could cost, without sending or writing anything. */
import type { Finding } from "../../analysis/report.ts";
import { actionsOf } from "../../analysis/steps/action.ts";
import { labelOf } from "../../model/label.ts";
import type { Model } from "../../model/models.ts";
import { tokensOf } from "../../model/shrink.ts";
import { UserError } from "../../trace/errors.ts";
import { hashOf } from "../../trace/hash.ts";
import type { Input, Reply } from "../../trace/message.ts";
import type { StoredRun } from "../../trace/run.ts";
import { compact, counted } from "../../trace/text.ts";
import { sendableTurn } from "../inputs.ts";
import { findUnfinished } from "../journal.ts";
import { describeReply, isLike, says } from "../likeness.ts";
import { type Cost, isCostly } from "../sampler.ts";
import { type Part, partsOf } from "./parts.ts";

export type WhyOptions = {
  models: Model[];
  /** The trace folder, where the search is stored. */
  dir: string;
  /** A reply that holds this text counts as the same decision. */
  match?: string;
  /** For all the models together. */
  maxCalls?: number;
};

/** Its cost is the most that it may come to. */
export type WhyPlan = Cost & {
  source: StoredRun;
  turn: number;
  options: WhyOptions;
  input: Input;
  parts: Part[];
  /** The recorded reply. */
  reply: Reply;
  decision: string;
  isSame(reply: Reply): boolean;
  /** Equal for two plans that would ask the same of the same models, whatever their limit on calls. */
  fingerprint: string;
  notes: string[];
};

/** One cause takes under half of this, which leaves room for a second. */
const CALLS_FOR_A_MODEL = 200;

/** Throws a `UserError` for a turn that cannot be sent again, or that made no decision. */
export function planWhy(source: StoredRun & { findings(): Finding[] }, turn: number, options: WhyOptions): WhyPlan {
  const { models, dir, match, maxCalls: calls = CALLS_FOR_A_MODEL * models.length } = options;
  const { input, reply, notes } = sendableTurn(source, turn);
  if (!reply)
    throw new UserError(`Turn ${turn} has no reply, so there is no decision to explain.`, "Choose another turn.");
  if (match?.trim() === "") throw new UserError("--match is empty.", "Give a few words of the answer.");
  if (match !== undefined && !says(reply, match)) notes.push(`The recorded reply does not hold "${match}".`);
  notes.push(...onWhatIsMissing(turn, source.findings()));

  // Tools that were inferred from the calls are no part of what the model was sent.
  const recorded = { ...input, tools: source.turn(turn).input.tools };
  const parts = partsOf(recorded, { task: source.header.task, tools: actionsOf(reply).map(({ call }) => call.name) });
  const addresses = models.map(({ name, baseUrl }) => [name, baseUrl]);
  const fingerprint = hashOf(JSON.stringify(["why", source.id, turn, addresses, match, input, parts]));
  const unfinished = findUnfinished(dir, fingerprint);
  const resuming = unfinished
    ? ` It goes on from the ${counted(unfinished.samples.size, "sample")} of ${unfinished.id}.`
    : "";
  const tokens = calls * tokensOf(input);
  const names = models.map(({ name }) => labelOf(name)).join(" and ");
  return {
    source,
    turn,
    options,
    input,
    parts,
    reply,
    decision: match === undefined ? describeReply(reply) : `a reply that holds "${match}"`,
    isSame: (fresh) => (match === undefined ? isLike(reply, fresh) : says(fresh, match)),
    fingerprint,
    calls,
    tokens,
    needsConsent: models.some(({ provider }) => provider !== "offline") && isCostly(calls, tokens),
    summary: `at most ${counted(calls, "call")} and about ${compact(tokens)} input tokens: turn ${turn}, in ${counted(parts.length, "part")}, to ${names}.${resuming}`,
    notes,
  };
}

/** No cut can show what an input lacks, so the lines that such a loop needs are not its cause. */
function onWhatIsMissing(turn: number, findings: Finding[]): string[] {
  const { kind = "" } =
    findings.find((each) => each.cause && each.firstTurn < turn && turn <= each.lastTurn)?.cause ?? {};
  if (!/^(?:blind-spot|lost-\w+)$/.test(kind)) return [];
  return [
    `This turn is in a loop whose cause (${kind}) is something that the input lacks. \`turnscope replay --repair\` tests that.`,
  ];
}
