/** Redoes a run's recorded actions in a real browser, with no model calls, then goes on live. */

import { resolve, sep } from "node:path";
import * as z from "zod";
import type { Guard } from "../analysis/repetition/guard.ts";
import type { Call } from "../model/chain.ts";
import { Snapshot } from "../page/snapshot.ts";
import { UserError } from "../trace/errors.ts";
import type { Turn, World } from "../trace/events.ts";
import { traceDir } from "../trace/files.ts";
import type { ToolCall } from "../trace/message.ts";
import type { StoredRun } from "../trace/run.ts";
import type { Agent, Ending } from "./loop.ts";
import { matchPage, rewordedBetween } from "./match.ts";
import type { AgentHooks, AgentResult, AgentSettings } from "./options.ts";
import { startRun } from "./run-agent.ts";

/** What a fork takes over from its source. A trace never chooses code to load, a file to read or a secret to type. */
const Inherited = z
  .object({
    pruner: z.string(),
    budget: z.number(),
    signal: z.boolean(),
    guard: z.boolean(),
    vision: z.boolean(),
    allowHosts: z.array(z.string()),
  })
  .partial()
  .catch({});

export type ForkOptions = AgentSettings & { url?: string };

export type Fork = { url: string; signal?: boolean; redone: Turn[]; start(hooks: AgentHooks): Promise<AgentResult> };

/** Checks all that can be checked without a browser. Nothing has happened until `start` is called. */
export function prepareFork(source: StoredRun, from: number, given: ForkOptions): Fork {
  const { task, url: recordedUrl, source: kind } = source.header;
  const url = given.url ?? recordedUrl;
  if (kind !== "agent" || !task || !url) {
    throw new UserError(
      `${source.id} was not made by Turnscope's own agent, so its actions cannot be redone.`,
      "Use `replay` to resend its inputs.",
    );
  }
  if (
    !given.url &&
    !/^https?:/i.test(url) &&
    !resolve(source.path).startsWith(resolve(given.dir ?? traceDir()) + sep)
  ) {
    throw new UserError(
      `${source.id} is not from your trace folder, and starts at a file: ${url}.`,
      "If the model may read that file and those beside it, name it with --url.",
    );
  }
  const system = source.turn(from).input.messages.find(({ role }) => role === "system")?.text;
  const inherited = Inherited.parse(source.header.options);
  if (!given.pruner && !/^(?:state|naive)$/.test(inherited.pruner ?? "state")) {
    throw new UserError(`${source.id} used its own pruner, ${inherited.pruner}.`, "Name the one to use with --pruner.");
  }

  const turns = Array.from({ length: from }, (_, at) => source.turn(at + 1));
  const pages = turns.map(({ turn, world }) => pageOf(source, turn, world));
  const options = { ...inherited, system, ...definedIn(given), task, url };
  const adapt = (agent: Agent) => following(source, turns, pages, agent);
  return {
    url,
    signal: options.signal,
    redone: turns.slice(0, -1),
    start: (hooks) => startRun({ ...options, ...hooks }, { parent: { run: source.id, turn: from }, adapt }),
  };
}

function definedIn(options: ForkOptions): ForkOptions {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}

function pageOf(source: StoredRun, turn: number, world: World | undefined): Snapshot {
  try {
    return Snapshot.parse(JSON.parse(String(source.blob(world?.blob ?? ""))));
  } catch {
    throw new UserError(
      `The page of turn ${turn} is missing from ${source.id}, so a fork cannot be checked against it.`,
      "Keep the run's blobs folder beside its trace.",
    );
  }
}

/** Before a reply's calls were run in order, this was the result of all but the first. */
const ONLY_THE_FIRST = "Only the first call of a reply is run, since it may change the page.";

/** The agent, with its answers and its rulings on each call taken from the recording until the last of `turns`. */
function following(source: StoredRun, turns: Turn[], pages: Snapshot[], agent: Agent): Agent {
  const restless = restlessIn(turns, pages);
  let redoing: Turn | undefined;
  let strayed: Ending | undefined;
  const resultAt = (place: number) => redoing?.outcome?.results[place];
  const wasRun = (place: number) => {
    const result = resultAt(place);
    return result !== undefined && !result.skipped && result.text !== ONLY_THE_FIRST;
  };

  /** The live refs, by the recorded ones. A page that differs ends the run at its next turn. */
  function follow(recorded: Snapshot, live: Snapshot, where: string): Map<string, string> | undefined {
    const match = matchPage(recorded, live, restless);
    if ("refs" in match) return match.refs;
    strayed ??= { status: "failed", reason: `The page does not match the recording ${where}: ${match.difference}.` };
    return undefined;
  }

  async function ask(...[input, number, page]: Parameters<Agent["ask"]>): Promise<Call | Ending> {
    const recorded = pages[number - 1];
    const refs = recorded && follow(recorded, page, `at turn ${number}`);
    if (strayed) return strayed;
    redoing = number < turns.length ? turns[number - 1] : undefined;
    if (!redoing || !refs) return agent.ask(input, number, page);
    const { reply, error } = redoing;
    const toolCalls = reply?.toolCalls.map((call) => withLiveRefs(call, refs)) ?? [];
    return { provider: "recording", reply: reply && { ...reply, toolCalls }, error, attempts: [] };
  }

  const whyStale: Agent["whyStale"] = (action, earlier, seen, now) => {
    if (!redoing) return agent.whyStale(action, earlier, seen, now);
    const place = earlier.length;
    if (!wasRun(place)) return "the run that this one follows stopped there";
    const recorded = pageOf(source, redoing.turn, resultAt(place - 1)?.world);
    return follow(recorded, now, `after call ${place} of turn ${redoing.turn}`)
      ? undefined
      : "the page left the recording";
  };

  const guard: Guard = {
    check(call, place = 0) {
      if (!redoing) return agent.guard?.check(call, place) ?? { verdict: "allow" };
      const { refused, text = "" } = resultAt(place) ?? {};
      return refused ? { verdict: "refuse", message: text } : { verdict: "allow" };
    },
    record(call, outcome, place = 0) {
      if (!redoing) return agent.guard?.record(call, outcome, place);
      return wasRun(place + 1) ? undefined : redoing.outcome?.warning;
    },
  };
  return { ...agent, ask, whyStale, guard };
}

/** The elements whose words changed from one turn to the next, but not by the action. */
function restlessIn(turns: Turn[], pages: Snapshot[]): Set<string> {
  const refs = pages.flatMap((after, at) => {
    const [before, changes = []] = [pages[at - 1], turns[at - 1]?.outcome?.effect?.changes];
    return before ? rewordedBetween(before, after).filter((ref) => !changes.some((change) => change.ref === ref)) : [];
  });
  return new Set(refs);
}

function withLiveRefs(call: ToolCall, refs: Map<string, string>): ToolCall {
  if (typeof call.args !== "object" || call.args === null) return call;
  const live = ([name, value]: [string, unknown]) => [
    name,
    (name === "ref" || name === "to" ? refs.get(String(value)) : undefined) ?? value,
  ];
  return { ...call, args: Object.fromEntries(Object.entries(call.args).map(live)) };
}
