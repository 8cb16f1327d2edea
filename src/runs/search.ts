/** Finds text in a trace file. */
import { readEvents, readRawLines, withFile } from "../trace/reader.ts";
import { type Match, matchesIn, patternFor } from "./matches.ts";

export type { Match };

export function searchTrace(path: string, bytes: number, query: string): Match[] {
  const matches: Match[] = [];
  if (mayHold(path, bytes, query))
    for (const event of readEvents(path, bytes)) matches.push(...matchesIn(event, query));
  return matches;
}

/** Parsing is the slow part. A file without the query's longest word, which JSON never escapes, has no match. */
function mayHold(path: string, bytes: number, query: string): boolean {
  const [word = ""] = (query.match(/[A-Za-z\d_-]+/g) ?? []).sort((a, b) => b.length - a.length);
  const hint = patternFor(word);
  return withFile(path, (fd) => {
    for (const { text } of readRawLines(fd, 0, bytes)) if (hint.test(text)) return true;
    return false;
  });
}
