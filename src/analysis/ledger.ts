/** Collects what the rules observe, and makes findings of it. */
import type { LRUCache } from "lru-cache";
import { messageOf, UserError } from "../trace/errors.ts";
import { createRecent } from "./recent.ts";
import { type Finding, isFault, overlap } from "./report.ts";
import type { Observation, Rule, RuleContext, RuleTurn } from "./rule.ts";
import { signatureOf } from "./signature.ts";

/** What the rules remember of one conversation. */
export type Memory = Map<Rule, LRUCache<string | number, { value: unknown }>>;

export type Ledger = {
  /** Shows a turn to every rule. Unless `isFinal`, what they would remember of it is dropped. */
  visit(turn: RuleTurn, memory: Memory, isFinal: boolean): void;
  /** One that can be written to without changing this one. */
  draft(): Ledger;
  findings(): Finding[];
};

type Gathered = Observation & { rule: Rule; count: number; firstTurn: number; lastTurn: number };

type Deferred = { rule: Rule; id: number; conclude: Parameters<RuleContext["defer"]>[1] };

/** `latest` is the place in `gathered` of each subject's newest. */
type Entries = { gathered: Gathered[]; latest: Map<string, number>; deferred: Map<string, Deferred> };

const USUAL_REACH = 10;
const MOST_EVIDENCE = 4;
const REMEMBERED = 20_000;

export function createLedger(
  rules: Rule[],
  { gathered, latest, deferred }: Entries = { gathered: [], latest: new Map(), deferred: new Map() },
): Ledger {
  function gather(next: Gathered): void {
    const topic = `${next.rule.kind} ${next.subject} ${next.problem?.name}`;
    const at = latest.get(topic) ?? -1;
    const known = gathered[at];
    if (known && next.firstTurn - known.lastTurn <= (next.reach ?? USUAL_REACH)) gathered[at] = joined(known, next);
    else latest.set(topic, gathered.push(next) - 1);
  }

  function visit(turn: RuleTurn, memory: Memory, isFinal: boolean): void {
    for (const rule of rules) {
      const kept: [string | number, unknown][] = [];
      try {
        rule.visit(turn, {
          report: (observation) => gather(placed(rule, observation, turn.turn)),
          defer: (id, conclude) => deferred.set(`${rule.kind} ${id}`, { rule, id, conclude }),
          memory: { get: (key) => memory.get(rule)?.get(key)?.value, set: (key, value) => kept.push([key, value]) },
        });
      } catch (error) {
        if (process.env.TURNSCOPE_DEBUG) throw error;
        const cure = "Set TURNSCOPE_DEBUG=1 to see where.";
        throw new UserError(`The rule ${rule.kind} failed at turn ${turn.turn}: ${messageOf(error)}`, cure);
      }
      if (!isFinal || kept.length === 0) continue;
      const own = memory.get(rule) ?? createRecent(REMEMBERED);
      for (const [key, value] of kept) own.set(key, { value });
      memory.set(rule, own);
    }
  }

  function findings(): Finding[] {
    const reported = gathered.map(findingOf);
    const concluded = [...deferred.values()].flatMap(({ rule, id, conclude }) => {
      const observation = conclude(reported);
      return observation ? findingOf(placed(rule, observation, id)) : [];
    });
    const implied = concluded.flatMap((finding) => causeAsFinding(finding, reported, rules));
    return [...concluded, ...reported, ...implied].sort(
      (a, b) => Number(isFault(b)) - Number(isFault(a)) || a.firstTurn - b.firstTurn,
    );
  }

  const draft = () =>
    createLedger(rules, { gathered: [...gathered], latest: new Map(latest), deferred: new Map(deferred) });
  return { visit, draft, findings };
}

function placed(rule: Rule, observation: Observation, turn: number): Gathered {
  if (!observation?.summary) throw new Error("it reported something with no summary");
  const { firstTurn = turn, lastTurn = Math.max(firstTurn, turn) } = observation;
  return { ...observation, rule, count: 1, firstTurn, lastTurn };
}

function joined(known: Gathered, next: Gathered): Gathered {
  return {
    ...known,
    count: known.count + 1,
    lastTurn: Math.max(known.lastTurn, next.lastTurn),
    evidence: [...new Set([...(known.evidence ?? []), ...(next.evidence ?? [])])].slice(0, MOST_EVIDENCE),
    tokensWasted: (known.tokensWasted ?? 0) + (next.tokensWasted ?? 0) || undefined,
    cost: known.cost === undefined || next.cost === undefined ? undefined : known.cost + next.cost,
  };
}

function findingOf(gathered: Gathered): Finding {
  const {
    rule,
    count,
    subject,
    problem = { detail: subject },
    reach: _,
    firstTurn,
    lastTurn,
    summary,
    evidence = [],
    advice,
    ...rest
  } = gathered;
  return {
    kind: rule.kind,
    severity: rule.severity,
    signature: signatureOf([rule.kind, rest.cause?.kind], problem),
    firstTurn,
    lastTurn,
    summary: typeof summary === "function" ? summary(count) : summary,
    evidence,
    advice: advice ?? rule.help,
    ...rest,
  };
}

/** A cause that is a kind of finding is given as one too, even when only the loop brought it to light. */
function causeAsFinding(loop: Finding, others: Finding[], rules: Rule[]): Finding[] {
  const { cause, firstTurn, lastTurn, advice } = loop;
  const rule = rules.find(({ kind }) => kind === cause?.kind);
  if (!cause || !rule || others.some((other) => other.kind === rule.kind && overlap(other, loop))) return [];
  const { summary, quotes } = cause;
  const signature = loop.signature.slice(`${loop.kind}: `.length);
  return [{ ...findingOf({ rule, count: 1, firstTurn, lastTurn, summary, quotes, advice }), signature }];
}
