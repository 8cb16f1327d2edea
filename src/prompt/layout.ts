/** Our agent's request. Each stands alone, and what is stable comes first, where a provider can cache it. */
import type { Input, Message, Section, Tool } from "../trace/message.ts";
import { fenced, unfenced } from "./fence.ts";
import { oneLine, type RecentStep, readSteps, writeSteps } from "./steps.ts";

/** All that the model is told in one turn. */
export type Context = {
  task: string;
  plan?: string;
  notes: string[];
  steps: RecentStep[];
  /** `CHANGED: …` or `UNCHANGED`. Absent on the first turn, and when the signal is off. */
  change?: string;
  /** Page text that the last step asked for. */
  found?: string;
  view: string;
  /** JPEG, for models that take images. */
  screenshot?: Uint8Array;
};

const TASK = "Task: ";
const PLAN = "Your plan: ";
const NOTE = "Your note: ";

export function layOut(system: string, tools: Tool[], context: Context): Input {
  const messages: Message[] = [{ role: "system", text: system }, ...sectionsOf(context)];
  return { messages, tools, params: { toolChoice: "required" } };
}

function sectionsOf({ task, plan, notes, steps, change, found, view, screenshot }: Context): Message[] {
  const memory = [...(plan ? [PLAN + plan] : []), ...notes.map((note) => NOTE + note)].map(oneLine);
  const page = [...(found === undefined ? [] : [fenced("found", found)]), fenced("page", view)];
  const images = screenshot && [{ mime: "image/jpeg", data: Buffer.from(screenshot).toString("base64") }];
  const sections: Message[] = [
    { role: "user", section: "task", text: TASK + task },
    { role: "user", section: "plan", text: memory.join("\n") },
    { role: "user", section: "history", text: writeSteps(steps) },
    { role: "user", section: "change", text: oneLine(change ?? "") },
    { role: "user", section: "page", text: page.join("\n"), images },
  ];
  return sections.filter(({ text }) => text !== "");
}

/** What `layOut` was given, the screenshot aside. Undefined for another agent's request. */
export function readContext({ messages }: Input): Context | undefined {
  const textOf = (wanted: Section) => messages.find(({ section }) => section === wanted)?.text;
  const [task, page = ""] = [textOf("task"), textOf("page")];
  const view = unfenced("page", page);
  if (!task?.startsWith(TASK) || view === undefined) return undefined;

  const memory = textOf("plan")?.split("\n") ?? [];
  const labelled = (label: string) =>
    memory.flatMap((line) => (line.startsWith(label) ? [line.slice(label.length)] : []));
  return {
    task: task.slice(TASK.length),
    plan: labelled(PLAN)[0],
    notes: labelled(NOTE),
    steps: readSteps(textOf("history") ?? ""),
    change: textOf("change"),
    found: unfenced("found", page),
    view,
  };
}

/** The same request with parts of its context replaced. Another agent's request comes back as it is. */
export function withContext(input: Input, changes: Partial<Context>): Input {
  const context = readContext(input);
  if (!context) return input;
  const images = input.messages.find(({ section }) => section === "page")?.images;
  const sections = sectionsOf({ ...context, ...changes }).map((message) =>
    message.section === "page" ? { ...message, images } : message,
  );
  return { ...input, messages: [...input.messages.filter(({ section }) => !section), ...sections] };
}
