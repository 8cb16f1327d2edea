/** Keeps the live page and the log's in step: checks the one against the other, then redoes a turn. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Size } from "../../browser/inspect.ts";
import type { Session } from "../../browser/session.ts";
import { joinEffects, UNCHANGED } from "../../page/effect.ts";
import type { Snapshot } from "../../page/snapshot.ts";
import type { Effect } from "../../trace/events.ts";
import type { StoredRun } from "../../trace/run.ts";
import { type Addresses, isSamePlace } from "./addresses.ts";
import { type Comparison, differenceBetween } from "./divergence.ts";
import { type Listed, listingOf } from "./listing.ts";
import { Stop } from "./locate.ts";
import { perform } from "./perform.ts";
import type { Part, Shown } from "./script.ts";
import type { Recovered } from "./store.ts";

export type Follower = {
  /** Throws a `Stop` unless the page is the log's. `isConfirmed`: the log shows enough of it to tell. */
  check(shown: Shown): Promise<{ page: Snapshot; isConfirmed: boolean }>;
  /** `nextPage` is the next that the log shows. */
  redo(part: Part, page: Snapshot, nextPage: string | undefined): Promise<Redone>;
};

type Redone = Pick<Recovered, "effect" | "names" | "parts">;

type Options = { viewport?: Size; allowScripts?: boolean; secrets?: Record<string, string> };

const KEPT_LISTINGS = 8;
// The agent's model took seconds over each turn, which gave a slow page time that we do not give it.
const SECOND_LOOK_MS = 1000;
const SMALLEST_SCREENSHOT = 200;
const MOST_CONTRAST = 0.5;

export function createFollower(source: StoredRun, session: Session, addresses: Addresses, options: Options): Follower {
  const { inspector } = session;
  let listings: Listed[][] = [];
  let earlier: Comparison | undefined;
  let tabIds: string[] = [];
  let passing = "";
  let state: string | undefined;
  let isSized = options.viewport !== undefined;

  async function differenceFrom(
    { url, picture, page: text = "" }: Shown,
    listing: Listed[],
    page: Snapshot,
  ): Promise<string | undefined> {
    const place = url && addresses.map(url);
    if (place && !isSamePlace(place, page.url)) return `the log is at ${place}, and the browser at ${page.url}`;
    if (listing.length > 0) return differenceBetween({ text, listing, page }, earlier, passing);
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
    if (listing.length > 0)
      [earlier, listings] = [{ text: shown.page ?? "", listing, page }, [listing, ...listings].slice(0, KEPT_LISTINGS)];
    const ids = [...(shown.page ?? "").matchAll(/^Tab (\w+): /gm)].map(([, id = ""]) => id);
    if (ids.length > 0) tabIds = ids;
    return {
      page: shown.picture ? await session.snapshot() : page,
      isConfirmed: listing.length > 0 || shown.picture !== undefined,
    };
  }

  async function redo({ deeds, isArrival }: Part, first: Snapshot, nextPage: string | undefined): Promise<Redone> {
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
    const parts: Recovered["parts"] = [];
    const hasSeveral = deeds.filter((intents) => intents.length > 0).length > 1;
    for (const [at, intents] of deeds.entries()) {
      const before = effects.length;
      for (const intent of intents) {
        let page = effects.length === 0 ? first : await session.snapshot();
        // An agent that has no call to answer a dialog with accepts it.
        if (page.dialog && intent.to !== "dialog") page = await accept();
        const performed = await perform(intent, { ...setting, page });
        effects.push(...performed.effects);
        names[at] ??= performed.target;
      }
      const effect = hasSeveral ? joinEffects(effects.slice(before)) : undefined;
      if (effect) parts[at] = { effect, page: await session.snapshot() };
    }
    for (const { changes } of effects)
      passing += changes.flatMap(({ isNotice, element, after = "" }) => (isNotice ? [element, after] : [])).join(" ");
    state = effects.findLast((each) => each.state)?.state ?? state;
    return { effect: isArrival ? undefined : { ...(joinEffects(effects) ?? UNCHANGED), state }, names, parts };
  }

  async function accept(): Promise<Snapshot> {
    await session.act({ name: "dialog", args: { accept: true } });
    return session.snapshot();
  }

  return { check, redo };
}
