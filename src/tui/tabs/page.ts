/** The Page tab: what the action really changed, beside what the model was shown of it. */
import type { TurnDiff } from "../../analysis/diff/turn-diff.ts";
import type { Effect, Turn } from "../../trace/events.ts";
import { accent, bad, faint, line, strong } from "../text/cells.ts";
import { beside, columnWidth, type Rows, wrap } from "../text/flow.ts";
import { changeRows } from "./diff-lines.ts";
import {
  callRows,
  type DiffOptions,
  diffBetween,
  heading,
  type Tab,
  type TabProps,
  WIDEST,
  worldChanges,
} from "./parts.ts";

const NARROWEST_FOR_TWO = 76;

function* effectRows(effect: Pick<Effect, "changed" | "changes"> & Partial<Effect>, width: number): Rows {
  if (!effect.changed) yield* wrap(effect.reason ? `Nothing: ${effect.reason}.` : "Nothing.", width, line("  "));
  else if (effect.changes.length > 0) yield* worldChanges(effect.changes, width);
  else yield* wrap(effect.summary ?? "Something that the log does not name.", width, line("  "));
}

function* reality({ reply, outcome }: Turn, diff: TurnDiff | undefined, width: number): Rows {
  yield heading(strong("What really changed"), width);
  const [results, whole] = [outcome?.results ?? [], outcome?.effect ?? diff?.world];
  if (!results.some(({ effect }) => effect)) {
    yield* whole ? effectRows(whole, width) : wrap(faint("The page was not recorded after this turn."), width);
    return;
  }
  for (const [at, { effect, text }] of results.entries()) {
    const call = reply?.toolCalls[at];
    if (call) yield* callRows({ ...call, id: undefined }, width);
    yield* effect ? effectRows(effect, width) : wrap(faint(text), width, line("  "));
  }
}

function* shown(next: Turn, diff: TurnDiff, width: number, options: DiffOptions): Rows {
  yield heading(strong("What the model was shown"), width);
  const textOf = (name: string) => next.input.messages.find(({ section }) => section === name)?.text;
  const [signal, view] = [textOf("change"), textOf("page")];
  const changes = diff.changes.filter(({ section }) => view === undefined || section === "page");
  if (diff.world?.blind) yield* wrap(bad(`None of it: turn ${next.turn} looks like turn ${diff.from}.`), width);
  if (signal) yield* wrap(signal, width);
  for (const change of changes) yield* changeRows(change, width, { ...options, isSideBySide: false });
  if (view === undefined || changes.length > 0) return;
  yield heading([accent("page"), faint(" the same as before")], width);
  yield* wrap(faint(view), width);
}

function* rows(props: TabProps): Rows {
  const { run, turn: number, width: room } = props;
  const width = Math.min(room, WIDEST);
  const turn = run.turn(number);
  if (!turn.world && !turn.outcome?.effect) {
    const cure = "To see the page beside the input, record a browser agent with `turnscope record --browser`.";
    yield* wrap(faint(`No page was recorded for this turn.\n\n${cure}`), width);
    return;
  }
  const nextNumber = run.next(number);
  const next = nextNumber === undefined ? undefined : run.turn(nextNumber);
  const diff = next && diffBetween(turn, next, props);
  const { url, pruner, screenshot } = turn.world ?? {};
  if (url || pruner) yield* wrap([url ?? "", faint(pruner ? `  pruner "${pruner}"` : "")], width);
  if (screenshot) yield line(faint("Screenshots: "), accent("p"), faint(" before, "), accent("P"), faint(" after"));

  const each = width >= NARROWEST_FOR_TWO ? columnWidth(width, 2) : width;
  const columns = [reality(turn, diff, each), ...(next && diff ? [shown(next, diff, each, props)] : [])];
  if (each < width) yield* beside(columns, each);
  else for (const column of columns) yield* column;
}

export const pageTab: Tab = {
  about: "What the action really changed, beside what the model was shown",
  hints: [["screenshot", "screenshot"]],
  rows,
};
