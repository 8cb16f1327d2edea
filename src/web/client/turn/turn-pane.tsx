/** The chosen turn: what its action changed in the page and in the next input, its own input, and its reply. */
import { type ReactNode, useCallback, useState } from "react";
import { compact } from "../../../trace/text.ts";
import type { Overview, TurnView } from "../../protocol.ts";
import { verdictOf } from "../../wording.ts";
import { Callout, Facts, Failure } from "../common.tsx";
import type { RunSource } from "../data/source.ts";
import { useLoaded } from "../data/use-loaded.ts";
import { useKeys } from "../use-keys.ts";
import { InputDiff } from "./diff.tsx";
import { InputTab, ReplyTab } from "./messages.tsx";
import { ChangeLine, TurnErrors } from "./outcome.tsx";
import { ChangeTable, Screenshots } from "./screenshots.tsx";

const TABS = ["What changed", "Input", "Reply"] as const;

export function TurnPane({ run, source, turn }: { run: Overview; source: RunSource; turn: number }): ReactNode {
  const { value: view, error } = useLoaded(useCallback(() => source.turn(turn), [source, turn]));
  const [tab, setTab] = useState<(typeof TABS)[number]>("What changed");
  useKeys(Object.fromEntries(TABS.map((name, at) => [at + 1, () => setTab(name)])));
  if (!view) return <Failure error={error} />;

  return (
    <section className="turn stack" aria-label="Turn">
      <TurnTitle view={view} />
      <nav className="tabs" aria-label="Parts of the turn">
        {TABS.map((name, at) => (
          <button key={name} type="button" aria-pressed={name === tab} onClick={() => setTab(name)}>
            {name} <kbd>{at + 1}</kbd>
          </button>
        ))}
      </nav>
      <Failure error={error} />
      {tab === "What changed" && <ChangesTab view={view} source={source} />}
      {tab === "Input" && run.fidelity !== "exact" && (
        <Callout tone="plain" title={`This run's inputs are ${run.fidelity}.`}>
          {run.fidelityNote}
        </Callout>
      )}
      {tab === "Input" && <InputTab key={view.turn} source={source} turn={view.turn} />}
      {tab === "Reply" && <ReplyTab key={view.turn} view={view} source={source} />}
    </section>
  );
}

function TurnTitle({ view: { turn, row, model, usage, latencyMs } }: { view: TurnView }): ReactNode {
  return (
    <header>
      <h2>Turn {turn}</h2>
      <code className="clip">{row?.action}</code>
      <Facts
        of={[
          model,
          usage?.input !== undefined && `${compact(usage.input)} tokens in`,
          usage?.output !== undefined && `${compact(usage.output)} out`,
          latencyMs !== undefined &&
            (latencyMs < 1000 ? `${Math.round(latencyMs)} ms` : `${(latencyMs / 1000).toFixed(1)} s`),
        ]}
      />
    </header>
  );
}

function ChangesTab({ view, source }: { view: TurnView; source: RunSource }): ReactNode {
  const { diff } = view;
  const verdict = diff && verdictOf(diff);
  const changes = diff?.world?.changes ?? view.outcome?.effect?.changes ?? [];
  return (
    <>
      {verdict && (
        <Callout tone={diff.world?.blind ? "bad" : "warn"} title={verdict.title}>
          {verdict.detail}
        </Callout>
      )}
      <TurnErrors view={view} />
      <Screenshots view={view} source={source} />
      <ChangeLine view={view} />
      <ChangeTable key={`changes ${view.turn}`} changes={changes} />
      {diff ? (
        <InputDiff key={view.turn} diff={diff} />
      ) : (
        <p className="facts">No turn continues this one, so there is no input to compare it with.</p>
      )}
    </>
  );
}
