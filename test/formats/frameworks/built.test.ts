/** The readers that are loaded only when a file needs them, as the bundle has them. */
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { workspace } from "../../support/cli.ts";
import { saved } from "../support.ts";
import { INSPECT_HEADER, inspectSample, interaction } from "./samples.ts";
import { zipOf } from "./zip.ts";

test("the built program reads YAML and a zip, and names a PDF", async () => {
  const { json, stderr } = await workspace().json([
    "import",
    saved(stringify({ interactions: [interaction(1), interaction(3)] })),
    saved(
      zipOf({
        "header.json": JSON.stringify(INSPECT_HEADER),
        "samples/7_epoch_1.json": JSON.stringify(inspectSample()),
      }),
    ),
    saved("%PDF-1.7\n"),
  ]);
  expect(json.runs).toMatchObject(["vcr", "inspect"].map((format) => ({ format, turns: 2, toolCalls: 1 })));
  expect(stderr).toContain("(pdf)");
});
