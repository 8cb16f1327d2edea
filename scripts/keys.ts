// Writes docs/keys.md from the key table: npx tsx scripts/keys.ts
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { KEY_TABLE, keysOf, type Place } from "../src/tui/keys.ts";
import { MARKS } from "../src/tui/views/marks.ts";

export const KEYS_PAGE = fileURLToPath(new URL("../docs/keys.md", import.meta.url));

const PLACES: Record<Place, string> = { runs: "list", run: "run", sheet: "sheet" };

const row = (cells: string[]) => `| ${cells.join(" | ")} |`;
const table = (titles: string[], rows: string[][]) => [titles, titles.map(() => "---"), ...rows].map(row).join("\n");

const keyTables = Object.entries(KEY_TABLE).map(([group, entries]) => {
  const rows = entries.map((entry) => [
    keysOf(entry)
      .map((keys) => `\`${keys}\``)
      .join(" "),
    entry.help.replace(/\$\w+/g, "`$&`"),
    entry.places.length === Object.keys(PLACES).length
      ? "anywhere"
      : entry.places.map((place) => PLACES[place]).join(", "),
  ]);
  return `## ${group}\n\n${table(["Keys", "What they do", "Where"], rows)}`;
});

const marks = Object.entries(MARKS).flatMap(([mark, { sign, meaning }]) =>
  meaning ? [[`\`${sign}\``, mark, meaning]] : [],
);

export const keysPage = `<!-- Made by scripts/keys.ts from src/tui/keys.ts. -->

# The terminal UI and its keys

\`turnscope\` opens the **list** of runs, and \`turnscope view RUN\` opens one **run** on its first fault. Help, findings and
comparisons are **sheets** laid over either. Without a terminal, the two commands print what \`ls\` and \`check\` print.

![A run, open on its blind spot](tui.svg)

A run's screen has the diagnosis at the top, then a map of the whole run and of how its context grew, then the timeline
beside the selected turn. The turn has five tabs:

${table(
  ["Tab", "What it shows"],
  [
    ["Input diff", "This turn's input against the next one's, or the marked one's, by section and with word marks"],
    ["Input", "All that the model was sent, with tokens per section"],
    ["Reply", "Reasoning, calls, results and attempts"],
    ["Page", "What the action really changed, beside what the model was shown"],
    ["Replay", "What other models did with the same input, and the verdict"],
  ],
)}

${keyTables.join("\n\n")}

In a form, \`Enter\` accepts the field, or the faint suggestion if the field is empty, and \`Tab\` takes the suggestion to
edit it. \`↑\` goes back a field, \`Ctrl-W\` and \`Ctrl-U\` erase a word and the line, and \`Esc\` leaves.

## Marks

The timeline and the map say what came of each turn's action. A loop is bracketed, and folded except around the cursor.

${table(["Sign", "Mark", "Meaning"], marks)}

## Terminals

- 80×24 shows everything, and 40×12 is the least. Under 112 columns, \`Enter\` gives the turn the whole width.
- \`NO_COLOR\` turns colour off. Nothing is lost, as every colour comes with a word or a sign.
- Escape sequences in a trace are spelled out, as \`\\x1b\`, also in what is copied or paged.
- \`y\` uses the desktop's clipboard program and the terminal (OSC 52), which works over SSH. In tmux, that needs
  \`set -g set-clipboard on\`.
- A tab shows at most 20,000 rows; \`o\` and \`e\` open all of it, as a copy.
`;

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(KEYS_PAGE, keysPage);
