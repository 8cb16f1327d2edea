/** The screenshots that newer histories only name. */
import { lstatSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const SCREENSHOT = /(?:(browser_use_agent_[\w-]+)[\\/])?screenshots[\\/](step_\d+\.png)$/;
const LONGEST_NAME = 200;

/**
 * A log must not choose which file we read, so only browser-use's own names count: in the temporary folder where it
 * puts them, or beside the log.
 */
export function readScreenshot(path: string, log: string): Buffer | undefined {
  const [, folder, name] = SCREENSHOT.exec(path.slice(-LONGEST_NAME)) ?? [];
  if (!name) return undefined;
  const homes = [...(folder ? [join(tmpdir(), folder), join(dirname(log), folder)] : []), dirname(log)];
  for (const file of homes.map((home) => join(home, "screenshots", name))) {
    try {
      if (lstatSync(file).isFile()) return readFileSync(file);
    } catch {
      // A temporary folder is mostly gone by now.
    }
  }
  return undefined;
}
