/** What reaches the session from outside: keys, the window's size and the disk. */
import { type Key, useInput, useStdout } from "ink";
import { useEffect, useRef } from "react";
import { followRun } from "../runs/follow.ts";
import type { Run } from "../runs/run.ts";
import { freshList, type Library } from "./effects/library.ts";
import type { Keystroke } from "./keys.ts";
import { grown } from "./state/run-view.ts";
import type { Session } from "./state/session.ts";
import type { Change, RunView, State } from "./state/state.ts";
import { sizeOfTerminal } from "./terminal.ts";

const FLAGGED: [keyof Key, string][] = [
  ["upArrow", "↑"],
  ["downArrow", "↓"],
  ["leftArrow", "←"],
  ["rightArrow", "→"],
  ["pageUp", "PgUp"],
  ["pageDown", "PgDn"],
  ["home", "Home"],
  ["end", "End"],
  ["return", "Enter"],
  ["escape", "Esc"],
  ["tab", "Tab"],
  ["backspace", "Backspace"],
  // What most terminals send for Backspace.
  ["delete", "Backspace"],
];

const NAMED: Record<string, string> = { "\r": "Enter", "\n": "Enter", "\t": "Tab", "\x7f": "Backspace", " ": "Space" };

function nameOf(character: string): string {
  const code = character.charCodeAt(0);
  return NAMED[character] ?? (code < 32 ? `Ctrl-${String.fromCharCode(code + 64)}` : character);
}

/** What Ink reports, as the key table spells it. */
function namesOf(input: string, key: Key): string[] {
  const flagged = FLAGGED.find(([flag]) => key[flag]);
  if (flagged) return key.return && key.meta ? ["Esc", "Enter"] : [flagged[1]];
  if (key.ctrl) return [`Ctrl-${input.toUpperCase()}`];
  // Ink passes on the escape sequences that it does not know, less their first byte.
  if (/^\[[\d;<?]+[~a-z]$/i.test(input)) return [];
  // Quick keys arrive as one string, and a key just after Esc looks like Alt.
  return [...(key.meta ? ["Esc"] : []), ...[...input].map(nameOf)];
}

const [PASTE_START, PASTE_END] = ["[200~", "[201~"];

export function useKeys(session: Session, update: (state: State, stroke: Keystroke) => Change): void {
  const isPasting = useRef(false);
  // A key typed ahead is meant for the screen that the key before it leads to. Only Ctrl-C will not wait.
  const press = (key: string) => session[key === "Ctrl-C" ? "apply" : "enqueue"]((state) => update(state, { key }));
  useInput((input, key) => {
    if (input === PASTE_START || input === PASTE_END) isPasting.current = input === PASTE_START;
    else if (isPasting.current) session.enqueue((state) => update(state, { pasted: input }));
    else namesOf(input, key).forEach(press);
  });
}

export function useWindowSize(session: Session): void {
  const { stdout } = useStdout();
  useEffect(() => {
    const measure = () => void session.apply(sizeOfTerminal);
    // The window may have been resized while another program had it.
    if (stdout.columns !== session.state().columns || stdout.rows !== session.state().rows) measure();
    stdout.on("resize", measure);
    return () => void stdout.off("resize", measure);
  }, [session, stdout]);
}

export function useGrowingRun(session: Session, run: Run | undefined): void {
  useEffect(
    () => run && followRun(run, () => session.apply(({ view }) => ({ view: view && grown(view) }))),
    [session, run],
  );
}

export function useCost(session: Session, view: RunView | undefined): void {
  const run = view?.tab === "Cost" && view.cost?.turns !== view.run.turnCount ? view.run : undefined;
  useEffect(() => {
    if (run) session.enqueue(() => ({ effect: { type: "cost", run } }));
  }, [session, run]);
}

const LIST_POLL_MS = 1000;

export function useFreshList(session: Session, library: Library, isShown: boolean): void {
  useEffect(() => {
    if (!isShown) return;
    const timer = setInterval(() => session.apply((state) => freshList(state, library)), LIST_POLL_MS);
    return () => clearInterval(timer);
  }, [session, library, isShown]);
}
