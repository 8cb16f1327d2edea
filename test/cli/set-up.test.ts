import { describe, expect, test } from "vitest";
import { workspace } from "../support/cli.ts";
import { startProvider } from "../support/providers.ts";

const { run, json } = workspace();

test("every command's help has an example", async () => {
  const listed = (await run(["--help"])).stdout.matchAll(/^ {2}([a-z]+) \[options\]/gm);
  const names = [...listed].map(([, name]) => name);
  expect(names).toEqual(expect.arrayContaining(["view", "run", "replay", "record", "serve"]));
  for (const name of names) {
    const stdout = expect.stringMatching(`Examples?:\n  turnscope ${name}`);
    expect(await run([name, "--help"])).toMatchObject({ code: 0, stdout });
  }
});

test("a mistyped command or flag gets exit 2 and where to look", async () => {
  expect(await run(["chek", "last"])).toMatchObject({ code: 2, stderr: expect.stringContaining("check") });
  expect(await json(["ls", "--all"])).toMatchObject({ code: 2, json: { cure: "See `turnscope ls --help`." } });
});

test("--json among a recorded program's arguments is not ours", async () => {
  expect(await run(["record", "--", "no-such-program", "--json"])).toMatchObject({ code: 2, stdout: "" });
});

describe("doctor", () => {
  const statuses = ({ checks }) => Object.fromEntries(checks.map(({ name, status }) => [name, status]));

  test("passes with no key, and says where to get one", async () => {
    const { code, json: report } = await json(["doctor"]);
    expect(code).toBe(0);
    expect(statuses(report)).toMatchObject({ node: "ok", sqlite: "ok", browser: "ok", gemini: "absent" });
    expect(report.checks.at(-1).cure).toContain("https://console.groq.com/keys");
  });

  test("checks each key, and that the default model is listed", async () => {
    const [gemini, groq] = await Promise.all([startProvider("gemini"), startProvider("groq")]);
    const env = { ...gemini.env, ...groq.env, GROQ_API_KEY: "a-wrong-key-0123456789" };
    const { code, json: report, stdout } = await json(["doctor"], { env });
    expect([code, statuses(report)]).toMatchObject([2, { gemini: "ok", groq: "failed" }]);
    expect(stdout).not.toContain(env.GROQ_API_KEY);
  });

  test("suggests listed models in place of a retired one", async () => {
    const { env } = await startProvider("groq");
    const { code, stdout } = await run(["doctor", "--model", "groq:retired"], { env });
    expect([code, stdout]).toEqual([2, expect.stringMatching(/not among[\s\S]*openai\/gpt-oss-120b/)]);
  });
});
