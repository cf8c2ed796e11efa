// The one-line notice under the current view. Each notice replaces the previous one.

import { getElement } from "./dom.js";

const noticeElement = getElement("notice", HTMLElement);

/** @type {string | undefined} The `id` of the current notice. */
let currentId;

/**
 * @param {string | Node[]} content
 * @param {object} [options]
 * @param {boolean} [options.isError] Whether to style the notice as an error.
 * @param {string} [options.id] Identifies the notice to `dismissNotice`.
 */
export function showNotice(content, { isError = false, id } = {}) {
  if (typeof content === "string") noticeElement.textContent = content;
  else noticeElement.replaceChildren(...content);
  noticeElement.classList.toggle("error", isError);
  currentId = id;
}

/**
 * @param {string} message
 * @param {string} [id] Identifies the notice to `dismissNotice`.
 */
export function showErrorNotice(message, id) {
  showNotice(message, { isError: true, id });
}

/**
 * Shows the message of `error`. If the error has a `code`, that is the notice's id.
 * @param {{ message: string, code?: string }} error
 */
export function showError({ message, code }) {
  showErrorNotice(message, code);
}

export function clearNotice() {
  showNotice("");
}

/**
 * Clears the notice only if it was shown with `id`.
 * @param {string} id
 */
export function dismissNotice(id) {
  if (currentId === id) clearNotice();
}
