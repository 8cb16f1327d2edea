import { afterAll, describe, expect, test } from "vitest";
import { SHOP_TASK, serveShop } from "../../src/cli/drive/demo-shop.ts";
import { workspace } from "../support/cli.ts";
import { calls, startProvider } from "../support/providers.ts";
import { servePage } from "../support/site.ts";

const shop = await serveShop();
afterAll(shop.close);

async function checkout(...flags: string[]) {
  const turnscope = workspace();
  const { code, json } = await turnscope.json([
    "run",
    SHOP_TASK,
    "--url",
    shop.url,
    "--model",
    "offline",
    "--max-turns",
    "12",
    ...flags,
  ]);
  return { ...turnscope, code, result: json, check: (await turnscope.json(["check", "last"])).json };
}

test("with no defence the agent loops, and check names what it could not see", async () => {
  const { code, result, check, json } = await checkout("--pruner", "naive", "--no-signal", "--no-guard");
  expect([code, result.status, result.turns]).toEqual([1, "limit", 12]);
  expect(check.findings.map(({ kind }) => kind).sort()).toEqual(["blind-spot", "loop"]);
  const { summary } = check.findings.find(({ kind }) => kind === "blind-spot");
  for (const named of ["Delivery options", "aria-expanded", "false", "true", "naive"]) expect(summary).toContain(named);
  expect((await json(["diff", "last", "5"])).json.identical).toBe("observation");
});

test.each([
  ["the pruner", ["--no-signal", "--no-guard"]],
  ["the signal", ["--pruner", "naive", "--no-guard"]],
])("%s alone lets it finish", async (_, flags) => {
  const { code, result, check, run } = await checkout(...flags);
  expect([code, result.status, result.turns, check.findings]).toEqual([0, "done", 6, []]);
  expect((await run(["show", "last", "6"])).stdout).toContain("goes to Oslo by express delivery");
});

test("the guard alone stops it, within 8 calls of the first repeat", async () => {
  const { code, result, run } = await checkout("--pruner", "naive", "--no-signal");
  expect([code, result.status]).toEqual([1, "stuck"]);
  expect(result.turns).toBeLessThanOrEqual(2 + 8);
  expect(result.reason).toContain("Delivery options");
  expect((await run(["show", "last", String(result.turns)])).stdout).toContain("error: Refused");
});

describe("the guard", () => {
  async function run(html: string, task: string, model = "offline", env = {}) {
    return (await workspace({ env }).json(["run", task, "--url", await servePage(html), "--model", model])).json;
  }

  test("lets counting and scrolling go on while they make progress", async () => {
    const html = `<button onclick="n.textContent++">More</button><b id="n">0</b><div style="height:9000px"></div>`;
    expect(await run(html, `${'Click "More". '.repeat(6)}${"Scroll down. ".repeat(5)}`)).toMatchObject({
      status: "done",
      turns: 12,
    });
  });

  test("lets a model that takes its advice finish", async () => {
    const groq = await startProvider("groq", ({ body }) => {
      const sent: string = body.messages.at(-1).content;
      if (sent.includes('"Saved"')) return calls("done", { answer: "Saved." });
      return calls("click", {
        ref: new RegExp(`\\[(e\\d+)\\] button "${sent.includes("Refused") ? "Alive" : "Dead"}"`).exec(sent)?.[1],
      });
    });
    const html = `<button>Dead</button><button onclick="out.textContent = 'Saved'">Alive</button><p id="out"></p>`;
    expect(await run(html, "Save it.", "groq", groq.env)).toMatchObject({ status: "done", turns: 6 });
  });
});
