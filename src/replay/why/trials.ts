/** Samples an input with some parts taken out, one sample at a time and only until the answer is clear. */
import { hashOf } from "../../trace/hash.ts";
import type { Input } from "../../trace/message.ts";
import { withPadding } from "../repair.ts";
import type { Count } from "../result.ts";
import { countOf, isClearlyBelow, type Observation, repeats } from "../statistics.ts";
import { type Part, without } from "./parts.ts";

/** Sample `number`, from 1, of the trial with this name. It rejects when the search must stop. */
export type Observe = (trial: { name: string; input: Input }, number: number) => Promise<Observation>;

/** The odds at which a trial is taken as settled. A hasty answer is checked wherever the search comes to rest. */
export const ODDS = { hasty: 50, firm: 1000 };

export type Confirmation = { isClear: boolean; with: Count[]; without: Count; placebo: Count };

export type Trials = {
  /** How often the decision comes back on the input as it was. */
  recorded: Count;
  /** Whether the decision goes away without these parts. Asked again, it builds on the samples that it has. */
  stops(removed: Part[], odds: number): Promise<boolean>;
  /** On fresh samples: the input with each of `group` alone, with none of it, and without the `placebo` instead. */
  confirm(group: Part[], placebo: Part[]): Promise<Confirmation>;
};

/** The share of samples that may go either way by chance. */
const NOISE = 0.1;
/** Samples of a trial whose counts are reported, and of any trial. */
const FEWEST = 5;
const MOST = 20;

/** Five that agree, ten that mostly do, or else twenty. */
function isRateKnown({ samples, repeated }: Count): boolean {
  const dissent = Math.min(repeated, samples - repeated);
  return (samples >= FEWEST && dissent === 0) || (samples >= 2 * FEWEST && dissent <= 3) || samples >= MOST;
}

export async function startTrials(input: Input, observe: Observe): Promise<Trials> {
  const samples = new Map<string, Observation[]>();

  function trialOf(purpose: string, removed: Part[], change = (same: Input) => same) {
    const name = `${purpose}-${hashOf(
      removed
        .map(({ id }) => id)
        .sort()
        .join(),
    ).slice(0, 12)}`;
    const seen = samples.get(name) ?? [];
    samples.set(name, seen);
    let changed: Input | undefined;
    return {
      count: () => countOf(seen),
      async sampleUntil(isEnough: (count: Count) => boolean): Promise<Count> {
        while (!isEnough(countOf(seen))) {
          changed ??= change(removed.length > 0 ? without(input, removed) : input);
          seen.push(await observe({ name, input: changed }, seen.length + 1));
        }
        return countOf(seen);
      },
    };
  }

  const recorded = await trialOf("recorded", []).sampleUntil(isRateKnown);
  // A few unlucky samples would slow every trial, so the rate is drawn towards that of a sound model.
  const usual = Math.min(1 - NOISE, (recorded.repeated + FEWEST * (1 - NOISE)) / (recorded.samples + FEWEST));
  /** Wald's sequential test: how much likelier these samples are if the decision is gone than if it is as usual. */
  const oddsOfGone = ({ samples: n, repeated }: Count) =>
    (NOISE / usual) ** repeated * ((1 - NOISE) / (1 - usual)) ** (n - repeated);

  return {
    recorded,
    async stops(removed, odds) {
      if (removed.length === 0) return false;
      const isSettled = (count: Count) => oddsOfGone(count) >= odds || oddsOfGone(count) <= 1 / odds;
      const count = await trialOf("search", removed).sampleUntil((so) => so.samples >= MOST || isSettled(so));
      return oddsOfGone(count) > 1;
    },

    async confirm(group, placebo) {
      const size = group.reduce((sum, { text, places }) => sum + text.length * places.length, 0);
      const none = trialOf("without", group);
      const harmless = trialOf("placebo", placebo, placebo.length > 0 ? undefined : (same) => withPadding(same, size));
      const each = group.map((kept) =>
        trialOf(
          "with",
          group.filter((part) => part !== kept),
        ),
      );
      const controls = [...each, harmless];
      const isClear = (control: Count) => repeats(control) && isClearlyBelow(none.count(), control);
      let unclear = controls;
      for (let n = FEWEST; n <= MOST && unclear.length > 0; n++) {
        for (const trial of [none, ...unclear]) await trial.sampleUntil(({ samples: so }) => so >= n);
        unclear = controls.filter(({ count }) => !isClear(count()));
      }
      const counts = { with: each.map(({ count }) => count()), without: none.count(), placebo: harmless.count() };
      return { isClear: unclear.length === 0, ...counts };
    },
  };
}
