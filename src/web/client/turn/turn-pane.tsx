/** The chosen turn, in the tabs of the terminal UI. */
import { type ReactNode, useCallback, useEffect, useRef } from "react";
import { compact, duration } from "../../../trace/text.ts";
import type { Overview, TurnView } from "../../protocol.ts";
import { describeVariant } from "../../wording.ts";
import { Facts, Failure } from "../common.tsx";
import type { RunSource } from "../data/source.ts";
import { useLoaded } from "../data/use-loaded.ts";
import { currentRoute, move, useRoute } from "../route.ts";
import { CostTab } from "../run/cost.tsx";
import { Experiments } from "../run/replays.tsx";
import { useKeys } from "../use-keys.ts";
import { ChangesTab } from "./changes.tsx";
import { InputTab, ReplyTab } from "./messages.tsx";
import { PageTab } from "./screenshots.tsx";

const TABS = [
  { id: "changes", name: "What changed", key: "1", Body: ChangesTab },
  { id: "input", name: "Input", key: "2", Body: InputTab },
  { id: "reply", name: "Reply", key: "3", Body: ReplyTab },
  { id: "page", name: "Page", key: "4", Body: PageTab },
  { id: "replay", name: "Replay", key: "5", Body: Experiments },
  { id: "cost", name: "Cost", key: "6", Body: CostTab },
];

// The samples of an experiment do not follow from one another, and act on no page.
const SAMPLE_TABS = TABS.filter(({ id }) => id === "input" || id === "reply" || id === "cost");

type Props = { run: Overview; source: RunSource; turn: number; children: ReactNode };

export function TurnPane({ run, source, turn, children }: Props): ReactNode {
  const { value: view, error } = useLoaded(useCallback(() => source.turn(turn), [source, turn]));
  const route = useRoute();
  const [tabs, usual] = run.source === "replay" ? [SAMPLE_TABS, 1] : [TABS, 0];
  const positionOf = (tab?: string) =>
    tabs.some(({ id }) => id === tab) ? tabs.findIndex(({ id }) => id === tab) : usual;
  const open = (at: number) =>
    move({ run: run.id, turn: currentRoute().turn ?? turn, tab: tabs.at(at % tabs.length)?.id });
  useKeys({
    ...Object.fromEntries(tabs.map(({ key }, at) => [key, () => open(at)])),
    l: () => open(positionOf(currentRoute().tab) + 1),
    h: () => open(positionOf(currentRoute().tab) - 1),
  });

  const pane = useRef<HTMLElement>(null);
  const isAskedFor = route.turn !== undefined;
  const shown = view && `${view.turn} ${route.tab} ${route.find}`;
  useEffect(() => {
    if (isAskedFor && shown && pane.current) bringIntoView(pane.current);
  }, [isAskedFor, shown]);

  const tab = tabs[positionOf(route.tab)];
  if (!view || !tab) return <Failure error={error} />;
  return (
    <section className="turn stack" aria-label="Turn" ref={pane}>
      {children}
      <TurnTitle view={view} />
      <nav className="tabs" aria-label="Parts of the turn">
        {tabs.map(({ id, name, key }, at) => (
          <button key={id} type="button" aria-pressed={id === tab.id} onClick={() => open(at)}>
            {name} <kbd>{key}</kbd>
          </button>
        ))}
      </nav>
      <Failure error={error} />
      <tab.Body run={run} source={source} view={view} />
    </section>
  );
}

/** Long findings can push the turn below the screen, and a long turn leaves the next one's start above it. */
function bringIntoView(pane: HTMLElement): void {
  const { top } = pane.getBoundingClientRect();
  if (top < 0 || top > innerHeight * 0.7) pane.scrollIntoView();
}

function TurnTitle({ view: { turn, row, model, usage, latencyMs, replayOf } }: { view: TurnView }): ReactNode {
  return (
    <header>
      <h2>
        {replayOf
          ? `Turn ${replayOf.turn} ${describeVariant(replayOf.variant)}, sample ${replayOf.sample}`
          : `Turn ${turn}`}
      </h2>
      <code className="clip">{row?.action}</code>
      <Facts
        of={[
          model,
          usage?.input !== undefined && `${compact(usage.input)} tokens in`,
          usage?.output !== undefined && `${compact(usage.output)} out`,
          latencyMs !== undefined && duration(latencyMs),
        ]}
      />
    </header>
  );
}
