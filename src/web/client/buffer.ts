/** A report compares turns with the analyser's own code, and this is as much of Node's `Buffer` as that code uses. */
export const Buffer = {
  byteLength: (text: string): number => new TextEncoder().encode(text).length,
  from: (text: string): { toString(): string } => text,
};
