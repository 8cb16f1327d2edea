/** The whole screen above the footer, from the state alone. */
import { answerOf } from "../state/forms.ts";
import type { Form, State } from "../state/state.ts";
import { clip, faint, fit, type Line, line, RULE, spread, strong, warn } from "../text/cells.ts";
import { atMost, type Rows, wrap } from "../text/flow.ts";
import { type Layout, layoutOf, SMALLEST } from "./layout.ts";
import { sheetRows } from "./reading.ts";
import { runScreen, scrollSigns } from "./run-screen.ts";
import { runsScreen } from "./runs-screen.ts";

const SHEET_TITLES = { help: "Keys", findings: "Findings", compare: "Compare" };

function screen(state: State, layout: Layout, now: number): Line[] {
  const { sheet, view, list } = state;
  if (!sheet) return view ? runScreen(view, state, layout) : runsScreen(list, layout, now);
  const window = sheetRows(sheet, state).window(sheet.top, layout.bodyHeight);
  const title = line(faint("─ "), strong(SHEET_TITLES[sheet.kind]), " ");
  return [spread(title, scrollSigns(window), layout.width, RULE), ...window.rows];
}

function* formRows({ fields, at }: Form, width: number): Rows {
  for (const field of fields.slice(0, at)) yield line(faint(`${field.label}: `), answerOf(field));
  const hint = fields[at]?.hint;
  if (hint) yield* wrap(faint(hint), width);
}

/** What is said just above the footer, over the foot of the screen. */
function message({ dialog, notice }: State, { width, height }: Layout): Line[] {
  const said = dialog?.kind === "question" ? warn(dialog.text) : notice;
  const rows = dialog?.kind === "form" ? formRows(dialog, width) : said ? wrap(said, width) : [];
  const shown = atMost(rows, height - 2, width);
  return shown.length > 0 ? [fit([], width, RULE), ...shown] : [];
}

export function frame(state: State, now: number): Line[] {
  const { columns, rows } = state;
  const blanks = (count: number) => Array.from({ length: Math.max(count, 0) }, (): Line => []);
  if (columns < SMALLEST.columns || rows < SMALLEST.rows) {
    const complaint = wrap(`Too small: Turnscope needs ${SMALLEST.columns}×${SMALLEST.rows}.`, columns);
    return [...complaint, ...blanks(rows)].slice(0, Math.max(rows - 2, 1));
  }
  const layout = layoutOf(state);
  const foot = message(state, layout);
  const body = [...screen(state, layout, now), ...blanks(layout.height)].slice(0, layout.height - foot.length);
  return [...body, ...foot].map((row) => [{ text: " " }, ...clip(row, layout.width)]);
}
