import { KEY_TABLE, keysOf } from "../keys.ts";
import { accent, fit, type Line, line, strong } from "../text/cells.ts";
import { beside, columnWidth, type Rows, wrap } from "../text/flow.ts";
import { MARKS } from "./marks.ts";

const KEYS_WIDTH = 22;
const COLUMN_WIDTH = 70;

function sections(width: number): Line[][] {
  const entry = (name: Line, help: string) => [...wrap(help, width, fit(line("  ", ...name), KEYS_WIDTH))];
  const keys = Object.entries(KEY_TABLE).map(([group, entries]) => [
    line(strong(group)),
    ...entries.flatMap((each) => entry([accent(keysOf(each).join("  "))], each.help)),
    [],
  ]);
  const marks = Object.entries(MARKS)
    .filter(([, { meaning }]) => meaning)
    .flatMap(([mark, { sign, tone, meaning }]) => entry([{ text: `${sign} ${mark}`, tone }], meaning));
  return [...keys, [line(strong("Marks")), ...marks]];
}

export function helpSheet({ width }: { width: number }): Rows {
  if (columnWidth(width, 2) < COLUMN_WIDTH) return sections(width).flat();
  const all = sections(COLUMN_WIDTH);
  const half = Math.ceil(all.length / 2);
  return beside([all.slice(0, half).flat(), all.slice(half).flat()], COLUMN_WIDTH);
}
