import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { Agent, request, type ServerResponse } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { workspace } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import {
  chatBody,
  chatEvent,
  chatReply,
  eventually,
  open,
  runningProxy,
  send,
  storedTurns,
  turnsOf,
  upstream,
} from "./support.ts";

describe("passing on", () => {
  test("bodies, headers and status cross unchanged, and the exact request is kept", async () => {
    const reply = ` ${chatReply("héllo")}\r\n`;
    const server = await upstream((response) => response.writeHead(201, { "set-cookie": ["a=1", "b=2"] }).end(reply));
    const proxy = await runningProxy(server.env);
    const body = '{ "model":"m",\n "messages":[{"role":"user","content":"caf\\u00e9 ☕"}], "n":1.0}';

    const answer = await send(`${proxy.chat}?x=%2F`, body, { headers: { "x-custom": "yes" } });

    expect(answer).toMatchObject({ status: 201, text: reply, headers: { "set-cookie": ["a=1", "b=2"] } });
    expect(server.received).toMatchObject([
      { url: "/v1/chat/completions?x=%2F", body: Buffer.from(body), headers: { "x-custom": "yes" } },
    ]);
    expect(`http://${server.received[0].headers.host}`).toBe(server.url);
    await eventually(() => expect(storedTurns(proxy.path)).toBe(1));
    expect(await proxy.turns()).toMatchObject([
      { body, provider: "openai", model: "m", reply: { text: "héllo" }, http: { status: 201, response: reply } },
    ]);
  });

  test("each event of a stream arrives before the next is sent", async () => {
    let stream: ServerResponse | undefined;
    const server = await upstream((response) => {
      stream = response;
      response.flushHeaders();
    });
    const proxy = await runningProxy(server.env);

    const response = await open(proxy.chat, chatBody("hi"));
    for (const event of [chatEvent("one "), chatEvent("two", "stop")]) {
      stream?.write(event);
      expect(String(await once(response, "data"))).toBe(event);
    }
    stream?.end();
    await once(response, "end");
    await proxy.stop();

    expect(await proxy.turns()).toMatchObject([{ reply: { text: "one two" } }]);
  });

  test("compressed bodies stay compressed on the wire, and are read for the trace", async () => {
    const codings = [
      ["gzip", gzipSync],
      ["br", brotliCompressSync],
      ["deflate", deflateSync],
      ["deflate", deflateRawSync],
    ] as const;
    const server = await upstream((response, _, count) => {
      const [name, compress] = codings[count - 1];
      response.setHeader("content-encoding", name).end(compress(chatReply(name)));
    });
    const proxy = await runningProxy(server.env);

    for (const [name, compress] of codings) {
      const headers = { "content-encoding": name, "accept-encoding": "gzip, unheard-of, br" };
      const { bytes } = await send(proxy.chat, compress(chatBody(name)), { headers });
      expect(bytes).toEqual(compress(chatReply(name)));
      expect(server.received.at(-1)).toMatchObject({
        body: compress(chatBody(name)),
        headers: { "accept-encoding": "gzip, br" },
      });
    }
    await proxy.stop();

    expect(await proxy.turns()).toMatchObject(
      codings.map(([name]) => ({ body: chatBody(name), reply: { text: name } })),
    );
  });

  test("other requests, redirects and WebSockets go through and make no turn", async () => {
    const server = await upstream((response, { url, body }) =>
      url.endsWith("/moved") ? response.writeHead(307, { location: "/v1/models" }).end() : response.end(body),
    );
    new WebSocketServer({ server: server.server }).on("connection", (peer) => peer.on("message", (m) => peer.send(m)));
    const proxy = await runningProxy(server.env);
    const base = proxy.variables.OPENAI_BASE_URL;
    const upload = Buffer.alloc(3 << 20, "\xff\x00", "latin1");

    expect((await send(`${base}/files`, upload)).bytes.equals(upload)).toBe(true);
    expect(await send(`${base}/moved`)).toMatchObject({ status: 307, headers: { location: "/v1/models" } });
    const socket = new WebSocket(`${base}/realtime`);
    await once(socket, "open");
    socket.send("echo");
    expect(String((await once(socket, "message"))[0])).toBe("echo");

    const { code, stderr } = await proxy.stop();
    expect([code, server.received.length]).toEqual([0, 2]);
    expect(stderr).toMatch(
      /not stored.*POST \/v1\/files \(1\), WebSocket \/v1\/realtime \(1\).*No model call came through/s,
    );
  });

  test("an upstream is reached through the environment's proxy", async () => {
    const [server, gateway] = [await upstream(), await upstream()];
    const tunnels: unknown[] = [];
    gateway.server.on("connect", ({ url }, socket) => {
      tunnels.push(url);
      socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    });
    const { port } = new URL(server.url);
    const proxy = await runningProxy({
      ...server.env,
      ...{ https_proxy: gateway.url, http_proxy: gateway.url, no_proxy: "", NO_PROXY: "" },
      OPENAI_BASE_URL: `https://127.0.0.1:${port}/v1`,
      GROQ_BASE_URL: `http://127.0.0.2:${port}`,
    });

    expect((await send(proxy.chat, chatBody("hi"))).status).toBe(403);
    await send(`${proxy.variables.GROQ_BASE_URL}/openai/v1/chat/completions`, chatBody("hi"));

    expect(tunnels).toEqual([`127.0.0.1:${port}`]);
    expect(gateway.received).toMatchObject([{ url: `http://127.0.0.2:${port}/openai/v1/chat/completions` }]);
  });

  test("a client that outruns the disk is slowed, so a kill loses only the last few calls", async () => {
    const proxy = await runningProxy((await upstream()).env);
    const headers = { "content-encoding": "gzip" };
    // Quick to pass on, and slow to store.
    const body = gzipSync(chatBody("word ".repeat(100_000)));

    for (let answered = 1; answered <= 40; answered++) {
      await send(proxy.chat, body, { headers });
      if (answered % 10 === 0) expect(answered - storedTurns(proxy.path)).toBeLessThanOrEqual(9);
    }
  });

  test("a client that offers HTTP/2 with every request, as Java's does, is served and recorded", async () => {
    const server = await upstream();
    const proxy = await runningProxy(server.env);
    const headers = { connection: "Upgrade, HTTP2-Settings", upgrade: "h2c", "http2-settings": "AAEAAEAA" };
    const agent = new Agent({ keepAlive: true });
    const bodies = Array.from({ length: 14 }, (_, call) => chatBody("word ".repeat(call * 2000)));

    for (const body of bodies) expect((await send(proxy.chat, body, { headers, agent })).status).toBe(200);
    const { stderr } = await proxy.stop();

    expect(stderr).not.toContain("Warning");
    expect((await proxy.turns()).map(({ body }) => body?.length)).toEqual(bodies.map(({ length }) => length));
  });

  test("nothing is lost or mixed with 50 streams at once, and each conversation keeps its own line", async () => {
    const waiting: (() => void)[] = [];
    const server = await upstream((response, { body }) => {
      const [{ content }] = JSON.parse(String(body)).messages;
      response.write(chatEvent("to "));
      waiting.push(() => response.end(chatEvent(content, "stop")));
      if (waiting.length === 50) for (const end of waiting.splice(0).reverse()) end();
    });
    const proxy = await runningProxy(server.env);
    const tasks = Array.from({ length: 50 }, (_, at) => `task ${at}`);

    const answers = await Promise.all(tasks.map((task) => send(proxy.chat, chatBody(task))));
    await Promise.all(tasks.map((task) => send(proxy.chat, chatBody(task, `to ${task}`, "go on"))));
    await proxy.stop();

    expect(answers.map(({ text }) => text)).toEqual(tasks.map((task) => chatEvent("to ") + chatEvent(task, "stop")));
    const turns = await proxy.turns();
    expect(turns).toHaveLength(100);
    for (const { input, reply } of turns) expect(reply?.text).toBe(`to ${input.messages[0].text}`);
    for (const { input, previous } of turns.slice(50)) {
      expect(turns[Number(previous) - 1].input.messages).toEqual(input.messages.slice(0, 1));
    }
  });
});

describe("failures", () => {
  test("a provider's error is passed on and recorded", async () => {
    const error = JSON.stringify({ error: { message: "Slow down." } });
    const server = await upstream((response) => response.writeHead(429, { "retry-after": "7" }).end(error));
    const proxy = await runningProxy(server.env);

    expect(await send(proxy.chat, chatBody("hi"))).toMatchObject({
      status: 429,
      text: error,
      headers: { "retry-after": "7" },
    });
    await proxy.stop();

    expect(await proxy.turns()).toMatchObject([{ error: { kind: "rate-limit", status: 429, message: "Slow down." } }]);
  });

  test("an upstream that is down gives a 502 that names it, and the whole request is recorded", async () => {
    const server = await upstream();
    const proxy = await runningProxy(server.env);
    server.close();
    const body = chatBody("long ".repeat(200_000));

    const { status, text } = await send(proxy.chat, body);
    await proxy.stop();

    expect([status, JSON.parse(text).error.message]).toEqual([502, expect.stringContaining(server.url)]);
    const [turn] = await proxy.turns();
    expect([turn.error?.kind, turn.body === body]).toEqual(["network", true]);
  });

  test("a refusal that comes before the upload has ended is passed on and recorded", async () => {
    const server = await upstream();
    server.server.removeAllListeners("request").on("request", (_, response) => response.writeHead(413).end("{}"));
    const proxy = await runningProxy(server.env);

    const unfinished = request(proxy.chat, { method: "POST" }).on("error", () => {});
    unfinished.write('{"messages":[');
    const [{ statusCode }] = await once(unfinished, "response");
    await proxy.stop();

    expect(statusCode).toBe(413);
    expect(await proxy.turns()).toMatchObject([{ error: { status: 413 } }]);
  });

  test("a stream that breaks upstream breaks for the client too, and its start is kept", async () => {
    const server = await upstream((response) => response.write(chatEvent("half"), () => response.socket?.end()));
    const proxy = await runningProxy(server.env);

    await expect(buffer(await open(proxy.chat, chatBody("hi")))).rejects.toThrow("aborted");
    await proxy.stop();

    expect(await proxy.turns()).toMatchObject([{ reply: { text: "half" }, error: { kind: "network" } }]);
  });

  test("a client that hangs up ends the upstream call; it is an error only if the reply was unfinished", async () => {
    let closed = 0;
    const server = await upstream((response, _, count) => {
      response.on("close", () => closed++);
      if (count < 3) response.write(count === 1 ? chatEvent("half") : chatEvent("all", "stop"));
    });
    const proxy = await runningProxy(server.env);

    for (const count of [1, 2]) {
      const response = await open(proxy.chat, chatBody(`call ${count}`));
      await once(response, "data");
      response.destroy();
      await eventually(() => expect(closed).toBe(count));
    }
    const unanswered = request(proxy.chat, { method: "POST" }).on("error", () => {});
    unanswered.end(chatBody("call 3"));
    await eventually(() => expect(server.received).toHaveLength(3));
    unanswered.destroy();
    await eventually(() => expect(closed).toBe(3));
    await proxy.stop();

    expect((await proxy.turns()).map(({ reply, error }) => [reply?.text, error?.kind])).toEqual([
      ["half", "cancelled"],
      ["all", undefined],
      [undefined, "cancelled"],
    ]);
  });

  test("what cannot be decoded is passed on, warned of and kept", async () => {
    const binary = Buffer.from([0xff, 0xfe, 0x00, 0x80]);
    const server = await upstream((response, _, count) => response.end(["<html>", chatReply("ok"), binary][count - 1]));
    const proxy = await runningProxy(server.env);

    expect((await send(proxy.chat, chatBody("hi"))).text).toBe("<html>");
    expect((await send(proxy.chat, "{ not json")).status).toBe(200);
    expect((await send(proxy.chat, chatBody("hi"))).bytes).toEqual(binary);
    const { stderr } = await proxy.stop();

    expect(stderr).toMatch(/Turn 1: the response could not be decoded.*Turn 2: the request could not be decoded/s);
    expect(await proxy.turns()).toMatchObject([
      { error: { kind: "malformed" }, http: { response: "<html>" } },
      { body: "{ not json", reply: { text: "ok" } },
      { input: { messages: [{ text: "hi" }] }, http: { encoding: "base64", response: binary.toString("base64") } },
    ]);
  });

  test("with a trace folder that cannot be written, calls go on and are kept in a temporary one", async () => {
    const server = await upstream();
    const spare = tempFolder();
    const blocked = join(spare, "a-file");
    writeFileSync(blocked, "");
    const proxy = await runningProxy({ ...server.env, TURNSCOPE_DIR: join(blocked, "traces"), TMPDIR: spare });

    expect((await send(proxy.chat, chatBody("hi"))).text).toBe(chatReply("reply 1"));
    const { stderr } = await proxy.stop();

    expect(stderr).toMatch(/Cannot write the trace.*Recording to .* instead/s);
    expect(await turnsOf(tempFolder(), proxy.path)).toMatchObject([{ reply: { text: "reply 1" } }]);
  });

  test("a write that fails in mid-run loses no call", async () => {
    const server = await upstream();
    const spare = tempFolder();
    const proxy = await runningProxy({ ...server.env, TMPDIR: spare });
    const picture = [{ type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } }];
    writeFileSync(join(proxy.path, "../blobs"), "in the way of the picture's folder");

    await send(proxy.chat, chatBody("first"));
    await send(proxy.chat, JSON.stringify({ messages: [{ role: "user", content: picture }] }));
    const { stderr } = await proxy.stop();

    expect(await proxy.turns()).toMatchObject([{ reply: { text: "reply 1" } }]);
    const rescue = /Recording to (\S+) instead/.exec(stderr)?.[1];
    expect(await turnsOf(tempFolder(), rescue)).toMatchObject([{ reply: { text: "reply 2" } }]);
  });
});

describe("safety", () => {
  test("web pages, foreign hosts and paths outside a route reach no server", async () => {
    const server = await upstream();
    const other = await upstream();
    const proxy = await runningProxy(server.env);
    const statusOf = async (options: object) => (await send(proxy.chat, chatBody("hi"), options)).status;

    expect(await statusOf({ headers: { origin: "http://page.test" } })).toBe(403);
    expect(await statusOf({ headers: { "sec-fetch-site": "cross-site" } })).toBe(403);
    expect(await statusOf({ headers: { host: "rebound.test" } })).toBe(403);
    expect(await statusOf({ path: `${other.url}/v1/chat/completions` })).toBe(403);
    expect(await statusOf({ path: "/openai/v1/%2e%2e/admin" })).toBe(403);
    expect(await statusOf({ path: `//${new URL(other.url).host}/chat/completions` })).toBe(404);
    const socket = new WebSocket(`${proxy.variables.OPENAI_BASE_URL}/realtime`, { origin: "http://page.test" });
    expect(String(await once(socket, "error"))).toContain("403");

    expect([server.received, other.received]).toEqual([[], []]);
  });

  test("no credential of a header, a query or the base URL is stored, even when the provider quotes it", async () => {
    const server = await upstream((response, { url, headers }) =>
      response.writeHead(401).end(JSON.stringify({ error: { message: `Bad: ${url} ${Object.values(headers)}` } })),
    );
    const proxy = await runningProxy({ ...server.env, OPENAI_BASE_URL: `${server.url}/v1?code=base-pear-pear` });
    const headers = {
      authorization: "Bearer plum-plum-plum",
      "x-goog-api-key": "fig-fig-fig-fig",
      "api-key": "kiwi-kiwi",
    };

    await send(`${proxy.chat}?key=lime%2Flime-lime&alt=sse`, chatBody("My key is plum-plum-plum"), { headers });
    const { stdout, stderr } = await proxy.stop();

    expect(server.received[0].headers).toMatchObject(headers);
    const files = readdirSync(proxy.space.dir, { recursive: true, withFileTypes: true }).filter((each) =>
      each.isFile(),
    );
    const written = files.map((file) => readFileSync(join(file.parentPath, file.name), "latin1")).join();
    expect(written).toContain("?key=[redacted]&alt=sse");
    expect(written + stdout + stderr).not.toMatch(/plum-|fig-|kiwi-|lime-|pear-/);
  });
});

describe("the command", () => {
  test("prints the variables for a shell", async () => {
    const { env } = await upstream();
    const { child, output, finished } = workspace({ env }).start(["proxy"]);
    await eventually(() => expect(output.stdout).toContain("ANTHROPIC_API_BASE"));
    child.kill();

    const { stdout, code } = await finished;
    expect(code).toBe(0);
    expect(stdout).toMatch(/^(export [A-Z_]+=http:\/\/127\.0\.0\.1:\d+\/\S+\n){8}$/);
  });

  test("refuses a port that is taken, or that its own upstream is on, and leaves no run", async () => {
    const [server, other] = [await upstream(), await upstream()];
    const space = workspace({ env: server.env });

    const taken = await space.run(["proxy", "--port", new URL(other.url).port]);
    const looping = await space.run(["proxy", "--port", new URL(server.url).port]);

    expect([taken.code, taken.stderr]).toEqual([2, expect.stringContaining("it is in use")]);
    expect([looping.code, looping.stderr]).toEqual([2, expect.stringContaining("where the proxy itself would listen")]);
    expect(readdirSync(space.dir).filter((name) => name.startsWith("proxy"))).toEqual([]);
  });
});
