/** Phrases that the viewer and the Markdown report share. */

import type { TurnDiff } from "../analysis/diff/turn-diff.ts";
import { LEVEL_MEANINGS } from "../analysis/report.ts";
import { describeModel } from "../replay/wording.ts";
import { compact, counted } from "../trace/text.ts";
import type { ListedRun, Replay } from "./protocol.ts";

/** Undefined unless the two turns looked the same to the model. */
export function verdictOf({ identical, world }: TurnDiff): { title: string; detail: string } | undefined {
  if (!identical) return undefined;
  const dropped = world?.blind && world.pruner ? ` The pruner "${world.pruner}" dropped the change.` : "";
  const page = world?.blind
    ? ", but the page changed"
    : world?.changed === false
      ? ", and the page did not change"
      : "";
  return {
    title: `Identical to the model${page}.`,
    detail: `Level "${identical}": the inputs are ${LEVEL_MEANINGS[identical]}.${dropped}`,
  };
}

export function factsOf({ source, format, model, turns, tokens }: ListedRun): string[] {
  const origin = source === "import" ? format : source !== "agent" && source;
  const spent = tokens !== undefined && `${compact(tokens)} tokens`;
  return [origin, model, counted(turns, "turn"), spent].flatMap((fact) => fact || []);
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
