import { estimateTokens } from "../../trace/message.ts";
import { compact } from "../../trace/text.ts";
import { canonical } from "../digest.ts";
import type { Rule } from "../rule.ts";

export const droppedTools: Rule = {
  kind: "dropped-tools",
  severity: "note",
  help: "A call was wanted and none came, and the server counted the input as if it had no tools",

  visit({ run, context, usage, reply, steps }, { report }) {
    const isWanted = context.params?.toolChoice === "required" || steps.some(({ failure }) => failure);
    if (run.fidelity !== "exact" || !context.tools || !usage?.input || reply?.toolCalls.length !== 0 || !isWanted)
      return;
    const tools = estimateTokens(canonical(context.tools));
    const rest = context.tokens - tools;
    // Our estimate is rough, so the tools must be most of the input, and the count near to what is left.
    if (tools < rest || Math.abs(usage.input - rest) > rest / 2) return;
    report({
      summary: "The model was probably never shown its tools: the server's count of the input leaves no room for them.",
      evidence: [
        `It counted ${usage.input} tokens, where the input has about ${compact(rest)} without the tools and ${compact(context.tokens)} with them.`,
      ],
      advice: "Use a model whose chat template takes tools, or give the server such a template.",
    });
  },
};
