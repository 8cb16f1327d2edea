/** The charts of a scan and of a run's cost, in plain elements. The figures are always in the text beside them. */
import type { ReactNode } from "react";
import type { GrowthPoint } from "../../analysis/cost/profile.ts";
import { describeTurns } from "../../analysis/report.ts";
import { compact } from "../../trace/text.ts";
import type { Tone } from "./common.tsx";

type BarPart = { name: string; value: number; tone: Tone };

/** Parts side by side, on a track that stands for `of`. */
export function Bar({ parts, of, hasLegend }: { parts: BarPart[]; of: number; hasLegend?: boolean }): ReactNode {
  const shown = parts.filter(({ value }) => value > 0);
  const labelOf = ({ name, value }: BarPart) => `${compact(Math.round(value))} ${name}`;
  return (
    <>
      <span className="bar" role="img" aria-label={shown.map(labelOf).join(", ")}>
        {shown.map((part) => (
          <i
            key={part.name}
            className={part.tone}
            style={{ width: `${(100 * part.value) / of}%` }}
            title={labelOf(part)}
          />
        ))}
      </span>
      {hasLegend && <Legend of={shown.map((part) => [labelOf(part), part.tone])} />}
    </>
  );
}

function Legend({ of }: { of: [label: string, tone: Tone][] }): ReactNode {
  return (
    <span className="legend facts">
      {of.map(([label, tone]) => (
        <span key={label} className={tone}>
          {label}
        </span>
      ))}
    </span>
  );
}

/** A column for each turn or slice of turns, which opens it. */
export function GrowthChart({ points, linkTo }: { points: GrowthPoint[]; linkTo(turn: number): string }): ReactNode {
  const largest = Math.max(1, ...points.map(({ input }) => input));
  const heightOf = (tokens: number) => ({ height: `${(100 * tokens) / largest}%` });
  const isCached = points.some(({ cacheRead }) => cacheRead > 0);
  const legend: [string, Tone, boolean][] = [
    ["read from the cache", "good", isCached],
    ["not from the cache", "info", isCached],
    ["the cache broke", "bad", points.some(({ isBreak }) => isBreak)],
  ];
  return (
    <figure className="growth">
      <span className="facts">{compact(largest)} tokens</span>
      <div className={points.length < 80 ? "spaced" : undefined} aria-hidden="true">
        {points.map((point) => (
          <a
            key={point.firstTurn}
            href={linkTo(point.firstTurn)}
            tabIndex={-1}
            title={`${describeTurns(point)}: ${compact(point.input)} tokens, ${compact(point.cacheRead)} from the cache`}
          >
            <i className={point.isBreak ? "bad" : "info"} style={heightOf(point.input - point.cacheRead)} />
            <i className="good" style={heightOf(point.cacheRead)} />
          </a>
        ))}
      </div>
      <figcaption className="facts">
        <span>turn 1</span>
        <Legend of={legend.filter(([, , isUsed]) => isUsed).map(([label, tone]) => [label, tone])} />
        <span>turn {points.at(-1)?.lastTurn}</span>
      </figcaption>
    </figure>
  );
}
