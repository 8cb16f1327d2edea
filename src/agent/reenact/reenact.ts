/** Redoes another agent's logged actions in a real browser, and stores its turns again with the world beside them. */
import { setTimeout as sleep } from "node:timers/promises";
import { startUrlOf } from "../../browser/fence.ts";
import type { Size } from "../../browser/inspect.ts";
import { BrowserGone, type Session } from "../../browser/session.ts";
import { joinEffects, UNCHANGED } from "../../page/effect.ts";
import type { Snapshot } from "../../page/snapshot.ts";
import { UserError } from "../../trace/errors.ts";
import type { Effect, Turn } from "../../trace/events.ts";
import { traceDir } from "../../trace/files.ts";
import type { Reply } from "../../trace/message.ts";
import type { StoredRun } from "../../trace/run.ts";
import { createRun } from "../../trace/writer.ts";
import type { AgentHooks, AgentSettings } from "../options.ts";
import { openSession } from "../run-agent.ts";
import { type Addresses, isSamePlace, mapAddresses } from "./addresses.ts";
import { type Comparison, differenceBetween } from "./divergence.ts";
import { type Listed, listingOf } from "./listing.ts";
import { Stop } from "./locate.ts";
import { perform } from "./perform.ts";
import { deedsAt, type Shown, shownAt } from "./script.ts";
import { copyTurn, type Recovered, withNames } from "./store.ts";
import type { Intent } from "./vocabulary.ts";

export type ReenactOptions = Pick<AgentSettings, "dir" | "headed" | "storageState" | "allowHosts" | "secrets"> & {
  /** Where the app is now. */
  url: string;
  /** Run the scripts that the log holds. */
  allowScripts?: boolean;
  /** By default that of the log's screenshots, or else the agent's usual one. */
  viewport?: Size;
};

export type ReenactHooks = Pick<AgentHooks, "abort" | "onNote"> & {
  /** After each turn that did something to the page. */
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

/** One turn of the source. */
type Part = { turn: Turn; shown: Shown; deeds: Intent[][] };

const BROWSER_USE_WINDOW = { width: 1920, height: 1080 };
const KEPT_LISTINGS = 8;
// The agent's model took seconds over each turn, which gave a slow page time that we do not give it.
const SECOND_LOOK_MS = 1000;
const SMALLEST_SCREENSHOT = 200;
const MOST_CONTRAST = 0.5;

/** Checks all that can be checked without a browser. Nothing has happened until `start` is called. */
export function prepareReenactment(source: StoredRun, options: ReenactOptions): ReenactPlan {
  const turns = Array.from({ length: source.turnCount }, (_, at) => source.turn(at + 1));
  const following = new Map(turns.map((turn) => [turn.previous, turn]));
  const parts = turns.map((turn): Part => {
    const next = following.get(turn.turn);
    return { turn, shown: shownAt(turn), deeds: deedsAt(source, turn, next) };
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
  const first = [source.header.url, ...visited].find((url) => url && /^(?:https?|file):/.test(url));
  const addresses = mapAddresses(first, startUrlOf(options.url), options.allowHosts ?? []);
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
    { ...options, viewport, url: addresses.start, allowHosts: addresses.allowHosts },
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
  const confirm = () => {
    for (const [turn, recovered] of unconfirmed.splice(0)) store(turn, recovered);
  };

  let stop: { stoppedAt: number; reason: string } | undefined;
  try {
    for (const [at, part] of parts.entries()) {
      try {
        if (options.abort?.aborted) throw new Stop("it was interrupted");
        const { page, isConfirmed } = await follow.check(part.shown);
        if (isConfirmed) confirm();
        const recovered: Recovered = { page, screenshot: await session.screenshot() };
        unconfirmed.push([part.turn, recovered]);
        const nextPage = parts.slice(at + 1).find(({ shown }) => shown.page)?.shown.page;
        Object.assign(recovered, await follow.redo(part, page, nextPage));
        const { turn, reply } = part.turn;
        if (reply && recovered.effect && part.deeds.flat().length > 0)
          options.onTurn?.(turn, withNames(reply, recovered), recovered.effect);
      } catch (error) {
        if (!(error instanceof Stop || error instanceof BrowserGone)) throw error;
        stop = { stoppedAt: part.turn.turn, reason: error.message };
        break;
      }
    }
    for (const [, recovered] of stop ? unconfirmed : []) recovered.effect = undefined;
    confirm();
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

/** Keeps the live page and the log's in step. */
function createFollower(source: StoredRun, session: Session, addresses: Addresses, options: ReenactOptions) {
  const { inspector } = session;
  let listings: Listed[][] = [];
  let earlier: Comparison | undefined;
  let tabIds: string[] = [];
  let passing = "";
  let state: string | undefined;
  let isSized = options.viewport !== undefined;

  async function differenceFrom(
    { url, picture }: Shown,
    listing: Listed[],
    page: Snapshot,
  ): Promise<string | undefined> {
    const place = url && addresses.map(url);
    if (place && !isSamePlace(place, page.url)) return `the log is at ${place}, and the browser at ${page.url}`;
    if (listing.length > 0) return differenceBetween({ listing, page }, earlier, passing);
    const logged = source.blob(picture?.blob ?? "");
    const size = logged && (await inspector.sizeOf(logged));
    if (!logged || !size || size.width < SMALLEST_SCREENSHOT) return undefined;
    // Coordinates mean something only in a window of the size that the model saw.
    if (!isSized) await inspector.resize(size);
    isSized = true;
    const live = await session.screenshot();
    return live && (await inspector.contrast(logged, live)) > MOST_CONTRAST
      ? "it does not look like the log's screenshot"
      : undefined;
  }

  /** `isConfirmed`: the log shows enough of the page to tell that it is this one. */
  async function check(shown: Shown): Promise<{ page: Snapshot; isConfirmed: boolean }> {
    const listing = listingOf(shown.page ?? "");
    // The agent's browser started on a blank page, and ours on the app.
    if (/^(?:about|chrome):/.test(shown.url ?? "")) return { page: await session.snapshot(), isConfirmed: false };
    let page = await session.snapshot();
    if (await differenceFrom(shown, listing, page)) {
      await sleep(SECOND_LOOK_MS);
      page = await session.snapshot();
      const difference = await differenceFrom(shown, listing, page);
      if (difference) throw new Stop(`the page is not the one in the log: ${difference}`);
    }
    if (listing.length > 0) [earlier, listings] = [{ listing, page }, [listing, ...listings].slice(0, KEPT_LISTINGS)];
    const ids = [...(shown.page ?? "").matchAll(/^Tab (\w+): /gm)].map(([, id = ""]) => id);
    if (ids.length > 0) tabIds = ids;
    return {
      page: shown.picture ? await session.snapshot() : page,
      isConfirmed: listing.length > 0 || shown.picture !== undefined,
    };
  }

  async function redo(
    { deeds }: Part,
    first: Snapshot,
    nextPage: string | undefined,
  ): Promise<Pick<Recovered, "effect" | "names">> {
    const wordsOf = (listing: Listed[] = []) =>
      JSON.stringify(listing.map(({ words, attributes }) => [words, attributes]));
    const didLand = nextPage !== undefined && wordsOf(listingOf(nextPage)) !== wordsOf(listings[0]);
    const setting = {
      session,
      inspector,
      addresses,
      listings,
      tabIds,
      didLand,
      allowScripts: options.allowScripts ?? false,
      secrets: Object.keys(options.secrets ?? {}),
    };
    const effects: Effect[] = [];
    const names: (string | undefined)[] = [];
    for (const [at, intents] of deeds.entries()) {
      for (const intent of intents) {
        let page = effects.length === 0 ? first : await session.snapshot();
        // An agent that has no call to answer a dialog with accepts it.
        if (page.dialog && intent.to !== "dialog") page = await accept();
        const performed = await perform(intent, { ...setting, page });
        effects.push(...performed.effects);
        names[at] ??= performed.target;
      }
    }
    for (const { changes } of effects)
      passing += changes.flatMap(({ isNotice, element, after = "" }) => (isNotice ? [element, after] : [])).join(" ");
    state = effects.findLast((each) => each.state)?.state ?? state;
    return { effect: { ...(joinEffects(effects) ?? UNCHANGED), state }, names };
  }

  async function accept(): Promise<Snapshot> {
    await session.act({ name: "dialog", args: { accept: true } });
    return session.snapshot();
  }

  return { check, redo };
}
