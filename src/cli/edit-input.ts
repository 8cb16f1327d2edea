import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fromEditable, toEditable } from "../replay/editable.ts";
import { UserError } from "../trace/errors.ts";
import { readUserText } from "../trace/files.ts";
import type { Input } from "../trace/message.ts";

/** Opens an input in the user's editor, and gives it back as saved. */
export function editInput(input: Input): Input {
  const folder = mkdtempSync(join(tmpdir(), "turnscope-edit-"));
  const path = join(folder, "input.txt");
  const before = toEditable(input);
  writeFileSync(path, before, { mode: 0o600 });
  const discard = () => rmSync(folder, { recursive: true, force: true });

  const editor = process.env.EDITOR || process.env.VISUAL || (process.platform === "win32" ? "notepad" : "vi");
  // The variable may hold arguments, as in `code --wait`. Its output goes to stderr, which keeps `--json` clean.
  const { status } = spawnSync(`${editor} "${path}"`, { shell: true, stdio: ["inherit", process.stderr, "inherit"] });
  const after = readUserText(path, "the edited input");
  if (status !== 0 || after === before.replaceAll("\r\n", "\n")) {
    discard();
    const cause = status === 0 ? "The input was not changed" : `The editor, ${editor}, failed`;
    throw new UserError(
      `${cause}, so nothing was sent.`,
      "Set EDITOR to one that waits for you, such as `code --wait`.",
    );
  }
  try {
    const edited = fromEditable(after, input);
    discard();
    return edited;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(error.message, `${error.cure} Your text is kept in ${path}.`);
  }
}
