/** Runs in the page, as source text: it can use nothing from outside itself. */
import type { Cause } from "../../page/evidence.ts";
import type { Origin, Tracer } from "./causes.ts";
import type { Ledger } from "./marks.ts";

export type Fact = [node: Node, property: string, value: string];

export type Sensors = {
  /** Some events do not leave the shadow root that they start in. */
  listenTo(root: ShadowRoot): void;
  /** Looks for changes that no event or mutation announces. */
  poll(roots: ParentNode[]): void;
  facts(roots: ParentNode[]): Fact[];
};

/** Senses the state that is neither in the document nor in its styles: pixels, scrolling, playback, selection. */
export function installSensors(tracer: Tracer, ledger: Ledger): Sensors {
  const THUMBNAIL = 256;
  const MOST_HIGHLIGHTS = 200;
  const SMOOTH_SCROLL_MS = 700;
  const pixels = new WeakMap<Element, string>();
  const painters = new WeakMap<object, Origin>();
  const scrollers = new Set<Element>();
  const scrolledBy = new WeakMap<Element, Origin & { at: number }>();
  const offsetsAtPress = new WeakMap<Element, string>();

  const all = <T extends Element>(roots: ParentNode[], selector: string) =>
    roots.flatMap((root) => [...root.querySelectorAll<T>(selector)]);
  const offsetOf = ({ scrollTop, scrollLeft }: Element) => `${scrollTop} ${scrollLeft}`;

  function onDraw({ canvas }: CanvasRenderingContext2D): void {
    if (painters.get(canvas)?.kind !== "action") painters.set(canvas, tracer.current());
  }
  const DRAWING =
    "fill stroke fillRect strokeRect clearRect fillText drawImage putImageData clear drawArrays drawElements";
  for (const kind of [CanvasRenderingContext2D, window.WebGLRenderingContext, window.WebGL2RenderingContext]) {
    tracer.spy(kind?.prototype, DRAWING.split(" "), onDraw);
  }
  // WebGL throws its picture away once it is shown, unless it is asked not to.
  tracer.spy(HTMLCanvasElement.prototype, ["getContext"], (_canvas, args) => {
    if (String(args[0]).includes("webgl")) args[1] = { ...(args[1] as object), preserveDrawingBuffer: true };
  });

  function hashPixels(canvas: HTMLCanvasElement): string {
    const [width, height] = [Math.min(canvas.width, THUMBNAIL), Math.min(canvas.height, THUMBNAIL)];
    try {
      const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
      if (!context) return "";
      context.imageSmoothingQuality = "medium";
      context.drawImage(canvas, 0, 0, width, height);
      const data = new Uint32Array(context.getImageData(0, 0, width, height).data.buffer);
      return (data.reduce((hash, pixel) => Math.imul(hash ^ pixel ^ (hash >>> 15), 0x01000193), 1) >>> 0).toString(36);
    } catch {
      // It is empty, or holds an image from another origin. Then a drawing by the action is all there is to go on.
      return painters.get(canvas)?.kind === "action" ? String(ledger.revision()) : (pixels.get(canvas) ?? "");
    }
  }

  tracer.spy(Element.prototype, ["scrollTop", "scrollLeft", "scrollTo", "scrollBy", "scroll"], (element: Element) => {
    scrolledBy.set(element, { ...tracer.current(), at: performance.now() });
    // The event comes a frame later, and a snapshot may be taken in between.
    if (scrollsItself(element)) blameScroll(element, "noise");
  });

  function scrollsItself(element: Element): boolean {
    const last = scrolledBy.get(element);
    if (!last || performance.now() - last.at > SMOOTH_SCROLL_MS) return false;
    return last.kind === "background" || (last.kind === "unknown" && last.epoch < tracer.current().epoch);
  }

  /** Only the latest word on a scroll position stands, since each scroll undoes the one before. */
  function blameScroll(element: Element, cause: Cause): void {
    ledger.marks.get(element)?.delete("@scroll");
    if (cause === "action") ledger.record(element, "@scroll", undefined, { ...tracer.current(), kind: cause });
    else ledger.put(element, "@scroll", { cause });
  }

  function onScroll({ target }: Event): void {
    const element = target instanceof Element ? target : document.documentElement;
    // A line of text slides in its field as it is typed, and the view has the whole value anyway.
    if (element instanceof HTMLInputElement) return;
    if (target === element) scrollers.add(element);
    if (offsetsAtPress.get(element) === offsetOf(element)) return;
    blameScroll(element, scrollsItself(element) ? "noise" : "action");
  }
  const onToggle = ({ target }: Event) => ledger.record(target as Node, "@popover-open");
  tracer.on("scroll", onScroll);
  tracer.on("beforetoggle", onToggle);

  // Automation scrolls its target into view before it presses it, and that is no effect of the press.
  tracer.on("pointerdown", (event) => {
    for (const element of event.composedPath().filter((target) => target instanceof Element)) {
      offsetsAtPress.set(element, offsetOf(element));
      blameScroll(element, "background");
    }
  });
  for (const element of all([document], "body *")) if (offsetOf(element) !== "0 0") scrollers.add(element);

  function scrollOf({ scrollTop, scrollLeft, scrollHeight, clientHeight }: Element): string {
    const across = scrollLeft ? `, ${Math.round(scrollLeft)} across` : "";
    return `${Math.round(scrollTop)} of ${scrollHeight - clientHeight} px${across}`;
  }

  function focusFacts(roots: ParentNode[]): Fact[] {
    const focused = roots.map((root) => (root as Document).activeElement).findLast(Boolean);
    if (!focused || focused === document.body) return selectionFacts();
    const { selectionStart: start, selectionEnd: end } = focused as HTMLInputElement;
    const selection: Fact[] = start === undefined ? selectionFacts() : [];
    if (start !== end) selection.push([focused, "selection", `characters ${start} to ${end}`]);
    return [[focused, "focus", ""], ...selection];
  }

  function selectionFacts(): Fact[] {
    const selection = getSelection();
    if (!selection || selection.isCollapsed) return [];
    const holder = selection.getRangeAt(0).commonAncestorContainer;
    const element = holder instanceof Element ? holder : holder.parentNode;
    const before = new Range();
    before.setStart(element ?? holder, 0);
    before.setEnd(selection.getRangeAt(0).startContainer, selection.getRangeAt(0).startOffset);
    const start = String(before).length;
    return element ? [[element, "selection", `characters ${start} to ${start + String(selection).length}`]] : [];
  }

  /** Editors and in-page searches mark text this way, with no change to the document. */
  function highlightFacts(): Fact[] {
    const marked = [...(CSS.highlights?.values() ?? [])]
      .flatMap((highlight) => [...highlight])
      .slice(0, MOST_HIGHLIGHTS);
    return marked.flatMap(({ startContainer: { parentElement }, startOffset, endOffset }): Fact[] =>
      parentElement ? [[parentElement, "highlighted", `characters ${startOffset} to ${endOffset}`]] : [],
    );
  }

  return {
    listenTo(root) {
      root.addEventListener("scroll", onScroll, { capture: true, passive: true });
      root.addEventListener("beforetoggle", onToggle, true);
    },
    poll(roots) {
      for (const canvas of all<HTMLCanvasElement>(roots, "canvas").filter((each) => each.checkVisibility())) {
        const [before, after] = [pixels.get(canvas), hashPixels(canvas)];
        const painter = painters.get(canvas);
        const origin =
          painter && painter.epoch < tracer.current().epoch ? { ...painter, kind: "background" as const } : painter;
        if (before !== undefined && before !== after) ledger.record(canvas, "@pixels", undefined, origin);
        pixels.set(canvas, after);
        painters.delete(canvas);
      }
    },
    facts(roots) {
      for (const element of scrollers) if (!element.isConnected) scrollers.delete(element);
      const fact = <T extends Element>(selector: string, property: string, read: (element: T) => unknown) =>
        all<T>(roots, selector).map((element): Fact => [element, property, String(read(element))]);
      return [
        ...[...scrollers].map((element): Fact => [element, "scroll", scrollOf(element)]),
        ...fact("canvas", "pixels", (canvas) => pixels.get(canvas) ?? ""),
        ...fact("input[type=checkbox]:indeterminate", "checked", () => "mixed"),
        ...fact(":popover-open", "popover-open", () => true),
        ...fact<HTMLMediaElement>("video, audio", "paused", ({ paused }) => paused),
        ...fact<HTMLMediaElement>("video, audio", "muted", ({ muted }) => muted),
        ...highlightFacts(),
        ...focusFacts(roots),
      ];
    },
  };
}
