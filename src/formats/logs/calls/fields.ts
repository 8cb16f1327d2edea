/** Finds the parts of a call in a home-made record, by their usual names or by the user's. */
import { UserError } from "../../../trace/errors.ts";
import { excerpt } from "../../../trace/text.ts";
import { isObject, type JsonObject } from "../../../wire/json.ts";

/** Each role's usual names, the likeliest first. Case, `_` and `-` do not count. */
const NAMES = {
  prompt: `request request_body req messages contents input_messages request_messages prompt full_prompt prompt_text
    user_prompt input inputs input_text llm_input model_input llm_request kwargs body params`,
  preview: "prompt_preview input_preview prompt_excerpt prompt_snippet",
  system: "system system_prompt system_instruction system_message instructions",
  tools: "tools functions tool_definitions",
  reply: `response raw_response response_body resp res output completion reply llm_response model_response response_text
    raw_output model_output llm_output output_text outputs`,
  tool_calls: "tool_calls function_calls tool_call function_call parsed_action actions action tool_name tool",
  args: "parsed_args tool_args tool_input action_args action_input arguments args",
  result: "tool_results tool_result tool_outputs tool_output action_result result",
  page: "dom_state dom html raw_dom raw_html page_html dom_snapshot page_source page_content page",
  url: "page_url current_url",
  error: "error exception err error_message",
  status: "status_code http_status status",
  timestamp: "timestamp ts time created_at started_at start_time datetime date created @timestamp",
  latency_ms: "latency_ms duration_ms elapsed_ms response_time_ms",
  latency: "latency_sec latency_s latency_seconds duration_sec duration_s duration_seconds elapsed_s latency",
  model: "model model_name model_id",
  provider: "provider",
  usage: "usage token_usage usage_metadata tokens",
  cost: "cost_usd response_cost cost",
  task: "task goal",
  task_id: "instance_id task_id",
  run: "run_id session_id conversation_id thread_id episode_id trace_id run session episode",
};

export type Role = keyof typeof NAMES;

/** A record's value for each role that it has. */
export type Fields = Partial<Record<Role, unknown>>;

/** Objects that loggers wrap a call's fields in. */
const ENVELOPES = ["data", "payload", "call", "extra", "metadata", "meta", "state"];

const plain = (name: string) => name.toLowerCase().replace(/[_ -]/g, "");

const KNOWN = new Map(
  Object.entries(NAMES).flatMap(([role, names]) =>
    names.split(/\s+/).map((name, rank) => [plain(name), { role: role as Role, rank }] as const),
  ),
);

export const MAPPING_HINT =
  "If it is a log of model calls, name its fields: --map prompt=FIELD,reply=FIELD,tool_calls=FIELD,page=FIELD.";

/** Throws a `UserError` for a mapping that names an unknown role, or a field that no record of `sample` has. */
export function createFieldReader(
  map: Record<string, string> = {},
  sample: JsonObject[] = [],
): (record: JsonObject) => Fields {
  const paths = Object.entries(map).map(([name, path]) => {
    if (!sample.some((record) => valueAt(record, path) !== undefined)) {
      throw new UserError(`The log has no field ${path}. Its fields are: ${describeFields(sample)}.`, MAPPING_HINT);
    }
    return { role: roleNamed(name), path };
  });
  const taken = new Set(Object.values(map));
  return (record) => {
    const fields = usualFields(record, taken);
    for (const name of ENVELOPES) {
      const inner = record[name];
      if (isObject(inner)) Object.assign(fields, { ...usualFields(inner, taken), ...fields });
    }
    fields.prompt ??= Object.values(record).find(isRequest);
    for (const { role, path } of paths) fields[role] = valueAt(record, path) ?? undefined;
    return fields;
  };
}

/** A request's body is known under any name. */
function isRequest(value: unknown): boolean {
  return isObject(value) && typeof value.model === "string" && Array.isArray(value.messages ?? value.contents);
}

/** A role also goes by any of its usual field names: `response=out` means `reply=out`. */
function roleNamed(name: string): Role {
  const roles = Object.keys(NAMES) as Role[];
  const role = roles.find((known) => plain(known) === plain(name)) ?? KNOWN.get(plain(name))?.role;
  if (role) return role;
  throw new UserError(`--map knows no role ${name}.`, `Give ROLE=FIELD, where ROLE is one of: ${roles.join(", ")}.`);
}

function usualFields(record: JsonObject, taken: Set<string>): Fields {
  const fields: Fields = {};
  const ranks: Partial<Record<Role, number>> = {};
  for (const name in record) {
    const { role, rank = 0 } = KNOWN.get(name) ?? KNOWN.get(plain(name)) ?? {};
    const value = record[name];
    if (!role || taken.has(name) || !suits(role, value) || rank > (ranks[role] ?? rank)) continue;
    fields[role] = value;
    ranks[role] = rank;
  }
  return fields;
}

/** `input: 812` is a token count, and `page: 2` is no page. */
function suits(role: Role, value: unknown): boolean {
  if (value === null || value === undefined) return false;
  const holdsContent = role === "prompt" || role === "reply" || role === "page" || role === "tool_calls";
  return !holdsContent || typeof value === "string" || typeof value === "object";
}

/** `a.b.0.c` or `a.b[0].c`. A field whose own name has dots comes first. */
function valueAt(record: JsonObject, path: string): unknown {
  if (Object.hasOwn(record, path)) return record[path];
  const step = (value: unknown, name: string) =>
    typeof value === "object" && value !== null && Object.hasOwn(value, name) ? (value as JsonObject)[name] : undefined;
  return path
    .split(/[.[\]]/)
    .filter(Boolean)
    .reduce(step, record);
}

const MOST_FIELDS_SHOWN = 40;

/** The fields of some records, two levels deep, as `--map` takes them. */
export function describeFields(sample: JsonObject[]): string {
  const outer = new Set(sample.flatMap(Object.keys));
  const inner = new Set(
    sample
      .flatMap(Object.entries)
      .flatMap(([name, value]) => (isObject(value) ? Object.keys(value).map((key) => `${name}.${key}`) : [])),
  );
  const names = [...outer, ...inner];
  const shown = names.slice(0, MOST_FIELDS_SHOWN).map((name) => excerpt(name, 60));
  return shown.join(", ") + (names.length > shown.length ? ", …" : "") || "(none)";
}
