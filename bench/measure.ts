/** What the benchmarks share. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const BIN = join(import.meta.dirname, "../dist/bin/turnscope.js");

/** An empty folder, removed when the benchmark ends. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "turnscope-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function percentile(figures: number[], share: number): number {
  return figures.toSorted((a, b) => a - b)[Math.floor(figures.length * share)] ?? Number.NaN;
}

export function median(figures: number[]): number {
  return percentile(figures, 0.5);
}

/** The median milliseconds of each piece of work, done in turn so that they share the machine's moods. */
export function medians(rounds: number, ...works: ((round: number) => unknown)[]): number[] {
  const times = works.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    works.forEach((work, at) => {
      const started = performance.now();
      work(round);
      times[at].push(performance.now() - started);
    });
  }
  return times.map(median);
}
