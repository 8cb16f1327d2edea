import { parse } from "dotenv";
import { readUserText } from "../trace/files.ts";

/** Sets the variables of a `.env` file. One that is already set wins. */
export function readDotEnv(path: string): void {
  for (const [name, value] of Object.entries(parse(readUserText(path, "the settings in")))) process.env[name] ??= value;
}
