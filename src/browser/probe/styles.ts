/** Runs in the page, as source text: it can use nothing from outside itself. */

export type Sheets = {
  /** Every rule that can be read. */
  text: string;
  /** Differs whenever the page has changed its sheets. */
  version: string;
  /** False when a sheet of another origin keeps its rules to itself. */
  isWhole: boolean;
  /** A sheet's rules, or those of its copy. Undefined for one that cannot be read. */
  rulesOf(sheet: CSSStyleSheet): CSSRuleList | undefined;
};

type SheetReader = (roots: (Document | ShadowRoot)[], seeksEdits?: boolean) => Sheets;

/** Reads the style sheets. One is read again when its number of rules changes, and a small one to look for edits. */
export function createSheetReader(mayDownload: boolean): SheetReader {
  const MANY_RULES = 300;
  const known = new WeakMap<CSSStyleSheet, { length: number; text: string }>();
  const copies = new Map<string, CSSStyleSheet | undefined>();
  const download = fetch.bind(window);

  /** A sheet of another origin hides its rules, though its server, if a CDN, will most often give them to anyone. */
  async function copy(href: string): Promise<void> {
    copies.set(href, undefined);
    const response = await download(href, { credentials: "omit", cache: "force-cache" });
    const text = await response.text();
    // A sheet that is made by a script drops its imports.
    if (response.ok && !text.includes("@import")) copies.set(href, await new CSSStyleSheet().replace(text));
  }

  function rulesOf(sheet: CSSStyleSheet): CSSRuleList | undefined {
    try {
      return sheet.cssRules;
    } catch {
      const href = sheet.href ?? "";
      if (mayDownload && href.startsWith("http") && !copies.has(href)) copy(href).catch(() => {});
      return copies.get(href)?.cssRules;
    }
  }

  return (roots, seeksEdits = true) => {
    let isWhole = true;
    function read(sheet: CSSStyleSheet): string {
      const rules = rulesOf(sheet);
      isWhole &&= rules !== undefined;
      if (!rules) return "";
      const cached = known.get(sheet);
      if (cached?.length === rules.length && (!seeksEdits || rules.length > MANY_RULES)) return cached.text;
      const text = [...rules]
        .map((rule) => (rule instanceof CSSImportRule && rule.styleSheet ? read(rule.styleSheet) : rule.cssText))
        .join("\n");
      known.set(sheet, { length: rules.length, text });
      return text;
    }
    const sheets = new Set(roots.flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]));
    const inForce = [...sheets].filter(({ disabled }) => !disabled);
    const parts = inForce.map((sheet) => ({ sheet, text: read(sheet) }));
    // A copy that arrives is no change to the page, so a sheet that has one is known by its address.
    const versions = parts.map(({ sheet, text }) => {
      const isForeign = copies.has(sheet.href ?? "");
      return sheet.media.mediaText + (isForeign ? sheet.href : text || sheet.href);
    });
    return { text: parts.map(({ text }) => text).join("\n"), version: versions.join("\n"), isWhole, rulesOf };
  };
}
