import { build } from "../../scripts/build.mjs";
import { ensureBrowser } from "../../src/browser/find.ts";

/** Many tests drive the built program, so it must match the source. A browser is installed once, not by each worker. */
export default async function setup() {
  await Promise.all([build(), ensureBrowser(console.error)]);
}
