/**
 * browser-use picks the nodes for all of a turn's actions before it does the first. When one action has the page
 * drawn anew, the next go to nodes that are no longer in it, and are still reported as done.
 */
import type { Held } from "../../browser/inspect.ts";
import type { Session } from "../../browser/session.ts";
import { UNCHANGED } from "../../page/effect.ts";
import { describeIn } from "../../page/tree.ts";
import { locate, type Scene } from "./locate.ts";
import type { Performed } from "./perform.ts";
import type { Intent } from "./vocabulary.ts";

const REPLACED = "an earlier action of the turn had replaced the element";

type Picked = Held & { name: string };

export async function holdNodes([, ...later]: Intent[], scene: Scene): Promise<Map<Intent, Picked>> {
  const held = new Map<Intent, Picked>();
  for (const intent of later) {
    if (!("at" in intent) || intent.at?.by !== "path") continue;
    const element = await locate(intent.at, scene).catch(() => undefined);
    const node = element && (await scene.inspector.hold(intent.at.path));
    if (node) held.set(intent, { ...node, name: describeIn(scene.page.root, element) });
  }
  return held;
}

/** Undefined while the node is in the page. One that is not still runs its own click handler. */
export async function performIfStale(
  intent: Intent,
  node: Picked | undefined,
  session: Session,
): Promise<Performed | undefined> {
  if (!node || !(await node.isGone())) return undefined;
  const effect = intent.to === "click" ? (await session.act({ name: "poke", node })).effect : UNCHANGED;
  return { effects: [effect.changed ? effect : { ...effect, reason: REPLACED }], target: node.name };
}
