import type { ToolCall } from "../../trace/message.ts";
import { readArguments } from "../../wire/content.ts";
import { defined } from "../../wire/json.ts";

/** A call whose arguments the log may have left out. It then has its id for a target, so that no two pass for the same. */
export function loggedCall(id: string | undefined, name: string, args: unknown): ToolCall {
  return defined({ id, name, args: readArguments(args), target: args === undefined ? id : undefined });
}
