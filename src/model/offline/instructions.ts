/** Reads a task written as steps: `Type "milk" into "What needs to be done?". Press Enter. Click "Active"`. */

/** An element, as a task names it: `"Save"`, `the link "Active"`, `the checkbox beside "milk"`. */
export type Description = { role?: string; name?: string; beside?: string };

export type Instruction = {
  text: string;
  tool: string;
  args: Record<string, unknown>;
  /** The arguments that are refs, and the elements that they must stand for. */
  elements: Record<string, Description>;
};

type Reading = Omit<Instruction, "text">;
type Rule = [pattern: RegExp, read: (...groups: string[]) => Reading];

const QUOTED = /"([^"]*)"|“([^”]*)”|(?<!\w)'([^']*)'(?!\w)/g;
const ROLE = /\b(button|link|checkbox|radio|tab|option|textbox|switch|menuitem|combobox|heading)\b/i;

const call = (tool: string, args: Reading["args"] = {}, elements: Reading["elements"] = {}) => ({
  tool,
  args,
  elements,
});
const on = (tool: string, element: string, args = {}) => call(tool, args, { ref: describe(element) });

// Quotes have been made plain by now, so each pattern need know only one kind.
const RULES: Rule[] = [
  [/^(?:type|enter) "(.*)" in(?:to)? (.+)/i, (text, field) => on("type", field, { text })],
  [/^fill(?: in)? (.+) with "(.*)"/i, (field, text) => on("type", field, { text })],
  [/^(?:select|choose|pick) "(.*)" (?:in|from|for|as) (.+)/i, (option, list) => on("select", list, { option })],
  [/^upload "(.*)" (?:to|into|with) (.+)/i, (file, field) => on("upload", field, { file })],
  [/^drag (.+?") (?:on)?to (.+)/i, (from, to) => call("drag", {}, { ref: describe(from), to: describe(to) })],
  [/^(?:go to|navigate to|open|visit) "?(\w+:[^\s"]+|\/[^\s"]*)/i, (url) => call("navigate", { url })],
  [/^go back/i, () => call("back")],
  [/^press (?:the )?"?(enter|return)"?(?: key)?$/i, () => call("press", { key: "Enter" })],
  [/^press (?:the )?([\w+]+)(?: key)?$/i, (key) => call("press", { key })],
  [/^press "(escape|tab|space|backspace|delete|arrow\w+|\w+\+.+)"$/i, (key) => call("press", { key })],
  [/^double[- ]click (.+)/i, (element) => on("click", element, { double: true })],
  [/^(?:(?:un)?check|(?:un)?tick|complete) (.*".+)/i, (element) => call("click", {}, { ref: checkbox(element) })],
  [/^(?:click|tap|press|open|toggle|select|choose) (.*".+)/i, (element) => on("click", element)],
  [/^hover (.+)/i, (element) => on("hover", element)],
  [/^scroll(?: to(?: the)?)? ?(up|down|left|right|top|bottom|)(.*)/i, scroll],
  [/^wait\D*([\d.]*)/i, (seconds) => call("wait", seconds ? { seconds: Number(seconds) } : {})],
  [
    /^(accept|dismiss|confirm|cancel) .*(?:dialog|prompt)/i,
    (verb) => call("dialog", { accept: /^(acc|con)/i.test(verb) }),
  ],
  [
    /^(switch to|close) tab (\d+)/i,
    (verb, n) => call("tab", { number: Number(n), close: /^c/i.test(verb) || undefined }),
  ],
  [/^(?:find|look for) "(.+)"/i, (text) => call("find", { text })],
  [/^read\D*(\d*)/i, (part) => call("read", part ? { part: Number(part) } : {})],
  [/^(?:answer|report|say) "(.*)"/i, (answer) => call("done", { answer })],
];

/** A sentence that no rule reads gives an instruction without a tool. */
export function readInstructions(task: string): Instruction[] {
  return sentencesOf(task).map((text) => {
    for (const [pattern, read] of RULES) {
      const match = pattern.exec(text);
      if (match) return { text, ...read(...match.slice(1)) };
    }
    return { text, ...call("") };
  });
}

function sentencesOf(task: string): string[] {
  const plain = task.replace(QUOTED, (_, double, curly, single) => `"${double ?? curly ?? single}"`);
  // Quoted text is matched too, and put back as it was, so that a full stop inside it ends nothing.
  const breaks = /"[^"]*"|([.;](?:\s+|$)|,? (?:and )?then |,? and (?=press|click|type)|, (?=press|click|type))/gi;
  return plain
    .replace(breaks, (whole, isBreak) => (isBreak ? "\n" : whole))
    .split("\n")
    .map((sentence) => sentence.replace(/^\s*(?:\d+\)?|[-*]|(?:first|then|next|finally),?)(?:\s+|$)/i, "").trim())
    .filter(Boolean);
}

function describe(phrase: string): Description {
  const [own = "", neighbour = ""] = phrase.split(/\b(?:beside|next to|near|for|of|in)\b(?=[^"]*"[^"]*"[^"]*$)/i);
  const quoted = (text: string) => /"([^"]*)"/.exec(text)?.[1];
  return {
    role: ROLE.exec(own.replace(/"[^"]*"/, ""))?.[1]?.toLowerCase(),
    name: quoted(own),
    beside: quoted(neighbour),
  };
}

function checkbox(phrase: string): Description {
  return { ...describe(phrase), role: "checkbox" };
}

function scroll(direction: string, container: string): Reading {
  const name = /"(.*)"/.exec(container)?.[1];
  if (name && !direction) return call("find", { text: name });
  return call("scroll", { direction: direction.toLowerCase() || "down" }, name ? { ref: { name } } : {});
}
