/** Set by the bundler. */
declare const BUILT_AT: string | undefined;

/** Differs after every build, so that nothing cached outlives the code that computed it. */
export const BUILD: string = typeof BUILT_AT === "string" ? BUILT_AT : `source-${Date.now()}`;
