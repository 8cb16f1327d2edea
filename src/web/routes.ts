/** Every address that the server answers, and who may ask. */
import { timingSafeEqual } from "node:crypto";
import { upgradeWebSocket } from "@hono/node-server";
import { type Context, Hono, type MiddlewareHandler } from "hono";
import type { WebSocket } from "ws";
import { diff, search } from "../runs/queries.ts";
import type { Run } from "../runs/run.ts";
import { UserError } from "../trace/errors.ts";
import { hashOf } from "../trace/hash.ts";
import type { Catalog } from "./catalog.ts";
import { viewerPage } from "./page.ts";
import { type Listing, ROWS_PER_PAGE } from "./protocol.ts";
import { keepInformed } from "./socket.ts";
import { type Launcher, launch, parseTask } from "./task.ts";
import { problemOf, type TaskMonitor } from "./task-monitor.ts";
import { keyRemover, overviewOf, pictureOf, rowsOf, scanOf, turnViewOf } from "./views.ts";

type Parts = { token: string; catalog: Catalog; monitor: TaskMonitor; launcher?: Launcher };

export function createApp({ token, catalog, monitor, launcher }: Parts): Hono {
  const page = viewerPage();
  const app = new Hono().use(guard(token));
  app.onError((error, context) => context.json(problemOf(error), error instanceof UserError ? 400 : 500));

  // The keys are looked up each time, as `.env` may have gained one.
  const send = (context: Context, value: object) => context.json(keyRemover()(value));

  function onRun(path: string, answer: (run: Run, asked: Record<string, string>) => object): void {
    app.get(`/api/runs/:id${path}`, async (context) => {
      const asked: Record<string, string> = { ...context.req.query(), ...context.req.param() };
      return send(context, answer(await catalog.open(asked.id ?? ""), asked));
    });
  }

  app.get("/", (context) => context.html(page));
  app.get("/api/ping", (context) => context.json({}));
  app.get("/api/runs", (context) =>
    send(context, { runs: catalog.list(), models: launcher?.models() } satisfies Listing),
  );
  app.get("/api/scan", async (context) => send(context, scanOf(await catalog.scan())));

  onRun("", (run, { id = "" }) => {
    const { origin, ...overview } = overviewOf(run);
    const passed = catalog.hasPassed(id) ?? overview.passed;
    // A scan has its own names for runs, and the page must go on using the one that it asked by.
    return { ...overview, id, passed, origin: origin && { ...origin, id: catalog.originOf(run) } };
  });
  onRun("/rows/:first{\\d+}", (run, { first }) => rowsOf(run, Number(first), ROWS_PER_PAGE));
  onRun("/turns/:turn{\\d+}", (run, { turn }) => turnViewOf(run, Number(turn)));
  onRun("/turns/:turn{\\d+}/input", (run, { turn }) => run.turn(Number(turn)).input);
  onRun("/diff/:from{\\d+}/:to{\\d+}", (run, { from, to, masked }) =>
    diff(run, Number(from), Number(to), { masked: masked !== undefined }),
  );
  onRun("/search", (run, { text = "" }) => search(run, text));
  onRun("/cost", catalog.costOf);

  app.get("/api/runs/:id/pictures/:name", async (context) => {
    const { id, name } = context.req.param();
    const picture = pictureOf(await catalog.open(id), name);
    return picture
      ? context.body(new Uint8Array(picture.bytes), 200, { "Content-Type": picture.mime })
      : context.notFound();
  });

  app.post("/api/task", async (context) => {
    if (!launcher) throw new UserError("This page only watches.", "To start tasks from a page, use `turnscope serve`.");
    const request = parseTask(await context.req.json().catch(() => undefined));
    return context.json({ run: await launch(launcher, request, monitor) });
  });

  app.delete("/api/task", (context) => {
    monitor.stop();
    return context.json({});
  });

  app.get(
    "/api/live",
    upgradeWebSocket(async (context) => {
      const id = context.req.query("run");
      // The page hears why a run does not open when it asks for that run.
      const run = id ? await catalog.open(id).catch(() => undefined) : undefined;
      return { onOpen: (_, { raw }) => keepInformed(raw as WebSocket, run, catalog, monitor) };
    }),
  );

  return app;
}

// Any port will do, so that a tunnel can forward another one. DNS rebinding needs a name of the attacker's own.
const LOOPBACK_HOST = /^(?:127\.0\.0\.1|localhost)(?::\d+)?$/i;

/** The token travels in the query. A cookie would go to every other server on this host, whatever its port. */
function guard(token: string): MiddlewareHandler {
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
      return context.text(
        "Open the whole address that Turnscope printed, with its token. It is new at each start.",
        401,
      );
    }
    return next();
  };
}
