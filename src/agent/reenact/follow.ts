/** Keeps the live page and the log's in step: checks the one against the other, then redoes a turn. */
import { setTimeout as sleep } from "node:timers/promises";
import { mask } from "../../analysis/inputs/masks.ts";
import type { Spot } from "../../browser/act/gestures.ts";
import type { Size, Thumbnail } from "../../browser/inspect.ts";
import type { Session } from "../../browser/session.ts";
import { joinEffects, UNCHANGED } from "../../page/effect.ts";
import type { Snapshot } from "../../page/snapshot.ts";
import type { Effect, WorldChange } from "../../trace/events.ts";
import type { StoredRun } from "../../trace/run.ts";
import { type Addresses, isSamePlace } from "./addresses.ts";
import { type Comparison, differenceBetween, hasMovedOn } from "./divergence.ts";
import { type Listed, listingOf } from "./listing.ts";
import { Stop } from "./locate.ts";
import { perform } from "./perform.ts";
import { cellsAstray, isAnotherPicture, type Pictures } from "./pictures.ts";
import type { Part, Shown } from "./script.ts";
import { holdNodes, performIfStale } from "./stale.ts";
import type { Recovered } from "./store.ts";
import { indexOfTab, type LoggedTab } from "./tabs.ts";

export type Follower = {
  /** Throws a `Stop` unless the page is the log's. */
  check(shown: Shown): Promise<Checked>;
  redo(part: Part, page: Snapshot, later: Part[]): Promise<Redone>;
};

type Checked = {
  page: Snapshot;
  /** The log shows enough of the page to tell. */
  isConfirmed: boolean;
  /** A little happened in the log and not here. That may be a banner, or what the action did then. */
  isInDoubt?: boolean;
};

type Redone = Pick<Recovered, "effect" | "names" | "parts">;

type Options = { viewport?: Size; allowScripts?: boolean; secrets?: Record<string, string> };

// The agent's model took seconds over each turn, which gave a slow page time that we do not give it.
const SECOND_LOOK_MS = 1000;
const SMALLEST_SCREENSHOT = 200;

export function createFollower(source: StoredRun, session: Session, addresses: Addresses, options: Options): Follower {
  const { inspector } = session;
  const listings: Listed[][] = [];
  let earlier: Comparison | undefined;
  /** What the actions have changed since `earlier`. */
  let changes: WorldChange[] = [];
  let pictures: Pictures | undefined;
  let astray: number[] = [];
  let tabs: LoggedTab[] = [];
  let cursor: Spot | undefined;
  let passing = "";
  let state: string | undefined;
  let isSized = options.viewport !== undefined;

  async function screenshotIn(picture: Shown["picture"]): Promise<Thumbnail | undefined> {
    const bytes = source.blob(picture?.blob ?? "");
    const logged = bytes && (await inspector.thumbnail(bytes));
    return logged && logged.size.width >= SMALLEST_SCREENSHOT ? logged : undefined;
  }

  async function differenceFrom(
    { url, picture, page: text = "" }: Shown,
    listing: Listed[],
    page: Snapshot,
  ): Promise<string | undefined> {
    const place = url && addresses.map(url);
    if (place && !isSamePlace(place, page.url)) return `the log is at ${place}, and the browser at ${page.url}`;
    if (listing.length > 0) {
      // An agent that sends the markup itself sends what is not shown, too.
      const isMarkup = !page.dialog && listing.every(({ role, tag }) => !role && !tag);
      const unshown = isMarkup ? await inspector.text().catch(() => "") : "";
      return differenceBetween({ text, listing, page }, earlier, `${passing} ${unshown}`, changes);
    }
    const logged = await screenshotIn(picture);
    if (!logged) return undefined;
    const bytes = await session.screenshot();
    const live = bytes && (await inspector.thumbnail(bytes));
    pictures = live && { logged: logged.greys, live: live.greys };
    return pictures && isAnotherPicture(pictures) ? "it does not look like the log's screenshot" : undefined;
  }

  /** We follow a link into a new tab, and the agent may have stayed where it was. */
  async function lookAtTab(shown: Shown): Promise<Snapshot> {
    const page = await session.snapshot();
    const current = shown.tabs.find(({ isCurrent }) => isCurrent);
    const index = current && indexOfTab(current, shown.tabs, page, addresses);
    if (index === undefined || page.tabs?.[index]?.active !== false) return page;
    await session.act({ name: "tab", args: { number: index + 1 } });
    return session.snapshot();
  }

  async function check(shown: Shown): Promise<Checked> {
    const listing = listingOf(shown.page ?? "");
    // The agent's browser started on a blank page, and ours on the app.
    if (/^(?:about|chrome):/.test(shown.url ?? "")) return { page: await session.snapshot(), isConfirmed: false };
    // Coordinates mean something only in a window of the size that the model saw.
    const size = isSized ? undefined : (await screenshotIn(shown.picture))?.size;
    if (size) await inspector.resize(size);
    isSized ||= size !== undefined;
    if (shown.tabs.length > 0) tabs = shown.tabs;
    const lastPictures = pictures;
    let page = await lookAtTab(shown);
    if (await differenceFrom(shown, listing, page)) {
      await sleep(SECOND_LOOK_MS);
      page = await lookAtTab(shown);
      const difference = await differenceFrom(shown, listing, page);
      if (difference) throw new Stop(`the page is not the one in the log: ${difference}`);
    }
    const now = { url: shown.url, text: shown.page ?? "", listing, page };
    if (pictures && lastPictures) astray = cellsAstray(pictures, lastPictures, astray);
    const isInDoubt =
      listing.length > 0 ? earlier && changes.length === 0 && hasMovedOn(now, earlier, passing) : astray.length > 0;
    if (listing.length > 0) {
      earlier = now;
      listings.unshift(listing);
      changes = [];
    }
    return { page, isConfirmed: listing.length > 0 || shown.picture !== undefined, isInDoubt };
  }

  async function redo({ deeds, isArrival }: Part, first: Snapshot, later: Part[]): Promise<Redone> {
    const nextPage = later.find(({ shown }) => shown.page)?.shown.page;
    const wordsOf = (listing: Listed[] = []) =>
      JSON.stringify(listing.map(({ words, attributes }) => [mask(words, "tool"), attributes]));
    const coming = [...deeds, ...(later.find((part) => part.deeds.flat().length > 0)?.deeds ?? [])].flat();
    const didChange = nextPage !== undefined && wordsOf(listingOf(nextPage)) !== wordsOf(listings[0]);
    const setting = {
      session,
      inspector,
      addresses,
      listings,
      tabs,
      allowScripts: options.allowScripts ?? false,
      secrets: Object.keys(options.secrets ?? {}),
    };
    const held = await holdNodes(deeds.flat(), { page: first, listings, inspector });
    const effects: Effect[] = [];
    const names: (string | undefined)[] = [];
    const parts: Recovered["parts"] = [];
    const hasSeveral = deeds.filter((intents) => intents.length > 0).length > 1;
    for (const [at, intents] of deeds.entries()) {
      const before = effects.length;
      for (const intent of intents) {
        const isFirst = effects.length === 0;
        const page = isFirst ? first : await session.snapshot();
        // What one action opens, such as a menu, may cover the next one's element, and be closed by it.
        const didLand = didChange || effects.some(({ changed }) => changed);
        const performed =
          (await performIfStale(intent, held.get(intent), session)) ??
          (await perform(intent, { ...setting, page, cursor, isFirst, didLand }));
        cursor = performed.cursor ?? cursor;
        effects.push(...performed.effects);
        names[at] ??= performed.target;
        // With no call to answer a dialog, the harness did. If the page then stayed as it was, the answer was no.
        const isAsking = performed.effects
          .at(-1)
          ?.changes.some(({ attribute, after }) => attribute === "dialog" && after !== undefined);
        if (isAsking && coming[coming.indexOf(intent) + 1]?.to !== "dialog")
          effects.push((await session.act({ name: "dialog", args: { accept: didChange || !nextPage } })).effect);
      }
      const effect = hasSeveral ? joinEffects(effects.slice(before)) : undefined;
      if (effect) parts[at] = { effect, page: await session.snapshot() };
    }
    const made = effects.flatMap((effect) => effect.changes);
    changes.push(...made);
    passing += made.flatMap(({ isNotice, element, after = "" }) => (isNotice ? [element, after] : [])).join(" ");
    state = effects.findLast((each) => each.state)?.state ?? state;
    return { effect: isArrival ? undefined : { ...(joinEffects(effects) ?? UNCHANGED), state }, names, parts };
  }

  return { check, redo };
}
