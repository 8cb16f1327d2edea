/** Bad input or set-up. Front ends show the message and the cure, never a stack, and exit 2. */
export class UserError extends Error {
  override readonly name = "UserError";

  constructor(
    message: string,
    /** What to do about it, as one sentence. */
    readonly cure?: string,
    /** More fields for `--json`. */
    readonly details?: object,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or SQLite error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === "string" ? code : undefined;
}
