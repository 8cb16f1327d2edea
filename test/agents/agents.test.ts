import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openStore } from "../../src/runs/store.ts";
import { turnsOf } from "../record/support.ts";
import { KEY, type Move, provider } from "./provider.ts";
import { CODEX_SETTINGS, GEMINI_SETTINGS, python, sandbox } from "./support.ts";

const TASK = "How many kettles are in stock?";
const ANSWER = "There are seventeen.";
const STOCK = { name: "stock", args: { item: "kettle" } };

type Agent = {
  /** The words of its command, or a Node program's name. */
  command: string[] | string;
  call?: Move & { name: string };
  env?(url: string): Record<string, string>;
  files?: Record<string, string>;
  /** Its prompts hold ids or times. */
  flags?: string[];
};

const AGENTS: Record<string, Agent> = {
  LangChain: { command: [...python("frameworks", "with_langchain.py"), "openai:gpt-4.1"] },
  "LangChain on Azure": {
    command: [...python("frameworks", "with_langchain.py"), "azure_openai:gpt-4.1"],
    env: (url) => ({ AZURE_OPENAI_ENDPOINT: url, AZURE_OPENAI_API_KEY: KEY, OPENAI_API_VERSION: "2025-01-01" }),
  },
  LiteLLM: {
    command: [...python("litellm", "with_litellm.py"), "gemini/gemini-2.5-flash"],
    env: () => ({ GEMINI_API_KEY: KEY }),
  },
  "LiteLLM on Bedrock": {
    command: [...python("litellm", "with_litellm.py"), "bedrock/converse/amazon.nova-lite-v1:0"],
    env: (url) => ({ AWS_BEDROCK_RUNTIME_ENDPOINT: url, AWS_BEARER_TOKEN_BEDROCK: KEY }),
  },
  "the OpenAI Agents SDK": { command: python("frameworks", "with_openai_agents.py") },
  "Pydantic AI": { command: python("frameworks", "with_pydantic_ai.py"), env: () => ({ ANTHROPIC_API_KEY: KEY }) },
  "Gemini's Interactions API": {
    command: python("frameworks", "with_interactions.py"),
    env: () => ({ GEMINI_API_KEY: KEY }),
  },
  "boto3 on a Bedrock gateway": {
    command: python("frameworks", "with_bedrock.py"),
    env: (url) => ({ AWS_ENDPOINT_URL_BEDROCK_RUNTIME: url, AWS_ACCESS_KEY_ID: KEY, AWS_SECRET_ACCESS_KEY: KEY }),
  },
  "the Vercel AI SDK": { command: "with-vercel-ai.mjs" },
  "Claude Code": {
    command: ["claude", "-p", TASK, "--allowedTools", "Bash(cat stock.txt)"],
    call: { name: "Bash", args: { command: "cat stock.txt" } },
    env: () => ({ ANTHROPIC_API_KEY: KEY }),
    flags: ["--masked"],
  },
  Codex: {
    command: ["codex", "exec", "--skip-git-repo-check", "-c", "model_reasoning_effort=low", TASK],
    call: { name: "exec", args: 'text((await tools.exec_command({ cmd: "cat stock.txt" })).output)' },
    env: () => ({ CODEX_API_KEY: KEY }),
    files: CODEX_SETTINGS,
    flags: ["--masked"],
  },
  "Gemini CLI": {
    command: ["gemini", "--skip-trust", "--model", "gemini-2.5-flash", "-p", TASK],
    call: { name: "read_file", args: { file_path: "stock.txt" } },
    env: () => ({ GEMINI_API_KEY: KEY }),
    files: GEMINI_SETTINGS,
    flags: ["--masked"],
  },
  opencode: {
    command: ["opencode", "run", "--model", "anthropic/claude-sonnet-4-5", TASK],
    call: { name: "bash", args: { command: "cat stock.txt", description: "Read the stock" } },
    env: () => ({ ANTHROPIC_API_KEY: KEY }),
    flags: ["--masked"],
  },
};

test.each(Object.entries(AGENTS))("%s is recorded, and plays back", async (_, agent) => {
  const { call = STOCK, flags = [], files = {} } = agent;
  const server = await provider((request, { calls }) =>
    calls === 0 && request.includes(`"${call.name}"`) ? call : { text: ANSWER },
  );
  const box = await sandbox({ ...server.env, ...agent.env?.(server.url) }, files);
  const command = typeof agent.command === "string" ? box.node(agent.command) : agent.command;

  const recorded = await box.turnscope("record", "--", ...command);

  expect(server.faults).toEqual([]);
  expect(recorded, recorded.stderr).toMatchObject({
    code: 0,
    turns: server.counts.replies,
    findings: [],
    unstored: {},
  });
  expect(recorded.stderr).toContain(ANSWER);
  const [first, second, ...more] = (await turnsOf(box.traces)).filter(({ input }) => input.tools);
  expect(first.input.tools?.map(({ name }) => name)).toContain(call.name);
  expect(first).toMatchObject({ model: expect.any(String), reply: { toolCalls: [call] }, usage: { input: 100 } });
  expect([second, more]).toMatchObject([{ previous: first.turn, reply: { text: ANSWER, finish: "stop" } }, []]);
  expect(second.input.messages.filter(({ role }) => role === "assistant" || role === "tool")).toMatchObject([
    { text: first.reply?.text, toolCalls: [{ name: call.name }] },
    { text: expect.stringContaining("17 in stock") },
  ]);
  const { header, end } = await openStore(box.traces).open("last");
  expect([header.task, end?.status]).toEqual([expect.stringContaining(TASK), "done"]);
  expect(readFileSync(recorded.path, "utf8")).not.toContain(KEY);
  for (const [path, content] of Object.entries(files))
    expect(readFileSync(join(box.home, "..", path), "utf8")).toBe(content);

  const heard = server.received.length;
  const played = await box.turnscope("record", "--playback", recorded.run, ...flags, "--", ...command);

  expect(played, played.stderr).toMatchObject({ code: 0, playback: { played: recorded.turns, missed: 0 } });
  expect([played.stderr, server.received.length]).toEqual([expect.stringContaining(ANSWER), heard]);
});
