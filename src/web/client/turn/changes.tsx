/** What a turn's action changed in the page, and how its input differs from the next one's or a marked one's. */
import { type ReactNode, useCallback } from "react";
import type { TurnDiff } from "../../../analysis/diff/turn-diff.ts";
import { verdictOf } from "../../wording.ts";
import { Callout, Failure } from "../common.tsx";
import type { TabProps } from "../data/source.ts";
import { useLoaded } from "../data/use-loaded.ts";
import { move, useRoute } from "../route.ts";
import { onEnter } from "../run/search.tsx";
import { InputDiff } from "./diff.tsx";
import { ChangeTable, Effects, TurnErrors } from "./outcome.tsx";
import { BlindSpot, Screenshots } from "./screenshots.tsx";

export function ChangesTab({ run, source, view }: TabProps): ReactNode {
  const route = useRoute();
  const against = route.against === view.turn ? undefined : route.against;
  const other = against ?? view.diff?.to;
  const { value: diff, error } = useLoaded(
    useCallback(async () => {
      if (other === undefined || !(against || route.masked)) return undefined;
      return source.diff(Math.min(view.turn, other), Math.max(view.turn, other), route.masked);
    }, [source, view.turn, other, against, route.masked]),
  );
  const shown = against || route.masked ? diff : view.diff;
  const changes =
    (against ? shown?.world?.changes : (view.diff?.world?.changes ?? view.outcome?.effect?.changes)) ?? [];

  function compareWith({ value }: HTMLInputElement): void {
    move({ run: run.id, turn: view.turn, against: /^\d+$/.test(value) ? Number(value) : undefined });
  }

  return (
    <>
      {shown && !error && <Verdict diff={shown} />}
      {!against && (
        <>
          <TurnErrors view={view} />
          {view.told ? <BlindSpot view={view} source={source} /> : <Screenshots view={view} source={source} />}
          <Effects view={view} />
        </>
      )}
      <ChangeTable key={`changes ${view.turn}`} changes={changes} />
      <div className="controls">
        <label>
          Compare with turn
          <input
            key={route.against}
            inputMode="numeric"
            defaultValue={route.against}
            placeholder={`${view.diff?.to ?? ""}`}
            onKeyDown={onEnter(compareWith)}
          />
        </label>
        <label>
          <input type="checkbox" checked={route.masked} onChange={({ target }) => move({ masked: target.checked })} />
          Mask ids, clocks and step numbers
        </label>
      </div>
      <Failure error={error} />
      {shown && !error && <InputDiff key={`${shown.from} ${shown.to}`} diff={shown} />}
      {other === undefined && <p className="facts">No turn continues this one. Give another to compare it with.</p>}
    </>
  );
}

function Verdict({ diff }: { diff: TurnDiff }): ReactNode {
  const verdict = verdictOf(diff);
  return (
    verdict && (
      <Callout tone={diff.world?.blind ? "bad" : "warn"} title={verdict.title}>
        {verdict.detail}
      </Callout>
    )
  );
}
