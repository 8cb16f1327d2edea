/** The local server behind the live page. */
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import { WebSocketServer } from "ws";
import { codeOf, messageOf, UserError } from "../trace/errors.ts";
import { createCatalog, type Holdings } from "./catalog.ts";
import { createApp } from "./routes.ts";
import type { Launcher } from "./task.ts";
import { createTaskMonitor, type TaskMonitor } from "./task-monitor.ts";

export type ServerOptions = Holdings & {
  /** Any free one by default. */
  port?: number;
  /** Without it, the page cannot start tasks. */
  launcher?: Launcher;
};

export type ViewerServer = Pick<TaskMonitor, "watch"> & {
  /** Holds the token, so whoever has it may read every run. */
  readonly url: string;
  hasViewers(): boolean;
  /** Stops the task, if one is running, and waits for it to end. */
  close(): Promise<void>;
};

const HOST = "127.0.0.1";

export async function startServer({ port = 0, launcher, ...holdings }: ServerOptions): Promise<ViewerServer> {
  const token = randomBytes(18).toString("base64url");
  const monitor = createTaskMonitor();
  const app = createApp({ token, catalog: createCatalog(holdings), monitor, launcher });
  // A viewer has nothing to say on the socket.
  const sockets = new WebSocketServer({ noServer: true, maxPayload: 128 });
  const server = createAdaptorServer({
    fetch: app.fetch,
    websocket: { server: sockets },
    // The model SDKs in this process need the real `Request` and `Response`.
    overrideGlobalObjects: false,
  }) as Server;

  await once(server.listen(port, HOST), "listening").catch((error) => {
    const reason = codeOf(error) === "EADDRINUSE" ? "it is in use" : messageOf(error);
    throw new UserError(
      `Cannot listen on port ${port}: ${reason}.`,
      "Give another with --port, or none for a free one.",
    );
  });

  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}/?token=${token}`,
    watch: monitor.watch,
    hasViewers: () => sockets.clients.size > 0,
    async close() {
      const closed = once(server.close(), "close");
      monitor.stop();
      await monitor.idle();
      for (const socket of sockets.clients) socket.terminate();
      server.closeAllConnections();
      await closed;
    },
  };
}
