/** JSON as loggers write it. */
import { parseJson } from "../../wire/json.ts";
import { objectSpans } from "../../wire/stream.ts";

// A failed parse costs as much as a hundred good ones, so text that cannot be a whole value is not tried.
const WHOLE_VALUE = /^(?:\{\s*["}]|[["]|(?:-?\d[\d.e+-]*|true|false|null),?$)/i;
const VALUE_END = /(?:[}\]"\d]|true|false|null),?$/;

/** Undefined for text that is not JSON, even without a logger's prefix and once it is mended. */
export function parseLoosely(text: string): unknown {
  if (!VALUE_END.test(text.slice(-6))) return undefined;
  const bare = /^\[?(?:\d{4}-|[A-Z]{4})/.test(text) ? text.replace(LOGGER_PREFIX, "") : text;
  if (!WHOLE_VALUE.test(bare)) return undefined;
  const value = parseMended(bare);
  // JSON text that went through the encoder a second time.
  return typeof value === "string" && /^[[{]/.test(value) ? (parseJson(value) ?? value) : value;
}

/** Joining two files puts two records on a line, where the first file had no last line break. */
export function gluedRecords(line: string): unknown[] | undefined {
  if (!/\}\s*\{/.test(line)) return undefined;
  const texts = objectSpans(line).map(([start, end]) => line.slice(start, end));
  const isWhole = texts.join("").replace(/\s/g, "").length === line.replace(/\s/g, "").length;
  const records = texts.map(parseLoosely);
  return isWhole && !records.includes(undefined) ? records : undefined;
}

// The time and level that a logger puts before its message.
const LOGGER_PREFIX = /^(?:\[[\w :.,+/-]*\]|[\w :.,+/|-]){1,120}(?=\{")/;

/** Forgives a comma after the value, and the NaN and Infinity that Python writes. */
function parseMended(text: string): unknown {
  const value = parseJson(text);
  if (value !== undefined) return value;
  const mended = text
    .replace(/"[^"\\]*(?:\\.[^"\\]*)*"?|(NaN|-?Infinity)/g, (all, word) => (word ? "null" : all))
    .replace(/,$/, "");
  return mended === text ? undefined : parseJson(mended);
}
