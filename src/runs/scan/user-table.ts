/** A table that a user saved, as CSV or as JSON, in whichever of the usual layouts. */
import { parse } from "csv-parse/sync";
import { shorten } from "../../analysis/digest.ts";
import { messageOf, UserError } from "../../trace/errors.ts";
import { readUserText } from "../../trace/files.ts";
import { isObject } from "../../wire/json.ts";

/** `cells` are by column, as `columnOf` names it. `place` is for errors: `line 12`. `isListed`: it is a bare id in a list. */
export type Row = { place: string; cells: Record<string, unknown>; isListed?: boolean };

export type Layout = {
  /** For errors: `the outcomes`. */
  what: string;
  cure: string;
  /** Whether these are the columns of the table that is looked for. */
  fits(columns: string[]): boolean;
  /** The columns of a CSV that has no header, if this is one of its rows. */
  unheaded?(cells: string[]): string[] | undefined;
  /** The rows of a JSON layout that only this kind of table has. */
  rowsIn?(json: Record<string, unknown>): Row[] | undefined;
};

/** The columns that a JSON object's own keys, and its plain values, are put under. */
export const [KEY, VALUE] = ["key", "value"];

const DELIMITERS = [",", ";", "\t", "|"];

/** `Task ID`, `task_id` and `taskId` are one column. */
export function columnOf(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

export function cellsOf(record: Record<string, unknown>): Row["cells"] {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [columnOf(name), value]));
}

export function readTable(path: string, layout: Layout): Row[] {
  const text = readUserText(path, layout.what);
  const refuse = (reason: string) => new UserError(`Cannot read ${layout.what} in ${path}: ${reason}.`, layout.cure);
  if (text.startsWith("PK\x03\x04")) throw refuse("it is a workbook, and must be saved as CSV");
  let rows: Row[];
  try {
    const isJson = /^\s*[[{]/.test(text) || (/\.jsonl?$/i.test(path) && text.trim() !== "");
    rows = isJson ? rowsOfJson(parseJson(text), layout) : rowsOfCsv(text, layout);
  } catch (error) {
    throw refuse(shorten(messageOf(error), 200));
  }
  if (rows.length > 0) return rows;
  throw refuse(text.trim() === "" ? "it is empty" : "it has no rows with the columns that are needed");
}

/** One document, or one a line. */
function parseJson(text: string): unknown {
  const lines = text.split(/[\r\n]/).filter((line) => line.trim() !== "");
  const isLines = lines.length > 1 && lines.every((line) => /^\s*\{.*\}\s*$/.test(line));
  return JSON.parse(isLines ? `[${lines.join(",")}]` : text);
}

/** A list of rows, or an object that has a row for each key, at the top or under any field. */
function rowsOfJson(json: unknown, layout: Layout): Row[] {
  const fitting = (rows: Row[]) => (rows.some(({ cells }) => layout.fits(Object.keys(cells))) ? rows : []);
  if (Array.isArray(json))
    return fitting(json.flatMap((row, at) => (isObject(row) ? { place: `entry ${at + 1}`, cells: cellsOf(row) } : [])));
  if (!isObject(json)) return [];
  const keyed = Object.entries(json).map(([key, value]) => ({
    place: `"${key}"`,
    cells: { ...(isObject(value) ? cellsOf(value) : { [VALUE]: value }), [KEY]: key },
  }));
  const values = Object.values(json);
  const isFlat = values.every((value) => typeof value !== "object" || value === null);
  const own = layout.rowsIn?.(json) ?? fitting(isFlat ? keyed : keyed.filter((_, at) => isObject(values[at])));
  const below = own.length > 0 ? [] : values.map((value) => rowsOfJson(value, layout));
  const [longest = []] = [own, ...below].sort((a, b) => b.length - a.length);
  const single = fitting([{ place: "its only entry", cells: cellsOf(json) }]);
  return longest.length === 0 || (isFlat && single.length > 0) ? single : longest;
}

/** The delimiter is the one under which a header shows. Titles above it, and empty rows, are passed over. */
function rowsOfCsv(text: string, layout: Layout): Row[] {
  let failure: unknown;
  for (const delimiter of DELIMITERS) {
    const lines: { line: number; cells: string[] }[] = [];
    try {
      parse(text, {
        delimiter,
        record_delimiter: ["\n", "\r"],
        trim: true,
        relax_quotes: true,
        relax_column_count: true,
        skip_records_with_empty_values: true,
        on_record: (cells: string[], { lines: line }) => void lines.push({ line, cells }),
      });
    } catch (error) {
      failure ??= error;
      continue;
    }
    const at = lines.findIndex(({ cells }) => cells.length > 1 && layout.fits(cells.map(columnOf)));
    const columns = layout.unheaded?.(lines[0]?.cells ?? []) ?? lines[at]?.cells.map(columnOf);
    if (!columns) continue;
    const isHeader = (cells: string[]) => cells.map(columnOf).join() === columns.join();
    const body = lines.slice(layout.unheaded?.(lines[0]?.cells ?? []) ? 0 : at).filter(({ cells }) => !isHeader(cells));
    return body.map(({ line, cells }) => ({
      place: `line ${line}`,
      cells: Object.fromEntries(columns.map((column, at) => [column || `column${at}`, cells[at]])),
    }));
  }
  if (failure) throw failure;
  return [];
}
