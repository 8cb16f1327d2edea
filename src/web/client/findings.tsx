import { type ReactNode, useState } from "react";
import { describeTurns, type Finding } from "../../analysis/report.ts";
import { compact, counted, printable } from "../../trace/text.ts";
import type { Overview } from "../protocol.ts";
import { Badge, keyed } from "./bits.tsx";
import { hrefOf } from "./route.ts";

const SHOWN_AT_FIRST = 3;

/** The first few findings and those of the chosen turn, so that the turn itself stays on the first screen. */
export function Findings({ run, turn }: { run: Overview; turn: number }): ReactNode {
  const [isAll, setAll] = useState(false);
  if (run.findings.length === 0) {
    return run.status !== "running" && <p className="facts">No loop or other fault was found.</p>;
  }
  const shown = keyed(run.findings).filter(
    ([at, { firstTurn, lastTurn }]) => isAll || at < SHOWN_AT_FIRST || (firstTurn <= turn && turn <= lastTurn),
  );
  const hidden = run.findings.length - shown.length;
  return (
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
  );
}

function FindingItem({ run, finding }: { run: string; finding: Finding }): ReactNode {
  const { kind, firstTurn, summary, evidence, advice, tokensWasted } = finding;
  return (
    <article>
      <details>
        <summary>
          <Badge word={kind} />
          <span>{printable(summary)}</span>
        </summary>
        <ul>
          {keyed(evidence).map(([key, line]) => (
            <li key={key}>{printable(line)}</li>
          ))}
        </ul>
        <p>
          <strong>Try next:</strong> {advice}
        </p>
      </details>
      <aside>
        <a href={hrefOf({ run, turn: firstTurn })}>{describeTurns(finding)}</a>
        {tokensWasted ? <span className="facts">{compact(tokensWasted)} tokens wasted</span> : null}
      </aside>
    </article>
  );
}
