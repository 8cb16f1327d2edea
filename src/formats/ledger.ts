/** Accounts for everything in a file that did not become part of a run. */
import * as z from "zod";
import type { Message } from "../trace/message.ts";
import { counted, excerpt } from "../trace/text.ts";
import { asText } from "../wire/json.ts";
import {
  type Census,
  describeCensus,
  type Kind,
  missingFrom,
  type Sighting,
  sightingsIn,
  takeCensus,
} from "./shared/census.ts";

/** `where` is a place inside the record in hand, such as `step 4`. */
export type Ledger = {
  warn(text: string): void;
  /** Warns that the record in hand, or a part of it, was left out. */
  skip(reason: string, where?: string): void;
  /** Skips a value that does not fit, and says which field is at fault. */
  parse<T>(schema: z.ZodType<T>, value: unknown, where?: string): T | undefined;
  /** The same for a list inside the record. `noun` names its elements: `step`. */
  parseEach<T>(schema: z.ZodType<T>, values: unknown[], noun: string): T[];
  /**
   * For a value of a kind that the importer has no use for. Tools add kinds with each version, so it goes unmentioned
   * unless it looks like a reply, a call or a result. Those are counted, in one warning at the end.
   */
  passOver(value: unknown, where?: string): void;
  /** The same for what a value holds beyond the messages that were read from it. */
  reconcile(value: unknown, read: () => Message[], where?: string): void;
  /** The same for one thing that the importer knows it could not read. */
  miss(kind: Kind, where?: string): void;
  /** For what the importer knows, and leaves out on purpose. `why` follows the counts: `of sub-agents`. */
  setAside(value: unknown, why: string, where?: string): void;
  /** A sentence with no full stop, given once at the end with the places that it applies to. */
  note(text: string, where?: string): void;
};

/** The reader's side of a ledger. */
type Account = { unread: Census; first(): string | undefined; describeUnread(): string; close(): void };

type Place = { record: string; where?: string };

type Places = { first: Place[]; last?: Place; count: number };

const MOST_WARNINGS = 100;
const MOST_PLACES = 3;

export function openLedger(emit: (warning: string) => void, placeInHand: () => string): Ledger & Account {
  const unread = takeCensus([]);
  const unreadPlaces: Places = { first: [], count: 0 };
  const aside = new Map<string, { census: Census; places: Places }>();
  const notes = new Map<string, Places>();
  let warnings = 0;
  let first: string | undefined;

  const placeOf = (where?: string): Place => ({ record: placeInHand(), where });

  function warn(text: string): void {
    first ??= text;
    if (++warnings <= MOST_WARNINGS) emit(text);
  }

  function skip(reason: string, where?: string): void {
    warn(`Skipped ${describePlace(placeOf(where))}: ${reason}.`);
  }

  function parse<T>(schema: z.ZodType<T>, value: unknown, where?: string): T | undefined {
    const { data, error } = compiled(schema).safeParse(value);
    if (!error) return data;
    const lost = describeCensus(takeCensus(sightingsIn(value)));
    skip(describeMisfit(error.issues[0]?.path ?? [], value) + (lost && ` (it holds ${lost})`), where);
    return undefined;
  }

  function leaveOut(sightings: Sighting[], where?: string): void {
    takeCensus(sightings, unread);
    if (sightings.length > 0) addPlace(unreadPlaces, placeOf(where));
  }

  function describeUnread(): string {
    const what = describeCensus(unread);
    return what && `Could not read ${what}, at ${listPlaces(unreadPlaces)}.`;
  }

  return {
    warn,
    skip,
    parse,
    parseEach: (schema, values, noun) =>
      values.map((value, at) => parse(schema, value, `${noun} ${at + 1}`)).filter((value) => value !== undefined),
    passOver: (value, where) => leaveOut(sightingsIn(value), where),
    reconcile(value, read, where) {
      const sightings = sightingsIn(value);
      if (sightings.length > 0) leaveOut(missingFrom(read(), sightings), where);
    },
    miss: (kind, where) => leaveOut([{ kind }], where),
    setAside(value, why, where) {
      const sightings = sightingsIn(value);
      if (sightings.length === 0) return;
      const { census = takeCensus([]), places = { first: [], count: 0 } } = aside.get(why) ?? {};
      aside.set(why, { census: takeCensus(sightings, census), places });
      addPlace(places, placeOf(where));
    },
    note(text, where) {
      const places = notes.get(text) ?? { first: [], count: 0 };
      notes.set(text, places);
      addPlace(places, placeOf(where));
    },
    unread,
    describeUnread,
    first: () => describeUnread() || (first ?? [...notes.keys()].map((text) => `${text}.`)[0]),
    close() {
      for (const [why, { census, places }] of aside)
        warn(`Left out ${describeCensus(census)} ${why}, at ${listPlaces(places)}.`);
      for (const [text, places] of notes) warn(`${text}, at ${listPlaces(places)}.`);
      if (warnings > MOST_WARNINGS) emit(`Left out ${counted(warnings - MOST_WARNINGS, "more warning")}.`);
      if (unreadPlaces.count > 0) emit(describeUnread());
    },
  };
}

function addPlace(places: Places, place: Place): void {
  if (place.record === places.last?.record && place.where === places.last.where) return;
  places.last = place;
  if (++places.count <= MOST_PLACES) places.first.push(place);
}

function describePlace({ record, where }: Place): string {
  return where ? `${where} of the record at ${record}` : record;
}

/** Of neighbours in one record, only the last names it. */
function listPlaces({ first, count }: Places): string {
  const named = first.map(
    (place, at) => (first[at + 1]?.record === place.record && place.where) || describePlace(place),
  );
  return named.join(", ") + (count > first.length ? ` and ${counted(count - first.length, "more place")}` : "");
}

function describeMisfit(path: PropertyKey[], value: unknown): string {
  if (path.length === 0) return "it is not a record of this format";
  const found = path.reduce((holder, key) => Object(holder)[key], value);
  if (found === undefined) return `it has no ${path.join(".")}`;
  return `its ${path.join(".")} cannot be ${excerpt(asText([found]).slice(1, -1), 40)}`;
}

const compiledSchemas = new WeakMap<z.ZodType, z.ZodType>();

/** On first use, so that the formats that a file is not cost nothing. */
function compiled<T>(schema: z.ZodType<T>): z.ZodType<T> {
  const known = compiledSchemas.get(schema) ?? z.compile(schema);
  compiledSchemas.set(schema, known);
  return known as z.ZodType<T>;
}
