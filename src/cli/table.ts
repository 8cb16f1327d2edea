import { print, type Styled } from "./output.ts";

const textOf = (cell: Styled | undefined): string => (typeof cell === "object" ? cell.text : (cell ?? ""));

/** Pads every column but the last, which may be of any length. */
export async function printTable(rows: Styled[][]): Promise<void> {
  // Measuring in terminal cells takes a slow import, which plain ASCII does not need.
  const isPlain = rows.every((row) => row.slice(0, -1).every((cell) => /^[ -~]*$/.test(textOf(cell))));
  const widthOf = isPlain ? (text: string) => text.length : (await import("string-width")).default;
  const widths = (rows[0] ?? []).map((_, at) => Math.max(...rows.map((row) => widthOf(textOf(row[at])))));
  const lines = rows.map((row) =>
    row.flatMap((cell, at) => [
      cell,
      at < row.length - 1 ? " ".repeat((widths[at] ?? 0) - widthOf(textOf(cell)) + 2) : "\n",
    ]),
  );
  print(...lines.flat().slice(0, -1));
}
