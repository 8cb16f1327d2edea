/** What came of a turn's actions. */
import type { ReactNode } from "react";
import type { Effect, WorldChange } from "../../../trace/events.ts";
import type { ToolCall } from "../../../trace/message.ts";
import { excerpt, printable } from "../../../trace/text.ts";
import type { TurnView } from "../../protocol.ts";
import { Callout, keyed, Table } from "../common.tsx";
import { Highlighted } from "../long-text.tsx";

export function describeAction(call: ToolCall | undefined): string {
  return printable([call?.name, call?.label ?? call?.target].filter(Boolean).join(" "));
}

/** The change line, or for a reply of several actions, one for each. */
export function Effects({ view: { outcome, reply } }: { view: TurnView }): ReactNode {
  if (!outcome?.results.some(({ effect, skipped }) => effect || skipped)) {
    return outcome?.effect && <ChangeLine effect={outcome.effect} />;
  }
  return (
    <ol className="actions" aria-label="Actions">
      {keyed(outcome.results).map(([at, { effect, skipped, text }]) => (
        <li key={at}>
          <code>{describeAction(reply?.toolCalls[at])}</code>
          {effect ? (
            <ChangeLine effect={effect} />
          ) : (
            <p className="facts">
              {skipped && <span className="badge plain">skipped</span>} {printable(excerpt(text, 200))}
            </p>
          )}
        </li>
      ))}
    </ol>
  );
}

function ChangeLine({ effect }: { effect: Effect }): ReactNode {
  const [, verdict, rest = ""] = /^(\w*)\W?(.*)/s.exec(effect.summary) ?? [];
  return (
    <p className="facts">
      <span className={`badge ${effect.changed ? "good" : "warn"}`}>{verdict}</span> <Highlighted text={rest} />
    </p>
  );
}

/** Whatever went wrong in a turn: the call, the action, or the guard's warning. */
export function TurnErrors({ view: { error, outcome, results } }: { view: TurnView }): ReactNode {
  const failures = results.filter(({ isError, refused, skipped }) => (isError || refused) && !skipped);
  return (
    <>
      {error?.kind === "cancelled" && <Callout tone="plain" title="The run was stopped during this call." />}
      {error && error.kind !== "cancelled" && (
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

export function ChangeTable({ changes }: { changes: WorldChange[] }): ReactNode {
  if (changes.length === 0) return null;
  const rows = changes.map(({ element, attribute, before, after }) => [
    element,
    <code key="attribute">{attribute}</code>,
    before && <del key="before">{excerpt(before, 200)}</del>,
    after && <ins key="after">{excerpt(after, 200)}</ins>,
  ]);
  return (
    <div className="card">
      <Table head={["Element", "What changed", "Before", "After"]} rows={rows} />
    </div>
  );
}
