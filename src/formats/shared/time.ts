const ISO_LIKE =
  /^(\d{4})[-/](\d\d)[-/](\d\d)(?:[T _]+(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i;
const OUR_FORM = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;
const COMPACT = /^(\d{4})(\d\d)(\d\d)[T_](\d\d)(\d\d)(\d\d)(?:\.(\d+))?(Z|[+-]\d{4})?$/;
const NAMED_MONTH = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\b\d{4}\b/i;

/**
 * An ISO timestamp, from a date or from a count of seconds, milliseconds, microseconds or nanoseconds since 1970.
 * A time with no zone is taken as UTC. What could be two dates, such as 01/02/2026, gives none.
 */
export function readTime(raw: unknown): string | undefined {
  if (raw === undefined) return undefined;
  // Most logs write times just as we do, and to format a date costs as much as to parse a short line.
  if (typeof raw === "string" && OUR_FORM.test(raw)) return Number.isNaN(Date.parse(raw)) ? undefined : raw;
  const date = new Date(millisecondsOf(raw));
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString();
}

/** NaN when there is no telling. */
export function millisecondsOf(raw: unknown): number {
  if (typeof raw === "number") return fromEpoch(raw);
  if (typeof raw !== "string" || raw.length > 80) return Number.NaN;
  const text = raw.trim();
  if (/^\d+(?:\.\d+)?$/.test(text)) return fromEpoch(Number(text));

  const parts = ISO_LIKE.exec(text) ?? COMPACT.exec(text);
  if (!parts)
    return NAMED_MONTH.test(text) ? Date.parse(/GMT|UTC|Z$| [+-]\d{4}/.test(text) ? text : `${text} UTC`) : Number.NaN;
  const [, year, month, day, hour = "0", minute = "00", second = "00", fraction = "0", zone = "Z"] = parts;
  const offset = /^[+-]/.test(zone) ? `${zone.slice(0, 3)}:${zone.slice(3).replace(":", "") || "00"}` : "Z";
  return Date.parse(`${year}-${month}-${day}T${hour.padStart(2, "0")}:${minute}:${second}.${fraction}${offset}`);
}

function fromEpoch(count: number): number {
  // A small number is a step counter or a time since the start.
  if (count < 1e8) return Number.NaN;
  const unitsInSecond = [1, 1e3, 1e6].find((units) => count < units * 1e11) ?? 1e9;
  return Math.round((count / unitsInSecond) * 1000);
}

/** The milliseconds from one time to a later one. */
export function elapsed(start: unknown, end: unknown): number | undefined {
  const span = millisecondsOf(end) - millisecondsOf(start);
  return span >= 0 ? span : undefined;
}
