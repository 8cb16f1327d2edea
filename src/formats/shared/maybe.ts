/**
 * Schemas for the fields of a foreign log that may be absent, null or of another type. None of them fails: what does
 * not fit reads as absent, so one odd field never costs a record. What a record cannot do without is plain zod.
 */
import * as z from "zod";
import { asList, asNumber, asObject, asString, asText, type JsonObject, parseJson } from "../../wire/json.ts";
import { readTime } from "./time.ts";

export function of<T>(schema: z.ZodType<T>): z.ZodType<T | undefined, unknown> {
  return schema.optional().catch(undefined);
}

/** Passed on as it is, mostly to the decoders of `wire/`. */
export const anything: z.ZodOptional<z.ZodUnknown> = z.unknown().optional();

/** Any value, or none, through a function that takes whatever it is given. */
export function via<T>(read: (raw: unknown) => T): z.ZodType<T, unknown> {
  return anything.transform((raw) => read(raw));
}

/** An empty string is absent. */
export const string: z.ZodType<string | undefined> = via(asString);

/** Protobuf's JSON, decimal types and spreadsheets write a number as a string. */
export const number: z.ZodType<number | undefined> = via((raw) =>
  asNumber(typeof raw === "string" && raw.trim() !== "" ? Number(raw) : raw),
);

export const boolean: z.ZodType<boolean | undefined> = of(z.boolean());

/** A string as it is, nothing as "", and anything else as JSON. */
export const text: z.ZodType<string> = via(asText);

/** A name that some logs write as a number. */
export const id: z.ZodType<string | undefined> = of(z.union([z.string().min(1), z.number().transform(String)]));

/** An ISO timestamp, however the time was written. */
export const time: z.ZodType<string | undefined> = via(readTime);

/** An object with fields of any name. */
export const record: z.ZodType<JsonObject> = via(asObject);

/** Always there, so that its fields can be read without a check. Each of them must be one of these schemas. */
export function object<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return record.pipe(z.object(shape) as z.ZodType<z.output<z.ZodObject<Shape>>, JsonObject>);
}

/** A lone value is a list of one. Records that may be turns stay `items`, for `context.parseEach` to account for. */
export function list<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.pipe(items, z.array(of(item))).transform((all) => all.filter((entry) => entry !== undefined));
}

export const items: z.ZodType<unknown[]> = via(asList);

/** A structure that may have been written as a string of JSON. */
export function json<T>(schema: z.ZodType<T>): z.ZodType<T> {
  return via(structured).pipe(schema);
}

export function structured(value: unknown): unknown {
  return typeof value === "string" && /^\s*[[{]/.test(value) ? (parseJson(value) ?? value) : value;
}
