/** The change signal for a Playwright page that someone else drives. */
import type { Download, Page } from "playwright";
import type { Happening } from "../page/effect.ts";
import type { Snapshot } from "../page/snapshot.ts";
import type { Effect } from "../trace/events.ts";
import { createSecrets } from "./secrets.ts";
import { createSignal } from "./signal.ts";
import { startWatching } from "./watched-page.ts";

export type PageWatcher = {
  /** The page as it is now, unpruned. */
  snapshot(): Promise<Snapshot>;
  /** Runs an action, waits for the page to settle, and says what a person would have seen change. */
  act(action: () => Promise<unknown>): Promise<Effect>;
  /** Stops watching. The page stays open. */
  close(): Promise<void>;
};

/** Call it before `page.goto` if you can: timers that it sees being set are told from an action's at once. */
export async function watchPage(page: Page): Promise<PageWatcher> {
  const secrets = createSecrets();
  const signal = createSignal(secrets);
  const watched = await startWatching(page, signal.memory);
  const happenings: Happening[] = [];
  const onPopup = (popup: Page) => happenings.push({ what: "new tab", text: secrets.conceal(popup.url()) });
  const onDownload = (file: Download) => happenings.push({ what: "download", text: file.suggestedFilename() });
  const takeHappenings = () => [...watched.takeHappenings(), ...happenings.splice(0)];
  page.on("popup", onPopup).on("download", onDownload);

  return {
    snapshot: async () => signal.annotate((await watched.look({ withEvidence: false })).snapshot),
    async act(action) {
      await watched.begin();
      const { snapshot } = await watched.look();
      takeHappenings();
      await watched.open();
      await action();
      return signal.follow(snapshot, { watched: () => watched, look: watched.look }, takeHappenings);
    },
    close() {
      page.off("popup", onPopup).off("download", onDownload);
      return watched.close();
    },
  };
}
