/** What goes wrong across many runs: the totals, the problems ranked, and whether a change helped. */
import { type ReactNode, useMemo } from "react";
import { totalOf } from "../../../analysis/cost/profile.ts";
import { describeSpend, percent } from "../../../analysis/cost/wording.ts";
import type { ProblemGroup, Rate } from "../../../runs/scan/result.ts";
import { describeRisk, describeSize, describeTotals } from "../../../runs/scan/wording.ts";
import { excerpt, printable } from "../../../trace/text.ts";
import type { Scan } from "../../protocol.ts";
import { Bar } from "../charts.tsx";
import { Advice, Callout, Figure, KindBadge, keyed, Table, useFirstFew, useTitle } from "../common.tsx";
import { hrefOf } from "../route.ts";
import { Comparison } from "./comparison.tsx";

type ScannedRun = Scan["runs"][number];

/** Only a served page can open the runs. A report gives the command that does. */
export function ScanView({ scan, isServed }: { scan: Scan; isServed?: boolean }): ReactNode {
  const { totals, groups, skipped, warnings, against } = scan;
  const [size, ...outcomes] = describeTotals(totals);
  const runs = useMemo(() => new Map(scan.runs.map((run) => [run.id, run])), [scan]);
  const [shown, more] = useFirstFew(groups, 20, "problem");
  useTitle("Problems");
  return (
    <>
      <section className="card padded stack totals" aria-label="Totals">
        <h1>{size}</h1>
        {totals.judgedBy && (
          <Bar
            of={totals.runs}
            parts={[
              { name: "failed", value: totals.failed, tone: "bad" },
              { name: "passed", value: totals.passed, tone: "good" },
            ]}
            hasLegend
          />
        )}
        {outcomes.length > 0 && (
          <ul>
            {outcomes.map((line) => (
              <li key={line}>{printable(line)}</li>
            ))}
          </ul>
        )}
      </section>
      {keyed(warnings).map(([key, warning]) => (
        <Callout key={key} tone="warn" title="Warning">
          {printable(warning)}
        </Callout>
      ))}
      {against && <Comparison comparison={against} />}
      <section aria-label="Problems">
        <h2 className="heading">Problems, the worst first</h2>
        <div className="card problems">
          {shown.map((group, at) => (
            <Problem key={group.signature} group={group} runs={runs} isServed={isServed} isFirst={at === 0} />
          ))}
          {more}
          {groups.length === 0 && <p className="empty">No problem was found.</p>}
        </div>
      </section>
      <section aria-label="Runs">
        <h2 className="heading">Runs, the most expensive first</h2>
        <div className="card">
          <RunTable runs={scan.runs.toSorted(costliestFirst)} isServed={isServed} />
        </div>
      </section>
      {skipped.length > 0 && (
        <section aria-label="Skipped">
          <h2 className="heading">Files that could not be read</h2>
          <div className="card">
            <Table head={["File", "Why"]} rows={skipped.map(({ path, reason }) => [path, reason].map(printable))} />
          </div>
        </section>
      )}
    </>
  );
}

function costliestFirst(a: ScannedRun, b: ScannedRun): number {
  return (b.dollars ?? 0) - (a.dollars ?? 0) || totalOf(b.tokens) - totalOf(a.tokens);
}

type ProblemProps = { group: ProblemGroup; runs: Map<string, ScannedRun>; isServed?: boolean; isFirst: boolean };

function Problem({ group, runs, isServed, isFirst }: ProblemProps): ReactNode {
  const { kind, title, summary, advice, example, failed, passed, risk } = group;
  return (
    <details open={isFirst}>
      <summary>
        <p className="headline">
          <KindBadge finding={group} />
          <strong>{printable(title.startsWith(`${kind}: `) ? title.slice(kind.length + 2) : title)}</strong>
        </p>
        <div className="size">
          <Bar
            of={runs.size}
            parts={[
              { name: "failed", value: failed, tone: "bad" },
              { name: "passed", value: passed, tone: "good" },
              { name: "no outcome", value: group.runs.length - failed - passed, tone: "info" },
            ]}
          />
          <span className="facts">{describeSize(group)}</span>
        </div>
        {risk && <span className="facts">{describeRisk(group)}</span>}
      </summary>
      <div className="stack">
        {risk && risk.without.of > 0 && (
          <figure className="rates">
            <FailureRate name="Failed with it" rate={risk.with} />
            <FailureRate name="Failed without it" rate={risk.without} />
            <figcaption className="facts">Each band is the 95% interval.</figcaption>
          </figure>
        )}
        <p>
          <strong>For example:</strong> {printable(summary)}{" "}
          {isServed && <a href={hrefOf({ run: example.run, turn: example.turn })}>Open it</a>}
        </p>
        {!isServed && <code className="call padded">{printable(example.command)}</code>}
        <p>
          <Advice text={advice} />
        </p>
      </div>
      <RunTable runs={group.runs.flatMap((id) => runs.get(id) ?? [])} signature={group.signature} isServed={isServed} />
    </details>
  );
}

/** With a problem's `signature`, each run opens where it has that problem. */
function RunTable({ runs, signature, isServed }: { runs: ScannedRun[]; signature?: string; isServed?: boolean }) {
  const rows = runs.map(({ id, task, passed, turns, tokens, dollars, estimated, findings }) => {
    const turn = signature ? (findings.find(({ group }) => group === signature)?.firstTurn ?? turns) : undefined;
    return [
      <a key="run" href={isServed ? hrefOf({ run: id, turn }) : undefined}>
        {printable(excerpt(task ?? id, 80))}
        {task && <span className="facts">{printable(id)}</span>}
      </a>,
      passed !== undefined && (
        <span key="outcome" className={`badge ${passed ? "good" : "bad"}`}>
          {passed ? "passed" : "failed"}
        </span>
      ),
      <Figure key="turns">{turn ? `${turn} of ${turns}` : turns}</Figure>,
      <Figure key="cost">{describeSpend(totalOf(tokens), dollars, estimated)}</Figure>,
    ];
  });
  return (
    <Table head={["Run", "Outcome", signature ? "At turn" : "Turns", "Cost"]} rows={rows} few={signature ? 4 : 10} />
  );
}

function FailureRate({ name, rate: { hits, of, interval } }: { name: string; rate: Rate }): ReactNode {
  const [low, high] = interval;
  return (
    <>
      <span className="facts">{name}</span>
      <span className="interval" aria-hidden="true">
        <i style={{ left: `${100 * low}%`, width: `${100 * (high - low)}%` }} />
        <b style={{ left: `${(100 * hits) / of}%` }} />
      </span>
      <span>{percent(hits / of)}</span>
    </>
  );
}
