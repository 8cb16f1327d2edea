/** Whether a change helped: each figure and problem on both sides, and the tasks that it fixed or broke. */
import type { ReactNode } from "react";
import type { ScanComparison } from "../../../runs/scan/result.ts";
import { type ComparisonRow, describeComparison, figureRows, problemRow } from "../../../runs/scan/wording.ts";
import { excerpt, printable } from "../../../trace/text.ts";
import { Table } from "../common.tsx";

const TONES = { better: "good", worse: "bad", chance: "plain" };

export function Comparison({ comparison }: { comparison: ScanComparison }): ReactNode {
  const [what, answer] = describeComparison(comparison);
  const cellsOf = ({ name, before, after, change, says, verdict }: ComparisonRow) => [
    printable(name),
    before,
    after,
    change,
    <span key="says" className={`badge ${TONES[verdict]}`}>
      {says}
    </span>,
  ];
  return (
    <section aria-label="Comparison">
      <h2 className="heading">Did the change help?</h2>
      <div className="card parted">
        <p className="padded">
          <strong>{answer}</strong> {what}
        </p>
        <Table
          head={["What", "Before", "After", "Change (95%)", "Verdict"]}
          rows={[...figureRows(comparison), ...comparison.problems.map(problemRow)].map(cellsOf)}
        />
        <Table
          head={["Task", "Now"]}
          rows={[...tasksThat(comparison.broken, "worse", "broken"), ...tasksThat(comparison.fixed, "better", "fixed")]}
          few={6}
        />
      </div>
    </section>
  );
}

function tasksThat(tasks: string[], verdict: keyof typeof TONES, word: string): ReactNode[][] {
  const badge = <span className={`badge ${TONES[verdict]}`}>{word}</span>;
  return tasks.map((task) => [printable(excerpt(task, 200)), badge]);
}
