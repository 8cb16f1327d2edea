import { existsSync } from "node:fs";
import manifest from "../../../package.json" with { type: "json" };
import { serveMcp } from "../../mcp/server.ts";
import { traceDir } from "../../trace/files.ts";
import { note } from "../output.ts";

export function mcp(folders: string[]): void {
  serveMcp(folders.length > 0 ? folders : [".", traceDir()].filter(existsSync), manifest.version);
  // An orderly exit removes the converted logs.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit());
  if (process.stdin.isTTY)
    note("Waiting for an MCP client. Add this command to your assistant's settings: see docs/mcp.md.");
}
