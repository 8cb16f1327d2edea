/** Runs in the page, as source text: it can use nothing from outside itself. */

export type Sheets = {
  /** Every rule that can be read. */
  text: string;
  /** False when a sheet of another origin keeps its rules to itself. */
  isWhole: boolean;
};

/** Reads the style sheets. A large one is read again only when its number of rules changes. */
export function createSheetReader(): (roots: (Document | ShadowRoot)[]) => Sheets {
  const MANY_RULES = 300;
  const known = new WeakMap<CSSStyleSheet, { length: number; text: string }>();

  return (roots) => {
    let isWhole = true;
    function read(sheet: CSSStyleSheet): string {
      try {
        const { length } = sheet.cssRules;
        const cached = known.get(sheet);
        if (cached?.length === length && length > MANY_RULES) return cached.text;
        const text = [...sheet.cssRules]
          .map((rule) => (rule instanceof CSSImportRule && rule.styleSheet ? read(rule.styleSheet) : rule.cssText))
          .join("\n");
        known.set(sheet, { length, text });
        return text;
      } catch {
        isWhole = false;
        return sheet.href ?? "";
      }
    }
    const sheets = new Set(roots.flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]));
    const texts = [...sheets].filter(({ disabled }) => !disabled).map((sheet) => sheet.media.mediaText + read(sheet));
    return { text: texts.join("\n"), isWhole };
  };
}
