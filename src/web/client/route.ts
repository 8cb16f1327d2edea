/** The place in the viewer lives in the address, `#RUN/TURN`, so that reloading, going back and links all work. */
import { useSyncExternalStore } from "react";

export type Route = { run?: string; turn?: number };

export function hrefOf({ run = "", turn }: Route): string {
  return `#${encodeURIComponent(run)}${turn ? `/${turn}` : ""}`;
}

export function currentRoute(): Route {
  const [run = "", turn = ""] = location.hash.slice(1).split("/");
  // Unlike `decodeURIComponent`, this does not throw on a mistyped address.
  const decoded = new URLSearchParams(`run=${run}`).get("run");
  return { run: decoded || undefined, turn: /^[1-9]\d*$/.test(turn) ? Number(turn) : undefined };
}

export function useRoute(): Route {
  useSyncExternalStore(onHashChange, () => location.hash);
  return currentRoute();
}

function onHashChange(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}
