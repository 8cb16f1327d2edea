/** Asks a page about itself in the terms that other agents' logs use: selectors, outlines and screenshots. */
import type { Browser, Page } from "playwright";
import { ignore } from "./errors.ts";

export type Size = { width: number; height: number };

/** A picture's own size, and a coarse grid of its greys. */
export type Thumbnail = { size: Size; greys: number[] };

/** One node, even once the page has put another in its place. */
export type Held = { isGone(): Promise<boolean>; click(): Promise<void> };

export type Inspector = {
  /** The paths of the visible elements that a Playwright selector matches, such as `html/body/div[2]/a`. */
  pathsOf(selector: string): Promise<string[]>;
  /** Playwright's outline of roles and names. `aria-ref=e5` then selects one of its elements. */
  outline(): Promise<string>;
  hold(path: string): Promise<Held | undefined>;
  /** All the text in the document, shown or not. */
  text(): Promise<string>;
  resize(size: Size): Promise<void>;
  thumbnail(picture: Buffer): Promise<Thumbnail | undefined>;
};

const MOST_MATCHES = 20;

export function createInspector(browser: Browser, current: () => Page): Inspector {
  let scratch: Promise<Page> | undefined;

  /** Pictures are decoded in a page of their own, where the app cannot see them. */
  async function thumbnail(picture: Buffer) {
    scratch ??= browser.newPage();
    return (await scratch).evaluate(thumbnailOf, picture.toString("base64")).catch(() => undefined);
  }

  return {
    async pathsOf(selector) {
      const all = current().locator(selector);
      // Playwright does not count a checkbox that is hidden behind its label as visible.
      const matches = (await all.count()) > 1 ? all.filter({ visible: true }) : all;
      return Promise.all((await matches.all()).slice(0, MOST_MATCHES).map((match) => match.evaluate(pathOf)));
    },
    outline: () => current().ariaSnapshot({ mode: "ai" }),
    async hold(path) {
      const node = await current()
        .$(`xpath=/${path.replace(/^\//, "")}`)
        .catch(ignore);
      if (!node) return undefined;
      return {
        isGone: () => node.evaluate(({ isConnected }) => !isConnected).catch(() => true),
        click: () => node.evaluate((element) => (element as HTMLElement).click()).catch(ignore),
      };
    },
    text: () => current().evaluate(allText),
    resize: (size) => current().setViewportSize(size),
    thumbnail,
  };
}

/** Runs in the page. */
function allText(): string {
  const texts = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  let all = "";
  while (texts.nextNode())
    if (!texts.currentNode.parentElement?.matches("script, style")) all += texts.currentNode.nodeValue;
  return all;
}

/** Runs in the page. It counts siblings as a snapshot holds them. */
function pathOf(start: Element): string {
  const steps: string[] = [];
  for (let at: Element | null = start; at; at = at.parentElement ?? (at.getRootNode() as ShadowRoot).host ?? null) {
    const { localName } = at;
    const alike = [...(at.parentNode?.children ?? [])].filter(
      (each) => each.localName === localName && !each.matches("input[type=hidden i]"),
    );
    steps.unshift(`${localName.toLowerCase()}[${alike.indexOf(at) + 1}]`);
  }
  return steps.join("/");
}

/** Runs in the page. So coarse a grid is the same whatever the fonts. */
async function thumbnailOf(base64: string): Promise<Thumbnail> {
  const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (each) => each.charCodeAt(0))]));
  const small = await createImageBitmap(picture, { resizeWidth: 48, resizeHeight: 32, resizeQuality: "high" });
  const canvas = new OffscreenCanvas(48, 32).getContext("2d");
  canvas?.drawImage(small, 0, 0);
  const greens = [...(canvas?.getImageData(0, 0, 48, 32).data ?? [])].filter((_, at) => at % 4 === 1);
  return { size: { width: picture.width, height: picture.height }, greys: greens };
}
