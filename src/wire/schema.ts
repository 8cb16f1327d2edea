import { isObject, type JsonObject } from "./json.ts";

const HOLDS_SCHEMAS = new Set(["items", "prefixItems", "anyOf", "oneOf", "allOf", "not", "additionalProperties"]);
const NAMES_SCHEMAS = new Set(["properties", "patternProperties", "$defs", "definitions"]);
const COUNT = /^(?:min|max)(?:Items|Length|Properties)$/;

/** Rewrites a schema and every schema inside it, innermost first. Examples and defaults are data, and stay. */
export function mapSchema(schema: JsonObject, rewrite: (schema: JsonObject) => JsonObject): JsonObject {
  const inner = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(inner);
    return isObject(value) ? mapSchema(value, rewrite) : value;
  };
  const entries = Object.entries(schema).map(([keyword, value]) => {
    if (HOLDS_SCHEMAS.has(keyword)) return [keyword, inner(value)];
    if (!NAMES_SCHEMAS.has(keyword) || !isObject(value)) return [keyword, value];
    return [keyword, Object.fromEntries(Object.entries(value).map(([name, field]) => [name, inner(field)]))];
  });
  return rewrite(Object.fromEntries(entries));
}

/** Gemini's own dialect has capital types, `nullable`, and counts as strings. JSON Schema passes unchanged. */
export function toJsonSchema(schema: JsonObject): JsonObject {
  return mapSchema(schema, ({ nullable, ...node }) => {
    if (typeof node.type === "string") node.type = node.type.toLowerCase();
    for (const [keyword, value] of Object.entries(node)) {
      if (COUNT.test(keyword) && typeof value === "string" && /^\d+$/.test(value)) node[keyword] = Number(value);
    }
    return nullable === true ? orNull(node) : node;
  });
}

/** The same schema, allowing null too. */
export function orNull(schema: JsonObject): JsonObject {
  const wider = { ...schema };
  const withNull = (values: unknown[], nothing: unknown) => (values.includes(nothing) ? values : [...values, nothing]);
  if (typeof schema.type === "string" || Array.isArray(schema.type))
    wider.type = withNull([schema.type].flat(), "null");
  if (Array.isArray(schema.enum)) wider.enum = withNull(schema.enum, null);
  if (Array.isArray(schema.anyOf) && !schema.anyOf.some((option) => isObject(option) && option.type === "null")) {
    wider.anyOf = [...schema.anyOf, { type: "null" }];
  }
  return wider;
}
