/** How each action is done. Preparing one may scroll or throw; only its `run` counts towards the effect. */
import { setTimeout as sleep } from "node:timers/promises";
import { type ActionName, type ArgumentsOf, type PageAction, SCREEN } from "../../page/actions.ts";
import { findText, partsOf } from "../../page/search.ts";
import { quoted } from "../../page/tree.ts";
import { counted } from "../../trace/text.ts";
import { withScheme } from "../fence.ts";
import { select, type, upload } from "./fields.ts";
import { highlight } from "./highlight.ts";
import { callOn, locate, scrollTo } from "./pointer.ts";
import { click, drag, hover } from "./pointing.ts";
import { approach, type Move, type Stage } from "./stage.ts";

type Moves = { [Name in ActionName]: (stage: Stage, args: ArgumentsOf<Name>) => Promise<Move> };

const MOVES: Moves = {
  type,
  select,
  upload,
  click,
  hover,
  drag,
  highlight,

  async press(stage, { key, ref, times = 1 }) {
    const target = ref ? await approach(stage, ref) : undefined;
    async function run(): Promise<void> {
      if (target) await callOn(target, (element) => element.focus());
      for (let pressed = 0; pressed < times; pressed++)
        await stage.page.keyboard.press(key.replace(/[a-z]{2,}/gi, keyName));
    }
    const words = [quoted(key, 40), times > 1 && `${times} times`, target && `on ${target.name}`];
    return { text: `Pressed ${words.filter(Boolean).join(" ")}.`, gesture: "keys", run };
  },

  async scroll({ before }, { direction, ref }) {
    const target = locate(before, ref && ref !== SCREEN ? ref : before.snapshot.root.ref);
    return {
      text: `Scrolled ${direction}${ref ? ` at ${target.name}` : ""}.`,
      run: () => callOn(target, scrollAround, direction),
    };
  },

  async navigate({ page, fence, tabs }, { url: given }) {
    const address = /^[^/]*\.html?(?:[?#]|$)/.test(given) ? given : withScheme(given.trim());
    const url = URL.canParse(address, page.url()) ? new URL(address, page.url()).href : address;
    const objection = fence(url);
    if (objection) throw new Error(`${quoted(url, 200)} was not opened: ${objection}.`);
    async function run(): Promise<void> {
      const { errorText, isDownload } = await tabs.watched().main.cdp.send("Page.navigate", { url });
      if (errorText && !isDownload && !/ABORTED|RESPONSE_CODE/.test(errorText))
        throw new Error(`${quoted(url, 200)} did not load: ${errorText}.`);
    }
    return { text: `Went to ${quoted(url, 200)}.`, run };
  },

  async back({ tabs, fence }) {
    const { cdp } = tabs.watched().main;
    const { entries, currentIndex } = await cdp.send("Page.getNavigationHistory");
    const entry = entries[currentIndex - 1];
    if (!entry || fence(entry.url)) throw new Error("There is no earlier page in this tab.");
    return { text: "Went back.", run: () => cdp.send("Page.navigateToHistoryEntry", { entryId: entry.id }) };
  },

  async wait(_stage, { seconds = 2 }) {
    return { text: `Waited ${counted(seconds, "second")}.`, gesture: "wait", run: () => sleep(seconds * 1000) };
  },

  async tab({ tabs }, { number, close }) {
    const all = tabs.all();
    const watched = all[number - 1];
    if (!watched) throw new Error(`There is no tab ${number}: ${counted(all.length, "is", "are")} open.`);
    if (!close) return { text: `Switched to tab ${number}.`, run: () => tabs.activate(watched) };
    if (all.length === 1) throw new Error("The only tab cannot be closed.");
    return { text: `Closed tab ${number}.`, run: () => watched.page.close() };
  },

  async dialog({ tabs, secrets }, { accept, text }) {
    const dialog = tabs.openDialog();
    if (!dialog) throw new Error("No dialog is open.");
    const run = () => (accept ? dialog.accept(secrets.reveal(text ?? dialog.defaultValue())) : dialog.dismiss());
    return { text: `${accept ? "Accepted" : "Dismissed"} the dialog.`, run };
  },

  async find({ before }, { text }) {
    const { report, ref } = findText(before.snapshot, text);
    return { text: report, run: async () => ref && scrollTo(locate(before, ref)).catch(() => false) };
  },

  async read({ before }, { part = 1 }) {
    const parts = partsOf(before.snapshot);
    const text = parts[part - 1];
    if (text === undefined) throw new Error(`This page has only ${counted(parts.length, "part")}.`);
    return { text: `Part ${part} of ${parts.length}:\n${text}`, run: async () => {} };
  },

  async look({ before }) {
    const { width, height } = before.snapshot.viewport;
    return { text: `The next request shows the screen, which is ${width}×${height}.`, run: async () => {} };
  },
};

export function prepare(stage: Stage, { name, args }: PageAction): Promise<Move> {
  return (MOVES[name] as (stage: Stage, args: PageAction["args"]) => Promise<Move>)(stage, args);
}

const KEYS =
  "Enter Escape Tab Space Backspace Delete Home End PageUp PageDown ArrowUp ArrowDown ArrowLeft ArrowRight Control Shift Alt Meta";
const KEY_ALIASES: Record<string, string> = {
  return: "enter",
  esc: "escape",
  ctrl: "control",
  cmd: "meta",
  del: "delete",
};

/** Models spell keys as people do: `esc`, `ctrl`, `down`. */
function keyName(word: string): string {
  const wanted = KEY_ALIASES[word.toLowerCase()] ?? word.toLowerCase();
  return KEYS.split(" ").find((key) => [wanted, `arrow${wanted}`].includes(key.toLowerCase())) ?? word;
}

/** Runs in the page. Scrolls the nearest box that can, or in an app whose page does not scroll, the largest. */
function scrollAround(start: HTMLElement, direction: ArgumentsOf<"scroll">["direction"]): void {
  const isAcross = direction === "left" || direction === "right";
  const home = (start as HTMLIFrameElement).contentDocument ?? document;
  const around: Element[] = [];
  for (let at: Element | null = home === document ? start : null; at; ) {
    around.push(at);
    at = at.assignedSlot ?? at.parentElement ?? (at.getRootNode() as ShadowRoot).host ?? null;
  }
  const page = home.scrollingElement ?? home.documentElement;
  const largestFirst = [...home.querySelectorAll("body *")].sort(
    (a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight,
  );
  const box = [...around, page, ...largestFirst].find((each) => {
    const overflows = isAcross ? each.scrollWidth > each.clientWidth + 1 : each.scrollHeight > each.clientHeight + 1;
    return (
      overflows && (each === page || /auto|scroll/.test(getComputedStyle(each)[isAcross ? "overflowX" : "overflowY"]))
    );
  });
  if (!box) return;
  const step =
    { top: box.scrollHeight, bottom: box.scrollHeight }[direction as string] ??
    0.85 * (isAcross ? box.clientWidth : box.clientHeight);
  const distance = /up|left|top/.test(direction) ? -step : step;
  box.scrollBy({ [isAcross ? "left" : "top"]: distance, behavior: "instant" });
}
