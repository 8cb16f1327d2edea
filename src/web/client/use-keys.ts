import { useEffect, useEffectEvent } from "react";

/** Single-key shortcuts for the whole page. The browser's own, and typing in a field, are left alone. */
export function useKeys(actions: Record<string, () => void>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    // On many layouts a bracket is typed with AltGr, which Windows reports as Ctrl and Alt.
    const isChord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    const target = event.target instanceof Element ? event.target : document.body;
    if (isChord || target.matches("input:not([type=checkbox]), textarea")) return;
    if (event.key === "Escape" && document.querySelector("[popover]")?.checkVisibility()) return;
    // Elsewhere, arrows scroll.
    if (event.key.startsWith("Arrow") && !target.closest(".timeline")) return;
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });

  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
