import { type ReactNode, useMemo, useState } from "react";
import { describeTurns, type Finding, headlineOf, isFault } from "../../../analysis/report.ts";
import { compact, counted, excerpt, printable } from "../../../trace/text.ts";
import type { Overview } from "../../protocol.ts";
import { causeTest } from "../../wording.ts";
import { Advice, Callout, KindBadge, keyed, toneOf } from "../common.tsx";
import { hrefOf } from "../route.ts";
import { useKeys } from "../use-keys.ts";

const SHOWN_AT_FIRST = 3;

/** The first few findings and those of the chosen turn, so that the turn itself stays on the first screen. */
export function Findings({ run, turn }: { run: Overview; turn: number }): ReactNode {
  const [isAll, setAll] = useState(false);
  const [isOpen, setOpen] = useState(false);
  useKeys({ w: () => setOpen(!isOpen) });
  const findings = useMemo(() => {
    const isCause = causeTest(run.findings);
    return run.findings.filter((finding) => !isCause(finding));
  }, [run.findings]);
  const ending = run.status !== "running" && <Ending run={run} hasFault={findings.some(isFault)} />;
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
          <FindingItem key={key} run={run.id} finding={finding} isOpen={isOpen} />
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

/** With no fault to explain a bad end, the last error and the last progress are the only leads. */
function Ending({
  run: { ending, status, reason, answer },
  hasFault,
}: {
  run: Overview;
  hasFault: boolean;
}): ReactNode {
  // A recorded answer has a place of its own.
  const [how = "", ...details] = ending.sentences
    .filter((line) => !(answer && line.startsWith("Answer:")))
    .map(printable);
  if (ending.isWell || hasFault) {
    return (
      <>
        {reason && (
          <Callout tone={toneOf(status)} title="Ended">
            {excerpt(reason, 600)}
          </Callout>
        )}
        {!hasFault && <p className="facts">No loop or other fault was found.</p>}
      </>
    );
  }
  return (
    <Callout tone="warn" title={how}>
      {details.join(" · ")}
    </Callout>
  );
}

function FindingItem({ run, finding, isOpen }: { run: string; finding: Finding; isOpen: boolean }): ReactNode {
  const { cause, firstTurn, summary, evidence, advice, tokensWasted } = finding;
  return (
    <article className="finding">
      <details open={isOpen}>
        <summary className="headline">
          <KindBadge finding={finding} />
          {cause && <KindBadge finding={{ ...finding, kind: cause.kind }} />}
          <span>{printable(headlineOf(finding))}</span>
        </summary>
        <ul>
          {keyed(cause?.quotes).map(([key, { turn, text }]) => (
            <li key={key}>
              <a href={hrefOf({ run, turn })}>Turn {turn}</a>: <q>{printable(text)}</q>
            </li>
          ))}
          {cause && <li>{printable(summary)}</li>}
          {keyed(evidence).map(([key, line]) => (
            <li key={key}>{printable(line)}</li>
          ))}
        </ul>
        <p>
          <Advice text={advice} />
        </p>
      </details>
      <aside>
        <a href={hrefOf({ run, turn: firstTurn })}>{describeTurns(finding)}</a>
        {tokensWasted ? <span className="facts">{compact(tokensWasted)} tokens wasted</span> : null}
      </aside>
    </article>
  );
}
