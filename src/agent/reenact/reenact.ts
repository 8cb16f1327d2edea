import { startUrlOf } from "../../browser/fence.ts";
import type { Size } from "../../browser/inspect.ts";
import { BrowserGone } from "../../browser/session.ts";
import { UserError } from "../../trace/errors.ts";
import type { Effect, Turn } from "../../trace/events.ts";
import { traceDir } from "../../trace/files.ts";
import type { Reply } from "../../trace/message.ts";
import type { StoredRun } from "../../trace/run.ts";
import { createRun } from "../../trace/writer.ts";
import type { AgentHooks, AgentSettings } from "../options.ts";
import { openSession } from "../run-agent.ts";
import { type Addresses, isSameOrigin, mapAddresses } from "./addresses.ts";
import { createFollower } from "./follow.ts";
import { Stop } from "./locate.ts";
import { deedsAt, type Part, resultsAt, shownAt } from "./script.ts";
import { copyTurn, type Recovered } from "./store.ts";

export type ReenactOptions = Pick<AgentSettings, "dir" | "headed" | "storageState" | "allowHosts" | "secrets"> & {
  /** Where the app is now. */
  url: string;
  /** Run the scripts that the log holds. */
  allowScripts?: boolean;
  /** By default that of the log's screenshots, or else the agent's usual one. */
  viewport?: Size;
};

export type ReenactHooks = Pick<AgentHooks, "abort" | "onNote"> & {
  /** After each turn that did something to the page. `reply` holds what that was, in our words. */
  onTurn?(turn: number, reply: Reply, effect: Effect): void;
};

export type Reenactment = {
  /** The new run's id. */
  run: string;
  /** How many turns were redone. */
  reenacted: number;
  /** The turn that could not be, and why. */
  stoppedAt: number | null;
  reason?: string;
};

export type ReenactPlan = { url: string; actions: number; start(hooks?: ReenactHooks): Promise<Reenactment> };

const BROWSER_USE_WINDOW = { width: 1920, height: 1080 };

/** Checks all that can be checked without a browser. Nothing has happened until `start` is called. */
export function prepareReenactment(source: StoredRun, options: ReenactOptions): ReenactPlan {
  const turns = Array.from({ length: source.turnCount }, (_, at) => source.turn(at + 1));
  const following = new Map(turns.map((turn) => [turn.previous, turn]));
  const parts = turns.map((turn): Part => {
    const results = resultsAt(turn, following.get(turn.turn));
    return { turn, shown: shownAt(turn), results, deeds: deedsAt(source, turn, results) };
  });
  const intents = parts.flatMap(({ deeds }) => deeds.flat());
  if (source.header.source === "replay" || intents.every(({ to }) => to === "wait" || to === "refuse")) {
    throw new UserError(
      `${source.id} holds no browser actions that can be redone.`,
      "Actions are read from browser-use, Playwright MCP, Stagehand, computer use, and calls with a selector.",
    );
  }
  const visited = parts.flatMap(({ shown, deeds }) => [
    shown.url,
    ...deeds.flat().map((each) => (each.to === "navigate" ? each.url : undefined)),
  ]);
  const given = startUrlOf(options.url);
  const logged = [source.header.url, ...visited].filter((url) => url && /^(?:https?|file):/.test(url));
  // An agent may start on another site. We can tell only if the app is still where it was.
  const first = logged.find((url) => isSameOrigin(url, given)) ?? logged[0];
  const addresses = mapAddresses(first, given, options.allowHosts ?? []);
  // The browser opens on the app, so the agent's own way there is not gone twice.
  const opening = parts.find(({ deeds }) => deeds.flat().length > 0);
  const [arrival] = opening?.deeds.flat() ?? [];
  if (opening && arrival?.to === "navigate" && arrival.url === first && !isSameOrigin(opening.shown.url, first)) {
    opening.isArrival = true;
    opening.deeds = opening.deeds.map((each) => each.filter((one) => one !== arrival));
    for (const part of parts.slice(0, parts.indexOf(opening) + 1)) part.shown = { tabs: [] };
  }
  return {
    url: addresses.start,
    actions: intents.length,
    start: (hooks = {}) => reenact(source, parts, addresses, { ...options, ...hooks }),
  };
}

async function reenact(
  source: StoredRun,
  parts: Part[],
  addresses: Addresses,
  options: ReenactOptions & ReenactHooks,
): Promise<Reenactment> {
  const { task, model, source: origin, format, fidelity, fidelityNote, notReplayable } = source.header;
  const header = { task, model, source: origin, format, fidelity, fidelityNote, notReplayable };
  const {
    dir = traceDir(),
    secrets = {},
    viewport = header.format === "browser-use" ? BROWSER_USE_WINDOW : undefined,
  } = options;
  const writer = createRun(
    `reenact ${source.id}`,
    { ...header, timestamp: new Date().toISOString(), url: addresses.start, parent: { run: source.id } },
    { dir, secrets: Object.values(secrets), bulk: true },
  );
  const session = await openSession(
    { ...options, abort: undefined, viewport, url: addresses.start, allowHosts: addresses.allowHosts },
    writer,
  );
  const follow = createFollower(source, session, addresses, options);
  /** What the actions did is believed only once the log's next page has been found again. */
  const unconfirmed: [Turn, Recovered][] = [];
  let stored = 0;
  const store = (turn: Turn, recovered?: Recovered) => {
    for (const draft of copyTurn(source, turn, recovered)) writer.append(draft);
    stored++;
  };
  const release = (isBelieved: boolean) => {
    for (const [turn, recovered] of unconfirmed.splice(0))
      store(turn, isBelieved ? recovered : { ...recovered, effect: undefined });
  };

  let stop: { stoppedAt: number; reason: string } | undefined;
  try {
    for (const [at, part] of parts.entries()) {
      try {
        if (options.abort?.aborted) throw new Stop("it was interrupted");
        const { page, isConfirmed, isInDoubt } = await follow.check(part.shown);
        const doubted = isInDoubt && unconfirmed.find(([, { names }]) => names?.length);
        if (doubted)
          options.onNote?.(`No verdict on turn ${doubted[0].turn}: the page after it is not quite the log's.`);
        if (isConfirmed) release(!isInDoubt);
        const recovered: Recovered = { page, screenshot: await session.screenshot(), results: part.results };
        unconfirmed.push([part.turn, recovered]);
        Object.assign(recovered, await follow.redo(part, page, parts.slice(at + 1)));
        const toolCalls = part.deeds.flatMap((intents, call) =>
          intents.map(({ to }) => ({ name: to, args: {}, label: recovered.names?.[call] })),
        );
        if (recovered.effect && toolCalls.length > 0)
          options.onTurn?.(part.turn.turn, { text: "", toolCalls }, recovered.effect);
      } catch (error) {
        if (!(error instanceof Stop || error instanceof BrowserGone)) throw error;
        stop = { stoppedAt: part.turn.turn, reason: error.message };
        break;
      }
    }
    release(!stop);
    for (const { turn } of parts.slice(stored)) store(turn);
    if (source.end) writer.append(source.end);
    writer.close();
  } catch (error) {
    writer.discard();
    throw error;
  } finally {
    await session.close();
  }
  return { run: writer.id, reenacted: stop ? stop.stoppedAt - 1 : parts.length, stoppedAt: null, ...stop };
}
