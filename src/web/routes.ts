/** Every address that the server answers. */
import { upgradeWebSocket } from "@hono/node-server";
import { type Context, Hono } from "hono";
import type { WebSocket } from "ws";
import { UserError } from "../trace/errors.ts";
import { guard } from "./guard.ts";
import { viewerPage } from "./page.ts";
import { type Lobby, ROWS_PER_PAGE } from "./protocol.ts";
import type { Shelf } from "./shelf.ts";
import { attend } from "./socket.ts";
import { problemOf, type Stage } from "./stage.ts";
import { type Launcher, launch, parseTask } from "./task.ts";
import { keyRemover, overviewOf, pictureOf, rowsOf, turnViewOf } from "./views.ts";

type Parts = { token: string; shelf: Shelf; stage: Stage; launcher?: Launcher };

export function createApp({ token, shelf, stage, launcher }: Parts): Hono {
  const page = viewerPage();
  const app = new Hono().use(guard(token));
  app.onError((error, context) => context.json(problemOf(error), error instanceof UserError ? 400 : 500));

  const withoutKeys = keyRemover();
  const send = (context: Context, value: object) => context.json(withoutKeys(value));

  app.get("/", (context) => context.html(page));
  app.get("/api/runs", (context) => send(context, { runs: shelf.list(), models: launcher?.models } satisfies Lobby));
  app.get("/api/runs/:id", async (context) => send(context, overviewOf(await shelf.open(context.req.param("id")))));

  app.get("/api/runs/:id/rows/:first{\\d+}", async (context) => {
    const { id, first } = context.req.param();
    return send(context, rowsOf(await shelf.open(id), Number(first), ROWS_PER_PAGE));
  });

  app.get("/api/runs/:id/turns/:turn{\\d+}", async (context) => {
    const { id, turn } = context.req.param();
    const run = await shelf.open(id);
    return send(context, turnViewOf(run, run.turn(Number(turn))));
  });

  app.get("/api/runs/:id/turns/:turn{\\d+}/input", async (context) => {
    const { id, turn } = context.req.param();
    return send(context, (await shelf.open(id)).turn(Number(turn)).input);
  });

  app.get("/api/runs/:id/pictures/:name", async (context) => {
    const { id, name } = context.req.param();
    const picture = pictureOf(await shelf.open(id), name);
    return picture
      ? context.body(new Uint8Array(picture.bytes), 200, { "Content-Type": picture.mime })
      : context.notFound();
  });

  app.post("/api/task", async (context) => {
    if (!launcher) throw new UserError("This page only watches.", "To start tasks from a page, use `turnscope serve`.");
    const request = parseTask(await context.req.json().catch(() => undefined));
    return context.json({ run: await launch(launcher, request, stage) });
  });

  app.delete("/api/task", (context) => {
    stage.stop();
    return context.json({});
  });

  app.get(
    "/api/live",
    upgradeWebSocket(async (context) => {
      const id = context.req.query("run");
      // The page hears why a run does not open when it asks for that run.
      const run = id ? await shelf.open(id).catch(() => undefined) : undefined;
      return { onOpen: (_, { raw }) => attend(raw as WebSocket, run, shelf, stage) };
    }),
  );

  return app;
}
