/** The viewer as one HTML document that loads nothing else. */
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Contents } from "./protocol.ts";

/** With `contents`, the page shows those and can reach nothing. Without, it asks the server that sent it. */
export function viewerPage(contents?: Contents): string {
  const [script, style] = [builtFile("viewer.js"), builtFile("viewer.css")];
  // React keeps trace text from becoming markup. Were that ever to fail, the policy lets nothing run or load.
  const policy = [
    "default-src 'none'",
    `script-src '${integrityOf(script)}'`,
    `style-src '${integrityOf(style)}'`,
    contents ? "img-src data:" : "img-src 'self' data: blob:; connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Turnscope</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<div id="root"></div>
<noscript>This page needs JavaScript. It loads nothing from the internet.</noscript>
${contents ? `<script id="contents" type="application/json">${inertJson(contents)}</script>` : ""}
<script>${script}</script>
</body>
</html>
`;
}

/** The bundle lies in `dist/` beside these files. From the source, as in tests, `dist/` is two folders up. */
function builtFile(name: string): string {
  const folder = import.meta.url.endsWith(".ts") ? "../../dist/" : "./";
  return readFileSync(new URL(folder + name, import.meta.url), "utf8");
}

function integrityOf(text: string): string {
  return `sha256-${createHash("sha256").update(text).digest("base64")}`;
}

/** Only `<` can end a script element or open a comment in it. The controls would steer a terminal that shows the file. */
function inertJson(value: unknown): string {
  return JSON.stringify(value).replace(/[<\x7f-\x9f]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
}
