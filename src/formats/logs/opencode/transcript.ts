/** The Markdown that `/export` writes in opencode's own interface, unpacked as a session. */
import type { JsonObject } from "../../../wire/json.ts";
import { type Container, wholeText } from "../../file/container.ts";

const HEADING = /^---\n\n## (User|Assistant)(?: \((.*)\))?\n/m;
const TOOL = /^(?:\*\*|```\n)Tool: ([^\s*]+)(?:\*\*)?$/m;
const DETAILS =
  /^\s*(?:\*\*Input:\*\*\n```json\n([\s\S]*?)\n```)?\s*(?:\*\*(Output|Error):\*\*\n```\n([\s\S]*)\n```)?([\s\S]*)/;

const LACKS = "A transcript leaves out some of the prompts, and all token counts; `opencode export` has them.";

export const opencodeTranscript: Container = {
  holds: (head) => /^\s*# .*\s+\*\*Session ID:\*\* ses_/.test(head),
  async unpack(file, emit) {
    const text = (await wholeText(file)).replaceAll("\r\n", "\n").replace(/\n---\s*$/, "");
    const pieces = text.split(HEADING);
    const messages: JsonObject[] = [];
    for (let at = 1; at < pieces.length; at += 3) {
      const [role = "", label = "", body = ""] = pieces.slice(at, at + 3);
      const [agent, modelID] = label.split(" · ");
      const info = { role: role.toLowerCase(), modelID, summary: agent === "Compaction" };
      const parts = role === "User" ? [{ type: "text", text: body.trim() }] : partsOf(body, messages.length + 1);
      messages.push({ info, parts });
    }
    emit({ value: { opencode: messages, lacks: LACKS }, place: "line 1", size: text.length });
  },
};

/** Nothing marks the end of the model's thinking, so it stays in the text. */
function partsOf(body: string, message: number): JsonObject[] {
  const [opening = "", ...pieces] = body.split(TOOL);
  const parts: JsonObject[] = [{ type: "text", text: opening.trim() }];
  for (let at = 0; at < pieces.length; at += 2) {
    const [, input, kind, output, after = ""] = DETAILS.exec(pieces[at + 1] ?? "") ?? [];
    const state = { status: kind && (kind === "Error" ? "error" : "completed"), input, output, error: output };
    parts.push({ type: "tool", tool: pieces[at], callID: `call_${message}_${at / 2 + 1}`, state });
    parts.push({ type: "text", text: after.replace(/^\s*```$/m, "").trimEnd() });
  }
  return parts;
}
