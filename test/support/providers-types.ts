/** What the strict servers and the tests that script them share. */
import type { IncomingHttpHeaders } from "node:http";

// biome-ignore lint/suspicious/noExplicitAny: tests reach into request bodies freely.
export type Json = any;

export type Request = { path: string; headers: IncomingHttpHeaders; body: Json; model: string; refused?: Raw };

/** What the model says, in no provider's format. */
export type Said = { text?: string; calls?: { name: string; args?: unknown }[] };
/** An exact response. A body that is not a string is sent as JSON. */
export type Raw = { status: number; body: unknown; headers?: Record<string, string> };
/** `hang` never answers, `stall` stops halfway through the body, `drop` closes the connection. */
export type Step = Said | Raw | "hang" | "stall" | "drop";

/** Steps in order, of which the last repeats, or a function of the request and how many were answered before it. */
export type Script = Step[] | ((request: Request, count: number) => Step | Promise<Step>);

export type Provider = {
  env(url: string, key: string): Record<string, string>;
  /** Undefined for a path that is not a model call. */
  modelOf(path: string, body: Json): string | undefined;
  listing(path: string): Json;
  refuseKey(request: Request, key: string): Raw | undefined;
  refuse(request: Request): Raw | undefined;
  answer(said: Said, request: Request): Raw;
};
