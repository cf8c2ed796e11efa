// The keyboard shortcuts that are not notes.

import { getElement, hasModifierKey, isTextInputEvent } from "./dom.js";

/** Page-turning pedals send these key codes. */
const PAGE_TURNER_CODES = ["PageDown", "PageUp"];
/** @type {Record<string, string | undefined>} The id of the button that each key code clicks. */
const BUTTON_IDS = { KeyB: "tap-tempo", KeyN: "end-tune" };
/** The controls that the space bar activates while they have the focus. */
const SPACE_ACTIVATED_SELECTOR = "button:enabled, summary, [type=checkbox], [type=radio]";

/**
 * Adds the listeners for the shortcuts.
 * @param {() => void} onToggleTransport Called for the space bar and for a page-turning pedal.
 */
export function registerShortcuts(onToggleTransport) {
  addEventListener("keydown", (event) => {
    if (isTextInputEvent(event) || hasModifierKey(event)) return;
    const buttonId = BUTTON_IDS[event.code];
    if (!buttonId && !isTransportKey(event)) return;
    event.preventDefault();
    if (event.repeat) return;
    if (buttonId) getElement(buttonId, HTMLElement).click();
    else onToggleTransport();
  });
  addEventListener("click", blurClickedControl);
}

/**
 * Returns whether `event` should start or stop the jam or playback.
 * @param {KeyboardEvent} event
 */
function isTransportKey({ code, target }) {
  if (PAGE_TURNER_CODES.includes(code)) return true;
  const isControlFocused = target instanceof Element && target.matches(SPACE_ACTIVATED_SELECTOR);
  return code === "Space" && !isControlFocused;
}

/**
 * Removes the focus from a control that was clicked with a pointer, so that the space bar does not activate
 * it.
 * @param {MouseEvent} event
 */
function blurClickedControl({ detail: clickCount, target }) {
  if (clickCount === 0 || !(target instanceof Element)) return;
  const control = target.closest("button, summary, [type=checkbox]");
  if (control instanceof HTMLElement && !control.closest("dialog")) control.blur();
}
