/** Runs in the page, as source text: it can use nothing from outside itself. */
import type { Cause } from "../../page/evidence.ts";
import type { Origin, Tracer } from "./causes.ts";

export type Mark = { cause: Cause; doubtedAt?: number; at?: number };

export type Ledger = {
  /** Notes a real change to an aspect of a node, with the text before and after if it has any. */
  record(node: Node, aspect: string, texts?: [string, string], origin?: Origin): Mark;
  put(node: Node, aspect: string, mark: Mark): void;
  marks: Map<Node, Map<string, Mark>>;
  /** Grows with every change that may be the action's. */
  revision(): number;
  hasDoubts(): boolean;
  /** Forgets the marks, except of the latest noise, which may not have been painted yet. */
  clear(keepsAmbient: boolean): void;
};

/**
 * Judges each change. Where the tracer knows the origin, that decides. Where it does not, the node's history does:
 * what kept changing before the action is noise. A change that neither explains is doubted until it has been watched.
 */
export function keepLedger(tracer: Tracer, missesTimers: boolean, isTarget: (node: Node) => boolean): Ledger {
  type History = { ticks: number; at: number; isNumeric: boolean };
  const RANK: Cause[] = ["action", "attention", "background", "noise"];
  const CLOCK = /\d:\d\d/;
  const FAST_TIMER_MS = 500;
  // A doubted node is noise if it is still changing after the first of these times, and is cleared at the second.
  const STILL_CHANGING_MS = 700;
  const DOUBT_MS = 1300;
  const LINGER_MS = 700;
  const MOST_MARKS = 5000;

  const marks: Ledger["marks"] = new Map();
  const histories = new WeakMap<Node, Map<string, History>>();
  const doubts = new Set<Mark>();
  let revision = 0;

  function remember(node: Node, aspect: string, isNumeric: boolean, ticks = 1): number {
    const aspects = histories.get(node) ?? new Map<string, History>();
    const history = aspects.get(aspect) ?? { ticks: 0, at: Number.NEGATIVE_INFINITY, isNumeric };
    if (performance.now() - history.at > 10) history.ticks += ticks;
    histories.set(node, aspects.set(aspect, history));
    return Object.assign(history, { at: performance.now(), isNumeric: history.isNumeric && isNumeric }).ticks;
  }

  function judge(node: Node, aspect: string, [before, after]: [string, string], origin: Origin): Mark {
    if (origin.kind === "action" || origin.kind === "attention") return { cause: origin.kind };
    const isNumeric = before !== after && before.replace(/\d+/g, "0") === after.replace(/\d+/g, "0");
    const isClock = isNumeric && CLOCK.test(after);
    const { ticks = 0, isNumeric: wasNumeric = false } = histories.get(node)?.get(aspect) ?? {};
    const ambient = (): Mark => ({ cause: remember(node, aspect, isNumeric) > 1 || isClock ? "noise" : "background" });

    // A counter that turns into words has news.
    if (ticks > 0 && wasNumeric && !isNumeric) return { cause: "action" };
    if (!tracer.isOpen()) return ambient();
    const isRestless =
      ticks > (origin.kind === "background" || (missesTimers && aspect === "text") ? 0 : 1) ||
      (missesTimers && isClock);
    if (isRestless && !(origin.kind === "unknown" && isTarget(node))) return ambient();

    // A fast loop may be drawing what the action set, and a timer from before the probe is not known at all.
    const isFastLoop = origin.depth > 1 && (origin.delay ?? Number.POSITIVE_INFINITY) <= FAST_TIMER_MS;
    if (origin.kind === "background" && (!isFastLoop || isClock)) return ambient();
    if (origin.kind === "unknown" && !missesTimers) return { cause: "action" };
    const doubt = marks.get(node)?.get(aspect) ?? { cause: "action", doubtedAt: performance.now() };
    if (doubt.doubtedAt === undefined) return doubt;
    doubts.add(doubt);
    if (performance.now() - doubt.doubtedAt < STILL_CHANGING_MS) return doubt;
    remember(node, aspect, isNumeric, 2);
    revision++;
    doubts.delete(doubt);
    return Object.assign(doubt, { cause: "noise", doubtedAt: undefined });
  }

  function put(node: Node, aspect: string, mark: Mark): void {
    if (marks.size > MOST_MARKS && !tracer.isOpen()) marks.clear();
    if (marks.size > MOST_MARKS && !marks.has(node)) return;
    const aspects = marks.get(node) ?? new Map<string, Mark>();
    const earlier = aspects.get(aspect);
    const isNearer = !earlier || RANK.indexOf(mark.cause) < RANK.indexOf(earlier.cause);
    // A tick just before the action is doubted, and must not take the action's own change with it into the noise.
    const endsDoubt = earlier?.doubtedAt !== undefined && mark.cause === "action" && mark.doubtedAt === undefined;
    if (endsDoubt) doubts.delete(earlier);
    if (isNearer || endsDoubt || (earlier.cause === "background" && mark.cause === "noise")) aspects.set(aspect, mark);
    Object.assign(aspects.get(aspect) ?? mark, { at: performance.now() });
    marks.set(node, aspects);
  }

  return {
    marks,
    put,
    record(node, aspect, texts = ["", ""], origin = tracer.current()) {
      const mark = judge(node, aspect, texts, origin);
      if (mark.cause !== "noise") revision++;
      put(node, aspect, mark);
      return mark;
    },
    revision: () => revision,
    hasDoubts: () => [...doubts].some(({ doubtedAt = 0 }) => performance.now() - doubtedAt < DOUBT_MS),
    clear(keepsAmbient) {
      for (const [node, aspects] of marks) {
        for (const [aspect, { cause, at = 0 }] of aspects) {
          const isAmbient = cause === "noise" || cause === "background";
          const isKept = keepsAmbient ? isAmbient : cause === "noise" && performance.now() - at < LINGER_MS;
          if (!isKept) aspects.delete(aspect);
        }
        if (aspects.size === 0) marks.delete(node);
      }
      doubts.clear();
    },
  };
}
