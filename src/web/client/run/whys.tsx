/** What `why` found: the parts of an input that a decision rests on, with the counts that show it. */
import type { ReactNode } from "react";
import { describeCounts, describeOthers } from "../../../replay/why/wording.ts";
import { describeModel } from "../../../replay/wording.ts";
import { excerpt, printable } from "../../../trace/text.ts";
import type { Why } from "../../protocol.ts";
import { keyed } from "../common.tsx";

export function WhyHeadline({ why: { turn, decision } }: { why: Why }): ReactNode {
  return (
    <p className="headline">
      <span className="badge info">why</span>
      <span>
        What made turn {turn} decide on <code>{printable(decision)}</code>?
      </span>
    </p>
  );
}

export function WhyAnswers({ why: { models, causes, notes } }: { why: Why }): ReactNode {
  return (
    <>
      {models.map((search) => (
        <div key={search.model} className="padded stack">
          <p>
            <strong>{describeModel(search)}:</strong> {printable(search.summary)}
          </p>
          {keyed(causes.filter(({ model }) => model === search.model)).map(([key, cause]) => (
            <figure key={key} className="callout bad">
              <code className="prose">{printable(excerpt(cause.text, 600))}</code>
              <figcaption className="facts">
                {printable(
                  `In ${cause.where}. ${describeCounts(cause, causes)}. Instead: ${describeOthers(cause.without)}`,
                )}
              </figcaption>
            </figure>
          ))}
          <p>{printable(search.advice)}</p>
        </div>
      ))}
      {notes.length > 0 && <p>{printable(notes.join(" "))}</p>}
    </>
  );
}
