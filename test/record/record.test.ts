import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BIN, workspace } from "../support/cli.ts";
import { callingTool, chatBody, eventually, turnsOf, upstream } from "./support.ts";

const node = (script: string) => ["--", process.execPath, "--input-type=module", "-e", script];

const ASK = `const ask = (body) =>
  fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", body }).then((r) => r.json());`;

const COUNTS_SIGNALS = `
  let count = 0;
  process.on("SIGINT", () => console.log("interrupt", ++count));
  process.on("SIGTERM", () => process.exit(40 + count));
  setInterval(() => {}, 1000);
  console.log("ready");`;

test("the command keeps its input, output, arguments and exit code", async () => {
  const space = workspace({ env: (await upstream()).env });
  const script = `${ASK} await ask(${JSON.stringify(chatBody("hi"))});
    console.error("to stderr", ...process.argv.slice(1)); process.stdin.pipe(process.stdout); process.exitCode = 7;`;

  const result = await space.run(["record", ...node(script), "--", "--json", "a b"], { stdin: "\x1b[1mraw\n" });

  expect(result).toMatchObject({ code: 7, stdout: "\x1b[1mraw\n" });
  expect(result.stderr).toMatch(/to stderr --json a b\n.*Recorded node-\w{4}: 1 turn/s);
  expect((await space.json(["ls"])).stdout).toContain('"failed"');
});

test("it ends with the findings; with --json they are all of stdout, and the command's output moves to stderr", async () => {
  const server = await upstream((response) => response.end(callingTool("click", { ref: "e7" })));
  const space = workspace({ env: server.env });
  const script = `${ASK} for (let n = 0; n < 6; n++) await ask(${JSON.stringify(chatBody("Pay"))}); console.log("bye");`;

  const { code, stdout, stderr } = await space.run(["record", "--json", ...node(script)]);

  const document = JSON.parse(stdout);
  expect(code).toBe(0);
  expect(document).toMatchObject({ turns: 6, exitCode: 0, findings: [{ kind: "loop" }, { kind: "same-view" }] });
  expect(stderr).toContain("bye\n");
  expect(stderr).toContain(document.findings[0].summary.slice(0, 20));
  expect(await turnsOf(space.dir, document.run)).toHaveLength(6);
});

test("when no call comes, it shows the clients that need an option, and keeps no run", async () => {
  const space = workspace({ env: (await upstream()).env });

  const { code, stdout, stderr } = await space.run(["record", "--json", ...node("")]);

  expect([code, JSON.parse(stdout).run]).toEqual([0, null]);
  expect(stderr).toMatch(/@google\/generative-ai .*baseUrl: process.env.GOOGLE_GEMINI_BASE_URL/);
  expect((await space.run(["check", "last"])).code).toBe(2);
});

test("a base URL in .env is the upstream; the command gets neither that file's settings nor a detour", async () => {
  const server = await upstream();
  const space = workspace({ env: { http_proxy: server.url, no_proxy: "intranet" } });
  const settings = Object.entries({ ...server.env, OURS: "1" }).map((pair) => pair.join("="));
  writeFileSync(join(space.cwd, ".env"), settings.join("\n"));
  const script = `${ASK} await ask("{}"); console.log(process.env.OURS, process.env.NO_PROXY);`;

  expect((await space.run(["record", ...node(script)])).stdout).toBe("undefined intranet,127.0.0.1\n");
  expect(server.received).toMatchObject([{ url: "/v1/chat/completions" }]);
});

test("Azure's client goes to its own endpoint, and is recorded", async () => {
  const [azure, other] = [await upstream(), await upstream()];
  const env = {
    AZURE_OPENAI_ENDPOINT: azure.url,
    AZURE_OPENAI_API_KEY: "azure-made-up",
    OPENAI_API_VERSION: "2025-01-01",
  };
  const space = workspace({ env });
  writeFileSync(
    join(space.cwd, ".env"),
    Object.entries(other.env)
      .map((pair) => pair.join("="))
      .join("\n"),
  );
  const script = `const { AzureOpenAI } = await import(${JSON.stringify(join(BIN, "../../../node_modules/openai/index.mjs"))});
    for (const options of [{}, { endpoint: process.env.AZURE_OPENAI_ENDPOINT }])
      await new AzureOpenAI(options).chat.completions.create(${chatBody("hi")});`;

  expect((await space.run(["record", ...node(script)])).code).toBe(0);

  const request = {
    url: "/openai/deployments/m/chat/completions?api-version=2025-01-01",
    headers: { "api-key": "azure-made-up" },
  };
  expect([azure.received, other.received]).toMatchObject([[request, request], []]);
  expect(await turnsOf(space.dir)).toMatchObject([{ provider: "azure" }, { reply: { text: "reply 2" } }]);
});

test("a signal reaches the command once, whether it is sent to us or to the whole group", async () => {
  const { cwd } = workspace();
  const env = { ...process.env, ...(await upstream()).env };
  const child = spawn(process.execPath, [BIN, "record", ...node(COUNTS_SIGNALS)], { cwd, env, detached: true });
  let stdout = "";
  child.stdout.on("data", (text) => (stdout += text));

  await eventually(() => expect(stdout).toContain("ready"));
  child.kill("SIGINT");
  await eventually(() => expect(stdout).toContain("interrupt 1"));
  process.kill(-Number(child.pid), "SIGINT");
  await eventually(() => expect(stdout).toContain("interrupt 2"));
  child.kill("SIGTERM");

  expect(await once(child, "exit")).toEqual([42, null]);
});

test("a command that dies in mid-call gives a shell's exit code, and the call is recorded", async () => {
  const server = await upstream(() => {});
  const space = workspace({ env: server.env });
  const { child, finished } = space.start(["record", ...node(`${ASK} await ask(${JSON.stringify(chatBody("hi"))});`)]);

  await eventually(() => expect(server.received).toHaveLength(1));
  child.kill("SIGTERM");

  expect((await finished).code).toBe(143);
  expect(await turnsOf(space.dir)).toMatchObject([{ error: { kind: "cancelled" } }]);
});

test.each([
  [["--", "no-such-program"], "Cannot run no-such-program: there is no such command"],
  [[], "Missing required argument"],
  [["--browser", "9222", "--", "true"], "http://localhost:9222"],
  [["--live-from", "2", "--", "true"], "Add --playback RUN"],
  [["--loose", "--", "true"], "Add --playback RUN"],
  [["--playback", "last", "--loose", "--masked", "--", "true"], "cannot be used with"],
  [["--playback", "nothing", "--", "true"], "nothing"],
])("record %j is bad input", async (args, message) => {
  const { code, stderr } = await workspace({ env: (await upstream()).env }).run(["record", ...args]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});
