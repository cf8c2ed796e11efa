// Helpers for finding, creating and styling DOM elements.

/** How long a download's object URL stays valid. */
const OBJECT_URL_LIFETIME_MS = 60_000;

/**
 * Returns the element with `id`. Throws if it is missing or is not an instance of `elementType`.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} elementType
 * @returns {T}
 */
export function getElement(id, elementType) {
  const element = document.getElementById(id);
  if (!(element instanceof elementType)) throw new Error(`expected an ${elementType.name} with id "${id}"`);
  return element;
}

/**
 * Creates an element with `children`. Strings become text nodes and are never parsed as HTML.
 * @template {keyof HTMLElementTagNameMap} TagName
 * @param {TagName} tagName
 * @param {...(string | Node)} children
 */
export function createElement(tagName, ...children) {
  const element = document.createElement(tagName);
  element.append(...children);
  return element;
}

/**
 * Creates a button that contains `children` and calls `onClick`.
 * @param {(string | Node)[]} children
 * @param {() => unknown} onClick
 */
export function createButton(children, onClick) {
  const button = createElement("button", ...children);
  button.onclick = onClick;
  return button;
}

/**
 * Creates the button of an item in an `.item-list`.
 * @param {ItemLabel} label
 * @param {() => unknown} onClick
 */
export function createItemButton({ title, summary }, onClick) {
  return createButton([createElement("b", title), createElement("small", summary)], onClick);
}

/**
 * The two lines of text that describe a tune, a take or a study.
 * @typedef {{ title: string, summary: string }} ItemLabel
 */

/**
 * Sets or removes `aria-current`, which the style sheets also use to highlight `element`.
 * @param {Element} element
 * @param {boolean} isCurrent
 */
export function setCurrent(element, isCurrent) {
  element.ariaCurrent = isCurrent ? "true" : null;
}

/**
 * Sets `data-turn`, which selects the colour of `element`. Without a `turn`, removes the attribute.
 * @param {HTMLElement} element
 * @param {string | null | undefined} turn
 */
export function setTurnColour(element, turn) {
  if (turn) element.dataset.turn = turn;
  else delete element.dataset.turn;
}

/**
 * Returns whether a key event targets a text field or a dialog, and so is not a note or a shortcut.
 * @param {KeyboardEvent} event
 */
export function isTextInputEvent({ target }) {
  return target instanceof Element && target.closest("dialog, textarea, [type=text]") !== null;
}

/**
 * Returns whether Control, Meta or Alt was down during `event`.
 * @param {KeyboardEvent} event
 */
export function hasModifierKey(event) {
  return event.ctrlKey || event.metaKey || event.altKey;
}

/**
 * Starts a browser download of `contents` as `fileName`.
 * @param {string} fileName
 * @param {Blob} contents
 */
export function downloadFile(fileName, contents) {
  const url = URL.createObjectURL(contents);
  const link = createElement("a");
  link.href = url;
  link.download = fileName;
  link.click();
  setTimeout(() => URL.revokeObjectURL(url), OBJECT_URL_LIFETIME_MS);
}
