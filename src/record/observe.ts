/** Looks at an agent's browser each time the agent calls its model. */
import { setTimeout } from "node:timers/promises";
import { observeBrowser } from "../browser/observer.ts";
import type { Scene } from "./capture.ts";

export type SceneTaker = {
  /** Undefined when there is no browser or no page yet, or the page does not answer. */
  look(): Promise<Scene | undefined>;
  /** Whether any look has seen a page. */
  readonly hasSeen: boolean;
  close(): Promise<void>;
};

// The agent's reply waits for the look, so a page that hangs must not hold it for long.
const PATIENCE_MS = 10_000;

export function createSceneTaker(cdpUrl: string): SceneTaker {
  const secrets = new Set<string>();
  const observer = observeBrowser(cdpUrl, { onSecret: (secret) => secrets.add(secret) });
  let looks = 0;
  let hasSeen = false;
  let underway: Promise<Scene | undefined> | undefined;

  async function observe(): Promise<Scene | undefined> {
    const number = ++looks;
    const sight = await observer.observe();
    if (!sight) return undefined;
    hasSeen = true;
    const { snapshot, screenshot, effect } = sight;
    return {
      world: { kind: "snapshot", content: JSON.stringify(snapshot), screenshot, url: snapshot.url },
      look: { number, effect },
      secrets: [...secrets],
    };
  }

  return {
    look() {
      // Calls that are made at once see the same page.
      underway ??= Promise.race([observe(), giveUp()]).finally(() => {
        underway = undefined;
      });
      return underway;
    },
    get hasSeen() {
      return hasSeen;
    },
    close: () => observer.close(),
  };
}

function giveUp(): Promise<undefined> {
  return setTimeout(PATIENCE_MS, undefined, { ref: false });
}
