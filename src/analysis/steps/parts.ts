/** Splits a reply of several actions into what each did that was still there for the model to see afterwards. */
import { Snapshot } from "../../page/snapshot.ts";
import { pathTo } from "../../page/tree.ts";
import type { World, WorldChange } from "../../trace/events.ts";
import type { ReadBlob, WorldDiff } from "../diff/world.ts";
import { parseJson } from "../digest.ts";
import type { ReadTurn } from "./results.ts";
import type { Step } from "./step.ts";

/** `beside` is what the reply's other actions changed. `world` is undefined when they left nothing of this one's work. */
export type Part = { steps: Step[]; beside: WorldChange[]; world(): WorldDiff | undefined };

const DEPARTURE = /^(?:removed|hidden)$/;

const aspectOf = ({ ref, element, attribute }: WorldChange) =>
  `${ref ?? element} ${attribute.replace(/^(?:added|shown|removed|hidden)$/, "presence")}`;

/** Undefined unless the trace has an effect for each action. */
export function partsOf(turn: ReadTurn, steps: Step[], next: ReadTurn, read: ReadBlob): Part[] | undefined {
  const effects = turn.outcome?.results.map(({ effect }) => effect) ?? [];
  if (!effects.some(Boolean)) return undefined;
  const all = effects.flatMap((effect) => effect?.changes ?? []);
  const [start, end] = [pageIn(turn.world, read), pageIn(next.world, read)];

  /** A menu that one action opens and the next closes was never there to be shown. */
  function lasts(change: WorldChange): boolean {
    const same = all.filter((other) => aspectOf(other) === aspectOf(change));
    if (same.at(-1) !== change || (same.length > 1 && same[0]?.before === change.after)) return false;
    const root = (DEPARTURE.test(change.attribute) ? start() : end())?.root;
    return !change.ref || !root || pathTo(root, change.ref).some(({ ref, hidden }) => ref === change.ref && !hidden);
  }

  return steps.flatMap((step) => {
    const effect = effects[turn.actions.indexOf(step.action)];
    if (!effect) return [];
    const world = () => {
      const changes = effect.changes.filter(lasts);
      return effect.changed && changes.length === 0 ? undefined : { ...effect, changes };
    };
    return { steps: [step], beside: all.filter((change) => !effect.changes.includes(change)), world };
  });
}

/** A stored page is large, so it is read when first asked for. */
function pageIn(world: World | undefined, read: ReadBlob): () => Snapshot | undefined {
  let known: { page?: Snapshot } | undefined;
  return () => {
    const stored = !known && world?.kind === "snapshot" && world.blob ? read(world.blob) : undefined;
    known ??= { page: stored && Snapshot.safeParse(parseJson(String(stored))).data };
    return known.page;
  };
}
