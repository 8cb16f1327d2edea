import { vi } from "vitest";
import { calls, startProvider } from "../support/providers.ts";

/** A call on the element whose line of the view starts so. */
export const on =
  (name: string, line: string, args = {}) =>
  (view: string) => {
    const ref = view
      .split("\n")
      .find((each) => each.includes(`] ${line}`))
      ?.match(/e\d+/)?.[0];
    return { name, args: { ref, ...args } };
  };
export const click = (line: string) => on("click", line);
export const type = (line: string, text: string) => on("type", line, { text });

/** A Groq server, for this process and for children, that gives these replies of several calls and then `done`. */
export async function scripted(replies) {
  const groq = await startProvider("groq", ({ body }, count) => {
    const { content } = body.messages.at(-1);
    const view = /<page>.*/s.exec(content.map?.(({ text }) => text).join("") ?? content)[0];
    const reply = replies[count]?.map((call) => (typeof call === "function" ? call(view) : call));
    return reply ? { calls: reply } : calls("done", { answer: "Done." });
  });
  for (const [name, value] of Object.entries(groq.env)) vi.stubEnv(name, value);
  return {
    env: groq.env,
    requests: groq.requests,
    sent: (turn: number): string => groq.requests[turn - 1].body.messages.at(-1).content,
  };
}
