import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { request } from "node:http";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { UserError } from "../../src/trace/errors.ts";
import { startServer } from "../../src/web/server.ts";
import { tempFolder } from "../support/folders.ts";
import { blindRun, PNG, serving } from "./support.ts";

const TASK = { task: "Click it", url: "http://127.0.0.1/shop", model: "offline" };

async function statusOf(url, headers = {}, method = "GET") {
  const [response] = await once(request(url, { headers, method }).end(), "response");
  return response.resume().statusCode;
}

function socketStatusOf(url, headers = {}) {
  const socket = new WebSocket(url, { headers });
  return new Promise((resolve) => {
    socket.on("open", () => resolve(101)).on("unexpected-response", (_, response) => resolve(response.statusCode));
  }).finally(() => socket.on("error", () => {}).terminate());
}

async function listen(url) {
  const socket = new WebSocket(url);
  const heard = { notices: [], frames: [] };
  socket.on("message", (data, isBinary) => (isBinary ? heard.frames.push(data) : heard.notices.push(JSON.parse(data))));
  onTestFinished(() => socket.terminate());
  await once(socket, "message");
  return { socket, ...heard };
}

const post = (url, body) => fetch(url, { method: "POST", body: JSON.stringify(body) });

/** Stands in for the agent: it runs until it is stopped. */
function waitingLauncher() {
  const run = vi.fn(async ({ onStart, abort }) => {
    onStart({ run: "started" });
    await once(abort, "abort");
  });
  return { models: () => ["offline"], run };
}

describe.each([
  ["the page", "/", statusOf, 200],
  ["the API", "/api/runs", statusOf, 200],
  ["the socket", "/api/live", socketStatusOf, 101],
])("%s", (_, path, ask, accepted) => {
  test("needs the token, a loopback Host and its own Origin", async () => {
    const url = new URL((await serving()).at(path));
    expect(url.hostname).toBe("127.0.0.1");
    expect(await ask(url)).toBe(accepted);
    expect(await ask(url, { origin: url.origin })).toBe(accepted);
    expect(await ask(url, { host: "localhost:9", origin: "http://localhost:9" })).toBe(accepted);

    expect(await ask(url.origin + path)).toBe(401);
    expect(await ask(`${url.origin}${path}?token=`)).toBe(401);
    expect(await ask(url.href.slice(0, -1))).toBe(401);
    for (const origin of ["https://shop.test", "null", "http://127.0.0.1:1", `${url.origin}.shop.test`]) {
      expect(await ask(url, { origin })).toBe(403);
    }
    for (const host of [`shop.test:${url.port}`, "localhost.shop.test"]) {
      expect(await ask(url, { host, origin: `http://${host}` })).toBe(403);
    }
  });
});

describe("runs", () => {
  test("are opened by id only, never by path", async () => {
    const { at, store } = await serving();
    const [inside, outside] = [blindRun(store.dir), blindRun(tempFolder())];
    expect(await statusOf(at(`/api/runs/${inside.id}`))).toBe(200);
    for (const ref of [outside.path, inside.path, "-", "last"]) {
      expect(await statusOf(at(`/api/runs/${encodeURIComponent(ref)}`))).toBe(400);
    }
  });

  test("give out their pictures, and no other blob", async () => {
    const { at, store } = await serving();
    const { id } = blindRun(store.dir);
    const { screenshot, blob } = (await store.open(id)).turn(1).world;
    const picture = await fetch(at(`/api/runs/${id}/pictures/${screenshot}`));
    expect(picture.headers.get("content-type")).toBe("image/png");
    expect(Buffer.from(await picture.arrayBuffer())).toEqual(PNG);
    for (const name of [blob, "..%2Fllm_calls.jsonl"]) {
      expect(await statusOf(at(`/api/runs/${id}/pictures/${name}`))).toBe(404);
    }
  });

  test("tell their followers of a change, even when a request notices it first", async () => {
    const { at, store } = await serving();
    const run = blindRun(store.dir);
    const { notices } = await listen(`${at("/api/live")}&run=${run.id}`);
    run.addTurn();
    expect(await (await fetch(at(`/api/runs/${run.id}`))).json()).toMatchObject({ turns: 5, status: "running" });
    await expect.poll(() => notices, { timeout: 30_000 }).toContainEqual({ type: "changed" });
  });
});

test("no key reaches the page, from a trace or from an error", async () => {
  const key = "plain-looking-value-0123456789";
  vi.stubEnv("GROQ_API_KEY", key);
  onTestFinished(() => void vi.unstubAllEnvs());
  const run = () => Promise.reject(new UserError(`The key ${key} was refused.`));
  const { at, store } = await serving({ launcher: { models: () => ["groq"], run } });
  const { id, path } = blindRun(store.dir, { turns: 0 });
  appendFileSync(
    path,
    `${JSON.stringify({ type: "turn", turn: 1, input: { messages: [{ role: "user", text: key }] } })}\n`,
  );

  const bodies = [
    await (await fetch(at(`/api/runs/${id}/turns/1/input`))).text(),
    await (await post(at("/api/task"), TASK)).text(),
    JSON.stringify((await listen(at("/api/live"))).notices),
  ];
  for (const body of bodies) expect(body).toContain("[redacted]");
  expect(bodies.join()).not.toContain(key);
});

describe("a task from the page", () => {
  test.each([
    { pruner: "./mine.js" },
    { url: "file:///tmp/page.html" },
    { url: "javascript:alert(1)" },
    { model: "gemini:../../other" },
    { model: "gemini:flash?key=1" },
    { baseUrl: "http://127.0.0.1:1" },
    { system: "prompt.txt" },
    { dir: "elsewhere" },
    { task: " " },
  ])("is refused with %o", async (change) => {
    const launcher = waitingLauncher();
    const { at } = await serving({ launcher });
    const response = await post(at("/api/task"), { ...TASK, ...change });
    expect(response.status).toBe(400);
    expect((await response.json()).cure).toContain(Object.keys(change)[0]);
    expect(launcher.run).not.toHaveBeenCalled();
  });

  test("runs alone, and is stopped only by the page itself", async () => {
    const launcher = waitingLauncher();
    const { at } = await serving({ launcher });
    const task = { ...TASK, model: "gemini, groq:meta/llama-4,openai:qwen3:8b" };
    expect(await (await post(at("/api/task"), task)).json()).toEqual({ run: "started" });
    expect((await (await post(at("/api/task"), task)).json()).error).toBe("A task is already running.");

    const { abort } = launcher.run.mock.calls[0][0];
    expect(await statusOf(at("/api/task"), { origin: "https://shop.test" }, "DELETE")).toBe(403);
    expect(abort.aborted).toBe(false);
    expect(await statusOf(at("/api/task"), {}, "DELETE")).toBe(200);
    expect(abort.aborted).toBe(true);
    expect((await post(at("/api/task"), task)).status).toBe(200);
  });

  test("is refused by a server that only watches", async () => {
    const { at } = await serving();
    expect((await (await post(at("/api/task"), TASK)).json()).error).toBe("This page only watches.");
  });
});

test("a viewer that stops reading misses frames, holds up no other, and ends on the newest", async () => {
  const { at, store, server } = await serving();
  const { id } = blindRun(store.dir);
  const watch = server.watch(() => watch.end());
  watch.hooks.onStart({ run: id });
  const [slow, quick] = await Promise.all([0, 1].map(() => listen(`${at("/api/live")}&run=${id}`)));

  slow.socket.pause();
  for (let number = 1; number <= 60; number++) {
    watch.hooks.onFrame(Buffer.alloc(1 << 20, number));
    await once(quick.socket, "message");
  }
  slow.socket.resume();

  await expect.poll(() => slow.frames.at(-1)?.[0], { timeout: 30_000 }).toBe(60);
  expect(slow.frames.length).toBeLessThan(30);
  expect(quick.frames).toHaveLength(60);
});

test("a port that is taken is explained", async () => {
  const { store, server } = await serving();
  const port = Number(new URL(server.url).port);
  await expect(startServer({ store, port })).rejects.toThrow(`Cannot listen on port ${port}: it is in use.`);
});
