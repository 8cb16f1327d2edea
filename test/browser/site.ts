import { existsSync, readFileSync, statSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";

type Route = string | ((request: IncomingMessage, response: ServerResponse) => void);

const TYPES: Record<string, string> = { ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };

/** Serves routes, and then a folder, on loopback. `?delay=MS` holds back any answer. */
export async function serveSite(routes: Record<string, Route>, folder?: string) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "/", "http://site");
    requests.push(`${request.headers.host}${request.url}`);
    const route = routes[pathname];
    const file = folder && join(folder, decodeURIComponent(pathname));
    const answer = () => {
      if (typeof route === "function") return route(request, response);
      const body = route ?? (file && existsSync(file) && statSync(file).isFile() ? readFileSync(file) : undefined);
      const type = TYPES[extname(pathname)] ?? "text/html; charset=utf-8";
      response.writeHead(body === undefined ? 404 : 200, { "content-type": type }).end(body ?? "Not found");
    };
    setTimeout(answer, Number(searchParams.get("delay")));
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://127.0.0.1:${port}`,
    /** The same server, as another site. */
    otherUrl: `http://localhost:${port}`,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
