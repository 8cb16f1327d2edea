/** Pictures of the page, with secrets painted over. */
import type { Box } from "../../page/snapshot.ts";
import { ignore } from "../errors.ts";
import type { Secrets } from "../secrets.ts";
import type { WatchedPage } from "../watched-page.ts";

const JPEG = { format: "jpeg", quality: 60 } as const;

/** A JPEG of the viewport. There is none of a page that is blocked, or that cannot be masked. */
export async function screenshot(watched: WatchedPage, secrets: Secrets): Promise<Buffer | undefined> {
  if (watched.dialog()) return undefined;
  // The page may move while its picture is taken, so it is looked at on both sides.
  const before = secrets.isEmpty() ? undefined : await watched.look();
  const shot = await watched.unlessBlocked(
    watched.main.cdp.send("Page.captureScreenshot", { ...JPEG, optimizeForSpeed: true }),
  );
  const masks = before ? [...before.masks, ...(await watched.look()).masks] : [];
  if (!shot || masks.length === 0) return shot && Buffer.from(shot.data, "base64");

  const { cdp, frameId } = watched.main;
  const { executionContextId } = await cdp.send("Page.createIsolatedWorld", { frameId, worldName: "turnscope-masks" });
  const painting = cdp.send("Runtime.callFunctionOn", {
    functionDeclaration: String(paintOver),
    arguments: [{ value: shot.data }, { value: masks }],
    executionContextId,
    awaitPromise: true,
    returnByValue: true,
  });
  const painted: unknown = (await watched.unlessBlocked(painting))?.result.value;
  return typeof painted === "string" ? Buffer.from(painted, "base64") : undefined;
}

/** Runs in the page, in a world of its own, because the browser is the only JPEG codec at hand. */
async function paintOver(jpeg: string, boxes: Box[]): Promise<string | undefined> {
  const image = await createImageBitmap(new Blob([Uint8Array.from(atob(jpeg), (byte) => byte.charCodeAt(0))]));
  const canvas = document.createElementNS("http://www.w3.org/1999/xhtml", "canvas") as HTMLCanvasElement;
  const context = Object.assign(canvas, { width: image.width, height: image.height }).getContext("2d");
  if (!context) return undefined;
  context.drawImage(image, 0, 0);
  context.scale(image.width / innerWidth, image.width / innerWidth);
  for (const [x, y, width, height] of boxes) context.fillRect(x - 2, y - 2, width + 4, height + 4);
  return canvas.toDataURL("image/jpeg", 0.6).split(",")[1];
}

export type LiveView = {
  follow(watched: WatchedPage): void;
  subscribe(viewer: (jpeg: Buffer) => void): () => void;
  offerMasked(jpeg: Buffer): void;
};

/** Frames cannot be masked, so once there is a secret the viewers get screenshots instead. */
export function createLiveView(secrets: Secrets): LiveView {
  const viewers = new Set<(jpeg: Buffer) => void>();
  let followed: WatchedPage | undefined;
  let stop: (() => void) | undefined;

  function show(jpeg: Buffer): void {
    for (const viewer of viewers) viewer(jpeg);
  }

  function follow(watched = followed): void {
    stop?.();
    followed = watched;
    stop = watched && viewers.size > 0 ? screencast(watched, (jpeg) => secrets.isEmpty() && show(jpeg)) : undefined;
  }

  return {
    follow,
    subscribe(viewer) {
      viewers.add(viewer);
      follow();
      return () => {
        viewers.delete(viewer);
        follow();
      };
    },
    offerMasked(jpeg) {
      if (!secrets.isEmpty()) show(jpeg);
    },
  };
}

/** Sends frames as the page paints them, until the returned function is called. The page never waits for a viewer. */
function screencast({ main: { cdp } }: WatchedPage, onFrame: (jpeg: Buffer) => void): () => void {
  const FRAME_GAP_MS = 100;
  const listener = ({ data, sessionId }: { data: string; sessionId: number }) => {
    // The next frame is not encoded until this one is acknowledged, which keeps the rate down.
    setTimeout(() => cdp.send("Page.screencastFrameAck", { sessionId }).catch(ignore), FRAME_GAP_MS).unref();
    onFrame(Buffer.from(data, "base64"));
  };
  cdp.on("Page.screencastFrame", listener);
  cdp.send("Page.startScreencast", JPEG).catch(ignore);
  return () => {
    cdp.off("Page.screencastFrame", listener);
    cdp.send("Page.stopScreencast").catch(ignore);
  };
}
