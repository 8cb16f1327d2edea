/** Says what a file is when it holds no log, from its first bytes. */
import { parseJson } from "../../wire/json.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what tells data from text
const BINARY = /[\0-\x06\x0e-\x19]|^%PDF-/;

const MEDIA: Record<string, string> = { image: "a picture", video: "a video", audio: "a sound", font: "a font" };

/** Undefined for anything but a known binary kind: a log may start with a few damaged bytes. */
export async function describeBinary(head: Buffer): Promise<string | undefined> {
  if (!BINARY.test(head.toString("latin1", 0, 512))) return undefined;
  const { fileTypeFromBuffer } = await import("file-type");
  const kind = await fileTypeFromBuffer(head).catch(() => undefined);
  if (!kind) return undefined;
  return `it is ${MEDIA[kind.mime.replace(/\/.*/, "")] ?? "a binary file"} (${kind.ext})`;
}

// The first that fits wins.
const TEXTS: [description: string, start: RegExp][] = [
  ["binary data", BINARY],
  ["a Git LFS pointer; `git lfs pull` fetches the file itself", /^version https:\/\/git-lfs/],
  [
    "a task that Cline or Roo exported as Markdown; give the task's api_conversation_history.json",
    /^\*\*User:\*\*\s+<(?:task|user_message)>/,
  ],
  [
    "what AutoGen's console showed; save the task's result as JSON",
    /^-{10} (?:\w+ \()?\w+\)? -{10}$|^\w+ \(to \w+\):$/m,
  ],
  ["what was typed to aider, with no replies; give .aider.chat.history.md", /^\s*# \d{4}-\d\d-\d\d .*\n\+/],
  ["HTML or XML", /^\s*<[!?a-z]/i],
  ["Python's way of printing data; write it with `json.dumps`", /^\s*\[?\s*\{\s*'/],
  ["one streamed reply, with no request", /^(?:event: .*\s+)?data: \{/],
  [
    "a table (CSV or TSV); export it as JSON or JSONL",
    /^"?[\w ./()-]{0,60}"?(?:([,;\t])"?\w[\w ./()-]{0,60}"?)+\r?\n.*\1/,
  ],
  ["YAML, but not a VCR cassette", /^(?:(?:#.*|[ \t]*)\r?\n)*(?:---\s|%YAML|(?:- )?["']?[a-z_$][\w.$-]*["']?:\s)/],
];

const OPENS_AS_JSON = /^[\s[]*(?:\{\s*(?:"|$)|$)/;
const PLAIN_LIST = /^\s*(?:\[\s*)+(?:"|(?:-?\d[\d.e+-]*|true|false|null)\s*,)/;

/** `broken` is where the first text that is not JSON stands. */
export function describeText(head: string, broken: string | undefined): string {
  if (head.trim() === "") return "it holds no records";
  if (!broken || PLAIN_LIST.test(head) || parseJson(head) !== undefined) return "it is JSON that holds no records";
  const start = head.slice(0, 4096);
  const [description] = TEXTS.find(([, pattern]) => pattern.test(start)) ?? [];
  if (description) return `it is ${description}`;
  return OPENS_AS_JSON.test(head) ? `the text from ${broken} is not JSON, or is cut short` : "it is plain text";
}
