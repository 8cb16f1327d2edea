import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";

// A saved page still asks its site for scripts and pictures, which would make each run different.
const STAY_LOCAL = "default-src 'unsafe-inline' 'unsafe-eval' data: blob: http://127.0.0.1:* http://localhost:*";

/** Serves a folder of pages on loopback, and any `routes` ahead of it. */
export async function serveFolder(root: string, routes = new Hono()): Promise<{ url: string; close(): void }> {
  const app = new Hono()
    .use(async (context, next) => {
      await next();
      context.header("content-security-policy", STAY_LOCAL);
    })
    .route("/", routes)
    .use(serveStatic({ root }));
  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await once(server, "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close: () => server.close() };
}
