import type { ReactNode } from "react";
import { excerpt, printable } from "../../../trace/text.ts";
import type { TurnView } from "../../protocol.ts";
import { Callout, keyed } from "../common.tsx";

export function ChangeLine({ view }: { view: TurnView }): ReactNode {
  const effect = view.outcome?.effect;
  if (!effect) return null;
  const [, verdict, rest = ""] = /^(\w*)\W?(.*)/s.exec(effect.summary) ?? [];
  return (
    <p className="facts">
      <span className={`badge ${effect.changed ? "good" : "warn"}`}>{verdict}</span> {printable(rest)}
    </p>
  );
}

/** Whatever went wrong in a turn: the call, the action, or the guard's warning. */
export function TurnErrors({ view: { error, outcome } }: { view: TurnView }): ReactNode {
  const failures = outcome?.results.filter(({ isError, refused }) => isError || refused);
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
      {outcome?.warning && (
        <Callout tone="warn" title="Repetition guard">
          {outcome.warning}
        </Callout>
      )}
    </>
  );
}
