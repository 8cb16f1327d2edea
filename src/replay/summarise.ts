/** From stored samples to a replay's result. */

import { sameDecision } from "../analysis/steps/decision.ts";
import type { Model } from "../model/models.ts";
import type { Turn } from "../trace/events.ts";
import { groupBy } from "../trace/group-by.ts";
import type { Reply } from "../trace/message.ts";
import { excerpt } from "../trace/text.ts";
import { failureOf, keyOf, notesOf, type Sample } from "./journal.ts";
import { describeReply, withTargets } from "./likeness.ts";
import type { ReplayPlan } from "./plan.ts";
import type { Count, ModelResult, ReplayedTurn, ReplayResult } from "./result.ts";
import { wasCut } from "./sampler.ts";
import { countOf } from "./statistics.ts";
import { conclude, inconclusive, type Judgement, judge } from "./verdict.ts";

/** A sample beside the recording. */
type Reading = ReplayedTurn["replies"][number] & { turn: number; stored: Sample };

export function summarise(plan: ReplayPlan, samples: Map<string, Sample>, run: string): ReplayResult {
  const { source, focus, mode, slots } = plan;
  const replies = new Map(plan.requests.map(({ turn }) => [turn, source.turn(turn).reply]));
  const readings = slots.flatMap((slot) => {
    const stored = samples.get(keyOf(slot));
    return stored ? [{ ...slot, ...read(stored, replies.get(slot.turn)), stored }] : [];
  });
  const recorded = recordedAmong(plan, focus?.turn ?? source.turn(plan.requests[0]?.turn ?? 1));
  const models = plan.options.models.map((model) =>
    resultFor(
      model,
      model === recorded,
      readings.filter((reading) => reading.model === model.name),
      plan,
    ),
  );
  const byTurn = groupBy(readings, ({ turn }) => turn);
  return {
    run,
    source: source.id,
    mode,
    verdict: null,
    ...judgementOf(plan, models),
    loop: focus && { turn: focus.turn.turn, action: describeReply(focus.reply) },
    fault: focus?.finding.kind,
    repair: plan.repair?.description,
    models,
    decisions: [...replies].map(([turn, reply]) => ({
      turn,
      recorded: describeReply(reply),
      replies: (byTurn.get(turn) ?? []).map(({ turn: _, stored: __, ...shown }) => shown),
    })),
    unsent: slots.length - readings.length,
    notes: plan.notes,
  };
}

function read({ reply, error }: Sample, recorded: Reply | undefined): Pick<Reading, "action" | "error" | "same"> {
  if (!reply) return { error: `${error?.kind}: ${excerpt(error?.message ?? "", 120)}` };
  return { action: describeReply(withTargets(reply, recorded)), same: recorded && sameDecision(recorded, reply) };
}

function judgementOf({ hasLoop, focus, repair }: ReplayPlan, models: ModelResult[]): Judgement | undefined {
  if (!hasLoop) return undefined;
  if (focus?.finding.kind !== "loop")
    return inconclusive("None of these turns is in the loop.", "Leave --turns out to test the loop itself.");
  return judge({
    models,
    recordedModel: focus.turn.model ?? focus.turn.modelVersion,
    isMended: repair?.isMended ?? false,
    wasCut: wasCut(focus.turn.input, focus.turn.usage),
  });
}

/** Logs put a route before an id, as in `groq/openai/gpt-oss-120b` or `models/gemini-3.8-flash`. */
function recordedAmong({ options, source }: ReplayPlan, { provider, model, modelVersion }: Turn): Model | undefined {
  if (options.recorded !== undefined) return options.models.find(({ name }) => name === options.recorded);
  const names = [model ?? source.header.model, modelVersion].filter((name) => name !== undefined);
  const matching = options.models.filter(({ id }) =>
    names.some((name) => `/${name}`.endsWith(`/${id}`) || id.endsWith(`/${name}`) || name.endsWith(`:${id}`)),
  );
  return matching.find((each) => each.provider === provider) ?? matching[0];
}

function resultFor(
  model: Model,
  recorded: boolean,
  readings: Reading[],
  { focus, mode, requests }: ReplayPlan,
): ModelResult {
  const isRepeat = ({ stored: { reply } }: Reading) => Boolean(reply && focus?.isRepeat(reply));
  const trials = requests
    .filter(({ turn }) => turn === focus?.turn.turn)
    .map(({ turn, variant }) => ({
      variant,
      ...count(
        readings.filter((reading) => reading.turn === turn && reading.variant === variant),
        isRepeat,
      ),
    }));
  const asRecorded = readings.filter(({ variant }) => variant === "recorded");
  const samples = readings.map(({ stored }) => stored);
  return {
    model: model.name,
    standIn: model.provider === "offline",
    recorded,
    ...count(asRecorded, mode === "loop" ? isRepeat : ({ same }) => same === true),
    trials,
    divergesAt: divergence(asRecorded),
    conclusion: conclude({ trials }),
    failure: failureOf(samples),
    notes: notesOf(samples),
  };
}

function count(readings: Reading[], isRepeat: (reading: Reading) => boolean): Count {
  const observed = readings.flatMap((reading) =>
    reading.action === undefined ? [] : [{ action: reading.action, isRepeat: isRepeat(reading) }],
  );
  return countOf(observed, readings.length - observed.length);
}

function divergence(readings: Reading[]): number | null {
  const compared = groupBy(
    readings.filter(({ same }) => same !== undefined),
    ({ turn }) => turn,
  );
  const left = [...compared].filter(([, some]) => some.filter(({ same }) => !same).length > some.length / 2);
  return left.map(([turn]) => turn).sort((a, b) => a - b)[0] ?? null;
}
