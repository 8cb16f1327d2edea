export const REDACTED = "[redacted]";

export type Redactor = {
  text(text: string): string;
  /**
   * A copy of JSON data with its strings redacted, and the values of fields named like credentials removed.
   * The fields named by `structure` lose only keys of a known shape, or a password such as "user" would make the data
   * unreadable.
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
/** A terminal's colour or cursor code, also as JSON or a program's source spells it. */
const COLOUR = /(?:\p{Cc}|\\+(?:u001[bB]|x1[bB]|033|e))(?:\[[\d;:]{0,40}[mKG]|\(B)/gu;

// A key may follow an escape such as `\n`, `\u201c` or `%3D`, or a colour code, but not the rest of a word.
const BEFORE_KEY = /_|\\[nrtbf]|\\u[\da-fA-F]{4}|\\x[\da-fA-F]{2}|%[\dA-F]{2}|[[\x9b](?:[\d;:?]{1,40}[A-Za-z]|[mGHJK])/;
const KEY = new RegExp(`(?:\\b|(?<=${BEFORE_KEY.source}))(?:${KEY_SHAPES.map(({ source }) => source).join("|")})`, "g");

const CREDENTIAL =
  "api[-_]?key|(?:access|auth|refresh|session)[-_]?token|client[-_]?secret|secret[-_]?(?:access[-_]?)?key";
// "pass" alone is also a verdict or a round, as in `first_pass`.
const PASSWORD = "pass(?:word|wd|phrase)|(?:db|smtp|admin|user|root)[-_]?pass|_pwd|secret(?:[-_]?key)?";
const CREDENTIAL_FIELD = new RegExp(`(?:${CREDENTIAL}|${PASSWORD}|^(?:proxy-)?authorization|^(?:set-)?cookie)$`, "i");

/** A model's tokens are short words, so a value under one of these names must also look like a secret. */
const TOKEN = String.raw`(?:\b|(?:api|bot|id|private)[-_]?)token`;
const OPAQUE = String.raw`(?=[\w.~+/-]{0,200}\d)[\w.~+/-]{12,}=*`;
const TOKEN_FIELD = new RegExp(`^${TOKEN}$`, "i");
const OPAQUE_VALUE = new RegExp(`^${OPAQUE}$`);

/** Secrets of no known shape, recognised by what stands before them, which each pattern captures. */
const LABELLED = [
  new RegExp(`((?:${CREDENTIAL})\\\\{0,3}["']?\\s{0,3}[:=]\\s{0,3}\\\\{0,3}["']?)${OPAQUE}`, "gi"),
  new RegExp(`(${TOKEN}\\\\{0,3}["']?\\s{0,3}[:=]\\s{0,3}\\\\{0,3}["'])${OPAQUE}`, "gi"),
  /(\bBearer )(?=[\w.~+/-]{0,200}\d)[\w.~+/-]{16,}=*/g,
  /(authorization\\{0,3}["']?: ?\\{0,3}["']?(?:Basic|Bearer) )[\w.~+/-]{8,}=*/gi,
  /([?&](?:key|api[-_]?key|access_token)=)[\w.~%-]{12,}/gi,
  /(:\/\/[\w.%-]{0,64}:)[^\s/@"'\\[]{3,128}(?=@)/g,
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[^-]{16,}/g,
];

/** A password may be any word, so it is known by the way in which it is assigned. Each captures what stands before it. */
const LABEL = `(?:${PASSWORD})\\\\*["']?`;
// Group 2 is the opening quote and group 3 its backslashes. An escaped quote within the value has more of them.
const CLOSING_QUOTE = String.raw`(?<![^\\]\3\\)\2`;
const PASSWORDS = [
  // In quotes. What may start the value tells an opening quote from one that closes "Password: ".
  new RegExp(
    `((?<!\\? ?\\\\*["'])${LABEL} {0,16}(?::|=>?) {0,16}((\\\\*)["']))(?![\\s,:;)\\]}])(?:(?!${CLOSING_QUOTE})(?:\\\\[^n]|[^\\\\"\\n])){1,200}(?=${CLOSING_QUOTE})`,
    "gi",
  ),
  // In the environment, or in its YAML.
  /((?:PASS(?:WORD|WD|PHRASE)|_PASS|_PWD|SECRET(?:_KEY)?|_TOKEN|API_KEY)(?:=|: ))[^\s"'\\]+/g,
  // With spaces, when a plain word is all that is left of the line.
  /(PASS(?:WORD|WD|PHRASE) {1,16}= {1,16})(?![A-Z_]+\b)[^\s"'\\.([]+(?=[\r\n"]|\\[rn]|$)(?!"[\w{])/g,
  // In a flag, a query or a settings file, but not as a call's keyword argument.
  new RegExp(`((?:${PASSWORD}|;pwd)=)[^\\s"'\\\\&;,()<]+(?=[\\s"'\\\\&;<]|$)`, "gi"),
  /(<password>)[^<>"\\\n]{1,200}(?=<\/)/gi,
  // After a colon, or with spaces, a plain word is prose or code.
  /(--password |pass(?:word|wd|phrase)(?:: | = |\\*": (?=\D)))(?=[^\s"'\\]{0,60}[\d!@#%])[^\s"'\\,;(){}<]{4,}(?=[\s"'\\,;<]|$)/gi,
];
const NUMERIC_PASSWORD = /(pass(?:word|wd|phrase)((?:\\|\\{3})?"): ?)\d+(?=\s*[,}])/gi;

/** What stands where a password would: a template's gap, code that fetches it, a type, or a mask. */
const NOT_A_VALUE =
  /^(?:\$(?:[{(]|[A-Z_][A-Z_\d]*\b)|\{(?:[{%]|.*\}|\w+[.[(])|<[\w -]+>?$|=|\[redacted\]|[*•.…]+$|(?:os|process|self|this|env|config|settings)\.|(?:true|false|null|None|undefined|str|string|SecretStr)\W?$)/;

/** The fields that hold other people's data, where no name means what it does in our format. */
const FOREIGN = new Set(["args", "other", "options", "parameters", "attributes"]);

/** Most text holds no secret, and one pass for these fragments is much cheaper than every pattern in turn. */
const MAY_HOLD_KEY = /AIza|AQ\.|ya29|sk[-_]|rk_|xai-|hf_|npm_|gh[pousr]_|_pat_|glpat|xox|A[KS]IA|eyJ/;
const MAY_HOLD_LABEL = /key|token|secret|bearer|basic|@/i;
const MAY_HOLD_COLOUR = /\[[\d;:]*m/;
const MAY_HOLD_PASSWORD = /pass(?:[wp]|\b)|[_;]pwd|secret|_token|api_key/i;

// Anything shorter is a placeholder such as "none", and removing it would shred ordinary text.
const SHORTEST_KEY = 8;

/** The values of the variables that hold credentials, whatever their shape. */
export function keysIn(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, value = ""]) => {
    // A password such as "postgres" is an ordinary word too.
    const isSecret =
      /(?:API_?KEY|_TOKEN|_SECRET|_ACCESS_KEY)$/.test(name) || (/PASSWORD$/.test(name) && /[^a-z]/i.test(value));
    return isSecret && value.length >= SHORTEST_KEY ? [value] : [];
  });
}

/** Removes well-known kinds of key, and each of `secrets` as written, JSON-escaped or URL-encoded. */
export function createRedactor(secrets: Iterable<string> = []): Redactor {
  const spellings = [...new Set([...secrets].filter(Boolean).flatMap(spellingsOf))].sort((a, b) => b.length - a.length);

  function asWritten(original: string): string {
    let clean = original;
    for (const secret of spellings) clean = clean.replaceAll(secret, REDACTED);
    clean = withoutKeys(clean);
    if (MAY_HOLD_LABEL.test(clean)) for (const pattern of LABELLED) clean = clean.replace(pattern, `$1${REDACTED}`);
    return MAY_HOLD_PASSWORD.test(clean) ? withoutPasswords(clean) : clean;
  }

  /** `grep` and `jq` put colour inside a key, and between a label and its value. Such a line loses its colours. */
  function asShown(line: string): string {
    const plain = line.replace(COLOUR, "");
    const clean = plain === line ? line : asWritten(plain);
    return clean === plain ? line : clean;
  }

  function text(original: string): string {
    const clean = asWritten(original);
    return MAY_HOLD_COLOUR.test(clean)
      ? clean
          .split(/(\n|\\n)/)
          .map(asShown)
          .join("")
      : clean;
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
    if (typeof field === "number" && /password$/i.test(name)) return REDACTED;
    if (typeof field !== "string") return walk(field, FOREIGN.has(name) ? undefined : structure);
    if (structure?.has(name)) return withoutKeys(field);
    return isCredential(name, field) ? REDACTED : text(field);
  }

  return { text, value: <T>(value: T, structure?: ReadonlySet<string>) => walk(value, structure) as T };
}

function withoutKeys(text: string): string {
  return MAY_HOLD_KEY.test(text) ? text.replace(KEY, REDACTED) : text;
}

function withoutPasswords(text: string): string {
  const hide = (found: string, label: string) =>
    NOT_A_VALUE.test(found.slice(label.length)) ? found : label + REDACTED;
  // A number gets its label's quotes, so that JSON stays JSON.
  return PASSWORDS.reduce(
    (rest, pattern) => rest.replace(pattern, hide),
    text.replace(NUMERIC_PASSWORD, `$1$2${REDACTED}$2`),
  );
}

function isCredential(name: string, value: string): boolean {
  if (TOKEN_FIELD.test(name)) return OPAQUE_VALUE.test(value);
  return CREDENTIAL_FIELD.test(name) && value !== "" && !/^\{\{\w+\}\}$/.test(value);
}

/** The ways in which a value shows up in a page, a request or a log. */
export function spellingsOf(secret: string): string[] {
  const inForm = new URLSearchParams({ "": secret }).toString().slice(1);
  return [secret, JSON.stringify(secret).slice(1, -1), inForm, encodeURIComponent(Buffer.from(secret).toString())];
}
