// A process that writes turns until it is killed or has written COUNT, and prints each turn's number once it is stored.
import { writeSync } from "node:fs";
import { createRun } from "../../src/trace/writer.ts";

const [dir = "", count = "Infinity"] = process.argv.slice(2);
const writer = createRun("writer", { source: "record", fidelity: "exact" }, { dir });
writeSync(1, `${writer.id}\n`);
for (let turn = 1; turn <= Number(count); turn++) {
  const text = `Letter ${turn}: ${"x".repeat((turn * 7919) % 60_000)}`;
  writer.append({
    type: "turn",
    keep: turn - 1,
    input: { messages: [{ role: "user", text }] },
    reply: { text: `Read letter ${turn}.`, toolCalls: [] },
    world: { kind: "text", content: `Inbox ${turn}` },
  });
  writeSync(1, `${turn}\n`);
}
writer.close();
