// Bundles the web viewer into dist/viewer.js and dist/viewer.css, which the live page and the HTML report inline.
import { fileURLToPath } from "node:url";
import * as esbuild from "esbuild";

export async function buildViewer() {
  await esbuild.build({
    absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
    entryPoints: [
      { in: "src/web/client/main.tsx", out: "viewer" },
      { in: "src/web/client/styles/index.css", out: "viewer" },
    ],
    outdir: "dist",
    inject: ["src/web/client/buffer.ts"],
    bundle: true,
    minify: true,
    format: "iife",
    target: ["chrome111", "firefox115", "safari16.4"],
    define: { "process.env.NODE_ENV": '"production"' },
    logLevel: "warning",
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildViewer();
