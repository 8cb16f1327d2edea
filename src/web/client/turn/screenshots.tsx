/** The page before and after an action, and what changed in it. */
import { type ReactNode, useState } from "react";
import type { WorldChange } from "../../../trace/events.ts";
import { counted, excerpt } from "../../../trace/text.ts";
import type { TurnView } from "../../protocol.ts";
import { keyed } from "../common.tsx";
import type { RunSource } from "../data/source.ts";

const MOST_CHANGES = 12;

export function Screenshots({ view, source }: { view: TurnView; source: RunSource }): ReactNode {
  const [isLarge, setLarge] = useState(false);
  const [before, after] = [source.picture(view.before), source.picture(view.after)];
  if (!before && !after) return null;
  const changes = view.outcome?.effect?.changes.slice(0, MOST_CHANGES) ?? [];
  const zoom = (
    <button type="button" className="link" onClick={() => setLarge(!isLarge)}>
      {isLarge ? "Shrink" : "Enlarge"}
    </button>
  );
  return (
    <div className={isLarge ? "shots large" : "shots"}>
      {before && <Screenshot label="Before" src={before} changes={[]} tools={zoom} />}
      {after && <Screenshot label="After" src={after} changes={changes} tools={!before && zoom} />}
    </div>
  );
}

function Screenshot({
  label,
  src,
  changes,
  tools,
}: {
  label: string;
  src: string;
  changes: WorldChange[];
  tools: ReactNode;
}) {
  const [viewBox, setViewBox] = useState<string>();
  const boxes = new Map(changes.flatMap(({ box }) => (box ? [[box.join(), box]] : [])));
  return (
    <figure className="card shot">
      <figcaption>
        <h3>{label}</h3>
        {boxes.size > 0 && <span className="facts">what changed is outlined</span>}
        {tools}
      </figcaption>
      <div>
        <img
          src={src}
          alt={`The page ${label.toLowerCase()} the action`}
          onLoad={({ currentTarget }) => setViewBox(`0 0 ${currentTarget.naturalWidth} ${currentTarget.naturalHeight}`)}
        />
        {viewBox && (
          <svg viewBox={viewBox} aria-hidden="true">
            {[...boxes].map(([key, [x, y, width, height]]) => (
              <rect key={key} x={x} y={y} width={width} height={height} rx={4} />
            ))}
          </svg>
        )}
      </div>
    </figure>
  );
}

export function ChangeTable({ changes }: { changes: WorldChange[] }): ReactNode {
  const [isAll, setAll] = useState(false);
  const shown = isAll ? changes : changes.slice(0, MOST_CHANGES);
  if (changes.length === 0) return null;
  return (
    <div className="card">
      <table>
        <thead>
          <tr>
            <th>Element</th>
            <th>What changed</th>
            <th>Before</th>
            <th>After</th>
          </tr>
        </thead>
        <tbody>
          {keyed(shown).map(([key, { element, attribute, before, after }]) => (
            <tr key={key}>
              <td>{element}</td>
              <td>
                <code>{attribute}</code>
              </td>
              <td>{before && <del>{excerpt(before, 200)}</del>}</td>
              <td>{after && <ins>{excerpt(after, 200)}</ins>}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {shown.length < changes.length && (
        <button type="button" className="fold" onClick={() => setAll(true)}>
          Show {counted(changes.length - shown.length, "more change")}
        </button>
      )}
    </div>
  );
}
