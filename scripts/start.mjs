// `npm start` sets up whatever is missing and runs the demo; `npm start -- ARGS` runs any other command.
import "./setup.mjs";

const { build } = await import("./build.mjs");
await build();
if (process.argv.length === 2) process.argv.push("demo");
await import("../dist/bin/turnscope.js");
