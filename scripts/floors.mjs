// Fails when a file of src/ imports from a folder that is not on a lower floor. Biome forbids circles.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";

const FLOORS = [
  ["trace"],
  ["page", "prompt", "wire"],
  ["browser", "model", "analysis"],
  ["agent", "replay", "record", "formats"],
  ["runs"],
  ["tui", "web", "mcp"],
  ["cli", "library"],
  ["index.ts"],
];

/** Packages that only one folder may import. */
const HOMES = { playwright: "browser", "groq-sdk": "model", "@google/generative-ai": "model" };

const folderOf = (file) => file.split(sep)[0];
const floorOf = (folder) => FLOORS.findIndex((folders) => folders.includes(folder));

function isAllowed(file, imported) {
  const from = folderOf(file);
  if (!imported.startsWith(".")) return (HOMES[/^(?:@[^/]+\/)?[^/]+/.exec(imported)] ?? from) === from;
  const to = folderOf(join(dirname(file), imported));
  return to === from || floorOf(to) < floorOf(from);
}

const source = process.argv[2] ?? "src";
for (const file of readdirSync(source, { recursive: true }).filter((name) => /\.tsx?$/.test(name))) {
  const imports = readFileSync(join(source, file), "utf8").matchAll(/\b(?:from |import[ (]\s*)"([^"]+)"/g);
  const forbidden = [...imports].map(([, imported]) => imported).filter((imported) => !isAllowed(file, imported));
  if (floorOf(folderOf(file)) < 0) console.error(`${join(source, file)} is on no floor.`);
  else if (forbidden.length > 0) console.error(`${join(source, file)} may not import ${forbidden.join(", ")}.`);
  else continue;
  process.exitCode = 1;
}
