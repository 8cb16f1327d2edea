// Records the sample runs in traces/, which `demo` opens on a machine that has no browser: `npx tsx scripts/samples.ts`.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { runAgent } from "../src/agent/run-agent.ts";
import { broken, FIXED } from "../src/cli/drive/demo-runs.ts";
import { serveShop } from "../src/cli/drive/demo-shop.ts";
import { TRACE_FILE } from "../src/trace/events.ts";

const dir = mkdtempSync(join(tmpdir(), "turnscope-samples-"));
const shop = await serveShop();
for (const [id, recipe] of Object.entries({ "sample-fixed": FIXED, "sample-broken": broken(10) })) {
  const { run, path } = await runAgent({ ...recipe, url: shop.url, dir });
  const folder = join(import.meta.dirname, "../traces", id);
  rmSync(folder, { recursive: true, force: true });
  cpSync(dirname(path), folder, { recursive: true });
  writeFileSync(join(folder, TRACE_FILE), readFileSync(path, "utf8").replace(run, id));
}
shop.close();
rmSync(dir, { recursive: true });
