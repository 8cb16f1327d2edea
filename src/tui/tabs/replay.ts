/** The Replay tab: what other models did with the same input, side by side, and what that proves. */
import { type ModelResult, type ReplayedTurn, type ReplayResult, resultOf, type Verdict } from "../../replay/result.ts";
import {
  describeInstead,
  describeInterval,
  describeModel,
  describeReplies,
  describeShare,
  VARIANT_LABELS,
} from "../../replay/wording.ts";
import type { Run } from "../../runs/run.ts";
import { counted } from "../../trace/text.ts";
import { accent, bad, faint, good, type Line, line, type Phrase, strong, warn } from "../text/cells.ts";
import { beside, columnWidth, type Rows, wrap } from "../text/flow.ts";
import { heading, type Tab, type TabProps, WIDEST } from "./parts.ts";
import { searchesOf, whyReport } from "./why.ts";

const NARROWEST_COLUMN = 20;
const WIDEST_COLUMN = 60;

/** In columns if they fit, or else one under another. */
function* sideBySide<T>(items: T[], draw: (item: T, width: number) => Rows, width: number): Rows {
  const each = Math.min(columnWidth(width, items.length), WIDEST_COLUMN);
  if (items.length > 1 && each >= NARROWEST_COLUMN)
    yield* beside(
      items.map((item) => draw(item, each)),
      each,
    );
  else for (const item of items) yield* draw(item, width);
}

function verdictLabel(verdict: Verdict): Phrase {
  return (verdict === "inconclusive" ? warn : bad)(`Verdict: ${verdict}.`);
}

function* modelColumn(model: ModelResult, width: number): Rows {
  const { trials, recorded, divergesAt, conclusion, failure, samples } = model;
  yield* wrap([strong(describeModel(model)), faint(recorded ? " made the recording" : "")], width);
  for (const trial of trials) {
    const share = (trial.repeated * 2 > trial.samples ? bad : good)(`repeats ${describeShare(trial)}`);
    yield* wrap(
      [share, ` ${VARIANT_LABELS[trial.variant]}`, faint(` (${describeInterval(trial)})`)],
      width,
      [],
      line("  "),
    );
    if (describeInstead(trial)) yield* wrap(faint(`instead: ${describeInstead(trial)}`), width, line("  "));
  }
  if (trials.length === 0 && samples > 0) {
    yield* wrap(
      `${describeShare(model)} as recorded${divergesAt ? `; leaves the recording at turn ${divergesAt}` : ""}`,
      width,
    );
  }
  if (conclusion) yield* wrap(conclusion, width);
  if (failure) yield* wrap(bad([failure.message, failure.cure].join(" ")), width);
}

function* decisionRows(decision: ReplayedTurn, models: ModelResult[], isSelected: boolean, width: number): Rows {
  const title = `turn ${decision.turn}`;
  yield heading(isSelected ? accent(`▸ ${title}`) : title, width);
  const columns = [
    { name: "recorded", did: decision.recorded },
    ...models.map((model) => ({
      name: describeModel(model),
      did: describeReplies(decision, model.model) || "not sent",
    })),
  ];
  yield* sideBySide(
    columns,
    ({ name, did }, each) => {
      const isSame = name === "recorded" || /^same( ×\d+)?$/.test(did);
      return [line(faint(name)), ...wrap(isSame ? did : warn(did), each, isSame ? line("  ") : [warn("≠ ")])];
    },
    width,
  );
}

function* resultRows(result: ReplayResult, turn: number, width: number): Rows {
  const { verdict, reason = "", advice, models, decisions, unsent, repair } = result;
  if (verdict) yield* wrap([verdictLabel(verdict), " ", reason], width);
  if (advice) yield* wrap(faint(advice), width, [faint("→ ")]);
  if (unsent > 0) yield* wrap(warn(`${counted(unsent, "call")} not sent. The same replay again resumes it.`), width);
  if (verdict || unsent > 0) yield [];
  yield* sideBySide(models, modelColumn, width);
  if (repair) yield* wrap(faint(`The repair: ${repair}`), width);
  yield [];
  const from = Math.max(
    decisions.findIndex((decision) => decision.turn === turn),
    0,
  );
  if (from > 0) yield line(faint(`… ${counted(from, "earlier turn")}: move up the timeline`));
  for (const decision of decisions.slice(from)) yield* decisionRows(decision, models, decision.turn === turn, width);
  const notes = [...result.notes, ...models.flatMap(({ model, notes }) => notes.map((note) => `${model}: ${note}`))];
  yield heading(faint(`stored as ${result.run}`), width);
  for (const note of notes) yield* wrap(faint(note), width, [faint("· ")]);
}

function invitation({ header }: Run, width: number): Line[] {
  if (header.source === "replay") return [...wrap(faint("This replay has not ended, so it has no result yet."), width)];
  if (header.notReplayable) return [...wrap(faint(`This run cannot be replayed: ${header.notReplayable}`), width)];
  const offer = (key: string, purpose: string) => [[], ...wrap([faint("Press "), accent(key), faint(purpose)], width)];
  return [
    line("Not replayed yet."),
    ...offer(
      "r",
      " to send this turn, a range or the whole run to other models. If they all repeat it, the context is at fault, not the model.",
    ),
    ...offer("W", " to find the lines of this turn's input that its decision rests on."),
  ];
}

/** Shows the newest search of the selected turn, and its newest replay, or else the newest replay of all. */
function* rows(props: TabProps): Rows {
  const { run, turn: number } = props;
  const width = Math.min(props.width, WIDEST);
  const turn = run.turn(number).replayOf?.turn ?? number;
  const searches = searchesOf(props);
  const search = searches.find((each) => each.turn === turn);
  const results = run.replays().flatMap((end) => resultOf(end) ?? []);
  const result = results.find(({ decisions }) => decisions.some((decision) => decision.turn === turn)) ?? results[0];
  const elsewhere = [...new Set(searches.map((each) => each.turn))].toSorted((a, b) => a - b);
  if (search) yield* [...whyReport(search, width), []];
  else if (elsewhere.length > 0) yield* [...wrap(faint(`Why was asked at turn ${elsewhere.join(", ")}.`), width), []];
  if (result) yield* resultRows(result, turn, width);
  else if (!search) yield* invitation(run, width);
}

export const replayTab: Tab = {
  about: "What other models did with the same input, the verdict, and what `why` found",
  hints: [],
  rows,
};
