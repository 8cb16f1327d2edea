import { type ReactNode, useState } from "react";
import { describeTurns, type Finding, headlineOf, isCauseIn, isFault } from "../../../analysis/report.ts";
import { compact, counted, printable } from "../../../trace/text.ts";
import type { Overview } from "../../protocol.ts";
import { Callout, KindBadge, keyed } from "../common.tsx";
import { hrefOf } from "../route.ts";

const SHOWN_AT_FIRST = 3;

/** The first few findings and those of the chosen turn, so that the turn itself stays on the first screen. */
export function Findings({ run, turn }: { run: Overview; turn: number }): ReactNode {
  const [isAll, setAll] = useState(false);
  const findings = run.findings.filter((finding) => !isCauseIn(run.findings, finding));
  const ending = !findings.some(isFault) && run.status !== "running" && <Ending run={run} />;
  if (findings.length === 0) return ending;
  const shown = keyed(findings).filter(
    ([at, { firstTurn, lastTurn }]) => isAll || at < SHOWN_AT_FIRST || (firstTurn <= turn && turn <= lastTurn),
  );
  const hidden = findings.length - shown.length;
  return (
    <>
      {ending}
      <section className="card findings" aria-label="Findings">
        {shown.map(([key, finding]) => (
          <FindingItem key={key} run={run.id} finding={finding} />
        ))}
        {hidden > 0 && (
          <button type="button" className="fold" onClick={() => setAll(true)}>
            Show {counted(hidden, "more finding")}
          </button>
        )}
      </section>
    </>
  );
}

function Ending({ run: { ending } }: { run: Overview }): ReactNode {
  const [how = "", ...details] = ending.sentences.map(printable);
  if (ending.isWell) return <p className="facts">No loop or other fault was found.</p>;
  return (
    <Callout tone="warn" title={how}>
      {details.join(" · ")}
    </Callout>
  );
}

function FindingItem({ run, finding }: { run: string; finding: Finding }): ReactNode {
  const { cause, firstTurn, summary, evidence, advice, tokensWasted } = finding;
  return (
    <article>
      <details>
        <summary>
          <KindBadge finding={finding} />
          {cause && <KindBadge finding={{ ...finding, kind: cause.kind }} />}
          <span>{printable(headlineOf(finding))}</span>
        </summary>
        <ul>
          {keyed(cause?.quotes).map(([key, { turn, text }]) => (
            <li key={key}>
              Turn {turn}: <q>{printable(text)}</q>
            </li>
          ))}
          {cause && <li>{printable(summary)}</li>}
          {keyed(evidence).map(([key, line]) => (
            <li key={key}>{printable(line)}</li>
          ))}
        </ul>
        <p>
          <strong>Try next:</strong> {printable(advice)}
        </p>
      </details>
      <aside>
        <a href={hrefOf({ run, turn: firstTurn })}>{describeTurns(finding)}</a>
        {tokensWasted ? <span className="facts">{compact(tokensWasted)} tokens wasted</span> : null}
      </aside>
    </article>
  );
}
