/** Phrases that the viewer and the Markdown report share. */

import type { TurnDiff } from "../analysis/diff/turn-diff.ts";
import { describeIdentical } from "../analysis/diff/wording.ts";
import { type Finding, isCauseIn } from "../analysis/report.ts";
import { describeModel, VARIANT_LABELS } from "../replay/wording.ts";
import { compact, counted } from "../trace/text.ts";
import type { ListedRun, Replay } from "./protocol.ts";

/** Undefined unless the two turns looked the same to the model. */
export function verdictOf(diff: TurnDiff): { title: string; detail: string } | undefined {
  const { identical, caveat, world } = diff;
  if (!identical) return undefined;
  const dropped = world?.blind && world.pruner ? ` The pruner "${world.pruner}" dropped the change.` : "";
  const page = world?.blind
    ? ", but the page changed"
    : world?.changed === false
      ? ", and the page did not change"
      : "";
  return {
    title: `Identical ${caveat ? "as far as the log shows" : "to the model"}${page}.`,
    detail: `Level "${identical}". ${describeIdentical(diff)}${dropped}`,
  };
}

/** Tells whether a loop among `findings` already gives one as its cause, without going through them all each time. */
export function causeTest(findings: Finding[]): (finding: Finding) => boolean {
  const loops = new Map<string, Finding[]>();
  for (const finding of findings) {
    const cause = finding.cause?.summary;
    if (cause !== undefined && !loops.get(cause)?.push(finding)) loops.set(cause, [finding]);
  }
  return (finding) => isCauseIn(loops.get(finding.summary) ?? [], finding);
}

export function factsOf({ source, format, model, turns, tokens }: ListedRun): string[] {
  const origin = source === "import" ? format : source !== "agent" && source;
  const spent = tokens !== undefined && `${compact(tokens)} tokens`;
  return [origin, model, counted(turns, source === "replay" ? "sample" : "turn"), spent].flatMap((fact) => fact || []);
}

export function describeVariant(variant: string): string {
  return new Map(Object.entries(VARIANT_LABELS)).get(variant) ?? variant;
}

export function headlineOf({ reason, models, decisions }: Replay): string {
  return reason ?? `${counted(decisions.length, "turn")} sent again to ${models.map(describeModel).join(", ")}.`;
}

/** All that a replay says besides its counts. */
export function remarksOn({ models, repair, unsent, notes, advice }: Replay): string[] {
  const ofModels = models.flatMap((model) => {
    const { conclusion, divergesAt, failure } = model;
    const parting = divergesAt !== null && `First leaves the recording at turn ${divergesAt}.`;
    const said = [conclusion, parting, failure?.message, ...model.notes].filter(Boolean);
    return said.length > 0 ? `${describeModel(model)}: ${said.join(" ")}` : [];
  });
  const remarks = [repair && `Repair: ${repair}`, ...ofModels, unsent > 0 && `${counted(unsent, "call")} not sent.`];
  return [...remarks, ...notes, advice].flatMap((remark) => remark || []);
}
