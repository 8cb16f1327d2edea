/** Watches a page from an action until it is quiet. One snapshot would miss either the toast or the slow answer. */
import { setTimeout as sleep } from "node:timers/promises";
import { elementsOf, hasOwnText } from "../page/tree.ts";
import type { Sighting, Wanted } from "./capture/capture.ts";
import { Unresponsive } from "./errors.ts";
import { LOAD_PATIENCE_MS, type WatchedPage } from "./watched-page.ts";

export type Scene = {
  /** The page to watch, which a new tab can replace. */
  watched(): WatchedPage;
  look(wanted?: Wanted): Promise<Sighting>;
  /** Something is on its way that the page knows nothing of, such as a tab or a download. */
  isExpecting?(): boolean;
};

/** More patience is shown while nothing has changed, since a wrong UNCHANGED costs more than a wait. */
const PATIENCE = {
  afterChange: { quietMs: 40, timersMs: 1200, capMs: 4000 },
  beforeChange: { quietMs: 250, timersMs: 3200, capMs: 6000 },
};
const BLANK_CAP_MS = 20_000;
const POLL_MS = 20;
const SAMPLE_EVERY_MS = 100;
const MOST_SAMPLES = 12;

/** Sightings along the way, the last of which is the settled page. */
export async function settle(scene: Scene, hasChanged: (sighting: Sighting) => boolean): Promise<Sighting[]> {
  const samples: Sighting[] = [];
  const calledAt = performance.now();
  let [startedAt, stirredAt, sampledAt] = [calledAt, calledAt, Number.NEGATIVE_INFINITY];
  let patience = PATIENCE.beforeChange;
  let revision: string | undefined;
  let isStale = true;

  async function sample(): Promise<void> {
    const sighting = await scene.look();
    samples.splice(MOST_SAMPLES - 1, 1, sighting);
    sampledAt = performance.now();
    if (patience === PATIENCE.beforeChange && hasChanged(sighting)) patience = PATIENCE.afterChange;
  }

  while (!scene.watched().dialog()) {
    const status = await scene.watched().status();
    const now = performance.now();
    if (status.isNavigating) {
      if (now - calledAt > LOAD_PATIENCE_MS) throw new Unresponsive("The next page did not arrive.");
      startedAt = now;
    }
    const isDue = status.nextInMs !== undefined && now + status.nextInMs - startedAt < patience.timersMs;
    const isBusy = isDue || status.isWaiting || scene.isExpecting?.();
    const isNews = status.revision !== revision;
    if (isBusy || isNews) stirredAt = now;
    revision = status.revision;
    isStale ||= isNews;

    // To give up on a page that is loading and has shown nothing yet would only cost the model a turn.
    const capMs = status.isWaiting && isBlank(samples.at(-1)) ? BLANK_CAP_MS : patience.capMs;
    const isOver = now - stirredAt >= patience.quietMs || now - startedAt > capMs;
    if (isOver && !isStale) return samples;
    if (isOver) break;
    if (isStale && !status.isNavigating && now - sampledAt > SAMPLE_EVERY_MS) {
      await sample();
      isStale = false;
    }
    // Animations and images change the picture with no word from the probe.
    isStale ||= status.isAnimating || status.isWaiting;
    await sleep(POLL_MS);
  }
  await sample();
  return samples;
}

function isBlank(sighting: Sighting | undefined): boolean {
  return !sighting || !elementsOf(sighting.snapshot.root).some(hasOwnText);
}
