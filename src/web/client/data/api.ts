/** The calls to the server, each with the token from this page's address. */
import { UserError } from "../../../trace/errors.ts";
import type { Listing, Problem, Scan } from "../../protocol.ts";
import type { TaskRequest } from "../../task.ts";
import type { RunSource } from "./source.ts";

type Query = Record<string, string>;

/** The page says once what became of its server, so a part that fails to load for that reason keeps quiet. */
export class Unreachable extends UserError {}

// Each part of the page loads one thing at a time, so a request that a dead connection swallowed must end.
const PATIENCE_MS = 60_000;
const PING_MS = 3000;

function addressOf(path: string, query: Query = {}): string {
  const token = new URLSearchParams(location.search).get("token") ?? "";
  return `${location.origin}/api/${path}?${new URLSearchParams({ ...query, token })}`;
}

async function call<T>(address: string, init?: RequestInit): Promise<T> {
  const response = await fetch(address, init).catch((error: Error) => {
    if (error.name === "TimeoutError") throw new UserError("Turnscope took too long to answer.", "Reload the page.");
  });
  if (!response || response.status === 401) throw new Unreachable("Turnscope does not answer.");
  if (response.ok) return response.json();
  const isJson = response.headers.get("content-type")?.includes("json");
  const { error, cure }: Problem = isJson ? await response.json() : { error: await response.text() };
  throw new UserError(error, cure);
}

const get = <T>(path: string, query?: Query) =>
  call<T>(addressOf(path, query), { signal: AbortSignal.timeout(PATIENCE_MS) });

export const fetchListing = (): Promise<Listing> => get("runs");

export const fetchScan = (): Promise<Scan> => call(addressOf("scan"));

export const startTask = (task: TaskRequest): Promise<{ run: string }> =>
  call(addressOf("task"), {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(task),
  });

/** A stop that does not arrive shows as the lost connection that it is. */
export const stopTask = (): void => void call(addressOf("task"), { method: "DELETE" }).catch(() => {});

/** `lost`: the server is there, and only the socket broke. */
export type Disconnection = "lost" | "stalled" | "gone" | "restarted";

export function askWhyDisconnected(): Promise<Disconnection> {
  return fetch(addressOf("ping"), { signal: AbortSignal.timeout(PING_MS) }).then(
    ({ status }) => (status === 401 ? "restarted" : "lost"),
    (error: Error) => (error.name === "TimeoutError" ? "stalled" : "gone"),
  );
}

export function socketAddress(run: string | undefined): string {
  return addressOf("live", run ? { run } : {}).replace(/^http/, "ws");
}

export function serverSource(id: string): RunSource {
  const run = `runs/${encodeURIComponent(id)}`;
  return {
    isServed: true,
    overview: () => get(run),
    rows: (first) => get(`${run}/rows/${first}`),
    turn: (number) => get(`${run}/turns/${number}`),
    input: (number) => get(`${run}/turns/${number}/input`),
    diff: (from, to, masked) => get(`${run}/diff/${from}/${to}`, masked ? { masked: "" } : {}),
    search: (text) => get(`${run}/search`, { text }),
    cost: () => get(`${run}/cost`),
    picture: (name) => name && addressOf(`${run}/pictures/${encodeURIComponent(name)}`),
  };
}
