// The dialog for typing a text chart. The server parses the text after each edit.

import { ApiError, sendRequest } from "./api.js";
import { renderChart } from "./chart.js";
import { createElement, getElement } from "./dom.js";
import { capitaliseFirstLetter, formatCount } from "./format.js";

/** @import { ChartPreview, ErrorInfo, ImportedTunes } from "./protocol.js" */

const NEW_CHART_TEMPLATE = "Title: My tune\nTempo: 140\nFeel: swing\n| Dm7 | G7 | Cmaj7 | A7 |\n";

const dialog = getElement("editor", HTMLDialogElement);
const textArea = getElement("chart-text", HTMLTextAreaElement);
const highlightLayer = getElement("chart-highlights", HTMLElement);
const statusElement = getElement("chart-status", HTMLElement);
const remarkList = getElement("chart-remarks", HTMLUListElement);
const saveButton = getElement("save-chart", HTMLButtonElement);

/** Edits a new or existing chart, with a live preview and the location of any parse error highlighted. */
export class ChartEditor {
  #onSaved;
  /** @type {string | undefined} The id of the tune being edited, or `undefined` for a new chart. */
  #editedTuneId;
  #hasUnsavedChanges = false;

  /** @param {(importedTunes: ImportedTunes) => Promise<void>} onSaved */
  constructor(onSaved) {
    this.#onSaved = onSaved;
    textArea.oninput = () => {
      this.#hasUnsavedChanges = true;
      void refreshPreview();
    };
    textArea.onscroll = synchroniseScroll;
    saveButton.onclick = () => this.#saveChart().catch(showChartError);
  }

  /**
   * Opens the editor on `tune`, or on a new chart. Unsaved changes to the same tune are kept.
   * @param {{ id: string, text: string }} [tune]
   */
  openDialog(tune) {
    if (!this.#hasUnsavedChanges || tune?.id !== this.#editedTuneId) {
      textArea.value = tune?.text ?? NEW_CHART_TEMPLATE;
      this.#hasUnsavedChanges = false;
    }
    this.#editedTuneId = tune?.id;
    dialog.showModal();
    void refreshPreview();
  }

  async #saveChart() {
    const request = { text: textArea.value, editedTuneId: this.#editedTuneId };
    const importedTunes = await sendRequest("saveChart", request);
    this.#hasUnsavedChanges = false;
    dialog.close();
    await this.#onSaved(importedTunes);
  }
}

/** Parses the current text, and shows the result unless the text has changed in the meantime. */
async function refreshPreview() {
  const text = textArea.value;
  const result = await sendRequest("previewChart", { text }).catch((/** @type {Error} */ error) => error);
  if (text !== textArea.value) return;
  saveButton.disabled = result instanceof Error;
  if (result instanceof Error) showChartError(result);
  else showPreview(result);
}

/**
 * Shows the first playable tune, the errors of the tunes that saving would omit, and the remarks.
 * @param {ChartPreview} preview
 */
function showPreview({ chart, tuneCount, errors, remarks }) {
  renderChart(getElement("chart-preview", HTMLElement), chart);
  const errorMessages = errors.map(({ message }) => `Left out ${message}`);
  renderRemarks([...errorMessages.slice(1), ...remarks]);
  const summary =
    tuneCount > 1
      ? formatCount(tuneCount, "tune")
      : `${formatCount(chart.bars.length, "bar")} · ${chart.description}`;
  showChartStatus(errorMessages[0] ?? summary, { isError: errors.length > 0 });
  highlightError(errors[0]);
}

/** @param {Error} error */
function showChartError(error) {
  showChartStatus(capitaliseFirstLetter(error.message), { isError: true });
  renderRemarks([]);
  highlightError(error instanceof ApiError ? error.info : undefined);
}

/**
 * Marks the location of `errorInfo` in the text, or removes the mark if it has no location.
 * @param {ErrorInfo | undefined} errorInfo
 */
function highlightError(errorInfo) {
  if (errorInfo?.code === "invalidChart") renderHighlight(errorInfo.line, errorInfo.token);
  else renderHighlight(null, null);
}

/** @param {string[]} remarks */
function renderRemarks(remarks) {
  remarkList.replaceChildren(...remarks.map((remark) => createElement("li", remark)));
  remarkList.hidden = remarks.length === 0;
}

/**
 * @param {string} text
 * @param {{ isError: boolean }} options
 */
function showChartStatus(text, { isError }) {
  statusElement.textContent = text;
  statusElement.classList.toggle("error", isError);
  textArea.ariaInvalid = String(isError);
}

/**
 * Copies the text to the highlight layer, and marks `token` on one line.
 * @param {number | null} lineNumber Counted from 1. If it is `null`, nothing is marked.
 * @param {string | null} token
 */
function renderHighlight(lineNumber, token) {
  const nodes = textArea.value.split("\n").flatMap((line, index) => {
    if (index + 1 !== lineNumber) return [`${line}\n`];
    const { start, end } = findTokenRange(line, token);
    return [line.slice(0, start), createElement("mark", line.slice(start, end)), `${line.slice(end)}\n`];
  });
  highlightLayer.replaceChildren(...nodes);
  synchroniseScroll();
}

/**
 * Returns the offsets of `token` in `line`, or those of the whole line if `token` is `null` or not found.
 * @param {string} line
 * @param {string | null} token
 */
function findTokenRange(line, token) {
  if (token) {
    // A whole word is preferred to a substring, because "Cm" is also a prefix of "Cmaj7".
    const wordMatch = [...line.matchAll(/[^\s|]+/g)].find(([word]) => word === token);
    const start = wordMatch?.index ?? line.indexOf(token);
    if (start >= 0) return { start, end: start + token.length };
  }
  return { start: 0, end: line.length };
}

function synchroniseScroll() {
  highlightLayer.scrollTo(textArea.scrollLeft, textArea.scrollTop);
}
