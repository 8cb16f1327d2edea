import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";

const { size, mtimeMs } = statSync(fileURLToPath(import.meta.url));

/** Differs after every build or install, so that nothing cached outlives the code that computed it. */
export const BUILD: string = `${size}-${mtimeMs}`;
