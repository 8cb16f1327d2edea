/** What a provider is. To add one, write a `Provider` in a file beside this and give it a line in `table.ts`. */
import type { CallError } from "../../trace/events.ts";
import type { Input } from "../../trace/message.ts";
import type { Answer } from "../../wire/codec.ts";
import { decodeError, retryDelayMs } from "../../wire/errors.ts";
import type { JsonObject } from "../../wire/json.ts";
import type { Translation } from "../../wire/translation.ts";

export type Provider = {
  /** Absent for the stand-in, which needs no key and has no address. */
  service?: Service;
  /** The model's id, from what follows the colon in a MODELS list. Undefined if one must be given. */
  idOf(given: string | undefined): string | undefined;
  readsImages(id: string): boolean;
  translate(model: Model, input: Input): Translation;
  /** One request, never retried. Rejects with a `Refusal`, or with whatever broke the connection. */
  send(model: Model, body: JsonObject, signal: AbortSignal): Promise<Answer>;
  /** The ids of its models, at no cost in quota. Rejects as `send` does. */
  list(model: Model, signal: AbortSignal): Promise<string[]>;
};

/** Where a provider is, and how a user points at it. */
export type Service = {
  /** The first that is set holds the key. */
  keyVariables: [string, ...string[]];
  keyPage: string;
  urlVariable: string;
  url: string;
  /** What the SDK adds to the base URL itself, and users often include as well. */
  addedPath?: RegExp;
  /** At another address it is the user's own server, which may need no key. */
  canBeSelfHosted?: boolean;
};

export type Model = {
  /** Its name in the table. */
  provider: string;
  id: string;
  /** As a MODELS list spells it: `groq:openai/gpt-oss-120b`. */
  name: string;
  /** As far as its id tells. One that turns out not to is sent placeholders. */
  readsImages: boolean;
  /** Empty for the stand-in. */
  baseUrl: string;
  /** A function, so that a model can be printed or sent as JSON without its key. */
  key(): string | undefined;
};

/** The server answered, but not with a reply. */
export class Refusal extends Error {
  constructor(
    readonly error: CallError,
    readonly retryAfterMs?: number,
  ) {
    super(error.message);
  }

  /** `body` is the text or the parsed JSON. A redirect is never followed, since the key would go with it. */
  static of(status: number, body: unknown, retryAfter?: string | null): Refusal {
    if (status >= 400) return new Refusal(decodeError(body, status), retryDelayMs(body, retryAfter));
    return new Refusal({ kind: "unreachable", message: "The server answered with a redirect, not a reply.", status });
  }
}

/** For what no SDK covers. Rejects with a `SyntaxError` for a body that is not JSON, as the SDKs do. */
export async function fetchJson(url: string, init: RequestInit): Promise<unknown> {
  const response = await fetch(url, { ...init, redirect: "manual" });
  if (response.ok) return response.json();
  throw Refusal.of(response.status, await response.text(), response.headers.get("retry-after"));
}
