import type { ReactNode } from "react";
import { excerpt } from "../../trace/text.ts";
import type { TurnView } from "../protocol.ts";
import { Callout, keyed } from "./bits.tsx";

/** What came of a turn, in brief: any error, the change line and the guard's warning. */
export function Outcome({ view: { error, outcome } }: { view: TurnView }): ReactNode {
  const failures = outcome?.results.filter(({ isError, refused }) => isError || refused);
  const [, verdict = "", rest] = /^(\w+)\W?(.*)/s.exec(outcome?.effect?.summary ?? "") ?? [];
  return (
    <>
      {error && (
        <Callout tone="bad" title={`The model call failed (${error.kind})`}>
          {excerpt(error.message, 600)}
        </Callout>
      )}
      {keyed(failures).map(([key, { refused, text }]) => (
        <Callout key={key} tone={refused ? "warn" : "bad"} title={refused ? "Refused" : "The action failed"}>
          {excerpt(text, 600)}
        </Callout>
      ))}
      {outcome?.effect && (
        <Callout tone={outcome.effect.changed ? "plain" : "warn"} title={verdict}>
          {rest}
        </Callout>
      )}
      {outcome?.warning && (
        <Callout tone="warn" title="Repetition guard">
          {outcome.warning}
        </Callout>
      )}
    </>
  );
}
