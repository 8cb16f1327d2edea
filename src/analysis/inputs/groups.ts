/** Gathers the turns of a run into groups whose inputs are identical. */
import type { Digest } from "../digest.ts";
import { createRecent } from "../recent.ts";
import type { IdenticalGroup, IdenticalLevel } from "../report.ts";
import type { Context } from "./identical.ts";

export type Groups = {
  /** `link` is the turn that this one continues, if the two are identical. */
  add(turn: number, context: Context, link?: { turn: number; level: IdenticalLevel }): void;
  list(): IdenticalGroup[];
};

// Digesting every long input whole would take time that grows with turns squared, so those meet only their neighbours.
const LONGEST_MATCHED = 100;
const REMEMBERED_TURNS = 50_000;
const LEVELS: IdenticalLevel[] = ["exact", "masked", "observation"];

export function createGroups(): Groups {
  const latestWith = createRecent<Digest, number>(2 * REMEMBERED_TURNS);
  const groupOf = createRecent<string, IdenticalGroup & { isStronger: boolean }>(REMEMBERED_TURNS);
  const groups: IdenticalGroup[] = [];

  /** A group is listed once it has a pair that no stronger level accounts for. */
  function join(earlier: number, turn: number, level: IdenticalLevel, isStronger: boolean): void {
    const group = groupOf.get(`${level} ${earlier}`) ?? { level, turns: [earlier], isStronger: true };
    group.turns.push(turn);
    if (group.isStronger && !isStronger) groups.push(group);
    group.isStronger &&= isStronger;
    groupOf.set(`${level} ${turn}`, group);
  }

  function twinsOf(turn: number, context: Context): (number | undefined)[] {
    if (context.length === 0 || context.length > LONGEST_MATCHED) return [];
    const { exact, masked } = context.digests();
    // Negated, because the two are one number for an input with nothing to mask.
    return [exact, -masked].map((digest) => {
      const twin = latestWith.get(digest);
      latestWith.set(digest, turn);
      return twin;
    });
  }

  return {
    add(turn, context, link) {
      const twins = twinsOf(turn, context);
      let stronger: number | undefined;
      LEVELS.forEach((level, rank) => {
        const earlier = twins[rank] ?? (link && LEVELS.indexOf(link.level) <= rank ? link.turn : undefined);
        if (earlier !== undefined) join(earlier, turn, level, earlier === stronger);
        stronger = earlier;
      });
    },
    list: () =>
      groups
        .map(({ level, turns }) => ({ level, turns: [...turns] }))
        .sort((a, b) => (a.turns[0] ?? 0) - (b.turns[0] ?? 0)),
  };
}
