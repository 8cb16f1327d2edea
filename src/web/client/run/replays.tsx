/** What the experiments on a run found: the verdict, each model's counts, and its decisions beside the recorded ones. */
import type { ReactNode } from "react";
import type { Variant } from "../../../replay/result.ts";
import {
  describeInstead,
  describeInterval,
  describeModel,
  describeReplies,
  describeShare,
  VARIANT_LABELS,
} from "../../../replay/wording.ts";
import { counted, printable } from "../../../trace/text.ts";
import type { Overview, Replay } from "../../protocol.ts";
import { headlineOf, remarksOn } from "../../wording.ts";
import { keyed, Table } from "../common.tsx";
import type { RunSource } from "../data/source.ts";
import { hrefOf, useRoute } from "../route.ts";
import { WhyAnswers, WhyHeadline } from "./whys.tsx";

/** One line for the first screen. */
export function LatestExperiment({ run, turn }: { run: Overview; turn: number }): ReactNode {
  const route = useRoute();
  const [[replay], [why]] = [run.replays, run.whys];
  const headline = replay ? <ReplayHeadline replay={replay} /> : why && <WhyHeadline why={why} />;
  if (!headline || route.tab === "replay") return null;
  const count = counted(run.replays.length + run.whys.length, "replay");
  return (
    <section className="card finding" aria-label="Latest replay">
      {headline}
      <aside>
        <a href={hrefOf({ ...route, run: run.id, turn, tab: "replay" })}>{count}</a>
      </aside>
    </section>
  );
}

export function Experiments({ run, source }: { run: Overview; source: RunSource }): ReactNode {
  const isOwn = run.source === "replay";
  const origin = isOwn ? run.origin?.id : run.id;
  const linkTo = (id: string) => (
    <aside>{source.isServed && !isOwn && <a href={hrefOf({ run: id })}>Every sample</a>}</aside>
  );
  return (
    <section className="stack" aria-label="Replays">
      {run.replays.map((replay) => (
        <article key={replay.run} className="card parted">
          <header className="finding">
            <ReplayHeadline replay={replay} />
            {linkTo(replay.run)}
          </header>
          {replay.mode === "turns" && <Decisions replay={replay} origin={origin} />}
          {replay.mode === "turns" && <Agreement replay={replay} />}
          {replay.loop && <Trials replay={replay} />}
          {keyed(remarksOn(replay)).map(([key, remark]) => (
            <p key={key}>{printable(remark)}</p>
          ))}
        </article>
      ))}
      {run.whys.map((why) => (
        <article key={why.run} className="card parted">
          <header className="finding">
            <WhyHeadline why={why} />
            {linkTo(why.run)}
          </header>
          <WhyAnswers why={why} />
        </article>
      ))}
      {run.replays.length + run.whys.length === 0 && <p className="empty">{whyNoResult(run)}</p>}
    </section>
  );
}

function whyNoResult({ source, status, notReplayable }: Overview): string {
  if (source === "replay") {
    return status === "running"
      ? "The experiment is under way. Its result will be here."
      : "The experiment was cut off before it had a result. The same command goes on from here.";
  }
  return (
    notReplayable ?? "No replay yet. turnscope replay RUN --model MODELS shows what other models do with these inputs."
  );
}

function ReplayHeadline({ replay }: { replay: Replay }): ReactNode {
  return (
    <p className="headline">
      <span className="badge info">replay{replay.verdict && `: ${replay.verdict}`}</span>
      <span>{printable(headlineOf(replay))}</span>
    </p>
  );
}

function Trials({ replay: { loop, models } }: { replay: Replay }): ReactNode {
  const rows = models.flatMap((model) =>
    model.trials.map((trial) => [
      `${describeModel(model)}${model.recorded ? ", which made the recording" : ""}`,
      VARIANT_LABELS[trial.variant],
      <span key="share" className={`badge ${trial.repeated > 0 ? "warn" : "plain"}`}>
        {describeShare(trial)}
      </span>,
      trial.samples > 0 && describeInterval(trial),
      describeInstead(trial) && <code key="instead">{printable(describeInstead(trial))}</code>,
    ]),
  );
  return <Table head={["Model", `Turn ${loop?.turn} sent`, "Repeats", "95% interval", "Instead"]} rows={rows} />;
}

function Agreement({ replay: { models } }: { replay: Replay }): ReactNode {
  const rows = models.map((model) => [
    describeModel(model),
    model.samples > 0 ? describeShare(model) : "no replies",
    model.samples > 0 && describeInterval(model),
  ]);
  return <Table head={["Model", "Decides as recorded", "95% interval"]} rows={rows} />;
}

function Decisions({ replay: { models, decisions }, origin }: { replay: Replay; origin?: string }): ReactNode {
  const isEdited = decisions.some(({ replies }) => replies.some(({ variant }) => variant === "edited"));
  const variants: Variant[] = isEdited ? ["recorded", "edited"] : ["recorded"];
  const columns = models.flatMap((model) => variants.map((variant) => ({ model, variant })));
  const rows = decisions.map((decision) => [
    origin ? (
      <a key="turn" href={hrefOf({ run: origin, turn: decision.turn })}>
        {decision.turn}
      </a>
    ) : (
      decision.turn
    ),
    <code key="recorded">{printable(decision.recorded)}</code>,
    ...columns.map(({ model: { model }, variant }) => {
      const said = describeReplies(decision, model, variant);
      return (
        <code key={model + variant} className={/^same(?: ×\d+)?$/.test(said) ? "toned plain" : "toned warn"}>
          {printable(said)}
        </code>
      );
    }),
  ]);
  const names = columns.map(({ model, variant }) => `${describeModel(model)}${variant === "edited" ? ", edited" : ""}`);
  return <Table head={["Turn", "Recorded", ...names]} rows={rows} />;
}
