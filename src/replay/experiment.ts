/** Decides which inputs a replay sends: which turns, and in which variants. */
import { isDeepStrictEqual } from "node:util";
import type { Finding } from "../analysis/report.ts";
import type { Model } from "../model/models.ts";
import { providerOf } from "../model/providers/table.ts";
import { UserError } from "../trace/errors.ts";
import type { Input } from "../trace/message.ts";
import type { StoredRun } from "../trace/run.ts";
import { asWritten, completed, fidelityNotes, inferMissingTools, refuseUnfit, withSystem } from "./inputs.ts";
import { mendAdapterFault, type NamedPruner, placeboFor, restoreLost } from "./repair.ts";
import type { ReplayResult, Variant } from "./result.ts";
import { type Focus, findFaultyTurn, findFocus, parseTurns, type Range } from "./scope.ts";
import { FEWEST_SAMPLES } from "./statistics.ts";

export type ExperimentOptions = {
  models: Model[];
  /** `7`, `3-9` or `all`. By default, the turn at which the loop was established, or all if there is none. */
  turns?: string;
  samples?: number;
  /** Also send the loop's turn with what it lost restored, and with a harmless edit. */
  repair?: boolean;
  /** For `repair`, in place of `state`. */
  pruner?: NamedPruner;
  /** Also send each turn with this system prompt. */
  system?: string;
  /** Also send the turn as this changes it. Called once. */
  edit?(input: Input): Input;
};

export type Experiment = {
  source: StoredRun;
  mode: ReplayResult["mode"];
  hasLoop: boolean;
  /** Absent when no turn of a loop is sent, and no other fault is repaired. */
  focus?: Focus;
  /** What the variant `repaired` restores, and whether that is an adapter fault mended. */
  repair?: { description: string; isMended: boolean };
  requests: { turn: number; variant: Variant }[];
  samples: number;
  inputOf(turn: number, variant: Variant): Input;
  /** What a reader should know about how faithful it is. */
  notes: string[];
};

type Repairs = Pick<Experiment, "repair" | "notes"> & { inputs: Map<Variant, Input> };

const NO_REPAIRS: Repairs = { inputs: new Map(), notes: [] };
const LOOP_SAMPLES = 5;

export function designExperiment(stored: StoredRun, findings: Finding[], options: ExperimentOptions): Experiment {
  refuseUnfit(stored);
  const run = asWritten(stored);
  const loops = findings.filter(({ kind }) => kind === "loop");
  const range = parseTurns(options.turns ?? "all", run);
  const focus = findFocus(run, loops, range) ?? (options.repair ? findFaultyTurn(run, findings, range) : undefined);
  if (options.repair && !focus) throw nothingToRepair(loops);
  const mode = focus && options.turns === undefined ? "loop" : "turns";
  const turns = focus && mode === "loop" ? [focus.turn.turn] : turnsWithInput(run, range);
  const isOneTrial = mode === "loop" || (turns.length === 1 && (options.repair || options.edit));
  const samples = options.samples ?? (isOneTrial ? LOOP_SAMPLES : 1);

  const inferred = turns.some((turn) => !run.turn(turn).input.tools?.length) ? inferMissingTools(run) : [];
  const recorded = (turn: number) => completed(run.turn(turn).input, run, inferred);
  const edited = editorOf(turns, recorded, options);
  // An adapter fault is tested unasked whenever there can be a verdict, which depends on it.
  const repairs =
    focus && (options.repair || samples >= FEWEST_SAMPLES) ? repairsOf(run, focus, findings, options) : NO_REPAIRS;
  const variantsAt = (turn: number): Variant[] => [
    "recorded",
    ...(turn === focus?.turn.turn ? repairs.inputs.keys() : []),
    ...(edited ? (["edited"] as const) : []),
  ];
  const others =
    mode === "loop" && loops.length > 1 ? [`This is the first of ${loops.length} loops; --turns picks another.`] : [];
  return {
    source: run,
    mode,
    hasLoop: loops.length > 0,
    focus,
    repair: repairs.repair,
    requests: turns.flatMap((turn) => variantsAt(turn).map((variant) => ({ turn, variant }))),
    samples,
    inputOf(turn, variant) {
      if (variant === "edited" && edited) return edited(turn);
      const changed = repairs.inputs.get(variant);
      return changed ? completed(changed, run, inferred) : recorded(turn);
    },
    notes: [...fidelityNotes(run, inferred), ...repairs.notes, ...others],
  };
}

function turnsWithInput(run: StoredRun, { first, last }: Range): number[] {
  const numbers = Array.from({ length: last - first + 1 }, (_, at) => first + at);
  const turns = numbers.filter((number) => run.turn(number).input.messages.length > 0);
  if (turns.length > 0) return turns;
  throw new UserError(`${run.id} holds no input for those turns.`, "Choose others with --turns.");
}

function nothingToRepair([loop]: Finding[]): UserError {
  if (!loop)
    return new UserError(
      "This run has no loop or other fault for --repair to test.",
      "Leave --repair out, or try --edit.",
    );
  const cure = `Leave --turns out, or include one of turns ${loop.firstTurn}-${loop.lastTurn}.`;
  return new UserError("--repair tests a loop, and those turns are outside it.", cure);
}

/** Some faults, such as Gemini's role `function`, cannot be put into a request that a provider would take. */
function survivesTranslation(faulty: Input, mended: Input, models: Model[]): boolean {
  const bodyOf = (model: Model, input: Input) => providerOf(model).translate(model, input).body;
  return models.some((model) => !isDeepStrictEqual(bodyOf(model, faulty), bodyOf(model, mended)));
}

function repairsOf(run: StoredRun, focus: Focus, findings: Finding[], options: ExperimentOptions): Repairs {
  const { input } = focus.turn;
  const mending = mendAdapterFault(run, focus);
  const mended = mending && survivesTranslation(input, mending.input, options.models) ? mending : undefined;
  const repair = mended ?? (options.repair ? restoreLost(run, focus, findings, options.pruner) : undefined);
  const notes =
    mending && !mended ? ["The request has an adapter fault that cannot be tested: translating it mends it."] : [];
  if (!repair) {
    if (options.repair) notes.push(whyUnrepaired(focus));
    return { ...NO_REPAIRS, notes };
  }
  const inputs = new Map<Variant, Input>([["repaired", repair.input]]);
  if (options.repair) inputs.set("placebo", placeboFor(input, repair.input));
  return { repair: { description: repair.description, isMended: repair === mended }, inputs, notes };
}

function whyUnrepaired({ finding }: Focus): string {
  return (finding.cause ?? finding).kind === "lost-result"
    ? "The log does not hold the results that were lost, so they could not be put back. --edit lets you write them in."
    : "Nothing is known to be lost from this turn, so there was nothing to repair.";
}

/** Undefined when the user changes nothing. */
function editorOf(
  [first = 1, ...others]: number[],
  recorded: (turn: number) => Input,
  { system, edit }: ExperimentOptions,
): ((turn: number) => Input) | undefined {
  const swapped = (turn: number) => (system === undefined ? recorded(turn) : withSystem(recorded(turn), system));
  if (!edit) return system === undefined ? undefined : swapped;
  if (others.length > 0) {
    throw new UserError(
      `--edit changes one turn, and this replay has ${others.length + 1}.`,
      "Pick one with --turns N.",
    );
  }
  const input = edit(swapped(first));
  return () => input;
}
