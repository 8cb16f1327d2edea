/** The calls to the server, each with the token from this page's address. */
import { UserError } from "../../../trace/errors.ts";
import type { Listing, Problem } from "../../protocol.ts";
import type { TaskRequest } from "../../task.ts";
import type { RunSource } from "./source.ts";

function addressOf(path: string, query: Record<string, string> = {}): string {
  const token = new URLSearchParams(location.search).get("token") ?? "";
  return `${location.origin}/api/${path}?${new URLSearchParams({ ...query, token })}`;
}

async function call<T>(path: string, init?: RequestInit): Promise<T> {
  const response = await fetch(addressOf(path), init).catch(() => {
    throw new UserError("Turnscope does not answer.", "If it was started again, open the new address that it printed.");
  });
  if (response.ok) return response.json();
  const isJson = response.headers.get("content-type")?.includes("json");
  const { error, cure }: Problem = isJson ? await response.json() : { error: await response.text() };
  throw new UserError(error, cure);
}

export const fetchListing = (): Promise<Listing> => call("runs");

export const startTask = (task: TaskRequest): Promise<{ run: string }> =>
  call("task", { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(task) });

export const stopTask = (): Promise<unknown> => call("task", { method: "DELETE" });

export function socketAddress(run: string | undefined): string {
  return addressOf("live", run ? { run } : {}).replace(/^http/, "ws");
}

export function serverSource(id: string): RunSource {
  const run = `runs/${encodeURIComponent(id)}`;
  return {
    overview: () => call(run),
    rows: (first) => call(`${run}/rows/${first}`),
    turn: (number) => call(`${run}/turns/${number}`),
    input: (number) => call(`${run}/turns/${number}/input`),
    picture: (name) => name && addressOf(`${run}/pictures/${encodeURIComponent(name)}`),
  };
}
