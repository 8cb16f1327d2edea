export const REDACTED = "[redacted]";

export type Redactor = {
  text(text: string): string;
  /**
   * A copy of JSON data with its strings redacted, and the values of fields named like credentials removed.
   * Strings in the fields named by `structure` stay, or a password such as "user" would make the data unreadable.
   */
  value<T>(value: T, structure?: ReadonlySet<string>): T;
};

const KEY_SHAPES = [
  /AIza[\w-]{30,}/,
  /AQ\.[\w.-]{20,}/,
  /ya29\.[\w.-]{20,}/,
  /gsk_\w{20,}/,
  // The digit or capital keeps slugs such as "sk-learn-model-selection-guide" out.
  /sk-(?=[\w-]{0,200}[\dA-Z])[\w-]{20,}/,
  /[sr]k_(?:live|test)_\w{16,}/,
  /xai-[A-Za-z\d]{30,}/,
  /hf_[A-Za-z\d]{30,}/,
  /npm_[A-Za-z\d]{36}/,
  /gh[pousr]_[A-Za-z\d]{30,}/,
  /github_pat_\w{30,}/,
  /glpat-[\w-]{20,}/,
  /xox[abeprs]-[\w-]{10,}/,
  /A[KS]IA[A-Z\d]{16}\b/,
  /eyJ[\w-]{10,2000}\.eyJ[\w-]{10,8000}\.[\w-]{10,}/,
];
// A key may follow an escape such as `\n` or `%3D` in raw JSON or a URL, but not the rest of a word.
const KEY = new RegExp(
  `(?:\\b|(?<=_|\\\\[nrt]|%[\\dA-F]{2}))(?:${KEY_SHAPES.map((shape) => shape.source).join("|")})`,
  "g",
);

const CREDENTIAL =
  "api[-_]?key|(?:access|auth|refresh|session)[-_]?token|client[-_]?secret|secret[-_]?(?:access[-_]?)?key";
const CREDENTIAL_FIELD = new RegExp(`(?:${CREDENTIAL}|^(?:proxy-)?authorization|^(?:set-)?cookie)$`, "i");

/** Secrets of no known shape, recognised by what stands before them, which each pattern captures. */
const LABELLED = [
  new RegExp(
    `((?:${CREDENTIAL})\\\\{0,3}["']?\\s{0,3}[:=]\\s{0,3}\\\\{0,3}["']?)(?=[\\w.~+/-]{0,200}\\d)[\\w.~+/-]{12,}=*`,
    "gi",
  ),
  /(\bBearer )(?=[\w.~+/-]{0,200}\d)[\w.~+/-]{16,}=*/g,
  /(authorization\\{0,3}["']?: ?\\{0,3}["']?(?:Basic|Bearer) )[\w.~+/-]{8,}=*/gi,
  /([?&](?:key|api[-_]?key|access_token)=)[\w.~%-]{12,}/gi,
  /(:\/\/[\w.%-]{1,64}:)[^\s/@"'\\[]{3,128}(?=@)/g,
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[^-]{16,}/g,
];

/** Most text holds no secret, and one pass for these fragments is much cheaper than every pattern in turn. */
const MAY_HOLD_KEY = /AIza|AQ\.|ya29|sk[-_]|rk_|xai-|hf_|npm_|gh[pousr]_|_pat_|glpat|xox|A[KS]IA|eyJ/;
const MAY_HOLD_LABEL = /key|token|secret|bearer|basic|@/i;

// Anything shorter is a placeholder such as "none", and removing it would shred ordinary text.
const SHORTEST_KEY = 8;

/** The values of the variables that hold credentials, whatever their shape. */
export function keysIn(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, value]) =>
    value && value.length >= SHORTEST_KEY && /(?:API_?KEY|_TOKEN|_SECRET|_ACCESS_KEY)$/.test(name) ? [value] : [],
  );
}

/** Removes well-known kinds of key, and each of `secrets` as written, JSON-escaped or URL-encoded. */
export function createRedactor(secrets: Iterable<string> = []): Redactor {
  const spellings = [...new Set([...secrets].filter(Boolean).flatMap(spellingsOf))].sort((a, b) => b.length - a.length);

  function text(original: string): string {
    let clean = original;
    for (const secret of spellings) clean = clean.replaceAll(secret, REDACTED);
    if (MAY_HOLD_KEY.test(clean)) clean = clean.replace(KEY, REDACTED);
    if (MAY_HOLD_LABEL.test(clean)) for (const pattern of LABELLED) clean = clean.replace(pattern, `$1${REDACTED}`);
    return clean;
  }

  function walk(value: unknown, structure?: ReadonlySet<string>): unknown {
    if (typeof value === "string") return text(value);
    if (Array.isArray(value)) return value.map((item) => walk(item, structure));
    if (value === null || typeof value !== "object") return value;
    return Object.fromEntries(
      Object.entries(value).map(([name, field]) => [
        name.length > SHORTEST_KEY ? text(name) : name,
        walkField(name, field, structure),
      ]),
    );
  }

  function walkField(name: string, field: unknown, structure?: ReadonlySet<string>): unknown {
    if (typeof field !== "string") return walk(field, name === "args" ? undefined : structure);
    if (structure?.has(name)) return field;
    return field !== "" && CREDENTIAL_FIELD.test(name) ? REDACTED : text(field);
  }

  return { text, value: <T>(value: T, structure?: ReadonlySet<string>) => walk(value, structure) as T };
}

/** The ways in which a value shows up in a page, a request or a log. */
export function spellingsOf(secret: string): string[] {
  const inForm = new URLSearchParams({ "": secret }).toString().slice(1);
  return [secret, JSON.stringify(secret).slice(1, -1), inForm, encodeURIComponent(Buffer.from(secret).toString())];
}
