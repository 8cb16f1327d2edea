/** What the replays of a run found: the verdict, each model's counts, and its decisions beside the recorded ones. */
import type { ReactNode } from "react";
import type { ModelResult } from "../../../replay/result.ts";
import {
  describeInstead,
  describeInterval,
  describeModel,
  describeReplies,
  describeShare,
  VARIANT_LABELS,
} from "../../../replay/wording.ts";
import type { Overview, Replay } from "../../protocol.ts";
import { headlineOf, remarksOn } from "../../wording.ts";
import { keyed } from "../common.tsx";

export function Replays({ run }: { run: Overview }): ReactNode {
  if (run.replays.length === 0) return null;
  return (
    <section className="card findings" aria-label="Replays">
      {run.replays.map((replay) => (
        <article key={replay.run}>
          <details open={run.source === "replay"}>
            <summary>
              <span className="badge info">replay{replay.verdict && `: ${replay.verdict}`}</span>
              <span>{headlineOf(replay)}</span>
            </summary>
            {replay.loop && <Counts turn={replay.loop.turn} models={replay.models} />}
            {replay.mode === "turns" && <Decisions replay={replay} />}
            {keyed(remarksOn(replay)).map(([key, remark]) => (
              <p key={key}>{remark}</p>
            ))}
          </details>
        </article>
      ))}
    </section>
  );
}

function Counts({ turn, models }: { turn: number; models: ModelResult[] }): ReactNode {
  return (
    <table>
      <thead>
        <tr>
          <th>Model</th>
          <th>Turn {turn} sent</th>
          <th>Repeats</th>
          <th>95% interval</th>
          <th>Instead</th>
        </tr>
      </thead>
      <tbody>
        {models.flatMap((model) =>
          model.trials.map((trial, at) => (
            <tr key={`${model.model} ${trial.variant}`}>
              <td>{at === 0 && describeModel(model)}</td>
              <td>{VARIANT_LABELS[trial.variant]}</td>
              <td>
                <span className={`badge ${trial.repeated > 0 ? "warn" : "plain"}`}>{describeShare(trial)}</span>
              </td>
              <td>{describeInterval(trial)}</td>
              <td>
                <code>{describeInstead(trial)}</code>
              </td>
            </tr>
          )),
        )}
      </tbody>
    </table>
  );
}

function Decisions({ replay: { models, decisions } }: { replay: Replay }): ReactNode {
  return (
    <table>
      <thead>
        <tr>
          <th>Turn</th>
          <th>Recorded</th>
          {models.map((model) => (
            <th key={model.model}>{describeModel(model)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {decisions.map((decision) => (
          <tr key={decision.turn}>
            <td>{decision.turn}</td>
            <td>
              <code>{decision.recorded}</code>
            </td>
            {models.map(({ model }) => (
              <td key={model}>
                <code>{describeReplies(decision, model)}</code>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
