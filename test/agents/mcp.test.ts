import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { turnsOf } from "../record/support.ts";
import { fixture } from "../support/folders.ts";
import { KEY, provider } from "./provider.ts";
import { CODEX_SETTINGS, GEMINI_SETTINGS, sandbox } from "./support.ts";

const MANUAL = readFileSync(new URL("../../docs/mcp.md", import.meta.url), "utf8");
const LOG = { "project/logs/edit.jsonl": readFileSync(fixture("loops/stale-edit.jsonl"), "utf8") };
const args = { run: "logs/edit.jsonl" };

const ASSISTANTS = {
  "Claude Code": {
    ask: "claude -p Why? --allowedTools mcp__turnscope__check",
    call: { name: "mcp__turnscope__check", args },
    env: { ANTHROPIC_API_KEY: KEY, ENABLE_TOOL_SEARCH: "false" },
    files: {},
  },
  Codex: {
    // It waits for a server to start only if that is required.
    ask: "codex exec --skip-git-repo-check -c mcp_servers.turnscope.required=true Why?",
    call: { name: "exec", args: `text(await tools.mcp__turnscope__check(${JSON.stringify(args)}))` },
    env: { CODEX_API_KEY: KEY },
    files: CODEX_SETTINGS,
  },
  "Gemini CLI": {
    ask: "gemini --model gemini-2.5-flash --yolo -p Why?",
    call: { name: "mcp_turnscope_check", args },
    env: { GEMINI_API_KEY: KEY, GEMINI_CLI_TRUST_WORKSPACE: "true" },
    files: GEMINI_SETTINGS,
  },
};

test.each(Object.entries(ASSISTANTS))("%s, set up as the manual says, is told a loop's cause", async (name, agent) => {
  const { ask, call, env, files } = agent;
  const [, setUp] = new RegExp(`^\\| ${name} \\| \`(.+)\` \\|$`, "m").exec(MANUAL) ?? [];
  const server = await provider((request, { calls }) =>
    calls === 0 && request.includes(`"${call.name}"`) ? call : { text: "A tab." },
  );
  const box = await sandbox({ ...server.env, ...env }, { ...files, ...LOG }, setUp);

  // Recording the assistant shows what its model was told.
  const recorded = await box.turnscope("record", "--", ...ask.split(" "));

  expect(recorded, recorded.stderr).toMatchObject({ code: 0 });
  const told = (await turnsOf(box.traces)).flatMap(({ input }) => input.messages).filter(({ role }) => role === "tool");
  expect(told[0]?.text).toContain("the file has a tab where the call has spaces");
});
