import type { ModelResult, ReplayedTurn, ReplayResult, Variant } from "../../replay/result.ts";
import {
  describeInstead,
  describeInterval,
  describeModel,
  describeReplies,
  describeShare,
  VARIANT_LABELS,
} from "../../replay/wording.ts";
import { counted, excerpt } from "../../trace/text.ts";
import { print, printTable, type Styled, styled } from "../output.ts";

const USUAL_COLUMNS = 120;
const NARROWEST_CELL = 16;

export async function printReplay(result: ReplayResult): Promise<void> {
  if (result.mode === "turns") await printDecisions(result);
  if (result.mode === "loop" || hasTrialsToShow(result)) await printTrials(result);
  if (result.verdict) {
    print(styled("bold", "Verdict: "), styled(result.verdict === "inconclusive" ? "yellow" : "green", result.verdict));
    print(`${result.reason}\n${result.advice}\n`);
  }
  printNotes(result);
  if (result.unsent > 0) {
    print(styled("yellow", `${counted(result.unsent, "call")} not made. The same command goes on from here.`));
  }
  print(styled("dim", `Stored as ${result.run}.`));
}

/** One sample of one variant is already in the table of decisions. */
function hasTrialsToShow({ models }: ReplayResult): boolean {
  return models.some(({ trials }) => trials.length > 1 || trials.some(({ samples }) => samples > 1));
}

async function printTrials({ source, loop, fault = "loop", repair, models }: ReplayResult): Promise<void> {
  print(
    styled("bold", `Turn ${loop?.turn} of ${source}`),
    `, ${fault === "loop" ? "where the loop was" : `which has the fault ${fault}`}: ${loop?.action}`,
  );
  if (repair) print(styled("dim", `The repair restores ${repair}.`));
  const rows = models.flatMap((model) =>
    model.trials.map((trial, at) => [
      at === 0 ? `${describeModel(model)}${model.recorded ? " *" : ""}` : "",
      VARIANT_LABELS[trial.variant],
      describeShare(trial),
      trial.samples > 0 ? describeInterval(trial) : "",
      excerpt(describeInstead(trial), 100),
    ]),
  );
  print();
  await printTable([heading("model", "input", "repeats", "95%", "instead"), ...rows]);
  if (models.some(({ recorded }) => recorded)) print(styled("dim", "* made the recording"));
  print();
  const concluded = models.filter(({ conclusion }) => conclusion);
  for (const model of concluded) print(`${describeModel(model)}: ${model.conclusion}`);
  if (concluded.length > 0) print();
}

async function printDecisions({ models, decisions }: ReplayResult): Promise<void> {
  const isEdited = decisions.some(({ replies }) => replies.some(({ variant }) => variant === "edited"));
  const variants: Variant[] = isEdited ? ["recorded", "edited"] : ["recorded"];
  const columns = models.flatMap((model) => variants.map((variant) => ({ model, variant })));
  const room = (process.stdout.columns || USUAL_COLUMNS) - "turn  ".length;
  const width = Math.max(NARROWEST_CELL, Math.floor(room / (columns.length + 1)) - 2);
  const names = columns.map(({ model, variant }) => `${describeModel(model)}${variant === "edited" ? ", edited" : ""}`);
  const rows = decisions.map((decision) => [
    String(decision.turn),
    excerpt(decision.recorded, width),
    ...columns.map(({ model, variant }) => cellOf(decision, model, variant, width)),
  ]);
  await printTable([heading("turn", "recorded", ...names), ...rows]);
  print();
  for (const model of models) print(`${describeModel(model)} ${describeAgreement(model)}`);
  print();
}

function cellOf(decision: ReplayedTurn, { model }: ModelResult, variant: Variant, width: number): Styled {
  const text = excerpt(describeReplies(decision, model, variant), width);
  if (/^same(?: ×\d+)?$/.test(text)) return styled("dim", text);
  return styled(text.startsWith("error: ") ? "red" : "yellow", text);
}

function describeAgreement(model: ModelResult): string {
  if (model.samples === 0) return "gave no replies.";
  const share = `decides as recorded in ${describeShare(model)} (95%: ${describeInterval(model)})`;
  if (model.divergesAt === null) return `${share}.`;
  return `${share}. It first leaves the recording at turn ${model.divergesAt}; later turns still get the recorded history, not its own.`;
}

function printNotes({ notes, models, reason = "" }: ReplayResult): void {
  for (const { failure } of models) {
    if (failure && !reason.includes(failure.message))
      print(styled("yellow", `${failure.message} ${failure.cure ?? ""}`));
  }
  for (const text of notes) print(styled("dim", text));
  for (const model of models.filter((each) => each.notes.length > 0)) {
    print(styled("dim", [`For ${describeModel(model)}:`, ...model.notes].join("\n  ")));
  }
}

function heading(...names: string[]): Styled[] {
  return names.map((name) => styled("dim", name));
}
