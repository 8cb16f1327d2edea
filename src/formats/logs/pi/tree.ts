/** A session of pi is a tree of entries. What the model is sent follows from the path to the latest. */
import type { Message, Tool } from "../../../trace/message.ts";

/** A change to the system prompt and the tools. A section that is null is removed. */
export type SetupChange = { text: string; sections: Record<string, unknown>; added: Tool[]; removed: string[] };

export type Node = {
  parent?: Node;
  /** What it adds to the input. */
  messages: Message[];
  setup?: SetupChange;
  /** It is a summary, which stands for everything before `keptFrom`. */
  compaction?: { keptFrom?: Node };
  /** From here on, `target` is sent with this text, or not at all. */
  edit?: { target?: Node; text?: string };
};

function pathTo(leaf: Node | undefined): Node[] {
  const path: Node[] = [];
  for (let node = leaf; node; node = node.parent) path.push(node);
  return path.reverse();
}

/** The latest summary, then what it kept, then all that came after. */
export function historyAt(leaf: Node | undefined): Message[] {
  const path = pathTo(leaf);
  const edits = new Map(path.flatMap(({ edit }) => (edit ? [[edit.target, edit.text] as const] : [])));
  const summary = path.findLast(({ compaction }) => compaction);
  const keptFrom = summary && [summary.compaction?.keptFrom, summary].find((node) => node && path.includes(node));
  const kept = path.slice(keptFrom ? path.indexOf(keptFrom) : 0).filter(({ compaction }) => !compaction);
  return [...(summary ? [summary] : []), ...kept].flatMap((node) => {
    const text = edits.get(node);
    if (text !== undefined) return node.messages.map((message) => ({ ...message, text }));
    return edits.has(node) ? [] : node.messages;
  });
}

/** Undefined where no system prompt was logged, as before version 1. */
export function setupAt(leaf: Node | undefined): { system: string; tools: Tool[] } | undefined {
  const changes = pathTo(leaf).flatMap(({ setup }) => setup ?? []);
  if (changes.length === 0) return undefined;
  const sections = Object.values(Object.assign({}, ...changes.map((change) => change.sections)));
  const tools = new Map<string, Tool>();
  for (const { added, removed } of changes) {
    for (const name of removed) tools.delete(name);
    for (const tool of added) tools.set(tool.name, tool);
  }
  const texts = [...changes.map(({ text }) => text), ...sections].filter((text) => text && typeof text === "string");
  return { system: texts.join("\n\n"), tools: [...tools.values()] };
}
