/** A page of text laid over another screen: the keys, a run's findings, a comparison. */
import type { ReactNode } from "react";
import { Rows, Rule } from "../components/rows.tsx";
import { roomOf, sheetRows } from "../state/layout.ts";
import type { Change, InSheet } from "../state/state.ts";
import { faint, line, strong } from "../text/cells.ts";
import { scrollSigns } from "../text/scroll.ts";
import { moving, reading, type Screen } from "./screen.ts";

const heightOf = (state: InSheet) => roomOf(state).height - 1;
const windowAt = (state: InSheet, by: number) => sheetRows(state).window(state.sheet.top + by, heightOf(state));
const scroll = (state: InSheet, by: number): Change => ({ sheet: { ...state.sheet, top: windowAt(state, by).top } });
const close = (): Change => ({ sheet: undefined });

function Sheet(state: InSheet): ReactNode {
  const window = windowAt(state, 0);
  return (
    <>
      <Rule end={scrollSigns(window)}>{line(faint("─ "), strong(state.sheet.title), " ")}</Rule>
      <Rows>{window.rows}</Rows>
    </>
  );
}

export const sheetScreen: Screen<InSheet> = {
  isOpen: ({ sheet }) => sheet !== undefined,
  Body: Sheet,
  hints: () => [
    ["scroll", "down", "up"],
    ["back", "back"],
    ["copy", "copy"],
    ["pager", "pager"],
  ],
  commands: { ...moving(scroll, heightOf), ...reading((state) => roomOf(state).width), back: close, quit: close },
};
