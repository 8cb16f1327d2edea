import { createRequire } from "node:module";
import { type ProgressBar, progressBar } from "./output.ts";

const LARGE_FILE_BYTES = 200e6;

/** A progress bar for reading a file. A large one also has garbage collected sooner: V8 would let it treble the heap. */
export function readingProgress(label: string): ProgressBar {
  const bar = progressBar(label);
  let isFrugal = false;
  return {
    clear: bar.clear,
    update(done, total) {
      bar.update(done, total);
      if (isFrugal || Math.max(done, total) < LARGE_FILE_BYTES) return;
      isFrugal = true;
      const v8: typeof import("node:v8") = createRequire(import.meta.url)("node:v8");
      v8.setFlagsFromString("--heap-growing-percent=25");
    },
  };
}
