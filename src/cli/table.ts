import { plain, printAll, type Styled } from "./output.ts";

/** Pads every column but the last, which may be of any length. */
export async function printTable(rows: Styled[][]): Promise<void> {
  const padded = rows.map((row) => row.slice(0, -1).map(plain));
  // Measuring in terminal cells takes a slow import, which plain ASCII does not need.
  const isPlain = padded.every((cells) => /^[ -~]*$/.test(cells.join("")));
  const widthOf = isPlain ? (text: string) => text.length : (await import("string-width")).default;
  const widths: number[] = [];
  for (const cells of padded) {
    cells.forEach((text, at) => {
      widths[at] = Math.max(widths[at] ?? 0, widthOf(text));
    });
  }
  const lines = rows.map((row) => {
    const line: Styled[] = [];
    row.forEach((cell, at) => {
      line.push(cell, at < row.length - 1 ? " ".repeat((widths[at] ?? 0) - widthOf(plain(cell)) + 2) : "");
    });
    return line;
  });
  printAll(lines);
}
