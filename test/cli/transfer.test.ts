import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { asks, completion, result, SAMPLES, TASK, user } from "../formats/samples.ts";
import { jsonl } from "../formats/support.ts";
import { workspace } from "../support/cli.ts";

const LOOP = ["a", "b", "c", "d"].map((id, at, ids) => ({
  request: {
    model: "m",
    messages: [user("Go"), ...ids.slice(0, at).flatMap((earlier) => [asks(earlier), result(earlier)])],
  },
  response: completion(asks(id)),
}));

function withFiles(files: Record<string, string | Buffer>) {
  const space = workspace();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(space.cwd, name), content);
  return space;
}

describe("import", () => {
  test("keeps every run of every file, and names the lines that it skipped", async () => {
    const { json } = withFiles({
      "two.json.gz": gzipSync(JSON.stringify([...SAMPLES["tau-bench"], ...SAMPLES["tau-bench"]])),
    });
    const imported = await json(["import", "two.json.gz", "-"], { stdin: `${jsonl(SAMPLES.codex)}{"torn` });
    expect(imported.code).toBe(0);
    expect(imported.json.runs).toMatchObject(
      ["tau-bench", "tau-bench", "codex"].map((format) => ({ format, task: TASK, turns: 2, toolCalls: 1 })),
    );
    expect(imported.stderr).toContain("Skipped line 6");
    expect((await json(["ls"])).json.runs).toHaveLength(3);
  });

  test("goes on past a file that is no trace, and exits 2", async () => {
    const { run } = withFiles({ "notes.txt": "milk", "loop.jsonl": jsonl(LOOP) });
    const { code, stdout, stderr } = await run(["import", "notes.txt", "loop.jsonl"]);
    expect(code).toBe(2);
    expect(stderr).toMatch(/no trace in .*notes\.txt.*\n.*browser-use/);
    expect(stdout).toContain("Imported 1 run");
  });

  test("takes a mapping, and stores no key", async () => {
    const key = `gsk_${"a1B2".repeat(13)}`;
    const { json, dir } = withFiles({ "odd.jsonl": jsonl([{ q: `Use ${key}`, a: "Yes" }]) });
    const imported = await json(["import", "odd.jsonl", "--map", "prompt=q,reply=a"]);
    expect(imported.json.runs[0].task).toMatch(/^Use /);
    const stored = readdirSync(dir, { recursive: true }).map((name) => join(dir, String(name)));
    for (const path of stored.filter((each) => statSync(each).isFile()))
      expect(readFileSync(path, "latin1")).not.toContain(key);
  });
});

describe("export", () => {
  test("writes a private file in the format that its name implies", async () => {
    const { json, cwd } = withFiles({ "loop.jsonl": jsonl(LOOP) });
    const starts = {
      "r.html": /^<!doctype html>/i,
      "r.md": /^#/,
      "r.jsonl": /"choices"/,
      "r.json": /^\{"resourceSpans"/,
    };
    for (const [name, start] of Object.entries(starts)) {
      const { out } = (await json(["export", "loop.jsonl", "--out", name])).json;
      expect(readFileSync(out, "utf8")).toMatch(start);
      expect(statSync(join(cwd, name)).mode & 0o077).toBe(0);
    }
  });

  test("prints without --out, as one document with --json", async () => {
    const { run, json } = withFiles({ "loop.jsonl": jsonl(LOOP) });
    const { stdout } = await run(["export", "loop.jsonl", "--format", "chat"]);
    expect(
      stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line).request.messages),
    ).toEqual(LOOP.map(({ request }) => request.messages));
    expect((await json(["export", "loop.jsonl", "--format", "chat"])).json.content).toBe(stdout);
  });

  test.each([
    [["--out", "loop.jsonl"], "is the file being exported"],
    [["--out", "nowhere/r.md"], "its folder does not exist"],
    [["--format", "pdf"], "html, md, chat, otlp"],
    [["--format", "md", "--endpoint", "http://127.0.0.1"], "A collector takes otlp"],
    [["--endpoint", "localhost:4318"], "not an HTTP address"],
  ])("refuses %j", async (flags, reason) => {
    const { run, cwd } = withFiles({ "loop.jsonl": jsonl(LOOP) });
    const { code, stderr } = await run(["export", "loop.jsonl", ...flags]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(reason)]);
    expect(readFileSync(join(cwd, "loop.jsonl"), "utf8")).toBe(jsonl(LOOP));
  });

  async function collector(status: number) {
    const requests: { url?: string; headers: Record<string, unknown>; body: string }[] = [];
    const server = createServer(async (request, response) => {
      requests.push({
        url: request.url,
        headers: request.headers,
        body: Buffer.concat(await request.toArray()).toString(),
      });
      response.writeHead(status).end();
    });
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void server.close());
    return { requests, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
  }

  test("sends protobuf to a collector, with the headers from the environment", async () => {
    const { url, requests } = await collector(200);
    const { json } = withFiles({ "loop.jsonl": jsonl(LOOP) });
    const sent = await json(["export", "loop.jsonl", "--endpoint", url], {
      env: { OTEL_EXPORTER_OTLP_HEADERS: "x-team=blue" },
    });
    expect(sent.json).toMatchObject({ format: "otlp", endpoint: `${url}/v1/traces`, spans: 9 });
    expect(requests).toMatchObject([
      { url: "/v1/traces", headers: { "content-type": "application/x-protobuf", "x-team": "blue" } },
    ]);
    expect(requests[0].body).toMatch(/gen_ai\.input\.messages.*turnscope\.finding\.0\.kind.{1,8}loop/s);
  });

  test("says why a collector refused", async () => {
    const { url } = await collector(401);
    const { code, stderr } = await withFiles({ "loop.jsonl": jsonl(LOOP) }).run([
      "export",
      "loop.jsonl",
      "--endpoint",
      `${url}/v1/traces`,
    ]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/HTTP 401.*\n.*OTEL_EXPORTER_OTLP_HEADERS/)]);
  });
});
