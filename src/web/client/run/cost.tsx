/** Where the whole run's tokens and money went. */
import { type ReactNode, useCallback } from "react";
import { type CacheBreak, totalOf } from "../../../analysis/cost/profile.ts";
import {
  BREAK_CAUSES,
  describeBreaks,
  describeCost,
  describeItem,
  describeSpend,
  describeUnusedTools,
  percent,
} from "../../../analysis/cost/wording.ts";
import { compact, printable } from "../../../trace/text.ts";
import { Bar, GrowthChart } from "../charts.tsx";
import { Advice, Failure, Figure, Table } from "../common.tsx";
import type { TabProps } from "../data/source.ts";
import { useLoaded } from "../data/use-loaded.ts";
import { hrefOf } from "../route.ts";

export function CostTab({ run, source }: TabProps): ReactNode {
  const { value: cost, error } = useLoaded(useCallback(() => source.cost(), [source]));
  if (!cost) return error ? <Failure error={error} /> : <p className="empty">Counting…</p>;
  const { tokens, parts, largest, cacheBreaks, unusedTools, growth } = cost;
  const [headline, _split, ...caveats] = describeCost(cost);
  const total = totalOf(tokens);
  const turnLink = (turn: number, tab?: string) => <a href={hrefOf({ run: run.id, turn, tab })}>{turn}</a>;

  return (
    <section className="stack" aria-label="Cost">
      <Card title="The whole run">
        <div className="padded stack">
          <h2>{headline}</h2>
          <Bar
            of={total}
            parts={[
              { name: "input", value: tokens.input, tone: "info" },
              { name: "read from the cache", value: tokens.cacheRead, tone: "good" },
              { name: "written to it", value: tokens.cacheWrite, tone: "warn" },
              { name: "output", value: tokens.output, tone: "plain" },
            ]}
            hasLegend
          />
          {caveats.length > 0 && <p className="facts">{printable(caveats.join(" "))}</p>}
        </div>
      </Card>
      <Card title="Input by turn">
        <GrowthChart points={growth} linkTo={(turn) => hrefOf({ run: run.id, turn, tab: "input" })} />
      </Card>
      <Card title="Where the tokens went, by estimate">
        <Table
          head={["Part", "Tokens", "Share", ""]}
          rows={parts.map(({ name, tokens: value }) => [
            printable(name),
            compact(value),
            percent(value / total),
            <Bar key="bar" of={parts[0]?.tokens ?? total} parts={[{ name, value, tone: "info" }]} />,
          ])}
        />
      </Card>
      {cacheBreaks.length > 0 && (
        <Card title={describeBreaks(cacheBreaks)}>
          <Table
            head={["Turn", "Paid again", "Why"]}
            rows={cacheBreaks.map((each) => [
              turnLink(each.turn),
              <Figure key="spend">{describeSpend(each.tokens, each.dollars)}</Figure>,
              printable(each.summary),
            ])}
          />
          <p className="padded">
            <Advice text={adviceOn(cacheBreaks)} />
          </p>
        </Card>
      )}
      {largest.length > 0 && (
        <Card title="The largest items">
          <Table
            head={["Item", "Part", "From turn", "Size × times sent", "Tokens"]}
            rows={largest.map((item) => [
              <code key="text">{printable(item.text)}</code>,
              printable(item.part),
              turnLink(item.turn, "input"),
              <Figure key="size">{describeItem(item)}</Figure>,
              compact(item.tokens),
            ])}
          />
        </Card>
      )}
      {unusedTools.length > 0 && (
        <Card title={describeUnusedTools(cost) ?? ""}>
          <pre>{printable(unusedTools.join(", "))}</pre>
        </Card>
      )}
    </section>
  );
}

/** For the cause of the largest break. */
function adviceOn(breaks: CacheBreak[]): string {
  return BREAK_CAUSES[breaks.reduce((a, b) => (b.tokens > a.tokens ? b : a)).cause].advice;
}

function Card({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <article className="card block">
      <header>
        <h3>{title}</h3>
      </header>
      {children}
    </article>
  );
}
