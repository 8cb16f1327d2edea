/** The actions on form fields. */
import { basename, resolve } from "node:path";
import type { ArgumentsOf } from "../../page/actions.ts";
import { labelsIn } from "../../page/names.ts";
import { isTextField } from "../../page/roles.ts";
import type { PageElement } from "../../page/snapshot.ts";
import { childElements, describe, elementsOf, pathTo, quoted, squash } from "../../page/tree.ts";
import { ignore } from "../errors.ts";
import { callOn, type Located, locate } from "./pointer.ts";
import { slide } from "./slider.ts";
import { approach, type Move, pointAt, type Stage } from "./stage.ts";

/** Longer text is pasted: autocompletion needs keys, but each one is a round trip. */
const MOST_KEYS = 60;
const PICKED_TYPES = /^(?:date|time|datetime-local|month|week|color|range)$/;

/** The field that a ref stands for: the element itself, the one that it labels, or the one within it. */
function fieldOf({ before }: Stage, ref: string, isWanted: (element: PageElement) => boolean): Located | undefined {
  const { element } = locate(before, ref);
  const labels = element.tag === "label" ? [...labelsIn(elementsOf(before.snapshot.root))] : [];
  const labelled = labels.filter(([, label]) => label === element).map(([field]) => field);
  const field = [...labelled, ...elementsOf(element)].find(isWanted);
  return field && locate(before, field.ref);
}

function refuseIfLocked({ element: { attributes }, name }: Located): void {
  const lock = ["disabled", "readonly"].find((attribute) => attribute in attributes);
  if (lock) throw new Error(`${name} is ${lock === "disabled" ? lock : "read-only"}.`);
}

export async function type(stage: Stage, { ref, text, submit }: ArgumentsOf<"type">): Promise<Move> {
  if (!ref) return typeAtCaret(stage, text, submit);
  const takesText = (each: PageElement) => isTextField(each) || each.role === "slider";
  const found = fieldOf(stage, ref, (each) => takesText(each) && each.tag !== "div") ?? fieldOf(stage, ref, takesText);
  if (!found)
    throw new Error(`${locate(stage.before, ref).name} is no field. To send it keys, click it and type with no ref.`);
  if (found.element.role === "slider" && found.element.tag !== "input") return slide(stage, found, text);
  if (found.element.tag === "select") return select(stage, { ref, option: text });
  refuseIfLocked(found);
  const field = await approach(stage, found.element.ref);
  const { keyboard } = stage.page;
  const { type: kind = "" } = field.element.attributes;
  const value = stage.secrets.reveal(text);
  if (kind.toLowerCase() === "password") stage.secrets.learnPassword(value);

  async function run(): Promise<void> {
    if (!(await callOn(field, focusAndSelect))) throw new Error(`${field.name} does not take the focus.`);
    if (PICKED_TYPES.test(kind)) {
      const isTaken = await callOn(field, setValue, value);
      if (!isTaken)
        throw new Error(`${field.name} needs a ${kind} in HTML's format, such as 2026-01-31, 14:30 or #00ff00.`);
    } else if (value === "") await keyboard.press("Delete");
    else await write(stage, value);
    if (submit) await keyboard.press("Enter");
  }
  return { text: `Typed into ${field.name}${submit ? " and pressed Enter" : ""}.`, gesture: "fill", run };
}

function typeAtCaret(stage: Stage, text: string, submit = false): Move {
  const { root, focus = "" } = stage.before.snapshot;
  const focused = pathTo(root, focus).at(-1);
  const value = stage.secrets.reveal(text);
  if (focused?.attributes.type?.toLowerCase() === "password") stage.secrets.learnPassword(value);
  async function run(): Promise<void> {
    await write(stage, value);
    if (submit) await stage.page.keyboard.press("Enter");
  }
  const where = focused ? describe(focused) : "the page, where nothing has the focus";
  return { text: `Typed into ${where}${submit ? " and pressed Enter" : ""}.`, gesture: "keys", run };
}

function write({ page: { keyboard } }: Stage, text: string): Promise<void> {
  return text.length > MOST_KEYS || /[\n\r\t]/.test(text) ? keyboard.insertText(text) : keyboard.type(text);
}

function focusAndSelect(element: HTMLElement): boolean {
  element.focus();
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) element.select();
  else getSelection()?.selectAllChildren(element);
  return element.contains((element.getRootNode() as Document).activeElement);
}

function setValue(element: HTMLElement, value: string): boolean {
  const field = element as HTMLInputElement;
  const earlier = field.value;
  // React ignores a value that is set through the element's own property.
  Reflect.set(HTMLInputElement.prototype, "value", value, field);
  if (field.value === "" && value !== "") {
    Reflect.set(HTMLInputElement.prototype, "value", earlier, field);
    return false;
  }
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  return true;
}

export async function select(stage: Stage, { ref, option }: ArgumentsOf<"select">): Promise<Move> {
  const list = fieldOf(stage, ref, ({ tag }) => tag === "select");
  const { element, name } = list ?? locate(stage.before, ref);
  const options = list ? childElements(element) : elementsOf(element).filter(({ role }) => role === "option");
  if (options.length === 0) throw new Error(`${name} has no options of its own. Click it, and then click an option.`);
  const wanted = squash(option).toLowerCase();
  const chosen =
    options.find((each) => each.name?.toLowerCase() === wanted) ??
    options.find(({ attributes }) => attributes.value === option) ??
    options.find((each) => wanted !== "" && each.name?.toLowerCase().includes(wanted));
  if (!chosen)
    throw new Error(`${name} has no such option. It has ${quoted(options.map((each) => each.name).join(" | "), 600)}.`);

  const text = `Chose ${quoted(chosen.name ?? "", 60)} in ${name}.`;
  if (!list) {
    const { x, y } = await pointAt(stage, chosen.ref);
    return { text, run: () => stage.page.mouse.click(x, y) };
  }
  const target = locate(stage.before, chosen.ref);
  for (const each of [list, target]) refuseIfLocked(each);
  await approach(stage, element.ref);
  return { text, run: () => callOn(target, choose) };
}

function choose(option: HTMLElement): void {
  const list = option.closest("select");
  list?.focus();
  (option as HTMLOptionElement).selected = true;
  for (const type of ["input", "change"]) list?.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

export async function upload(stage: Stage, { ref, file }: ArgumentsOf<"upload">): Promise<Move> {
  const offered = stage.uploads.map((path) => resolve(path));
  const path = offered.find((each) => each === resolve(file)) ?? offered.find((each) => basename(each) === file);
  if (!path) {
    const names = offered.map((each) => basename(each)).join(", ");
    throw new Error(`That file was not offered for upload. ${names ? `These were: ${names}.` : "None was."}`);
  }
  const text = `Gave ${quoted(basename(path), 80)} to ${locate(stage.before, ref).name}.`;
  const input = fieldOf(stage, ref, ({ tag, attributes }) => tag === "input" && attributes.type === "file");
  if (input) {
    const { target, backendNodeId } = input;
    return { text, run: () => target.cdp.send("DOM.setFileInputFiles", { backendNodeId, files: [path] }) };
  }
  const { x, y, name } = await pointAt(stage, ref);
  async function run(files: string): Promise<void> {
    const opening = stage.page.waitForEvent("filechooser", { timeout: 3000 }).catch(ignore);
    // Playwright starts to intercept choosers without waiting for the page, and a click can overtake that.
    await stage.page.evaluate("0");
    await stage.page.mouse.click(x, y);
    const chooser = await opening;
    if (!chooser) throw new Error(`${name} did not ask for a file.`);
    await chooser.setFiles(files);
  }
  return { text, run: () => run(path) };
}
