/** Serves the analysis to a coding assistant, over standard input and output. */
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { messageOf, UserError } from "../trace/errors.ts";
import { excerpt } from "../trace/text.ts";
import { answerWith, fenced, Paging } from "./answer.ts";
import { createReach } from "./reach.ts";
import { TOOLS } from "./tools.ts";

const INSTRUCTIONS =
  "Finds why an LLM agent failed, from its logs. Start with scan for many runs, or check for one; then read the turns that they name with diff and show.";
const LONGEST_ERROR = 1500;

export function serveMcp(folders: string[], version: string): void {
  const reach = createReach(folders);
  serveStdio(() => {
    const server = new McpServer({ name: "turnscope", version }, { instructions: INSTRUCTIONS });
    for (const { name, description, input, hint, answer } of TOOLS) {
      const annotations = { readOnlyHint: true, openWorldHint: false };
      server.registerTool(
        name,
        { description, inputSchema: input.extend(Paging.shape), annotations },
        async (given) => {
          try {
            const text = answerWith(await answer(input.parse(given), reach), hint, Paging.parse(given));
            return { content: [{ type: "text", text }] };
          } catch (error) {
            return { content: [{ type: "text", text: explain(error) }], isError: true };
          }
        },
      );
    }
    return server;
  });
}

/** An error may quote a log, so it is fenced too. */
function explain(error: unknown): string {
  const cure = error instanceof UserError ? (error.cure ?? "") : "";
  return fenced(excerpt(`${messageOf(error)} ${cure}`, LONGEST_ERROR));
}
