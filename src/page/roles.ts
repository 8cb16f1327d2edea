/** What kind of thing an element is. Chromium's accessibility tree knows too, but takes longer than all the rest. */
import type { PageElement, Snapshot } from "./snapshot.ts";

const words = (list: string) => new Set(list.split(" "));
const pairs = (list: string) => new Map(list.split(" ").map((pair) => pair.split(":") as [string, string]));

const ROLE_OF_TAG = pairs(
  "article:article aside:complementary button:button canvas:canvas details:group dialog:dialog fieldset:group " +
    "footer:contentinfo form:form frame:iframe h1:heading h2:heading h3:heading h4:heading h5:heading h6:heading " +
    "header:banner iframe:iframe img:img li:listitem main:main meter:meter nav:navigation ol:list option:option " +
    "output:status p:paragraph progress:progressbar section:region select:combobox summary:button svg:img " +
    "table:table td:cell textarea:textbox th:cell tr:row ul:list video:video audio:audio",
);
const ROLE_OF_INPUT = pairs(
  "button:button checkbox:checkbox file:button image:button number:spinbutton radio:radio range:slider " +
    "reset:button search:searchbox submit:button",
);

const TEXT_FIELDS = words("textbox searchbox spinbutton combobox");
const PRESSABLE = words("button link checkbox radio switch tab option menuitem menuitemcheckbox menuitemradio");
const OTHER_CONTROLS = words("slider listbox treeitem clickable");

export function roleOf({ tag, attributes }: PageElement): string | undefined {
  const stated = attributes.role?.toLowerCase().match(/[a-z-]+/)?.[0];
  if (stated && stated !== "none" && stated !== "presentation") return stated;
  if (tag === "input") return ROLE_OF_INPUT.get(attributes.type?.toLowerCase() ?? "") ?? "textbox";
  if (tag === "a" && "href" in attributes) return "link";
  if ("contenteditable" in attributes && attributes.contenteditable !== "false") return "textbox";
  return ROLE_OF_TAG.get(tag);
}

export function isTextField({ role = "" }: PageElement): boolean {
  return TEXT_FIELDS.has(role);
}

export function isControl({ role = "" }: PageElement): boolean {
  return PRESSABLE.has(role) || TEXT_FIELDS.has(role) || OTHER_CONTROLS.has(role);
}

export function isFormField({ tag }: PageElement): boolean {
  return tag === "input" || tag === "select" || tag === "textarea";
}

export function isNamedByContent({ role = "" }: PageElement): boolean {
  return PRESSABLE.has(role) || role === "heading";
}

/** The inputs that pages hide, and work through a label that they can style. */
export function isChoice({ tag, attributes }: PageElement): boolean {
  return tag === "input" && /^(?:checkbox|radio|file)$/.test(attributes.type ?? "");
}

/** It holds a passing message, such as a toast, and is no part of the page's state. */
export function isNotice({ role = "", class: classes = "" }: Record<string, string>): boolean {
  return /^(?:status|alert|log|timer|marquee)$/.test(role) || /toast|snackbar/i.test(classes);
}

/** It speaks up over the page: a notice by its markup, or whatever floats there. */
export function isMessage({ role, attributes, style, hidden }: PageElement, styles: Snapshot["styles"]): boolean {
  if (hidden) return false;
  const isLive = (attributes["aria-live"] ?? "off") !== "off";
  return isLive || styles[style]?.position === "fixed" || isNotice({ role: role ?? "", class: attributes.class ?? "" });
}
