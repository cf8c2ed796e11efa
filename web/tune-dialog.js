// The dialog that lists the tunes, and the import of tunes from files and pasted links.

import { importTunes, sendRequest } from "./api.js";
import { ChartEditor } from "./chart-editor.js";
import { createButton, createElement, createItemButton, getElement, setCurrent } from "./dom.js";
import { formatCount } from "./format.js";
import { clearNotice, showError, showNotice } from "./notice.js";

/** @import { PlayView } from "./play-view.js" */
/** @import { ImportedTunes, TuneSummary } from "./protocol.js" */

const MAX_LISTED_TUNES = 60;
const MAX_LISTED_WARNINGS = 3;
/** The tune that is opened when the current one is removed. */
const DEFAULT_TUNE_ID = "blues";
const IREAL_LINK_PATTERN = /irealb(ook)?:\/\//;

const dialog = getElement("tunes", HTMLDialogElement);
const openDialogButton = getElement("choose-tune", HTMLButtonElement);
const searchInput = getElement("tune-search", HTMLInputElement);
const listElement = getElement("tune-list", HTMLUListElement);
const messageElement = getElement("tunes-message", HTMLElement);
const fileInput = getElement("tune-file", HTMLInputElement);

/** Searches, selects, imports and removes tunes. */
export class TuneDialog {
  #playView;
  /** @type {TuneSummary[]} */
  #tunes = [];

  /** @param {PlayView} playView */
  constructor(playView) {
    this.#playView = playView;
    openDialogButton.onclick = () => this.#openDialog().catch(showTuneError);
    searchInput.oninput = () => this.#renderList();
    searchInput.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      listElement.querySelector("button")?.click();
    };

    const editor = new ChartEditor((importedTunes) => this.#showImportResult(importedTunes));
    getElement("new-chart", HTMLElement).onclick = () => editor.openDialog();
    getElement("edit-chart", HTMLElement).onclick = () => {
      editor.openDialog({ id: playView.tuneId, text: playView.tuneText });
    };
    this.#addImportListeners();
  }

  closeDialog() {
    dialog.close();
  }

  #addImportListeners() {
    getElement("open-file", HTMLElement).onclick = () => fileInput.click();
    fileInput.onchange = async () => {
      await this.#importFiles([...(fileInput.files ?? [])]).catch(showTuneError);
      fileInput.value = "";
    };
    addEventListener("dragover", (event) => {
      if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
    });
    addEventListener("drop", (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      this.#importFiles([...event.dataTransfer.files]).catch(showTuneError);
    });
    addEventListener("paste", (event) => {
      const text = event.clipboardData?.getData("text") ?? "";
      if (event.target instanceof HTMLTextAreaElement || !IREAL_LINK_PATTERN.test(text)) return;
      event.preventDefault();
      this.#importLink(text).catch(showTuneError);
    });
  }

  /** @param {string} text An iReal Pro link. */
  async #importLink(text) {
    await this.#showImportResult(await sendRequest("saveChart", { text }));
  }

  /**
   * Imports `files` in order. A file that fails becomes a warning.
   * @param {File[]} files
   */
  async #importFiles(files) {
    /** @type {ImportedTunes} */
    const combinedResult = { tuneIds: [], warnings: [] };
    for (const file of files) {
      try {
        const { tuneIds, warnings } = await importTunes(file);
        combinedResult.tuneIds.push(...tuneIds);
        combinedResult.warnings.push(...warnings);
      } catch (error) {
        combinedResult.warnings.push(`${file.name}: ${/** @type {Error} */ (error).message}`);
      }
    }
    await this.#showImportResult(combinedResult);
  }

  /**
   * Opens a single imported tune, or lists several. During a jam it only shows a notice. If no tune was
   * imported, it rejects with the warnings as the message.
   * @param {ImportedTunes} importedTunes
   */
  async #showImportResult({ tuneIds, warnings }) {
    if (tuneIds.length === 0) throw new Error(formatWarnings(warnings));
    let message = `Added ${formatCount(tuneIds.length, "tune")}.`;
    if (warnings.length > 0) message += ` Note: ${formatWarnings(warnings)}`;

    const isJamming = openDialogButton.disabled;
    if (isJamming) showNotice(message);
    else if (tuneIds.length === 1 && warnings.length === 0) await this.#selectTune(tuneIds[0]);
    else await this.#openDialog(message, new Set(tuneIds));
  }

  /**
   * Requests the tunes and shows them, with the search cleared.
   * @param {string} [message] The text above the list.
   * @param {Set<string>} [priorityIds] The tunes to list first.
   */
  async #openDialog(message = "", priorityIds = new Set()) {
    const tunes = await sendRequest("listTunes", {});
    this.#tunes = moveMatchesToFront(tunes, (tune) => priorityIds.has(tune.id));
    searchInput.value = "";
    messageElement.textContent = message;
    messageElement.classList.remove("error");
    this.#renderList();
    if (!dialog.open) dialog.showModal();
  }

  /** Lists the tunes that match every search term. Those whose title alone matches come first. */
  #renderList() {
    const terms = normaliseSearchText(searchInput.value).split(/\s+/);
    const matches = this.#tunes.filter(({ title, description, fileName }) =>
      containsAllTerms(`${title} ${description} ${fileName ?? ""}`, terms),
    );
    const rankedMatches = moveMatchesToFront(matches, (tune) => containsAllTerms(tune.title, terms));
    const items = rankedMatches.slice(0, MAX_LISTED_TUNES).map((tune) => this.#createItem(tune));
    listElement.replaceChildren(...items);
    getElement("tune-list-hint", HTMLElement).textContent = formatListHint(matches.length);
  }

  /** @param {TuneSummary} tune */
  #createItem({ id, title, description, fileName }) {
    const label = { title, summary: description };
    const selectButton = createItemButton(label, () => this.#selectTune(id).catch(showTuneError));
    setCurrent(selectButton, id === this.#playView.tuneId);
    const item = createElement("li", selectButton);
    if (fileName) {
      const removeButton = createButton(["×"], () => this.#removeTune(id, fileName).catch(showTuneError));
      removeButton.ariaLabel = `Remove ${title}`;
      removeButton.title = "Remove";
      item.append(removeButton);
    }
    return item;
  }

  /** @param {string} tuneId */
  async #selectTune(tuneId) {
    await this.#playView.switchTune(tuneId);
    dialog.close();
    // Closing the dialog focuses its button, which would capture the space bar.
    openDialogButton.blur();
    location.hash = "play";
    clearNotice();
  }

  /**
   * After confirmation, deletes the imported file that holds a tune, and so every other tune in it.
   * @param {string} tuneId
   * @param {string} fileName
   */
  async #removeTune(tuneId, fileName) {
    const removedIds = this.#tunes.filter((tune) => tune.fileName === fileName).map((tune) => tune.id);
    if (!confirm(`Delete BoB’s copy of ${fileName}, with its ${formatCount(removedIds.length, "tune")}?`))
      return;
    await sendRequest("removeTune", { tuneId });
    if (removedIds.includes(this.#playView.tuneId)) await this.#playView.switchTune(DEFAULT_TUNE_ID);
    await this.#openDialog();
  }
}

/**
 * Shows `error` in the dialog if that is open, and otherwise as a notice.
 * @param {Error} error
 */
function showTuneError(error) {
  if (dialog.open) {
    messageElement.textContent = error.message;
    messageElement.classList.add("error");
  } else {
    showError(error);
  }
}

/**
 * Converts `text` to lower case, spells accidentals in ASCII, and removes diacritics and punctuation.
 * @param {string} text
 */
function normaliseSearchText(text) {
  const decomposedText = text.normalize("NFD").toLowerCase().replaceAll("♭", "b").replaceAll("♯", "#");
  return decomposedText.replace(/[^\p{L}\p{N}#/\s]/gu, "");
}

/**
 * @param {string} text
 * @param {string[]} terms Already normalised.
 */
function containsAllTerms(text, terms) {
  const normalisedText = normaliseSearchText(text);
  return terms.every((term) => normalisedText.includes(term));
}

/**
 * Returns a stable partition of `tunes`, with those that satisfy `predicate` first.
 * @param {TuneSummary[]} tunes
 * @param {(tune: TuneSummary) => boolean} predicate
 */
function moveMatchesToFront(tunes, predicate) {
  return [...tunes.filter(predicate), ...tunes.filter((tune) => !predicate(tune))];
}

/**
 * Joins the first `MAX_LISTED_WARNINGS` of `warnings`, followed by a count of the rest.
 * @param {string[]} warnings
 */
function formatWarnings(warnings) {
  const listedWarnings = warnings.slice(0, MAX_LISTED_WARNINGS);
  const omittedCount = warnings.length - listedWarnings.length;
  if (omittedCount > 0) listedWarnings.push(`and ${omittedCount} more`);
  return listedWarnings.join("; ");
}

/**
 * Returns the text under the list, which is empty if every match is listed.
 * @param {number} matchCount
 */
function formatListHint(matchCount) {
  if (matchCount === 0) return "No tune matches.";
  if (matchCount <= MAX_LISTED_TUNES) return "";
  return `Search to see ${formatCount(matchCount - MAX_LISTED_TUNES, "more tune")}.`;
}
