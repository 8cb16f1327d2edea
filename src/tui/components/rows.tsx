/** Draws the rows that the view functions lay out. */
import { isDeepStrictEqual } from "node:util";
import { Box, Text, type TextProps } from "ink";
import { createContext, memo, type ReactNode, useContext } from "react";
import { columnsOf, type Line, type Tone } from "../text/cells.ts";

type Palette = Partial<Record<Tone, TextProps>>;

const COLOURLESS: Palette = { strong: { bold: true }, faint: { dimColor: true }, accent: { bold: true } };
const BASIC: Palette = {
  ...COLOURLESS,
  accent: { color: "cyan" },
  good: { color: "green" },
  bad: { color: "red" },
  warn: { color: "magenta" },
};
// A theme's own yellow and cyan often vanish on white, and its blue on black. These two read on both.
const RICH: Palette = { ...BASIC, accent: { color: "#007ad9" }, warn: { color: "#af7d00" } };

export function paletteFor(stream: NodeJS.WriteStream): Palette {
  const { NO_COLOR, FORCE_COLOR, TERM, COLORTERM, TERM_PROGRAM } = process.env;
  const depth = NO_COLOR ? 1 : stream.getColorDepth({ FORCE_COLOR, TERM, COLORTERM, TERM_PROGRAM });
  return depth >= 8 ? RICH : depth >= 4 ? BASIC : COLOURLESS;
}

export const PaletteContext = createContext(COLOURLESS);

function Words({ spans }: { spans: Line }): ReactNode {
  const palette = useContext(PaletteContext);
  return (
    <Text wrap="truncate">
      {spans.map(({ text, tone, isMarked }, at) =>
        tone || isMarked ? (
          <Text key={at} {...(tone && palette[tone])} inverse={isMarked}>
            {text}
          </Text>
        ) : (
          text
        ),
      )}
    </Text>
  );
}

/** Ink's time goes with the characters that it is given, so the padding between columns is left to its layout. */
function Columns({ children: row }: { children: Line }): ReactNode {
  const words = columnsOf(row).map(({ gap, spans }, at) =>
    gap > 0 ? (
      <Box key={at} marginLeft={gap}>
        <Words spans={spans} />
      </Box>
    ) : (
      <Words key={at} spans={spans} />
    ),
  );
  return (
    <Box height={1} flexShrink={0}>
      {words}
    </Box>
  );
}

export const Row: typeof Columns = memo(Columns, isDeepStrictEqual);

/** One under another. An empty row keeps its place. */
export function Rows({ children: rows }: { children: Line[] }): ReactNode {
  return rows.map((row, at) => <Row key={at}>{row}</Row>);
}

const ONLY_TOP = { borderStyle: "single", borderBottom: false, borderLeft: false, borderRight: false } as const;

/** A line across the room, from `children` to `end`. */
export function Rule({ children = [], end = [] }: { children?: Line; end?: Line }): ReactNode {
  return (
    <Box height={1} flexShrink={0}>
      <Row>{children}</Row>
      <Box flexGrow={1} {...ONLY_TOP} borderDimColor />
      <Row>{end}</Row>
    </Box>
  );
}
