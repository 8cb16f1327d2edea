/** All that can be seen of one page without acting on it: captures, dialogs, and whether it is still busy. */
import type { Page, Request } from "playwright";
import type { Happening } from "../page/effect.ts";
import { noEvidence } from "../page/evidence.ts";
import type { Snapshot } from "../page/snapshot.ts";
import { capture, type Memory, type Sighting, type Wanted } from "./capture/capture.ts";
import { attachTo, type Target } from "./capture/targets.ts";
import { ignore, within } from "./errors.ts";
import { type Status, statusOf, tell } from "./probe/client.ts";

export type WatchedPage = {
  page: Page;
  main: Target;
  /** While a dialog blocks the page, this is the last sighting with the dialog added. */
  look(wanted?: Wanted): Promise<Sighting>;
  /** Starts a period of evidence. With `sinceLast`, what has changed by itself since the last start is part of it. */
  begin(sinceLast?: boolean): Promise<void>;
  /** Says that the action starts now. Real input says so too. */
  open(): Promise<void>;
  status(): Promise<Status & { isNavigating: boolean }>;
  /** Gives up on work, without failing, when a dialog blocks the page, and fails if the page hangs. */
  unlessBlocked<T>(work: Promise<T>): Promise<T | undefined>;
  dialog(): Snapshot["dialog"];
  /** A picture, script, style sheet or document is on its way. */
  isLoading(): boolean;
  hasCrashed(): boolean;
  /** Dialogs that came and went since the last call. */
  takeHappenings(): Happening[];
  close(): Promise<void>;
};

const PATIENCE_MS = 10_000;
export const LOAD_PATIENCE_MS = 30_000;
// An alert is usually answered at once by whoever drives the page.
const BLOCKS_AFTER_MS: Record<string, number> = { confirm: 100, prompt: 100 };
const AWAITED_RESOURCES = /^(?:document|script|stylesheet|image)$/;

export async function startWatching(page: Page, memory: Memory, { isolated = false } = {}): Promise<WatchedPage> {
  const targets = await within(PATIENCE_MS, attachTo(page, isolated));
  const { main } = targets;
  const loading = new Set<Request>();
  const waiters = new Set<() => void>();
  const happenings: Happening[] = [];
  let opening: { type: string; message: string; timer: NodeJS.Timeout } | undefined;
  let dialog: Snapshot["dialog"];
  let last: Sighting | undefined;
  let isMainLoading = false;
  let hasCrashed = false;

  const onRequest = (request: Request) => AWAITED_RESOURCES.test(request.resourceType()) && loading.add(request);
  const onDone = (request: Request) => loading.delete(request);
  const onCrash = () => {
    hasCrashed = true;
    for (const release of waiters) release();
  };
  page.on("crash", onCrash).on("request", onRequest).on("requestfinished", onDone).on("requestfailed", onDone);
  main.cdp.on("Page.frameStartedLoading", ({ frameId }) => (isMainLoading ||= frameId === main.frameId));
  main.cdp.on("Page.frameStoppedLoading", ({ frameId }) => (isMainLoading &&= frameId !== main.frameId));
  const isNavigating = () =>
    [...loading].some(
      (each) => each.isNavigationRequest() && !each.existingResponse() && each.frame() === page.mainFrame(),
    );

  main.cdp.on("Page.javascriptDialogOpening", ({ type, message: raw }) => {
    const message = memory.secrets.conceal(raw);
    const block = () => {
      dialog = { type, message };
      for (const release of waiters) release();
    };
    opening = { type, message, timer: setTimeout(block, BLOCKS_AFTER_MS[type] ?? 2000) };
  });
  main.cdp.on("Page.javascriptDialogClosed", () => {
    clearTimeout(opening?.timer);
    if (opening && !dialog && opening.type !== "beforeunload")
      happenings.push({ what: opening.type, text: opening.message });
    opening = dialog = undefined;
  });

  function unlessBlocked<T>(work: Promise<T>): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      const release = () => (hasCrashed ? reject(new Error("The tab crashed.")) : resolve(undefined));
      waiters.add(release);
      if (hasCrashed) release();
      // A page does not answer while the next one is on its way.
      within(PATIENCE_MS, work)
        .catch((error) => (isNavigating() ? within(LOAD_PATIENCE_MS - PATIENCE_MS, work) : Promise.reject(error)))
        .then(resolve, reject)
        .finally(() => waiters.delete(release));
    });
  }

  async function ask<T>(question: (all: Target[]) => Promise<T>): Promise<T | undefined> {
    return dialog ? undefined : unlessBlocked(targets.all().then(question));
  }

  return {
    page,
    main,
    unlessBlocked,
    async look(wanted = { withEvidence: true }) {
      // A capture fails if the document is replaced under it.
      const fresh = await ask((all) => capture(all, memory, wanted).catch(() => capture(all, memory, wanted)));
      last = fresh ?? last ?? blankSighting(memory.secrets.conceal(page.url()));
      return fresh ?? { ...last, snapshot: { ...last.snapshot, dialog } };
    },
    async begin(sinceLast = false) {
      loading.clear();
      isMainLoading = false;
      await ask((all) => tell(all, `begin(${sinceLast})`));
    },
    open: async () => ask((all) => tell(all, "open()")),
    async status() {
      const frames = (await ask(statusOf)) ?? [];
      const waits = frames.flatMap(({ nextInMs }) => nextInMs ?? []);
      return {
        revision: frames.map(({ revision }) => revision).join(),
        nextInMs: waits.length > 0 ? Math.min(...waits) : undefined,
        isActing: frames.some((frame) => frame.isActing),
        isAnimating: frames.some((frame) => frame.isAnimating),
        isWaiting: isMainLoading || loading.size > 0 || frames.some((frame) => frame.isWaiting),
        isNavigating: isNavigating(),
      };
    },
    dialog: () => dialog,
    isLoading: () => loading.size > 0,
    hasCrashed: () => hasCrashed,
    takeHappenings: () => happenings.splice(0),
    async close() {
      clearTimeout(opening?.timer);
      page.off("crash", onCrash).off("request", onRequest).off("requestfinished", onDone).off("requestfailed", onDone);
      await targets.detach();
    },
  };
}

/** For a page that cannot be read. */
export function blankSighting(url: string): Sighting {
  const snapshot: Snapshot = {
    url,
    title: "",
    viewport: { width: 0, height: 0 },
    scroll: { x: 0, y: 0, height: 0 },
    root: { ref: "e0", tag: "html", attributes: {}, box: [0, 0, 0, 0], style: 0, children: [] },
    styles: [{}],
  };
  return { snapshot, evidence: noEvidence(), complaints: [], masks: [], nodeOf: ignore, refOf: ignore };
}
