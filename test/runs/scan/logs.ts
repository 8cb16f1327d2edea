/** Folders of small logs, as other agents would leave them. */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ScanOptions } from "../../../src/runs/scan/result.ts";
import { scan } from "../../../src/runs/scan/scan.ts";
import type { Move } from "../../analysis/scripts.ts";
import { tempFolder } from "../../support/folders.ts";

/** An object is saved as JSON. */
export function folderOf(files: Record<string, unknown>, folder = tempFolder()) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    const isRaw = typeof content === "string" || content instanceof Uint8Array;
    writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content));
  }
  return folder;
}

export const scanned = (paths: string | string[], options: ScanOptions = {}) =>
  scan([paths].flat(), { dir: tempFolder(), ...options });

export function chatLog(moves: Move[], { task = "Do the task.", answer = "That is all." } = {}) {
  const exchanges = moves.flatMap(([name, args, content], at) => {
    const call = { id: `call_${at}`, type: "function", function: { name, arguments: JSON.stringify(args) } };
    return [
      { role: "assistant", content: null, tool_calls: [call] },
      { role: "tool", tool_call_id: call.id, content },
    ];
  });
  return { messages: [{ role: "user", content: task }, ...exchanges, { role: "assistant", content: answer }] };
}

export const fine = (seed = 0): Move[] => [
  ["read_file", { path: `notes/${seed}.md` }, `The notes of meeting ${seed}.`],
];

export const repeated = (move: Move): Move[] => [move, move, move, move];

export const denied = (seed = 0) =>
  repeated(["write_file", { path: `/srv/${seed}/out.txt` }, `Error: permission denied: /srv/${seed}/out.txt`]);

export const stringified = (seed = 0): Move[] => [["get_order", { id: seed }, "[object Object]"]];

export const many = (count: number, make: (at: number) => Record<string, unknown>) =>
  Object.assign({}, ...Array.from({ length: count }, (_, at) => make(at)));

type Usage = [input: number, output: number, cacheRead: number, cacheWrite: number];

/** A Claude Code session in which the user and the model take turns, a minute apart. */
export function session(name: string, usages: Usage[], day = "2026-03-02") {
  const lines = usages.flatMap(([input, output, read, written], at) => {
    const shared = { sessionId: name, timestamp: `${day}T10:${String(at).padStart(2, "0")}:00.000Z` };
    const usage = {
      input_tokens: input,
      output_tokens: output,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: written,
    };
    const reply = { id: `msg_${name}_${at}`, role: "assistant", model: "claude-sonnet-4-5-20250929", usage };
    return [
      {
        ...shared,
        type: "user",
        uuid: `u${at}`,
        parentUuid: at === 0 ? null : `a${at - 1}`,
        message: { role: "user", content: `Explain chapter ${at}.` },
      },
      {
        ...shared,
        type: "assistant",
        uuid: `a${at}`,
        parentUuid: `u${at}`,
        message: { ...reply, content: [{ type: "text", text: `Chapter ${at} is about boats.` }] },
      },
    ];
  });
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}
