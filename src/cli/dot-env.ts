import { parse } from "dotenv";
import { readUserText } from "../trace/files.ts";

const fromFile = new Set<string>();

/** Sets the variables of a `.env` file, anew each time. One that the environment has set wins. */
export function readDotEnv(path: string): void {
  const settings = parse(readUserText(path, "the settings in"));
  for (const name of fromFile) delete process.env[name];
  fromFile.clear();
  for (const [name, value] of Object.entries(settings)) {
    if (process.env[name] !== undefined) continue;
    process.env[name] = value;
    fromFile.add(name);
  }
}
