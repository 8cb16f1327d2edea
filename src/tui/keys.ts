/** Every key. This one table drives the handlers, the footer, `?` and docs/keys.md. */

/** A key, or text that was pasted and must not be taken for keys. */
export type Keystroke = { key: string } | { pasted: string };

/** `keys` has the keys of each command. A second command is the reverse of the first. */
type Entry = { keys: Readonly<Record<string, readonly string[]>>; help: string };

export const KEY_TABLE = {
  Move: [
    { keys: { down: ["j", "↓"], up: ["k", "↑"] }, help: "down, up" },
    { keys: { pageDown: ["Space", "PgDn"], pageUp: ["b", "PgUp"] }, help: "a page down, up" },
    { keys: { halfDown: ["Ctrl-D"], halfUp: ["Ctrl-U"] }, help: "half a page down, up" },
    { keys: { top: ["g", "Home"], bottom: ["G", "End"] }, help: "to the start, the end" },
    { keys: { open: ["Enter"] }, help: "open the problem or the run, or go into the turn" },
    { keys: { switchPane: ["Tab"] }, help: "switch between the timeline and the turn" },
    { keys: { otherDown: ["J"], otherUp: ["K"] }, help: "down, up in the other pane" },
    { keys: { nextTab: ["l", "→"], previousTab: ["h", "←"] }, help: "next, previous tab" },
    { keys: { tab: [..."123456789"] }, help: "a tab, by its number" },
  ],
  Find: [
    { keys: { nextFinding: ["]"], previousFinding: ["["] }, help: "next, previous finding" },
    { keys: { nextIdentical: ["i"], previousIdentical: ["I"] }, help: "next, previous identical turn" },
    { keys: { nextChange: ["c"], previousChange: ["C"] }, help: "next, previous change" },
    { keys: { goTo: [":"] }, help: "go to a turn by its number" },
    { keys: { search: ["/"] }, help: "search all turns, or filter the runs" },
    { keys: { nextMatch: ["n"], previousMatch: ["N"] }, help: "next, previous match, or line that W marked" },
    { keys: { findings: ["w"] }, help: "each finding's evidence, and what to try" },
    { keys: { scan: ["S"] }, help: "scan the runs for what goes wrong most" },
  ],
  Compare: [
    { keys: { mark: ["m"] }, help: "mark a turn to diff against, or a run for v" },
    { keys: { compare: ["v"] }, help: "compare this run with another" },
    { keys: { sideBySide: ["s"] }, help: "side by side, or unified" },
    { keys: { moreContext: ["}"], lessContext: ["{"] }, help: "more, fewer unchanged lines" },
    { keys: { masks: ["x"] }, help: "mask ids, clocks and step numbers" },
    { keys: { fold: ["z"] }, help: "unfold or fold loops" },
  ],
  Act: [
    { keys: { replay: ["r"] }, help: "replay a turn, a range or the whole run" },
    { keys: { why: ["W"] }, help: "why: find the lines that this decision rests on" },
    { keys: { task: ["a"] }, help: "give the agent a task, and watch it" },
    { keys: { follow: ["f"] }, help: "stay on the newest turn as the run grows" },
    { keys: { cancel: ["X"] }, help: "cancel the work in progress" },
    { keys: { screenshot: ["p"], screenshotAfter: ["P"] }, help: "screenshot before, after the action" },
    { keys: { copy: ["y"] }, help: "copy what is shown, or the run's id" },
    { keys: { pager: ["o"], editor: ["e"] }, help: "open what is shown in $PAGER, $EDITOR" },
    { keys: { remove: ["d"] }, help: "delete the run, after asking" },
  ],
  Leave: [
    { keys: { back: ["Esc"] }, help: "back, or clear a search or a mark" },
    { keys: { help: ["?"] }, help: "these keys" },
    { keys: { quit: ["q"] }, help: "quit, or close a page like this one" },
    { keys: { interrupt: ["Ctrl-C"], suspend: ["Ctrl-Z"] }, help: "quit at once, suspend" },
    { keys: { redraw: ["Ctrl-L"] }, help: "draw the screen again" },
  ],
} as const satisfies Record<string, readonly Entry[]>;

type CommandsOf<E> = E extends Entry ? keyof E["keys"] : never;
export type Command = CommandsOf<(typeof KEY_TABLE)[keyof typeof KEY_TABLE][number]>;

/** A word in the footer, and the commands whose keys stand before it. */
export type Hint = [label: string, ...commands: Command[]];

const BINDINGS = Object.values<readonly Entry[]>(KEY_TABLE)
  .flat()
  .flatMap(({ keys }) => Object.entries(keys) as [Command, string[]][]);

export function commandFor(key: string): Command | undefined {
  return BINDINGS.find(([, keys]) => keys.includes(key))?.[0];
}

/** The first key of each command: `j/k`. */
export function keyFor(...commands: Command[]): string {
  return commands.map((wanted) => BINDINGS.find(([command]) => command === wanted)?.[1][0]).join("/");
}

/** Every way to press an entry, a command's key with that of its reverse: `["j/k", "↓/↑"]`. */
export function keysOf({ keys }: Entry): string[] {
  const [forward = [], reverse] = Object.values(keys);
  if (forward.length > 2) return [`${forward[0]}-${forward.at(-1)}`];
  return forward.map((key, at) => (reverse ? `${key}/${reverse[at]}` : key));
}
