// Writes docs/keys.md from the key table: npx tsx scripts/keys.ts
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { KEY_TABLE, keysOf } from "../src/tui/keys.ts";
import { ANYWHERE, SCREENS } from "../src/tui/screens/table.ts";
import { TABS } from "../src/tui/tabs/table.ts";
import { MARKS } from "../src/tui/views/marks.ts";

export const KEYS_PAGE = fileURLToPath(new URL("../docs/keys.md", import.meta.url));

function placesOf([command]: string[]): string {
  const screens = Object.entries(SCREENS).filter(([, { commands }]) => command in { ...ANYWHERE, ...commands });
  const names = screens.map(([name]) => name).reverse();
  return names.length === Object.keys(SCREENS).length ? "anywhere" : names.join(", ");
}

const row = (cells: string[]) => `| ${cells.join(" | ")} |`;
const table = (titles: string[], rows: string[][]) => [titles, titles.map(() => "---"), ...rows].map(row).join("\n");

const keyTables = Object.entries(KEY_TABLE).map(([group, entries]) => {
  const rows = entries.map((entry) => [
    keysOf(entry)
      .map((keys) => `\`${keys}\``)
      .join(" "),
    entry.help.replace(/\$\w+/g, "`$&`"),
    placesOf(Object.keys(entry.keys)),
  ]);
  return `## ${group}\n\n${table(["Keys", "What they do", "Where"], rows)}`;
});

const tabs = Object.entries(TABS).map(([name, { about }], at) => [`\`${at + 1}\``, name, about]);

const marks = Object.entries(MARKS).flatMap(([mark, { sign, meaning }]) =>
  meaning ? [[`\`${sign}\``, mark, meaning]] : [],
);

export const keysPage = `<!-- Made by scripts/keys.ts from src/tui/keys.ts. -->

# The terminal UI and its keys

| Command | Opens on |
| --- | --- |
| \`turnscope\` | The **list** of stored runs. \`S\` scans them |
| \`turnscope view RUN\` | One **run**, at its first fault |
| \`turnscope view FOLDER\` | The **problems** of all the runs in it |

Help, findings and comparisons are **sheets** laid over these. Without a terminal, the three commands print what \`ls\`,
\`check\` and \`scan\` print.

## A run

![A run, open on its blind spot](tui.svg)

A run's screen has the diagnosis at the top, then a map of the whole run and of how its context grew, then the timeline
beside the selected turn. The turn has these tabs:

${table(["Key", "Tab", "What it shows"], tabs)}

An input is called identical "to the model" only when the log holds all of it. Otherwise it is identical "in the log".

## Problems

The table ranks the problems, worst first, and the selected one's example and advice are under it. \`↑\` beside a share
of failures means that the problem goes with failure, \`↓\` that it goes with passing, and \`~\` marks an estimate.

\`Enter\` lists the **problem's runs**, and \`Enter\` again opens one at the turn where the problem shows. \`Esc\` goes back a
step. The last row of the table lists every run.

\`view\` takes the paths that \`scan\` takes, and its \`--local\`, \`--since\`, \`--outcomes\`, \`--against\` and \`--prices\`.
\`w\` shows the whole report, with any comparison and the files that could not be read.

## Asking why

\`W\` runs \`turnscope why\` on the selected turn. It asks for the models, and for an answer in prose, for the words that
make it the same answer. Like a replay, it asks before it sends much, and after \`X\` the same request goes on from
where it stopped.

Each line that the decision rests on is then marked \`▶\` in the Input tab, over its counts and what the model does
without it. \`n\` goes to the next mark, and the Replay tab has the report. A search made on the command line is shown
in the same way.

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
