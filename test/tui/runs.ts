/** Small runs in the shape that our agent writes, for tests and benchmarks that need no browser. */
import type { Draft, RunDraft } from "../../src/trace/draft.ts";
import type { Message } from "../../src/trace/message.ts";
import { createRun } from "../../src/trace/writer.ts";

export type Click = {
  ref: string;
  page: string;
  changes?: { element: string; attribute: string; before: string; after: string }[];
};

const CLICK = { name: "click", parameters: { type: "object", properties: { ref: { type: "string" } } } };

export function stepDrafts({ ref, page, changes = [] }: Click, history: string[]): Draft[] {
  const messages: Message[] = [
    { role: "system", text: "You drive a browser." },
    { role: "user", section: "task", text: "Choose express delivery." },
    { role: "user", section: "history", text: history.join("\n") },
    { role: "user", section: "page", text: page },
  ];
  const changed = changes.length > 0;
  return [
    {
      type: "turn",
      provider: "groq",
      model: "test-model",
      input: { messages, tools: [CLICK] },
      reply: { text: "", reasoning: `Next comes ${ref}.`, toolCalls: [{ name: "click", args: { ref } }] },
      usage: { input: 100 + history.length * 10, output: 8 },
      world: { kind: "snapshot", pruner: "naive", url: "http://127.0.0.1/shop" },
    },
    {
      type: "outcome",
      results: [{ text: "Clicked." }],
      effect: { changed, summary: changed ? "CHANGED" : "UNCHANGED", changes },
    },
  ];
}

export function startRun(dir: string, name: string, header: Partial<RunDraft> = {}, bulk = false) {
  const timestamp = new Date().toISOString();
  const task = "Choose express delivery.";
  const writer = createRun(name, { source: "agent", fidelity: "exact", task, timestamp, ...header }, { dir, bulk });
  const history: string[] = [];
  return {
    id: writer.id,
    path: writer.path,
    add(step: Click) {
      for (const draft of stepDrafts(step, history.slice(-8))) writer.append(draft);
      history.push(`${history.length + 1}. click ${step.ref}`);
    },
    end(status: "done" | "limit" = "done") {
      writer.append({ type: "end", status, answer: status === "done" ? "Express it is." : undefined });
      writer.close();
    },
  };
}

export function writeRun(dir: string, name: string, steps: Click[], header: Partial<RunDraft> = {}) {
  const run = startRun(dir, name, header, true);
  for (const step of steps) run.add(step);
  run.end(steps.length > 10 ? "limit" : "done");
  return run;
}

/** A step that gets somewhere: the page is new each time. */
export function progress(name: string): Click {
  const page = `title: "Shop"\n[e1] link "Home"\n[e2] heading "Aisle ${name}"\n[e3] button "Next"`;
  return { ref: `to-${name}`, page, changes: [{ element: "heading", attribute: "text", before: "", after: name }] };
}

/** The click flips an attribute that the page view leaves out. */
export function blindClick(at: number): Click {
  const change = {
    element: 'button "Delivery options"',
    attribute: "aria-expanded",
    before: `${at % 2 > 0}`,
    after: `${at % 2 === 0}`,
  };
  return { ref: "e7", page: 'title: "Checkout"\n[e7] button "Delivery options"', changes: [change] };
}

/** Three good turns, a blind loop from turn 4 to turn 33, and two more good ones. */
export const BROKEN: Click[] = [
  ...["apples", "bread", "cheese"].map(progress),
  ...Array.from({ length: 30 }, (_, at) => blindClick(at)),
  ...["dates", "eggs"].map(progress),
];
