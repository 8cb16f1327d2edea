/** Does to the live page what one logged action did. */
import type { Gesture, Spot } from "../../browser/act/gestures.ts";
import type { Session } from "../../browser/session.ts";
import type { PageAction } from "../../page/actions.ts";
import { UNCHANGED } from "../../page/effect.ts";
import { NOTHING_TO_SCROLL, whyUnchanged } from "../../page/reasons.ts";
import { isNotice, isTextField } from "../../page/roles.ts";
import type { PageElement, Snapshot } from "../../page/snapshot.ts";
import { describeIn, elementsOf, overlaps, pathTo } from "../../page/tree.ts";
import type { Effect } from "../../trace/events.ts";
import { REDACTED } from "../../trace/redact.ts";
import type { Addresses } from "./addresses.ts";
import { locate, otherState, rowToHover, type Scene, Stop } from "./locate.ts";
import type { Pointer } from "./pointers.ts";
import { indexOfTab, type LoggedTab } from "./tabs.ts";
import type { Intent } from "./vocabulary.ts";

export type Performer = Scene & {
  session: Session;
  addresses: Addresses;
  allowScripts: boolean;
  /** The names of the secrets that the user gave. */
  secrets: string[];
  /** The open tabs, as the log last listed them. */
  tabs: LoggedTab[];
  /** Nothing has been done since the model was shown the page. */
  isFirst: boolean;
  /** Where the last action left the pointer. */
  cursor?: Spot;
  /** The log's next page is not this one, so the action reached its element then, whatever covered it. */
  didLand: boolean;
};

/** `target` names the element as a person would. */
export type Performed = { effects: Effect[]; target?: string; cursor?: Spot };

// The page is let settle anyway, so the agent's own patience is not needed in full.
const LONGEST_WAIT_SECONDS = 3;
const MOST_PRESSES = 100;

/** Throws a `Stop` when it cannot be done as it was then. */
export async function perform(intent: Intent, given: Performer): Promise<Performed> {
  const aim = "at" in intent ? intent.at : undefined;
  // The agent's pointer happened to rest on the row, which showed its buttons.
  const row = rowToHover(aim, given.page);
  if (row) await given.session.act({ name: "hover", args: { ref: row.ref } });
  const performer = row ? { ...given, page: await given.session.snapshot() } : given;
  const { session, page } = performer;
  const spotOf = (pointer: Pointer | undefined) => pointer && spotAt(pointer, performer);
  const at = await spotOf(aim);
  const onto = await spotOf("onto" in intent ? intent.onto : undefined);
  const element = typeof at === "string" ? pathTo(page.root, at).at(-1) : at && elementAt(page, at.x, at.y);
  // What happens to lie under a wheel is not what was scrolled.
  const isAimed = intent.to !== "scroll" || typeof at === "string";
  const target = element && isAimed ? describeIn(page.root, element) : undefined;
  const mismatch = performer.isFirst && element && otherState(aim, element);
  if (mismatch) throw new Stop(`the page is not the one in the log: ${target} ${mismatch}`);
  const effects: Effect[] = [];
  for (const deed of await deedsFor(intent, { at, onto, element }, performer)) {
    let { text, isError, effect } = await session.act(deed);
    const cover = / is covered by \[\w+\] (.*), so the pointer/.exec(text)?.[1];
    const isUnreachable =
      isError && intent.to === "click" && typeof at === "string" && (cover || /is not visible/.test(text));
    // Agents fall back on a click by script when the pointer cannot get there.
    if (isUnreachable && (performer.didLand || hasNoSize(page, at)))
      ({ text, isError, effect } = await session.act({ name: "force", ref: at }));
    const lock = /is (?:disabled|read-only)(?=\.$)/.exec(text)?.[0];
    const obstacle = isError && (cover ? `it is covered by ${cover}` : lock && `it ${lock}`);
    const blocked = isError ? /"(http[^"]*)" was blocked/.exec(text)?.[1] : undefined;
    if (blocked) throw leaving(blocked);
    if (isError && !obstacle) throw new Stop(text.replace(/\.$/, "").replace(/^The(?=re | )/, "the"));
    const asClick =
      element && intent.to === "click" ? whyUnchanged({ name: "click", args: { ref: element.ref } }, page) : undefined;
    const reason = obstacle || effect.reason || (intent.to.startsWith("scroll") ? NOTHING_TO_SCROLL : asClick);
    const isIdle = !effect.changed || (element && isOnlyToastLeaving(effect, pathTo(page.root, element.ref)));
    effects.push(isIdle ? { ...effect, ...UNCHANGED, reason } : effect);
  }
  const reason = intent.to === "navigate" ? "the page was there already" : undefined;
  return { effects: effects.length > 0 ? effects : [{ ...UNCHANGED, reason }], target, cursor: onto ?? at };
}

function leaving(url: string): Stop {
  const host = /^https?:/.test(url) && URL.canParse(url) ? new URL(url).host : undefined;
  return new Stop(
    `it goes to ${url.slice(0, 200)}, outside the app${host ? `. To allow that, give --allow-host ${host}` : ""}`,
  );
}

/** It is in something that shows, and has no area of its own to point at. */
function hasNoSize({ root }: Snapshot, ref: string): boolean {
  const [parent, element] = pathTo(root, ref).slice(-2);
  return Boolean(parent && element && !parent.hidden && element.box[2] * element.box[3] === 0);
}

/** We are quicker than the agent was, so an earlier action's message may run out during this one. */
function isOnlyToastLeaving({ changes }: Effect, target: PageElement[]): boolean {
  // With no edit of its own to show it, a pseudo-element is the pointer's tooltip.
  const rest = changes.filter(({ element }) => !element.startsWith("::"));
  return (
    rest.some(({ attribute }) => /^(?:removed|hidden)$/.test(attribute)) &&
    rest.every((change) => change.isNotice && !/^(?:added|shown|text)$/.test(change.attribute)) &&
    !target.some(({ attributes, role = "" }) => isNotice({ ...attributes, role }))
  );
}

async function spotAt(pointer: Pointer, scene: Performer): Promise<Spot | undefined> {
  if (pointer.by === "cursor") return scene.cursor;
  if (pointer.by !== "point") return (await locate(pointer, scene)).ref;
  const { width, height } = scene.page.viewport;
  const [x, y] = pointer.perMille ? [(pointer.x * width) / 1000, (pointer.y * height) / 1000] : [pointer.x, pointer.y];
  if (x > width || y > height)
    throw new Stop(`the point ${x}, ${y} is outside the window; give its size with --viewport`);
  return { x, y };
}

function elementAt({ root }: Snapshot, x: number, y: number): PageElement | undefined {
  const under = elementsOf(root).filter(
    ({ hidden, box, tag }) => !hidden && !tag.startsWith("::") && overlaps(box, [x, y, 1, 1]),
  );
  return under.at(-1);
}

type Aim = { at?: Spot; onto?: Spot; element?: PageElement };

async function deedsFor(
  intent: Intent,
  { at, onto, element }: Aim,
  performer: Performer,
): Promise<(PageAction | Gesture)[]> {
  const { page, addresses, inspector } = performer;
  const ref = typeof at === "string" ? at : undefined;
  const need = <Value>(value: Value | undefined): Value => {
    if (value === undefined) throw new Stop(`the log does not say what to ${intent.to} on`);
    return value;
  };
  switch (intent.to) {
    case "click": {
      const { button, clicks, holding } = intent;
      return [
        ref && button === "left" && clicks === 1 && holding.length === 0
          ? { name: "click", args: { ref } }
          : { name: "point", at: need(at), button, clicks, holding },
      ];
    }
    case "type": {
      const { submit, clear } = intent;
      const text = withSecrets(intent.text, performer.secrets);
      // browser-use clicks what is no field, and types at whatever then has the focus.
      const isField =
        element &&
        elementsOf(element).some(
          (each) => isTextField(each) || each.role === "slider" || /^(?:label|select|input)$/.test(each.tag),
        );
      if (ref && isField)
        return [
          { name: "type", args: { ref, text: clear ? text : (element?.properties?.value ?? "") + text, submit } },
        ];
      const focus: Gesture[] = at ? [{ name: "point", at, button: "left", clicks: clear && !ref ? 3 : 1 }] : [];
      return [...focus, { name: "write", text: submit ? `${text}\n` : text }];
    }
    case "select":
      return intent.options.map((option) => ({ name: "select", args: { ref: need(ref), option } }));
    case "check": {
      const isChecked = (element?.properties?.checked ?? element?.attributes["aria-checked"]) === "true";
      return isChecked === intent.checked ? [] : [{ name: "click", args: { ref: need(ref) } }];
    }
    case "press": {
      // browser-use takes several keys, or plain words, where the others take one key.
      const keys = intent.key.length > 1 ? intent.key.trim().split(/\s+/) : [intent.key];
      return keys.every((key) => KEY.test(key))
        ? keys.map((key) => ({
            name: "press",
            args: {
              key: key.replace(/(?<=page)_|(?<=[a-z])-(?=\w)/gi, (joint) => (joint === "-" ? "+" : "")),
              ref,
              times: Math.min(intent.times, MOST_PRESSES),
            },
          }))
        : [{ name: "write", text: withSecrets(intent.key, performer.secrets) }];
    }
    case "scroll": {
      const { width, height } = intent.inPages ? page.viewport : { width: 1, height: 1 };
      return [{ name: "wheel", at, across: intent.across * width, down: intent.down * height }];
    }
    case "scroll to":
      return [{ name: "slide", ref: need(ref), share: intent.share }];
    case "drag":
      return [
        ref && typeof onto === "string"
          ? { name: "drag", args: { ref, to: onto } }
          : { name: "stroke", from: need(at), to: need(onto) },
      ];
    case "script":
      if (!performer.allowScripts)
        throw new Stop("it runs a script from the log. If you trust that, give --allow-scripts");
      return [{ name: "script", code: intent.code, ref }];
    case "navigate": {
      const opening: Gesture[] = intent.inNewTab ? [{ name: "open" }] : [];
      if (intent.inNewTab && /^(?:about:blank)?$/.test(intent.url)) return opening;
      const url = addresses.map(intent.url);
      // From the address bar, this neither loads the page nor adds to its history.
      if (!intent.inNewTab && url === page.url && url.includes("#")) return [];
      if (addresses.isAllowed(url)) return [...opening, { name: "navigate", args: { url } }];
      throw leaving(url);
    }
    case "tab": {
      const { tab = page.tabs?.findIndex(({ active }) => active) ?? 0, close } = intent;
      const listed = performer.tabs.find(({ id }) => id === String(intent.tab));
      const index = (listed && indexOfTab(listed, performer.tabs, page, addresses)) ?? tab;
      if (typeof index === "string") throw new Stop(`the log's tab ${tab} is not open`);
      return [{ name: "tab", args: { number: index + 1, close } }];
    }
    case "dialog":
      return page.dialog ? [{ name: "dialog", args: { accept: intent.accept, text: intent.text } }] : [];
    case "resize":
      await inspector.resize({ width: intent.width, height: intent.height });
      return [];
    case "find":
      return [{ name: "find", args: { text: intent.text } }];
    case "wait":
      return [{ name: "wait", args: { seconds: Math.min(intent.seconds, LONGEST_WAIT_SECONDS) } }];
    case "refuse":
      throw new Stop(intent.why);
    default:
      return [{ name: "travel", way: intent.to }];
  }
}

const KEY =
  /^(?:\w+[+-])*(?:.|enter|return|esc(?:ape)?|tab|space|backspace|del(?:ete)?|home|end|page_?(?:up|down)|(?:arrow)?(?:up|down|left|right)|f\d+|shift|control|alt|meta)$/i;

/** Agents log a secret as a placeholder, each in its own way, and our own traces have it removed. */
function withSecrets(text: string, names: string[]): string {
  if (text.includes(REDACTED)) {
    if (names.length !== 1)
      throw new Stop("what it typed was removed from the log. Name the variable that holds it with --secret");
    return text.replaceAll(REDACTED, `{{${names[0]}}}`);
  }
  return text.replace(/<secret>(\w+)<\/secret>|^%(\w+)%$|\{\{(\w+)\}\}/g, (whole, tagged, framed, braced) => {
    const wanted: string = tagged ?? framed ?? braced;
    const name = names.find((each) => each.toLowerCase() === wanted.toLowerCase());
    // Braces may be a template that the agent really typed.
    if (!name && (!braced || /^[A-Z\d_]+$/.test(braced)))
      throw new Stop(`it types a secret. Set ${wanted.toUpperCase()}, and give --secret ${wanted.toUpperCase()}`);
    return name ? `{{${name}}}` : whole;
  });
}
