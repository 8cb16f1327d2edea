/** The probe: code that runs in every frame and finds out who changes what. It only ever reads the page. */
import { traceCauses } from "./causes.ts";
import { keepLedger } from "./marks.ts";
import { type Mutations, watchMutations } from "./mutations.ts";
import { createReachSensor } from "./reach.ts";
import { findRestyles } from "./restyles.ts";
import { rulesIn } from "./rules.ts";
import { installSensors } from "./sensors.ts";
import { createSheetReader, type Sheets } from "./styles.ts";

const PARTS = {
  traceCauses,
  keepLedger,
  watchMutations,
  installSensors,
  createSheetReader,
  rulesIn,
  findRestyles,
  createReachSensor,
};

export type ProbeCommand = keyof ReturnType<typeof createProbe>;

/** Runs in the page. Each command answers with JSON, and then the nodes that the JSON refers to by index. */
function createProbe(parts: typeof PARTS, isIsolated: boolean) {
  let mutations: Mutations | undefined;
  let pressed: EventTarget | undefined;
  const missesTimers = isIsolated || (document.readyState !== "loading" && document.URL !== "about:blank");
  // Made ahead of the tracer, which would count its downloads as the page's. A mere observer makes none.
  const readSheets = parts.createSheetReader(!isIsolated);
  const senseReach = parts.createReachSensor(parts.rulesIn);
  const tracer = parts.traceCauses(() => mutations?.flush());
  const ledger = parts.keepLedger(tracer, missesTimers, (node) => node === pressed);
  const sensors = parts.installSensors(tracer, ledger);
  mutations = parts.watchMutations(tracer, ledger, sensors.listenTo);
  const { flush, formerValues, roots: findRoots } = mutations;

  let roots = findRoots();
  let sheetsAtStart: string | undefined;
  let animationsAtStart = new Set<Animation>();
  let complaints: string[] = [];
  const animations = () => roots.flatMap((root) => root.getAnimations()).filter((each) => each.playState === "running");

  tracer.on("pointerdown", (event) => ([pressed] = event.composedPath()));
  tracer.on("invalid", (event) => {
    const field = event.target as HTMLInputElement;
    // The browser's bubble goes to the field that it focuses; a script's own `checkValidity` shows nothing.
    setTimeout(() => {
      if (!event.defaultPrevented && field.matches(":focus")) complaints.push(field.validationMessage);
    });
  });

  function refresh(): void {
    flush();
    roots = findRoots();
    sensors.poll(roots);
  }

  function restyles(sheets: Sheets) {
    const edits = [...formerValues]
      .flatMap(([element, values]) =>
        [...values].map(([name, before]) => ({ element, name, before, after: element.getAttribute(name) })),
      )
      .filter(({ element, before, after }) => element.isConnected && before !== after);
    try {
      // So many edits are a change whatever they paint, and an edit with no word on it is taken to paint anything.
      const found = edits.length > 200 ? [] : parts.findRestyles(edits, roots, sheets, parts.rulesIn);
      return edits.slice(0, found.length).map((edit, at) => ({ ...edit, declarations: found[at] }));
    } catch {
      return [];
    }
  }

  return {
    /** Marks the start of a period. With `sinceLast`, what has changed by itself since the last start belongs to it. */
    begin(sinceLast: boolean) {
      refresh();
      tracer.begin();
      ledger.clear(sinceLast);
      formerValues.clear();
      complaints = [];
      sheetsAtStart = readSheets(roots).version;
      animationsAtStart = new Set(animations());
      for (const { effect } of animationsAtStart) {
        const { target } = effect as KeyframeEffect;
        if (target) ledger.put(target, "@animation", { cause: "noise" });
      }
      return ["null"];
    },

    open() {
      tracer.open();
      return ["null"];
    },

    status() {
      flush();
      sensors.poll(roots);
      const { timers, requests } = tracer.pending();
      const ends = animations()
        .filter((animation) => !animationsAtStart.has(animation))
        .map(({ effect, currentTime }) => Number(effect?.getComputedTiming().endTime) - Number(currentTime));
      const waits = [...timers.map((due) => due - performance.now()), ...ends].filter(Number.isFinite);
      const status = {
        revision: `${performance.timeOrigin} ${ledger.revision()}`,
        nextInMs: waits.length > 0 ? Math.max(0, Math.min(...waits)) : undefined,
        isActing: tracer.isOpen(),
        isAnimating: ends.some(Number.isFinite),
        isWaiting: requests > 0 || ledger.hasDoubts() || document.readyState === "loading",
      };
      return [JSON.stringify(status)];
    },

    /** Without `withEvidence`, only the facts: how the page is, and not how it came to be so. */
    report(withEvidence: boolean) {
      refresh();
      const nodes = new Map<Node, number>();
      const indexOf = (node: Node) => nodes.get(node) ?? nodes.set(node, nodes.size).size - 1;
      const sheets = readSheets(roots, withEvidence);
      const hasBegun = withEvidence && sheetsAtStart !== undefined;
      const report = {
        facts: [...sensors.facts(roots), ...senseReach(roots, sheets)].map(([node, ...rest]) => [
          indexOf(node),
          ...rest,
        ]),
        marks: [...(withEvidence ? ledger.marks : [])].flatMap(([node, aspects]) =>
          [...aspects].map(([aspect, { cause }]) => [indexOf(node), aspect, cause]),
        ),
        restyles: (hasBegun ? restyles(sheets) : []).map((each) => ({ ...each, element: indexOf(each.element) })),
        isRestyled: hasBegun && sheets.version !== sheetsAtStart,
        complaints,
      };
      return [JSON.stringify(report), ...nodes.keys()];
    },
  };
}

export const PROBE = 'globalThis[Symbol.for("turnscope.probe")]';

const partsSource = Object.entries(PARTS).map(([name, part]) => `${name}: ${part}`);

/** Installs the probe, once. Compilers that keep the names of functions leave calls of `__name` in their source. */
export function probeScript({ isolated }: { isolated: boolean }): string {
  return `(() => {
    const __name = (named) => named;
    ${PROBE} ??= (${createProbe})({ ${partsSource.join(", ")} }, ${isolated});
  })()`;
}
