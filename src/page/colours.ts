/** Colours as a person would name them. */

/** Each with the hue, in degrees, at which it ends. */
const HUES: [name: string, end: number][] = [
  ["red", 15],
  ["orange", 45],
  ["yellow", 70],
  ["green", 165],
  ["cyan", 195],
  ["blue", 260],
  ["purple", 290],
  ["magenta", 325],
  ["pink", 345],
  ["red", 361],
];

export function isTransparent(colour = "none"): boolean {
  return colour === "none" || /^rgba\(.*, 0\)$/.test(colour);
}

/** `light blue #add8e6` for a computed colour. One that is not in sRGB stays as it is. */
export function colourName(colour: string): string {
  const channels = /^rgba?\((\d+), (\d+), (\d+)/.exec(colour)?.slice(1).map(Number);
  if (!channels) return colour;
  const [red = 0, green = 0, blue = 0] = channels;
  const [most, least] = [Math.max(...channels), Math.min(...channels)];
  if (least === 255) return "white";
  if (most === 0) return "black";
  const hue = (Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * (180 / Math.PI) + 360) % 360;
  const name = most - least < 16 ? "grey" : HUES.find(([, end]) => hue < end)?.[0];
  const shade = most + least > 370 ? "light " : most + least < 160 ? "dark " : "";
  return `${shade}${name} #${channels.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}
