/** Reads what other agents' calls set out to do to a page. They have many words for the same few things. */
import * as z from "zod";
import { parseJson } from "../../analysis/digest.ts";
import { actionsOf } from "../../analysis/steps/action.ts";
import { purposeOf, spelledOut } from "../../analysis/steps/purpose.ts";
import type { Reply, Tool, ToolCall } from "../../trace/message.ts";
import { isObject } from "../../wire/json.ts";
import { destinationIn, type Pointer, pointerIn, startsAtCursor } from "./pointers.ts";

export type Intent =
  | { to: "click"; at?: Pointer; clicks: number; button: "left" | "right" | "middle"; holding: string[] }
  | { to: "type"; at?: Pointer; text: string; submit: boolean; clear: boolean }
  | { to: "select"; at?: Pointer; options: string[] }
  | { to: "check"; at?: Pointer; checked: boolean }
  | { to: "press"; at?: Pointer; key: string; times: number }
  /** In pages, or else in pixels. */
  | { to: "scroll"; at?: Pointer; across: number; down: number; inPages: boolean }
  /** To a share of the way down an element, or with none until the element is in view. */
  | { to: "scroll to"; at?: Pointer; share?: number }
  | { to: "drag"; at?: Pointer; onto?: Pointer }
  | { to: "script"; at?: Pointer; code: string }
  | { to: "navigate"; url: string; inNewTab: boolean }
  | { to: "tab"; tab?: string | number; close: boolean }
  | { to: "dialog"; accept: boolean; text?: string }
  | { to: "resize"; width: number; height: number }
  | { to: "find"; text: string }
  | { to: "wait"; seconds: number }
  | { to: "back" | "forward" | "reload" }
  /** It may have changed the page, and cannot be redone. */
  | { to: "refuse"; why: string };

const loose = <Type extends z.ZodType>(type: Type) => type.optional().catch(undefined);
const [text, number, flag] = [loose(z.string()), loose(z.coerce.number()), loose(z.boolean())];
const texts = loose(z.union([z.string().transform((one) => [one]), z.array(z.coerce.string())]));

/** Every argument that any vocabulary has. One of another type is as good as absent. */
const Args = z.object({
  ...{ text, value: loose(z.coerce.string()), option: text, url: text, promptText: text },
  ...{ code: text, function: text, script: text, expression: text, values: texts, arguments: texts },
  ...{ key: text, keys: texts, modifiers: texts, repeat: number, button: text },
  ...{ direction: text, scroll_direction: text, scroll_amount: number, amount: number, magnitude: number },
  ...{
    pages: number,
    num_pages: number,
    scroll_x: number,
    scroll_y: number,
    deltaX: number,
    deltaY: number,
    down: flag,
  },
  ...{ seconds: number, time: number, duration: number, ms: number, width: number, height: number },
  ...{ tab_id: text, page_id: number, index: number, number, close: flag, new_tab: flag, accept: flag },
  ...{ submit: flag, press_enter: flag, clear: flag, clear_before_typing: flag },
  ...{ double: flag, doubleClick: flag, clickCount: number },
});
type Args = z.infer<typeof Args> & { at?: Pointer; onto?: Pointer };

const MODIFIER = /^(?:shift|ctrl|control|alt|meta|cmd|super|ControlOrMeta)$/i;

const click =
  (times: number, side?: string) =>
  (args: Args): Intent => {
    const named = side ?? args.button ?? args.arguments?.[0];
    if (named === "back" || named === "forward") return { to: named };
    const button = named === "right" ? named : named === "middle" || named === "wheel" ? "middle" : "left";
    // Anthropic's tool has the keys to hold in `text`.
    const keys = (args.modifiers ?? args.keys ?? [args.text ?? ""]).flatMap((chord) => chord.split("+"));
    const clicks = args.double || args.doubleClick ? 2 : (args.clickCount ?? times);
    return { to: "click", at: args.at, clicks, button, holding: keys.filter((key) => MODIFIER.test(key)) };
  };
const said = (args: Args) => args.text ?? args.value ?? args.option ?? args.values?.[0] ?? args.arguments?.[0] ?? "";
const go = (args: Args, inNewTab = false): Intent => {
  const url = args.url ?? said(args);
  return url === "back" || url === "forward" || url === "reload" ? { to: url } : { to: "navigate", url, inNewTab };
};
const script = (args: Args): Intent => ({
  to: "script",
  at: args.at,
  code: args.code ?? args.function ?? args.script ?? args.expression ?? said(args),
});
const tab = (args: Args, close: boolean): Intent => ({
  to: "tab",
  tab: args.tab_id ?? args.page_id ?? args.index ?? (args.number === undefined ? undefined : args.number - 1),
  close,
});
const refuse = (why: string) => (): Intent => ({ to: "refuse", why });

// One notch of a mouse wheel.
const NOTCH = 100;

function scroll(
  args: Args,
  way = args.direction ?? args.scroll_direction ?? (args.down === false ? "up" : "down"),
): Intent {
  const { scroll_x: across = args.deltaX, scroll_y: down = args.deltaY } = args;
  // To browser-use, element 0 is the page.
  const at = args.index === 0 ? undefined : args.at;
  if (across || down) return { to: "scroll", at, across: across ?? 0, down: down ?? 0, inPages: false };
  if (args.arguments?.[0]?.endsWith("%")) return scrollTo(args);
  const pixels = args.amount ?? (args.scroll_amount && args.scroll_amount * NOTCH);
  const pages = args.pages ?? args.num_pages ?? (args.magnitude ?? (/top|bottom/.test(way) ? 1e6 : 1000)) / 1000;
  const distance = (pixels ?? pages) * (/up|left|top/.test(way) ? -1 : 1);
  const isAcross = /left|right/.test(way);
  return { to: "scroll", at, across: isAcross ? distance : 0, down: isAcross ? 0 : distance, inPages: !pixels };
}

function scrollTo(args: Args): Intent {
  const percent = Number.parseFloat(said(args));
  return { to: "scroll to", at: args.at, share: Number.isNaN(percent) ? undefined : percent / 100 };
}

function type(args: Args, clears = true): Intent {
  const submit = args.submit ?? args.press_enter ?? false;
  const clear = args.clear ?? args.clear_before_typing ?? clears;
  return { to: "type", at: args.at, text: said(args), submit, clear };
}

/**
 * The names of browser-use, Playwright MCP, Stagehand, the computer-use tools of Anthropic, OpenAI and Google, and
 * most home-made agents: in plain words, and without a prefix such as `browser_`.
 */
const VERBS: [names: string, read: (args: Args) => Intent | undefined][] = [
  ["click,click element,click element by index,left click,click at,tap,mouse click xy", click(1)],
  ["double click,dblclick", click(2)],
  ["triple click", click(3)],
  ["right click", click(1, "right")],
  ["middle click", click(1, "middle")],
  ["hover,hover at,move,mouse move,mouse move xy", click(0)],
  ["input,input text,fill,type text,type text at,enter text,form input", type],
  // Stagehand's adds to what the field holds.
  ["type", (args) => type(args, !args.arguments)],
  ["press sequentially", (args) => type(args, false)],
  [
    "select,select option,select dropdown,select dropdown option,select option from dropdown",
    (args) => ({ to: "select", at: args.at, options: args.values ?? [said(args)] }),
  ],
  ["check", ({ at, value }) => at && { to: "check", at, checked: value !== "false" }],
  ["uncheck", ({ at }) => ({ to: "check", at, checked: false })],
  [
    "press,press key,send keys,key,keys,keypress,key combination,hotkey",
    (args) => ({
      to: "press",
      at: args.at,
      key: args.key ?? args.keys?.join("+") ?? said(args),
      times: args.repeat ?? 1,
    }),
  ],
  ["scroll,scroll down,scroll at,scroll document,next chunk,mouse wheel", (args) => scroll(args)],
  ["scroll up,prev chunk", (args) => scroll(args, "up")],
  ["scroll to,scroll into view", scrollTo],
  ["find text,scroll to text", (args) => ({ to: "find", text: said(args) })],
  ["drag,left click drag,drag and drop,drag drop,mouse drag xy", ({ at, onto }) => ({ to: "drag", at, onto })],
  ["navigate,goto,go to,go to url,open url,visit", (args) => go(args, args.new_tab)],
  ["open tab,new tab,tabs new", (args) => go(args, true)],
  ["back,go back,navigate back,navback", () => ({ to: "back" })],
  ["forward,go forward,navigate forward", () => ({ to: "forward" })],
  ["reload,refresh", () => ({ to: "reload" })],
  ["switch,switch tab,tabs select,tab", (args) => tab(args, args.close ?? false)],
  ["close tab,tabs close", (args) => tab(args, true)],
  ["close", (args) => (args.tab_id ? tab(args, true) : undefined)],
  [
    "dialog,handle dialog",
    ({ accept = true, promptText, text }) => ({ to: "dialog", accept, text: promptText ?? text }),
  ],
  ["resize", ({ width, height }) => (width && height ? { to: "resize", width, height } : undefined)],
  [
    "wait,wait for,wait 5 seconds",
    ({ seconds, time, duration, ms }) => ({ to: "wait", seconds: seconds ?? time ?? duration ?? (ms ?? 1000) / 1000 }),
  ],
  ["evaluate,eval,evaluate script,execute script", script],
  [
    "mouse down,mouse up,left mouse down,left mouse up,key down,key up,keydown,keyup,hold key",
    refuse("it holds a key or a button down, which is not redone"),
  ],
  ["run code,run code unsafe", refuse("it runs code outside the page, which a trace may never do")],
  ["upload,upload file,file upload,drop", refuse("it uploads a file, and a trace may not choose one")],
  ["search google", refuse("it searches the web, outside the app")],
  // Stagehand's agent hands these to a second model call, whose reply names the element.
  ["act,dropdown options,tabs list,cursor position", () => undefined],
];

const READERS = new Map(VERBS.flatMap(([names, read]) => names.split(",").map((name) => [name, read] as const)));
const PREFIX = /^(?:mcp .*?(?=browser )|\w+ (?=browser ))?(?:(?:browser|playwright|puppeteer|page) )*/;

/** For each call of a reply, what it does to the page. A read, or a call that has nothing to do with it, does nothing. */
export function intentsOf(reply: Reply, model = "", tools?: Tool[]): Intent[][] {
  // Gemini's built-in tool counts in thousandths, under names such as `click` that an agent's own may use for pixels.
  const isGoogles = (call: ToolCall) =>
    /gemini/i.test(model) && tools?.every(({ name }) => name !== call.name) === true;
  const written = parseJson(reply.text.trim());
  const calls =
    reply.toolCalls.length > 0
      ? reply.toolCalls
      : written
        ? [{ name: "", args: written }]
        : actionsOf(reply).map(({ call }) => call);
  return calls.map((call) =>
    unwrap(call).flatMap((each) => intentOf(each, reply.toolCalls.length > 0 && isGoogles(call)) ?? []),
  );
}

/** Some tools take the verb as an argument, and some replies hold a list of actions, or of a form's fields. */
function unwrap(call: ToolCall): ToolCall[] {
  const { name, args } = call;
  const verb = verbOf(name);
  if (typeof args === "string") return [{ name, args: /click|hover/.test(verb) ? { selector: args } : { text: args } }];
  if (!isObject(args)) return [call];
  if (verb === "fill form")
    return [args.fields]
      .flat()
      .filter(isObject)
      .filter((field) => pointerIn(field))
      .map(fieldAsCall);
  if (verb === "tabs") return [{ name: `tabs ${args.action}`, args }];
  if (READERS.has(verb)) return [call];
  const inner = args.actions ?? args.action ?? args.method ?? args.type ?? args.name ?? args.tool;
  if (typeof inner === "string")
    return READERS.has(verbOf(inner)) || name === "" || verb === "computer"
      ? [{ ...call, name: inner, args: isObject(args.args) ? args.args : args }]
      : [call];
  const parts = [inner].flat().filter(isObject);
  if (parts.length > 0) return parts.flatMap((part) => unwrap({ name: "", args: part }));
  // browser-use's `{"click": {"index": 7}}`.
  const [only, other] = Object.entries(args).filter(([, value]) => value !== null);
  return name === "" && only && !other && isObject(only[1]) ? [{ name: only[0], args: only[1] }] : [call];
}

function fieldAsCall(field: Record<string, unknown>): ToolCall {
  const name = /checkbox|radio/.test(String(field.type)) ? "check" : field.type === "combobox" ? "select" : "type";
  return { name, args: field };
}

function verbOf(name: string): string {
  return spelledOut(name).trim().replace(PREFIX, "");
}

function intentOf(call: ToolCall, isGoogles: boolean): Intent | undefined {
  const { name, args, target, attributes = {} } = call;
  const given = isObject(args) ? args : {};
  const verb = verbOf(name);
  const perMille = isGoogles || /^(?:\w+ )+at$/.test(verb) || "destination_x" in given;
  const [, label, path] = /^\S*(?: (".*"))? at (\S+)$/s.exec(target ?? "") ?? [];
  const at: Pointer | undefined = path
    ? { by: "path", path, name: label && JSON.parse(label), attributes }
    : startsAtCursor(verb, given)
      ? { by: "cursor" }
      : pointerIn(given, perMille);
  const read =
    READERS.get(verb === "search" && "engine" in given ? "search google" : verb) ??
    (/\b(?:js|javascript)\b/.test(verb) && purposeOf(call) !== "read" ? script : undefined);
  if (read) return read({ ...Args.parse(given), at, onto: destinationIn(given, perMille) });
  const purpose = purposeOf(call);
  const mayAct = purpose === "steer" || (purpose !== "read" && at !== undefined && at.by !== "handle");
  return mayAct ? { to: "refuse", why: `${name} is no action that Turnscope knows` } : undefined;
}
