/** Every key. This one table drives the handlers, the footer, `?` and docs/keys.md. */

/** The list of runs, an open run, or a page laid over either: help, findings, a comparison. */
export type Place = "runs" | "run" | "sheet";

type Entry = {
  /** The keys of each action. A second action is the reverse of the first. */
  keys: Readonly<Record<string, readonly string[]>>;
  help: string;
  places: readonly Place[];
};

const ANYWHERE = ["runs", "run", "sheet"] as const;
const EITHER = ["runs", "run"] as const;
const READING = ["run", "sheet"] as const;
const RUNS = ["runs"] as const;
const RUN = ["run"] as const;

export const KEY_TABLE = {
  Move: [
    { keys: { down: ["j", "↓"], up: ["k", "↑"] }, help: "down, up", places: ANYWHERE },
    { keys: { pageDown: ["Space", "PgDn"], pageUp: ["b", "PgUp"] }, help: "a page down, up", places: ANYWHERE },
    { keys: { halfDown: ["Ctrl-D"], halfUp: ["Ctrl-U"] }, help: "half a page down, up", places: ANYWHERE },
    { keys: { top: ["g", "Home"], bottom: ["G", "End"] }, help: "to the start, the end", places: ANYWHERE },
    { keys: { open: ["Enter"] }, help: "open the run, or go into the turn", places: EITHER },
    { keys: { switchPane: ["Tab"] }, help: "switch between the timeline and the turn", places: RUN },
    { keys: { otherDown: ["J"], otherUp: ["K"] }, help: "down, up in the other pane", places: RUN },
    { keys: { nextTab: ["l", "→"], previousTab: ["h", "←"] }, help: "next, previous tab", places: RUN },
    { keys: { tab: ["1", "2", "3", "4", "5"] }, help: "Input diff, Input, Reply, Page, Replay", places: RUN },
  ],
  Find: [
    { keys: { nextFinding: ["]"], previousFinding: ["["] }, help: "next, previous finding", places: RUN },
    { keys: { nextIdentical: ["i"], previousIdentical: ["I"] }, help: "next, previous identical turn", places: RUN },
    { keys: { nextChange: ["c"], previousChange: ["C"] }, help: "next, previous change", places: RUN },
    { keys: { goTo: [":"] }, help: "go to a turn by its number", places: RUN },
    { keys: { search: ["/"] }, help: "search all turns, or filter the runs", places: EITHER },
    { keys: { nextMatch: ["n"], previousMatch: ["N"] }, help: "next, previous match", places: RUN },
    { keys: { findings: ["w"] }, help: "why: each finding's evidence and what to try", places: RUN },
  ],
  Compare: [
    { keys: { mark: ["m"] }, help: "mark a turn to diff against, or a run for v", places: EITHER },
    { keys: { compare: ["v"] }, help: "compare this run with another", places: EITHER },
    { keys: { sideBySide: ["s"] }, help: "side by side, or unified", places: READING },
    { keys: { moreContext: ["}"], lessContext: ["{"] }, help: "more, fewer unchanged lines", places: READING },
    { keys: { masks: ["x"] }, help: "mask ids, clocks and step numbers", places: RUN },
    { keys: { fold: ["z"] }, help: "unfold or fold loops", places: RUN },
  ],
  Act: [
    { keys: { replay: ["r"] }, help: "replay a turn, a range or the whole run", places: RUN },
    { keys: { task: ["a"] }, help: "give the agent a task, and watch it", places: EITHER },
    { keys: { follow: ["f"] }, help: "stay on the newest turn as the run grows", places: RUN },
    { keys: { cancel: ["X"] }, help: "cancel the task or replay in progress", places: ANYWHERE },
    { keys: { screenshot: ["p"], screenshotAfter: ["P"] }, help: "screenshot before, after the action", places: RUN },
    { keys: { copy: ["y"] }, help: "copy what is shown, or the run's id", places: ANYWHERE },
    { keys: { pager: ["o"], editor: ["e"] }, help: "open what is shown in $PAGER, $EDITOR", places: READING },
    { keys: { remove: ["d"] }, help: "delete the run, after asking", places: RUNS },
  ],
  Leave: [
    { keys: { back: ["Esc"] }, help: "back, or clear a search or a mark", places: ANYWHERE },
    { keys: { help: ["?"] }, help: "these keys", places: ANYWHERE },
    { keys: { quit: ["q"] }, help: "quit, or close a page like this one", places: ANYWHERE },
    { keys: { interrupt: ["Ctrl-C"], suspend: ["Ctrl-Z"] }, help: "quit at once, suspend", places: ANYWHERE },
    { keys: { redraw: ["Ctrl-L"] }, help: "draw the screen again", places: ANYWHERE },
  ],
} as const satisfies Record<string, readonly Entry[]>;

type ActionsOf<E> = E extends Entry ? keyof E["keys"] : never;
export type Action = ActionsOf<(typeof KEY_TABLE)[keyof typeof KEY_TABLE][number]>;

const ENTRIES: Entry[] = Object.values(KEY_TABLE).flat();

export function actionFor(key: string, place: Place): Action | undefined {
  const bindings = ENTRIES.filter(({ places }) => places.includes(place)).flatMap(({ keys }) => Object.entries(keys));
  return bindings.find(([, keys]) => keys.includes(key))?.[0] as Action | undefined;
}

/** The first key of each action: `j/k`. */
export function keyFor(...actions: Action[]): string {
  return actions.map((action) => ENTRIES.find(({ keys }) => action in keys)?.keys[action]?.[0]).join("/");
}

/** Every way to press an entry, an action's key with that of its reverse: `["j/k", "↓/↑"]`. */
export function keysOf({ keys }: Entry): string[] {
  const [forward = [], reverse] = Object.values(keys);
  return forward.map((key, at) => (reverse ? `${key}/${reverse[at]}` : key));
}
