/** The place in the viewer lives in the address, `#RUN/TURN?tab=reply`, so that reloading, going back and links all work. */
import { useSyncExternalStore } from "react";

export type Route = {
  run?: string;
  turn?: number;
  /** Of a turn, or without a run, of the first page. */
  tab?: string;
  /** The turn that the chosen one is compared with, in place of the next. */
  against?: number;
  masked?: boolean;
  /** The text that is searched for. */
  find?: string;
};

export function hrefOf({ run = "", turn, ...rest }: Route): string {
  const query = new URLSearchParams(
    Object.entries(rest).flatMap(([name, value]) => (value ? [[name, `${value}`]] : [])),
  );
  return `#${encodeURIComponent(run)}${turn ? `/${turn}` : ""}${`?${query}`.replace(/\?$/, "")}`;
}

export function currentRoute(): Route {
  const [, run = "", turn = "", rest = ""] = /^#?([^/?]*)\/?([^?]*)\??(.*)/.exec(currentHash()) ?? [];
  // Unlike `decodeURIComponent`, this does not throw on a mistyped address.
  const query = new URLSearchParams(`run=${run}&turn=${turn}&${rest}`);
  const text = (name: string) => query.get(name) || undefined;
  const number = (name: string) => (/^[1-9]\d*$/.test(text(name) ?? "") ? Number(text(name)) : undefined);
  return {
    run: text("run"),
    turn: number("turn"),
    tab: text("tab"),
    against: number("against"),
    masked: query.has("masked"),
    find: text("find"),
  };
}

export function useRoute(): Route {
  useSyncExternalStore(subscribe, currentHash);
  return currentRoute();
}

// Browsers stop obeying a page that changes its address as fast as a held key repeats.
const ADDRESS_EVERY_MS = 150;

const moves = new EventTarget();
let unwritten: string | undefined;
let timer: number | undefined;

const currentHash = () => unwritten ?? location.hash;

/** Changes part of the place, and adds nothing to the browser's history. */
export function move(change: Route): void {
  unwritten = hrefOf({ ...currentRoute(), ...change });
  if (timer === undefined) writeAddress();
  moves.dispatchEvent(new Event("move"));
}

function writeAddress(): void {
  timer = unwritten === undefined ? undefined : window.setTimeout(writeAddress, ADDRESS_EVERY_MS);
  if (unwritten !== undefined) history.replaceState(null, "", unwritten);
  unwritten = undefined;
}

addEventListener("hashchange", () => {
  unwritten = undefined;
  moves.dispatchEvent(new Event("move"));
});

function subscribe(listener: () => void): () => void {
  moves.addEventListener("move", listener);
  return () => moves.removeEventListener("move", listener);
}
