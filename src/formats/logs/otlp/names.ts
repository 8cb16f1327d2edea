import type * as z from "zod";
import type { JsonObject } from "../../../wire/json.ts";

type Names = Record<string, [z.ZodType, ...string[]]>;
type Facts<Shape extends Names> = { [Field in keyof Shape]: z.output<Shape[Field][0]> };

/** Reads each field from the first of its attributes that a span has. Conventions and their versions differ in names. */
export function byNames<Shape extends Names>(shape: Shape): (attributes: JsonObject) => Facts<Shape> {
  return (attributes) =>
    Object.fromEntries(
      Object.entries(shape).map(([field, [schema, ...names]]) => {
        const found = names.find((name) => attributes[name] !== undefined);
        return [field, schema.parse(found && attributes[found])];
      }),
    ) as Facts<Shape>;
}
