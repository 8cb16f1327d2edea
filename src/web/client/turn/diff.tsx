/** Draws the analyser's diff of two inputs. */
import { type ReactNode, useState } from "react";
import { type DiffLine, foldLines } from "../../../analysis/diff/lines.ts";
import type { Change, SectionSummary, TurnDiff } from "../../../analysis/diff/turn-diff.ts";
import { markWords } from "../../../analysis/diff/word-marks.ts";
import { compact, counted, excerpt, printable } from "../../../trace/text.ts";
import { Facts, keyed, useFirstFew } from "../common.tsx";

const CONTEXT_LINES = 3;
const SHOWN_AT_FIRST = { changes: 10, rows: 30 };
const LINE_TONES = { same: "plain", added: "good", dropped: "bad" };

export function InputDiff({ diff }: { diff: TurnDiff }): ReactNode {
  const { from, to, sections, prefix, masks = [] } = diff;
  const [changes, more] = useFirstFew(diff.changes, SHOWN_AT_FIRST.changes, "change");
  const cacheable = `${compact(prefix.tokens)} of ${compact(prefix.total)} tokens cacheable`;
  return (
    <section className="stack" aria-label="Input diff">
      <header className="sections">
        <h2>
          Input {from} → {to}
        </h2>
        {sections.map((section) => (
          <SectionChip key={section.section} {...section} />
        ))}
        <Facts of={[prefix.total > 0 && cacheable]} />
      </header>
      {keyed(changes).map(([key, change]) => (
        <ChangeCard key={key} change={change} />
      ))}
      {more && <div className="card">{more}</div>}
      {masks.length > 0 && (
        <p className="facts">Masked: {printable(excerpt(masks.map(({ text }) => text).join(", "), 400))}</p>
      )}
    </section>
  );
}

function SectionChip({ section, counts, tokens }: SectionSummary): ReactNode {
  const changes = Object.entries(counts).map(([kind, count]) => (count > 1 ? `${count} ${kind}` : kind));
  return (
    <span className={`badge ${changes.length > 0 ? "info" : "plain"}`} title={`About ${counted(tokens, "token")}`}>
      {section}: {changes.join(", ") || "same"}
    </span>
  );
}

function ChangeCard({ change: { label, kind, lines, coarse } }: { change: Change }): ReactNode {
  const [limit, setLimit] = useState(SHOWN_AT_FIRST.rows);
  const [unfolded, setUnfolded] = useState<number[]>([]);
  const rows = foldLines(lines, CONTEXT_LINES).flatMap((row) =>
    row.kind === "fold" && unfolded.includes(row.start) ? lines.slice(row.start, row.start + row.count) : [row],
  );
  return (
    <article className="card block">
      <header>
        <h3>{label}</h3>
        <Facts of={[kind, coarse && "too different to line up"]} />
      </header>
      <div className="lines">
        {keyed(rows.slice(0, limit)).map(([key, row]) =>
          row.kind === "fold" ? (
            <button
              key={key}
              type="button"
              className="fold"
              onClick={() => {
                setUnfolded([...unfolded, row.start]);
                setLimit(limit + row.count);
              }}
            >
              ⋯ {counted(row.count, "unchanged line")}
            </button>
          ) : (
            <Line key={key} line={row} />
          ),
        )}
      </div>
      {rows.length > limit && (
        <button type="button" className="fold" onClick={() => setLimit(limit * 10)}>
          {counted(rows.length - limit, "more line")}
        </button>
      )}
    </article>
  );
}

function Line({ line }: { line: DiffLine }): ReactNode {
  const Mark = line.kind === "added" ? "ins" : "del";
  return (
    <div className={`line ${LINE_TONES[line.kind]}`}>
      {keyed(markWords(line)).map(([key, { text, changed }]) =>
        changed ? <Mark key={key}>{printable(text)}</Mark> : printable(text),
      )}
    </div>
  );
}
