// Draws an emulated terminal's screen as SVG.
import type { IBufferCell, Terminal } from "@xterm/headless";

export const THEMES = {
  dark: { paper: "#14171c", ink: "#d7dae0", 1: "#f47067", 2: "#6bc46d", 5: "#dcbdfb", 6: "#56d4dd" },
  light: { paper: "#ffffff", ink: "#24292f", 1: "#cf222e", 2: "#116329", 5: "#8250df", 6: "#1b7c83" },
};
type Theme = typeof THEMES.dark;

const [CELL_WIDTH, CELL_HEIGHT, MARGIN] = [8.4, 18, 14];
const FONTS = "ui-monospace,SFMono-Regular,Menlo,Consolas,'DejaVu Sans Mono',monospace";

function colourOf(cell: IBufferCell, theme: Theme) {
  const index = cell.getFgColor();
  if (cell.isFgDefault() || index < 16) return theme[index as keyof Theme] ?? theme.ink;
  const level = (step: number) => [0, 95, 135, 175, 215, 255][Math.floor((index - 16) / step) % 6];
  return `rgb(${level(36)},${level(6)},${level(1)})`;
}

/** Neighbouring ASCII cells of one look. Any other character stands alone, as a fallback font may be of any width. */
function stretchesOf(terminal: Terminal, y: number, theme: Theme) {
  const stretches = [];
  for (let x = 0; x < terminal.cols; x++) {
    const cell = terminal.buffer.active.getLine(y)?.getCell(x);
    if (!cell || cell.getWidth() === 0) continue;
    const text = cell.getChars() || " ";
    const look = {
      colour: colourOf(cell, theme),
      isBold: cell.isBold(),
      isDim: cell.isDim(),
      isInverse: cell.isInverse(),
    };
    const kind = `${JSON.stringify(look)}${/[ -~]/.test(text) ? "" : text === "─" ? text : x}`;
    const last = stretches.at(-1);
    if (last?.kind === kind) Object.assign(last, { text: last.text + text, cells: last.cells + 1 });
    else stretches.push({ ...look, kind, x, text, cells: cell.getWidth() });
  }
  return stretches;
}

// Rules are drawn as paths, since a font's would not meet from row to row. Each is a line from the cell's centre.
const RULES: Record<string, string> = { "─": "lr", "│": "ud", "┬": "lrd", "┌": "rd", "└": "ur" };

function rule(arms: string, x: number, y: number, width: number) {
  const ends = { l: `H${x}`, r: `H${x + width}`, u: `V${y}`, d: `V${y + CELL_HEIGHT}` };
  return [...arms].map((arm) => `M${x + width / 2} ${y + CELL_HEIGHT / 2}${ends[arm as keyof typeof ends]}`).join("");
}

function drawRow(terminal: Terminal, row: number, theme: Theme) {
  const y = row * CELL_HEIGHT;
  return stretchesOf(terminal, row, theme).flatMap(({ x: column, text, cells, colour, isBold, isDim, isInverse }) => {
    const [x, width] = [column * CELL_WIDTH, cells * CELL_WIDTH];
    const ink = isInverse ? theme.paper : colour;
    const bar = isInverse
      ? `<rect x="${x}" y="${y}" width="${width}" height="${CELL_HEIGHT}" fill="${colour}" shape-rendering="crispEdges"/>`
      : "";
    const arms = RULES[text.charAt(0)];
    if (arms) return [bar, `<path d="${rule(arms, x, y, width)}" stroke="${ink}"${isDim ? ' opacity=".35"' : ""}/>`];
    const words = text.trim();
    if (words === "") return [bar];
    const start = x + text.indexOf(words) * CELL_WIDTH;
    const length = words.length > 2 ? ` textLength="${words.length * CELL_WIDTH}"` : "";
    const style = `${isBold ? ' font-weight="bold"' : ""}${isDim ? ' opacity=".6"' : ""}`;
    const escaped = words.replace(/[&<]/g, (sign) => `&#${sign.charCodeAt(0)};`).replaceAll(" ", "\u00a0");
    return [bar, `<text x="${start}" y="${y + 13.5}" fill="${ink}"${length}${style}>${escaped}</text>`];
  });
}

export function terminalSvg(terminal: Terminal, theme: Theme, title: string) {
  const [width, height] = [terminal.cols * CELL_WIDTH + 2 * MARGIN, (terminal.rows - 1) * CELL_HEIGHT + 2 * MARGIN];
  const rows = Array.from({ length: terminal.rows }, (_, row) => drawRow(terminal, row, theme).join(""));
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" font-family="${FONTS}" font-size="14">
<title>${title}</title>
<rect width="100%" height="100%" rx="8" fill="${theme.paper}"/>
<g transform="translate(${MARGIN} ${MARGIN})">
${rows.join("\n")}</g>
</svg>
`.replace(/="[^"]*"/g, (value) => value.replace(/\d+\.\d{3,}/g, (number) => String(Number(Number(number).toFixed(1)))));
}
