/** The tools that the model is offered, and what a reply asks of them. */
import * as z from "zod";
import { ACTIONS, isActionName, type PageAction } from "../page/actions.ts";
import type { Reply, Tool, ToolCall } from "../trace/message.ts";
import { excerpt } from "../trace/text.ts";

const Done = z
  .object({ answer: z.string(), success: z.boolean().optional().describe("False if the task could not be done") })
  .describe("End the task and report the answer");

/** Every tool takes these, so that planning and remembering cost no turn. The system prompt explains them. */
const Memory = z.object({ plan: z.string().optional(), note: z.string().optional() });

const SCHEMAS = new Map<string, z.ZodObject>([...Object.entries(ACTIONS), ["done", Done]]);

export type Decision = z.infer<typeof Memory> &
  (
    | { type: "act"; action: PageAction }
    | ({ type: "done" } & z.infer<typeof Done>)
    /** The model is told the problem, and tries again. */
    | { type: "unusable"; problem: string }
  );

export function offeredTools({ canUpload, canLook }: { canUpload: boolean; canLook?: boolean }): Tool[] {
  return [...SCHEMAS]
    .filter(([name]) => (name !== "upload" || canUpload) && (name !== "look" || canLook))
    .map(([name, schema]) => {
      const { properties, required } = z.toJSONSchema(schema.extend(Memory.shape), { override: dropNoise });
      return { name, description: schema.description, parameters: { type: "object", properties, required } };
    });
}

/** Zod bounds every integer by the largest safe one, which only spends tokens. */
function dropNoise({ jsonSchema }: { jsonSchema: { maximum?: number } }): void {
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}

/** One for each call, and at least one. */
export function decisionsOf({ toolCalls, text }: Reply): Decision[] {
  if (toolCalls.length > 0) return toolCalls.map(decisionOf);
  return [unusable(`You called no tool, and said: ${excerpt(text, 200)} Call one; to answer, call done.`)];
}

function decisionOf(call: ToolCall): Decision {
  const schema = SCHEMAS.get(call.name);
  if (!schema) return unusable(`There is no tool named ${JSON.stringify(excerpt(call.name, 60))}.`);

  const parsed = schema.extend(Memory.shape).safeParse(tidyArguments(call));
  if (!parsed.success) {
    const issues = parsed.error.issues.map(({ path, message }) => `${path.join(".") || "arguments"}: ${message}`);
    return unusable(`The arguments of ${call.name} are not valid. ${issues.join("; ")}.`);
  }
  const { plan, note, ...args } = parsed.data as z.infer<typeof Memory>;
  return isActionName(call.name)
    ? { type: "act", action: { name: call.name, args } as PageAction, plan, note }
    : { type: "done", ...Done.parse(args) };
}

export function unusable(problem: string): Decision {
  return { type: "unusable", problem };
}

/** Models write null for an argument that they mean to leave out, and a number for an answer that is one. */
function tidyArguments({ args = {} }: ToolCall): unknown {
  if (args === null) return {};
  if (typeof args !== "object" || Array.isArray(args)) return args;
  const given = Object.entries(args).filter(([, value]) => value !== null);
  const isText = (name: string) => name === "answer" || name === "text" || name === "option";
  return Object.fromEntries(
    given.map(([name, value]) => [name, isText(name) && typeof value === "number" ? String(value) : value]),
  );
}
