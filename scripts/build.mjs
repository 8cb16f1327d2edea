// Bundles the program and the library into dist/. Whatever a command imports lazily becomes a chunk of its own.
import { chmodSync, existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import * as esbuild from "esbuild";
import { buildViewer } from "./build-viewer.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const outdir = join(root, "dist");

const shared = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  outdir,
  define: { "process.env.NODE_ENV": '"production"', BUILT_AT: `"${Date.now()}"` },
  logLevel: "warning",
};

// Ink imports React's devtools only when asked to, but a bundle needs every import to resolve.
const withoutDevtools = {
  name: "without-devtools",
  setup(bundler) {
    bundler.onResolve({ filter: /^react-devtools-core$/ }, ({ path }) => ({ path, namespace: "empty" }));
    bundler.onLoad({ filter: /./, namespace: "empty" }, () => ({ contents: "export default {}" }));
  },
};

export const nodeBundle = {
  ...shared,
  platform: "node",
  target: "node20",
  format: "esm",
  splitting: true,
  chunkNames: "[name]-[hash]",
  // What start-up waits for is bundled. These are native, or large and loaded by one command only.
  external: ["better-sqlite3", "playwright", "groq-sdk", "@google/generative-ai", "@opentelemetry/*", "ws"],
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
  plugins: [withoutDevtools],
};

const entryPoints = {
  main: "src/cli/main.ts",
  index: "src/index.ts",
  "record-thread": "src/record/thread-main.ts",
};

// src/cli/start.ts says why these have a bundle of their own.
const QUICK_COMMANDS = ["ls", "show", "diff", "check", "search", "compare"];

const leavingOut = (filter, resolve) => ({
  name: "leaving-out",
  setup: (bundler) => bundler.onResolve({ filter }, resolve),
});

const script = { ...nodeBundle, format: "cjs", splitting: false, outdir: join(outdir, "bin"), banner: {} };

const start = {
  ...script,
  entryPoints: { turnscope: "src/cli/start.ts" },
  define: { QUICK_COMMANDS: JSON.stringify(QUICK_COMMANDS) },
  plugins: [leavingOut(/^\.\/main\.ts$/, () => ({ path: "../main.js", external: true }))],
};

const quick = {
  ...script,
  entryPoints: { quick: "src/cli/main.ts" },
  define: { ...shared.define, "import.meta.url": "__filename" },
  banner: { js: '"use strict";' },
  plugins: [
    leavingOut(/^\.\.\/\w+\.ts$/, ({ path, kind }) => {
      const isOtherCommand = kind === "dynamic-import" && !QUICK_COMMANDS.includes(basename(path, ".ts"));
      return isOtherCommand ? { external: true } : undefined;
    }),
  ],
};

export async function build() {
  // The type declarations come from `prepare`, which takes longer, and stay.
  const stale = existsSync(outdir) ? readdirSync(outdir).filter((name) => name !== "types") : [];
  for (const name of stale) rmSync(join(outdir, name), { recursive: true });
  await Promise.all([
    ...[{ ...nodeBundle, entryPoints }, start, quick].map((each) => esbuild.build(each)),
    buildViewer(),
  ]);
  writeFileSync(join(outdir, "bin/package.json"), '{ "type": "commonjs" }\n');
  chmodSync(join(outdir, "bin/turnscope.js"), 0o755);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await build();
