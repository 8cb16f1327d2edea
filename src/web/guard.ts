/** Who may talk to the server. It holds prompts and can drive a browser, and any web page can reach loopback. */
import { timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { hashOf } from "../trace/hash.ts";

// Any port will do, so that a tunnel can forward another one. DNS rebinding needs a name of the attacker's own.
const LOOPBACK_HOST = /^(?:127\.0\.0\.1|localhost)(?::\d+)?$/i;

/** The token travels in the query. A cookie would go to every other server on this host, whatever its port. */
export function guard(token: string): MiddlewareHandler {
  const digestOf = (text: string) => Buffer.from(hashOf(text));
  return async (context, next) => {
    context.header("Cache-Control", "no-store");
    context.header("Content-Security-Policy", "frame-ancestors 'none'");
    context.header("Cross-Origin-Resource-Policy", "same-origin");
    context.header("Referrer-Policy", "same-origin");
    context.header("X-Content-Type-Options", "nosniff");

    const { host = "", origin } = context.req.header();
    if (!LOOPBACK_HOST.test(host)) return context.text("Turnscope answers only as 127.0.0.1 or localhost.", 403);
    if (origin !== undefined && origin !== `http://${host}`) {
      return context.text("Turnscope answers only its own page.", 403);
    }
    if (!timingSafeEqual(digestOf(context.req.query("token") ?? ""), digestOf(token))) {
      return context.text("Open the whole address that Turnscope printed, with its token.", 401);
    }
    return next();
  };
}
