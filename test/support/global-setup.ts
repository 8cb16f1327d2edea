import { build } from "../../scripts/build.mjs";

/** Many tests drive the built program, so it must match the source. */
export default async function setup() {
  await build();
}
