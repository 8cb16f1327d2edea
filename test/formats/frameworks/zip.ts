import { deflateRawSync } from "node:zlib";

/** Little-endian fields, each as its value and its width in bytes. */
function packed(...fields: [number, 2 | 4][]) {
  return Buffer.concat(fields.map(([value, width]) => Buffer.from(new Uint32Array([value]).buffer, 0, width)));
}

/** A zip of these files, without checksums. A list of them may hold one name twice. */
export function zipOf(files: Record<string, string> | [string, string][]) {
  const [bodies, directory]: Buffer[][] = [[], []];
  for (const [path, text] of Array.isArray(files) ? files : Object.entries(files)) {
    const [name, data] = [Buffer.from(path), deflateRawSync(text)];
    const sizes = packed([data.length, 4], [Buffer.byteLength(text), 4], [name.length, 2], [0, 2]);
    const common = Buffer.concat([packed([20, 2], [0, 2], [8, 2], [0, 4], [0, 4]), sizes]);
    const offset = packed([Buffer.concat(bodies).length, 4]);
    directory.push(Buffer.concat([packed([0x02014b50, 4], [20, 2]), common, Buffer.alloc(10), offset, name]));
    bodies.push(packed([0x04034b50, 4]), common, name, data);
  }
  const [body, listing, { length }] = [Buffer.concat(bodies), Buffer.concat(directory), directory];
  const end = packed([0x06054b50, 4], [0, 4], [length, 2], [length, 2], [listing.length, 4], [body.length, 4], [0, 2]);
  return Buffer.concat([body, listing, end]);
}
