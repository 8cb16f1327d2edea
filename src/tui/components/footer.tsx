/** The foot of the screen: a message, then the keys that matter or the field being typed in, and what is going on. */
import { Box } from "ink";
import type { ReactNode } from "react";
import { type Hint, keyFor } from "../keys.ts";
import { answerOf } from "../state/forms.ts";
import { roomOf } from "../state/layout.ts";
import { currentHit } from "../state/run-view.ts";
import type { Field, Form, Job, State } from "../state/state.ts";
import { accent, faint, joined, type Line, line, strong, textWidth, warn, widthOf } from "../text/cells.ts";
import { atMost, wrap } from "../text/flow.ts";
import { Row, Rows, Rule } from "./rows.tsx";

function formRows({ fields, at }: Form, width: number): Line[] {
  const answered = fields.slice(0, at).map((field) => line(faint(`${field.label}: `), answerOf(field)));
  const hint = fields[at]?.hint;
  return hint ? [...answered, ...wrap(faint(hint), width)] : answered;
}

export function messageRows(state: State): Line[] {
  const { dialog, notice } = state;
  const { width, height } = roomOf(state);
  const said = dialog?.kind === "question" ? warn(dialog.text) : notice;
  return atMost(dialog?.kind === "form" ? formRows(dialog, width) : said ? wrap(said, width) : [], height - 2, width);
}

export function Message({ rows }: { rows: Line[] }): ReactNode {
  if (rows.length === 0) return null;
  return (
    <>
      <Rule />
      <Rows>{rows}</Rows>
    </>
  );
}

const hintRow = ([label, ...commands]: Hint) => line(accent(keyFor(...commands)), faint(` ${label}`));

const WAYS_OUT: Hint[] = [
  ["help", "help"],
  ["quit", "quit"],
];

/** As many hints as fit, and then always those that are `pinned`. */
function KeyHints({ hints, pinned, width }: { hints: Hint[]; pinned: Hint[]; width: number }): ReactNode {
  const rowOf = (count: number) => joined([...hints.slice(0, count), ...pinned].map(hintRow), "  ");
  return <Row>{rowOf(hints.findLastIndex((_, at) => widthOf(rowOf(at + 1)) <= width) + 1)}</Row>;
}

function TextField({ label, before, after, fallback = "", width }: Field & { width: number }): ReactNode {
  const isEmpty = before + after === "";
  const [underCaret = " ", ...rest] = isEmpty ? fallback : after;
  // The start of a long answer scrolls away, so that the caret stays in sight.
  const visible = [...before].slice(-width);
  while (visible.length > 0 && textWidth(visible.join("")) > width - label.length - 8) visible.shift();
  const start = visible.join("");
  const tail = isEmpty ? faint(rest.join("")) : rest.join("");
  const caret = { text: underCaret, isMarked: true };
  return <Row>{line(strong(`${label}: `), start === before ? start : `…${start}`, caret, tail)}</Row>;
}

const BAR_CELLS = 10;

function progress({ label, done = 0, total }: Job): Line {
  const bar = total && ` ${"█".repeat(Math.round((done / total) * BAR_CELLS)).padEnd(BAR_CELLS, "░")} ${done}/${total}`;
  return [...line(label, bar || "", "  "), ...hintRow(["cancel", "cancel"])];
}

function activity({ job, view }: State): Line {
  if (job) return progress(job);
  if (!view?.search) return [];
  const [at, count] = [currentHit(view), view.search.hits.length];
  return line(at >= 0 ? `match ${at + 1} of ${count}` : `${count} found`);
}

export function Footer({ state, hints }: { state: State; hints: Hint[] }): ReactNode {
  const { dialog, sheet } = state;
  const { width } = roomOf(state);
  const field = dialog?.kind === "form" && dialog.fields[dialog.at];
  if (field) return <TextField {...field} width={width} />;
  if (dialog) return <Row>{line(accent("y"), faint(" yes  "), accent("n"), faint(" no"))}</Row>;
  const right = activity(state);
  const room = right.length > 0 ? Math.max(width - widthOf(right) - 2, 0) : width;
  return (
    <Box height={1} justifyContent="space-between">
      {room > 0 && (
        <Box width={room}>
          <KeyHints hints={hints} pinned={sheet ? [] : WAYS_OUT} width={room} />
        </Box>
      )}
      <Row>{right}</Row>
    </Box>
  );
}
