/** The findings other than loops. Each gathers turns that are close together and alike into one. */
import type { CallError, TurnEvent, WorldChange } from "../trace/events.ts";
import { counted } from "../trace/text.ts";
import { shorten } from "./digest.ts";
import type { AdapterFault } from "./inputs/lint.ts";
import { describeChange, type Finding } from "./report.ts";

/** One turn's part in a finding. */
export type Incident = {
  /** Equal for incidents that belong in one finding, if they are at most `reach` turns apart. */
  topic: string;
  reach: number;
  finding: Finding;
  /** The summary of a finding that has this many incidents, when the number matters. */
  summarise?(count: number): string;
};

export type Gathered = Incident & { count: number };

const MOST_EVIDENCE = 4;

export function isWithinReach(gathered: Gathered | undefined, { finding, reach }: Incident): gathered is Gathered {
  return gathered !== undefined && finding.firstTurn - gathered.finding.lastTurn <= reach;
}

export function withIncident(gathered: Gathered, { finding: next }: Incident): Gathered {
  const { finding } = gathered;
  const count = gathered.count + 1;
  return {
    ...gathered,
    count,
    finding: {
      ...finding,
      lastTurn: Math.max(finding.lastTurn, next.lastTurn),
      summary: gathered.summarise?.(count) ?? finding.summary,
      evidence: [...new Set([...finding.evidence, ...next.evidence])].slice(0, MOST_EVIDENCE),
      tokensWasted: (finding.tokensWasted ?? 0) + (next.tokensWasted ?? 0) || undefined,
    },
  };
}

type Blindness = { turn: number; next: number; lost: WorldChange[]; pruner?: string; tokens?: number };

export function blindSpot({ turn, next, lost, pruner, tokens }: Blindness): Incident {
  const [main] = lost;
  const change = main ? `${main.element} changed (${describeChange(main)})` : "The page changed";
  const culprit = pruner ? `the pruner "${pruner}" dropped it` : "the prompt left it out";
  const kept = main ? main.attribute : "what changed";
  return {
    topic: `blind-spot ${main?.element} ${main?.attribute}`,
    reach: 2,
    finding: {
      kind: "blind-spot",
      firstTurn: turn,
      lastTurn: next,
      summary: `${change}, but ${culprit}, so the model saw no change.`,
      evidence: lost.slice(0, 3).map((each) => `${each.element}: ${describeChange(each)}`),
      advice:
        pruner === "naive"
          ? `Use the state pruner, which keeps ${kept}, or turn the change signal on.`
          : `Keep ${kept} in what the model is shown, or tell it in a line what each action changed.`,
      tokensWasted: tokens,
      lost,
      pruner,
    },
  };
}

type Refetch = { turn: number; fetchedAt: number; action: string; tokens?: number };

export function lostHistory({ turn, fetchedAt, action, tokens }: Refetch): Incident {
  const summarise = (count: number) =>
    `Fetched again ${counted(count, "result")} that the history had lost, starting with ${action}.`;
  return {
    topic: "lost-history",
    reach: 10,
    summarise,
    finding: {
      kind: "lost-history",
      firstTurn: turn,
      lastTurn: turn,
      summary: summarise(1),
      evidence: [`Turn ${turn} repeats ${action} of turn ${fetchedAt}, whose result is no longer in its input.`],
      advice:
        "When compacting or truncating, keep the results that are still needed, or say in the summary what they showed.",
      tokensWasted: tokens,
    },
  };
}

const ADAPTER_ADVICE: Record<AdapterFault["kind"], string> = {
  arguments: "Put the model's calls into the history exactly as it made them. Check how streamed arguments are joined.",
  orphan: "Keep each call together with its result when building or trimming the history.",
  "wrong-name": "Send each result under the name of the call that it answers.",
  "wrong-role": "Send results under the role that the provider asks for.",
  unanswered: "Answer every call, with an error if it was skipped or failed.",
};

export function adapterFault(turn: number, { kind, detail }: AdapterFault): Incident {
  return {
    topic: `adapter-fault ${kind}`,
    reach: 10,
    finding: {
      kind: "adapter-fault",
      firstTurn: turn,
      lastTurn: turn,
      summary: `The request is faulty: ${detail}.`,
      evidence: [`Turn ${turn}: ${detail}.`],
      advice: ADAPTER_ADVICE[kind],
    },
  };
}

/** A reply that the provider rejected as malformed is the model's mistake, not the provider's. */
export function isOutage(error: CallError): boolean {
  return error.kind !== "malformed" && error.failedGeneration === undefined;
}

export function outage({ turn, error, attempts = [] }: TurnEvent): Incident | undefined {
  const errors = [error, ...attempts.map((attempt) => attempt.error)]
    .filter((each) => each !== undefined)
    .filter(isOutage);
  const [first] = errors;
  if (!first) return undefined;
  const cause = [first.status, first.kind].filter(Boolean).join(" ");
  const summarise = (count: number) => `The provider gave errors (${cause}) on ${counted(count, "turn")}.`;
  return {
    topic: "outage",
    reach: 2,
    summarise,
    finding: {
      kind: "outage",
      firstTurn: turn,
      lastTurn: turn,
      summary: summarise(1),
      evidence: [...new Set(errors.map(({ message }) => shorten(message, 160)))].slice(0, MOST_EVIDENCE),
      advice: "Check the key, the quota and the provider's status. Back off between retries, or add a fallback model.",
    },
  };
}
