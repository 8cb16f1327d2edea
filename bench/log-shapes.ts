/** Logs of the shapes that agents write, each an endless series of lines. */
import { closeSync, openSync, writeSync } from "node:fs";

function listing(seed: number, lines: number) {
  return Array.from(
    { length: lines },
    (_, at) => `${at}: export const item${seed}x${at} = "shelf ${(seed * 31 + at) % 997}";`,
  ).join("\n");
}

function exchange(turn: number, lines = 15) {
  const call = {
    id: `call_${turn}`,
    type: "function",
    function: { name: "read_file", arguments: `{"path":"src/m${turn}.ts"}` },
  };
  return [
    { role: "assistant", content: null, tool_calls: [call] },
    { role: "tool", tool_call_id: call.id, content: listing(turn, lines) },
  ];
}

const OPENING = [
  { role: "system", content: "Use the tools." },
  { role: "user", content: "Review the code." },
];

export function* growingCalls() {
  let history = JSON.stringify(OPENING).slice(1, -1);
  for (let turn = 0; ; turn++) {
    const [reply, result] = exchange(turn).map((message) => JSON.stringify(message));
    yield `{"timestamp":${1_767_000_000 + turn},"request":{"model":"m","messages":[${history}]},"response":{"choices":[{"message":${reply}}]}}`;
    history += `,${reply},${result}`;
  }
}

export function* freshPrompts() {
  for (let turn = 0; ; turn++)
    yield JSON.stringify({ prompt: listing(turn, 500), tool_calls: [{ name: "open", args: { page: turn } }] });
}

export function* growingPrompt() {
  let prompt = "Review the code.";
  for (let turn = 0; ; turn++) {
    yield JSON.stringify({ prompt, tool_calls: [{ name: "open", args: { page: turn } }] });
    prompt += `\n${listing(turn, 15)}`;
  }
}

/** One prompt with a clock, the latest 100 steps, and a page of which one line changes. */
export function* slidingPrompt() {
  const page = Array.from({ length: 400 }, (_, at) => `[${at}]<button>Shelf ${at}, row ${at % 7}</button>`);
  const steps: string[] = [];
  for (let turn = 0; ; turn++) {
    const prompt = [`Step ${turn}. Tidy the shelves.`, "Page:", ...page, "History:", ...steps.slice(-100)].join("\n");
    yield JSON.stringify({ prompt, tool_calls: [{ name: "open", args: { page: turn } }] });
    page[(turn * 37) % page.length] = `[${(turn * 37) % page.length}]<button>Tidied at step ${turn}</button>`;
    steps.push(listing(turn, 15));
  }
}

/** A growing list of messages, in which each result is cut short once it is five turns old. */
export function* editedCalls() {
  const messages: Record<string, unknown>[] = [...OPENING];
  for (let turn = 0; ; turn++) {
    const [reply, result] = exchange(turn);
    yield JSON.stringify({ request: { model: "m", messages }, response: { choices: [{ message: reply }] } });
    messages.push(reply, result);
    const old = messages.length - 11;
    if (old > 2) messages[old] = { ...messages[old], content: `${listing(turn - 5, 3)}\n[cut]` };
  }
}

/** Calls that have nothing to do with each other, with `lines` lines of 40 bytes in each. */
export function* separateCalls(lines: number) {
  for (let turn = 0; ; turn++) {
    const messages = [OPENING[0], { role: "user", content: listing(turn, lines) }];
    const message = { role: "assistant", content: `Item ${turn} is fine.` };
    yield JSON.stringify({ request: { model: "m", messages }, response: { choices: [{ message }] } });
  }
}

export function* chatMessages(turns: number) {
  yield* OPENING.map((message) => JSON.stringify(message));
  for (let turn = 0; turn < turns; turn++) yield* exchange(turn, 3).map((message) => JSON.stringify(message));
}

export function writeLog(path: string, lines: Iterable<string>, bytes = Number.POSITIVE_INFINITY) {
  const fd = openSync(path, "w");
  let size = 0;
  for (const line of lines) {
    size += writeSync(fd, `${line}\n`);
    if (size >= bytes) break;
  }
  closeSync(fd);
}
