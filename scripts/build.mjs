// Bundles the program and the library into dist/. Whatever a command imports lazily becomes a chunk of its own.
import { chmodSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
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
  "bin/turnscope": "src/cli/main.ts",
  index: "src/index.ts",
  "record-thread": "src/record/thread-main.ts",
  "scan-thread": "src/runs/scan/thread-main.ts",
};

export async function build() {
  // The type declarations come from `prepare`, which takes longer, and stay.
  const stale = existsSync(outdir) ? readdirSync(outdir).filter((name) => name !== "types") : [];
  for (const name of stale) rmSync(join(outdir, name), { recursive: true });
  await Promise.all([esbuild.build({ ...nodeBundle, entryPoints }), buildViewer()]);
  chmodSync(join(outdir, "bin/turnscope.js"), 0o755);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await build();
