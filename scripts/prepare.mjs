// Builds what the package ships. npm runs this after an install in a checkout, before packing, and for a git URL.
import { execSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";

// npm's output may be read by a program, as the tarball's name is.
const run = (command) => execSync(command, { stdio: ["ignore", 2, 2] });

// A global install from a git URL gets here without the build tools.
if (!existsSync("node_modules/esbuild")) run("npm ci --global=false --prefix . --ignore-scripts --include=dev");

const { build } = await import("./build.mjs");
await build();
rmSync("dist/types", { recursive: true, force: true });
run("tsc --project scripts/tsconfig.types.json");
