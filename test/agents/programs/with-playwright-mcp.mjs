import { openai } from "@ai-sdk/openai";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { generateText, jsonSchema, stepCountIs } from "ai";

const client = new Client({ name: "agent", version: "1" });
await client.connect(
  new StdioClientTransport({ command: "playwright-mcp", args: ["--cdp-endpoint", process.argv[2]] }),
);

const tools = {};
for (const { name, description, inputSchema } of (await client.listTools()).tools) {
  const execute = async (args) => (await client.callTool({ name, arguments: args })).content[0].text;
  tools[name] = { description, inputSchema: jsonSchema(inputSchema), execute };
}
const prompt = "Choose gift wrap.";
console.log((await generateText({ model: openai.chat("gpt-4.1"), tools, stopWhen: stepCountIs(16), prompt })).text);
await client.close();
