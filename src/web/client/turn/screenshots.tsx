/** The page before and after an action, with what changed outlined. */
import { type CSSProperties, type ReactNode, useState } from "react";
import type { Box } from "../../../page/snapshot.ts";
import type { WorldChange } from "../../../trace/events.ts";
import { printable } from "../../../trace/text.ts";
import type { TurnView } from "../../protocol.ts";
import { keyed } from "../common.tsx";
import type { RunSource } from "../data/source.ts";
import { ChangeTable, describeAction, Effects } from "./outcome.tsx";

type Props = { view: TurnView; source: RunSource };

const MOST_OUTLINES = 12;
const LINES_AROUND = 5;
const NARROWEST_CLOSE_UP = 420;

function boxesOf(changes: WorldChange[] = []): Box[] {
  return changes.flatMap(({ box }) => (box ? [box] : [])).slice(0, MOST_OUTLINES);
}

export function Screenshots({ view, source }: Props): ReactNode {
  const [before, after] = [source.picture(view.before), source.picture(view.after)];
  if (!before && !after) return null;
  return (
    <div className="shots">
      <Screenshot label="Before" src={before} />
      <Screenshot label="After" src={after} boxes={boxesOf(view.outcome?.effect?.changes)} />
    </div>
  );
}

/** The page at full width: before the reply, and after each of its actions. */
export function PageTab({ view, source }: Props): ReactNode {
  const { url, outcome, results, reply, diff } = view;
  const changes = diff?.world?.changes ?? outcome?.effect?.changes ?? [];
  const steps = keyed(results).filter(([, { world }]) => world?.screenshot);
  if (!url && !view.before && !outcome?.effect && !diff?.world) {
    return <p className="empty">No page was recorded for this turn. turnscope record --browser records one.</p>;
  }
  return (
    <>
      <p className="facts">{printable(url ?? "")}</p>
      <Effects view={view} />
      <ChangeTable key={view.turn} changes={changes} />
      <Screenshot label="Before" src={source.picture(view.before)} />
      {steps.map(([at, { world, effect }]) => (
        <Screenshot
          key={at}
          label={`After ${describeAction(reply?.toolCalls[at])}`}
          src={source.picture(world?.screenshot)}
          boxes={boxesOf(effect?.changes)}
        />
      ))}
      {steps.length === 0 && <Screenshot label="After" src={source.picture(view.after)} boxes={boxesOf(changes)} />}
    </>
  );
}

/** What a person would have seen change, close up, beside the text that the model got. */
export function BlindSpot({ view, source }: Props): ReactNode {
  const { turn, told, diff, boxesBefore = [] } = view;
  if (!told) return null;
  const changes = diff?.world?.changes ?? [];
  const boxes = boxesOf(changes);
  const around = [...boxesBefore.slice(0, MOST_OUTLINES), ...boxes];
  const isSame = told.before === told.after;
  return (
    <section className="blind-spot" aria-label="Blind spot">
      <Screenshot label="Before" src={source.picture(view.before)} boxes={boxesBefore} around={around} />
      <Screenshot label="After" src={source.picture(view.after)} boxes={boxes} around={around} />
      <figure className="card shot told">
        <figcaption>
          <h3>What the model got</h3>
          <span className="facts">
            {isSame
              ? `the same at turns ${turn} and ${diff?.to}`
              : `at turn ${diff?.to}, with nothing new about the page`}
          </span>
        </figcaption>
        <LinesAbout changes={changes} text={told.after} />
      </figure>
    </section>
  );
}

/** The lines near the first that names an element which changed, or else the last lines. */
function LinesAbout({ changes, text }: { changes: WorldChange[]; text: string }): ReactNode {
  const lines = text.split("\n");
  const linesWith = (names: (string | undefined)[]) =>
    keyed(lines).flatMap(([at, line]) => (names.some((name) => name && line.includes(name)) ? at : []));
  const byRef = linesWith(changes.map(({ ref }) => ref && `[${ref}]`));
  const named = byRef.length > 0 ? byRef : linesWith(changes.map(({ element }) => /"(.+)"/.exec(element)?.[1]));
  const start = Math.max(0, Math.min((named[0] ?? lines.length) - LINES_AROUND, lines.length - 2 * LINES_AROUND - 1));
  const end = start + 2 * LINES_AROUND + 1;
  return (
    <pre>
      {start > 0 && <span>⋯</span>}
      {keyed(lines)
        .slice(start, end)
        .map(([at, line]) => (
          <span key={at} className={named.includes(at) ? "named" : undefined}>
            {printable(line.length > 400 ? `${line.slice(0, 400)}…` : line)}
          </span>
        ))}
      {end < lines.length && <span>⋯</span>}
    </pre>
  );
}

type Size = { width: number; height: number };

/** With `around`, only the part of the picture that holds those boxes is shown. */
function Screenshot({
  label,
  src,
  boxes = [],
  around,
}: {
  label: string;
  src?: string;
  boxes?: Box[];
  around?: Box[];
}) {
  const [size, setSize] = useState<Size>();
  if (!src) return null;
  return (
    <figure className="card shot">
      <figcaption>
        <h3 className="clip">{label}</h3>
        {boxes.length > 0 && <span className="facts">what changed is outlined</span>}
      </figcaption>
      <div>
        <div style={size && around && closeUp(around, size)}>
          <img
            src={src}
            alt={`The page: ${label.toLowerCase()}`}
            onLoad={({ currentTarget }) =>
              setSize({ width: currentTarget.naturalWidth, height: currentTarget.naturalHeight })
            }
          />
          {size && (
            <svg viewBox={`0 0 ${size.width} ${size.height}`} aria-hidden="true">
              {[...new Map(boxes.map((box) => [box.join(), box]))].map(([key, [x, y, width, height]]) => (
                <rect key={key} x={x} y={y} width={width} height={height} rx={4} />
              ))}
            </svg>
          )}
        </div>
      </div>
    </figure>
  );
}

/** Enlarges the picture about the boxes that lie in it, as far as still shows them all with a margin. */
function closeUp(boxes: Box[], { width, height }: Size): CSSProperties | undefined {
  const seen = boxes.filter(([x, y, w, h]) => x < width && y < height && x + w > 0 && y + h > 0);
  if (seen.length === 0) return undefined;
  const spanOf = (axis: 0 | 1, whole: number) => {
    const from = Math.max(0, Math.min(...seen.map((box) => box[axis]))) / whole;
    const to = Math.min(whole, Math.max(...seen.map((box) => box[axis] + (box[axis + 2] ?? 0)))) / whole;
    return { middle: (from + to) / 2, length: to - from };
  };
  const spans = [spanOf(0, width), spanOf(1, height)];
  const share = Math.min(1, Math.max(NARROWEST_CLOSE_UP / width, ...spans.map(({ length }) => length * 1.2)));
  const [x, y] = spans.map(({ middle }) => 100 * Math.max(0, Math.min(middle - share / 2, 1 - share)));
  return { transform: `scale(${1 / share}) translate(-${x}%, -${y}%)`, "--zoom": 1 / share } as CSSProperties;
}
