/** Sets a slider that is no `input`, by the keys that ARIA asks it to answer. */
import { callOn, type Located } from "./pointer.ts";
import { approach, type Move, type Stage } from "./stage.ts";

const MOST_PRESSES = 400;

export async function slide(stage: Stage, { element }: Located, text: string): Promise<Move> {
  const slider = await approach(stage, element.ref);
  const wanted = Number.parseFloat(text);
  if (Number.isNaN(wanted)) throw new Error(`${slider.name} takes a number.`);
  const read = () => callOn(slider, valueOnceDrawn);

  async function run(): Promise<void> {
    await callOn(slider, (handle) => handle.focus());
    const first = await read();
    let [value, presses] = [first, 0];
    for (const [down, up] of [
      ["PageDown", "PageUp"],
      ["ArrowLeft", "ArrowRight"],
    ] as const) {
      const way = Math.sign(wanted - value);
      for (let step = 0; Math.sign(wanted - value) === way && way !== 0 && presses < MOST_PRESSES; presses++) {
        if (down === "PageDown" && Math.abs(wanted - value) < Math.max(step, 20)) break;
        await stage.page.keyboard.press(way > 0 ? up : down);
        const next = await read();
        [step, value] = [(next - value) * way, next];
        if (!(step > 0)) break;
      }
    }
    if (value === wanted) return;
    if (value === first || Number.isNaN(value))
      throw new Error(`${slider.name} does not go that way by keys. Drag it.`);
    throw new Error(`${slider.name} stopped at ${value}, and not at ${wanted}.`);
  }
  return { text: `Set ${slider.name} to ${wanted}.`, gesture: "fill", run };
}

/** Runs in the page, which may render a moment after the key. */
async function valueOnceDrawn(handle: HTMLElement): Promise<number> {
  await new Promise(requestAnimationFrame);
  return Number.parseFloat(handle.ariaValueNow ?? "");
}
