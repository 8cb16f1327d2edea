/** DevTools sessions for a page: one for itself, and one for each frame that has a process of its own. */
import type { CDPSession, Frame, Page } from "playwright";
import { ignore, within } from "../errors.ts";
import { probeScript } from "../probe/script.ts";

export type Target = {
  cdp: CDPSession;
  frameId: string;
  /** Names the present document. The browser's node ids are unique only within it. */
  key: string;
  /** The JavaScript contexts that hold a probe, one for each frame. */
  contexts: Set<number>;
  parent?: Target;
  /** Whether a modal or the like lay over it at the last capture. */
  isCovered: boolean;
};

export type Targets = { main: Target; all(): Promise<Target[]>; detach(): Promise<void> };

/** How long a frame is waited for before the page is read without it. */
export const FRAME_PATIENCE_MS = 3000;

const OWN_WORLD = "turnscope";
let documents = 0;

/** With `isolated`, the probe has a JavaScript world of its own: it sees less, and the page sees nothing of it. */
export async function attachTo(page: Page, isolated: boolean): Promise<Targets> {
  const main = await attach(page, page, isolated);
  const ofFrame = new Map<Frame, Promise<Target | undefined>>();

  // A frame that navigates may move to another process, or back into its parent's.
  function forget(frame: Frame): void {
    void ofFrame.get(frame)?.then((target) => target?.cdp.detach().catch(ignore));
    ofFrame.delete(frame);
  }
  page.on("framenavigated", forget).on("framedetached", forget);

  async function targetsBelow(frame: Frame, parent: Target): Promise<Target[]> {
    const below = frame.childFrames().map(async (child) => {
      // Attaching fails for a frame that shares its parent's process.
      const attaching = ofFrame.get(child) ?? within(FRAME_PATIENCE_MS, attach(page, child, isolated)).catch(ignore);
      ofFrame.set(child, attaching);
      const target = await attaching;
      if (!target) return targetsBelow(child, parent);
      target.parent = parent;
      return [target, ...(await targetsBelow(child, target))];
    });
    return (await Promise.all(below)).flat();
  }

  return {
    main,
    all: async () => [main, ...(await targetsBelow(page.mainFrame(), main))],
    async detach() {
      page.off("framenavigated", forget).off("framedetached", forget);
      for (const frame of [...ofFrame.keys()]) forget(frame);
      await within(FRAME_PATIENCE_MS, main.cdp.detach()).catch(ignore);
    },
  };
}

async function attach(page: Page, subject: Page | Frame, isolated: boolean): Promise<Target> {
  const cdp = await page.context().newCDPSession(subject);
  const { frameTree } = await cdp.send("Page.getFrameTree");
  const target: Target = {
    cdp,
    frameId: frameTree.frame.id,
    key: String(++documents),
    contexts: new Set(),
    isCovered: false,
  };
  cdp.on("Page.frameNavigated", ({ frame }) => {
    if (frame.id === target.frameId) target.key = String(++documents);
  });
  cdp.on("Runtime.executionContextCreated", ({ context }) => {
    if (isolated ? context.name === OWN_WORLD : context.auxData?.isDefault) target.contexts.add(context.id);
  });
  cdp.on("Runtime.executionContextDestroyed", ({ executionContextId }) => target.contexts.delete(executionContextId));
  cdp.on("Runtime.executionContextsCleared", () => target.contexts.clear());
  const script = {
    source: probeScript({ isolated }),
    runImmediately: true,
    worldName: isolated ? OWN_WORLD : undefined,
  };
  await Promise.all([
    cdp.send("Page.enable"),
    cdp.send("Runtime.enable"),
    cdp.send("Page.addScriptToEvaluateOnNewDocument", script),
  ]);
  return target;
}
