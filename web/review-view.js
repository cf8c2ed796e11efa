// The Review view: the lists of takes and licks, and the notation, playback and export of the selected one.

import { exportPassage, sendRequest } from "./api.js";
import { enableBarSelection, highlightBarRange } from "./bar-selection.js";
import { createElement, createItemButton, downloadFile, getElement, setCurrent } from "./dom.js";
import { formatCount } from "./format.js";
import { animateCursor, createRowElement, hideCursor } from "./notation.js";
import { clearNotice, showError, showErrorNotice, showNotice } from "./notice.js";
import { readMix, readNotationOptions } from "./settings.js";

/** @import { ItemLabel } from "./dom.js" */
/** @import { ExportFormat, Passage, PlayerSummary, TakeSummary } from "./protocol.js" */
/** @import { Transport } from "./transport.js" */

/** The scale of the notation, unless that would make a row narrower than `MIN_ROW_WIDTH`. */
const PIXELS_PER_ENGRAVER_UNIT = 0.8;
/** The width that four bars need, in engraver units. */
const MIN_ROW_WIDTH = 900;
const START_TIME_FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const scoreElement = getElement("score", HTMLElement);
const playbackForm = getElement("playback-form", HTMLFormElement);
const playbackButton = getElement("playback-toggle", HTMLButtonElement);
const firstBarInput = getElement("from-bar", HTMLInputElement);
const lastBarInput = getElement("to-bar", HTMLInputElement);
const exportSelect = getElement("export", HTMLSelectElement);
const lickNameInput = getElement("lick-name", HTMLInputElement);

/** Lists takes and licks, and acts on the selected bars of one. */
export class ReviewView {
  #transport;
  #onPlayerTrained;
  /** @type {TakeSummary | undefined} */
  #selectedTake;
  #isPlaying = false;
  /** Whether playback restarts once it has stopped, because its options changed. */
  #isRestartPending = false;

  /**
   * @param {Transport} transport
   * @param {(player: PlayerSummary) => void} onPlayerTrained
   */
  constructor(transport, onPlayerTrained) {
    this.#transport = transport;
    this.#onPlayerTrained = onPlayerTrained;
    enableBarSelection(scoreElement, firstBarInput, lastBarInput);
    playbackForm.onsubmit = (event) => {
      event.preventDefault();
      if (transport.isRunning) transport.requestStop();
      else this.#startPlayback();
    };
    playbackForm.onchange = () => this.#handlePlaybackOptionsChange();
    getElement("lick-form", HTMLFormElement).onsubmit = (event) => {
      event.preventDefault();
      this.#saveLick().catch(showError);
    };
    exportSelect.onchange = () => this.#exportSelection().catch(showError);
    getElement("learn-take", HTMLElement).onclick = () => this.#trainPlayer().catch(showError);
    getElement("delete-take", HTMLElement).onclick = () => this.#deleteTake().catch(showError);
  }

  /**
   * Refreshes the lists and selects the take named `takeName`, or else the newest take, or else the first
   * lick.
   * @param {string} [takeName]
   */
  async enterView(takeName) {
    const { takes, licks } = await this.#refreshLists();
    await this.#selectTake(takes.find(({ name }) => name === takeName) ?? takes[0] ?? licks[0]);
  }

  /** Stops this view's playback. A running jam is not affected. */
  stopPlayback() {
    if (this.#isPlaying) this.#transport.requestStop();
  }

  /** Requests the takes and licks, shows them in the sidebar, and returns them. */
  async #refreshLists() {
    const listing = await sendRequest("listTakes", {});
    getElement("takes", HTMLElement).replaceChildren(...listing.takes.map((take) => this.#createItem(take)));
    getElement("licks", HTMLElement).replaceChildren(...listing.licks.map((lick) => this.#createItem(lick)));
    this.#markSelectedItem();
    return listing;
  }

  /** @param {TakeSummary} take */
  #createItem(take) {
    const button = createItemButton(describeTake(take), () => this.#selectTake(take).catch(showError));
    button.value = formatTakeId(take);
    return createElement("li", button);
  }

  #markSelectedItem() {
    const selectedId = this.#selectedTake && formatTakeId(this.#selectedTake);
    for (const button of getElement("take-lists", HTMLElement).querySelectorAll("button")) {
      setCurrent(button, button.value === selectedId);
    }
  }

  /** @param {TakeSummary | undefined} take `undefined` if there are no takes or licks. */
  async #selectTake(take) {
    this.stopPlayback();
    this.#selectedTake = take;
    getElement("take", HTMLElement).hidden = !take;
    getElement("no-takes", HTMLElement).hidden = Boolean(take);
    scoreElement.replaceChildren();
    if (!take) return;
    this.#markSelectedItem();
    showTakeHeader(take);

    const rowWidth = Math.max(Math.round(scoreElement.clientWidth / PIXELS_PER_ENGRAVER_UNIT), MIN_ROW_WIDTH);
    const notation = readNotationOptions(rowWidth);
    const rows = await sendRequest("engraveTake", { passage: this.#readPassage(), notation });
    if (this.#selectedTake === take)
      scoreElement.replaceChildren(...rows.map((row) => createRowElement(row)));
  }

  /**
   * Returns the selected bars of the selected take.
   * @returns {Passage}
   */
  #readPassage() {
    return {
      collection: this.#selectedTake?.collection ?? "takes",
      name: this.#selectedTake?.name ?? "",
      firstBar: readBarNumber(firstBarInput),
      lastBar: readBarNumber(lastBarInput),
    };
  }

  #handlePlaybackOptionsChange() {
    const { firstBar, lastBar } = this.#readPassage();
    highlightBarRange(scoreElement, firstBar, lastBar);
    this.#isRestartPending = this.#isPlaying && playbackForm.checkValidity();
    this.stopPlayback();
  }

  #startPlayback() {
    if (!this.#selectedTake) return;
    const options = {
      passage: this.#readPassage(),
      speed: Number(getElement("speed", HTMLSelectElement).value),
      isLooped: getElement("looped", HTMLInputElement).checked,
    };
    this.#isPlaying = true;
    this.#isRestartPending = false;
    playbackButton.textContent = "Stop";
    clearNotice();
    /** @type {Element | undefined} */
    let previousRowElement;
    this.#transport.startPlayback(options, {
      onBarTiming: (timing) => {
        const rowElement = animateCursor(scoreElement, timing);
        if (rowElement !== previousRowElement)
          rowElement?.scrollIntoView({ block: "nearest", behavior: "smooth" });
        previousRowElement = rowElement;
      },
      onClose: () => {
        this.#isPlaying = false;
        playbackButton.textContent = "Play";
        hideCursor(scoreElement);
        if (this.#isRestartPending) this.#startPlayback();
      },
    });
  }

  /** Downloads the selected bars in the format that the export menu shows, and resets the menu. */
  async #exportSelection() {
    const format = /** @type {ExportFormat} */ (exportSelect.value);
    exportSelect.value = "";
    const passage = this.#readPassage();
    const fileStem =
      passage.collection === "takes" ? `${this.#selectedTake?.title} ${passage.name}`.trim() : passage.name;
    const contents = await exportPassage({
      passage,
      format,
      mix: readMix(),
      notation: readNotationOptions(),
    });
    downloadFile(`${fileStem}.${format}`, contents);
  }

  async #trainPlayer() {
    const player = await sendRequest("trainPlayer", { passage: this.#readPassage() });
    showNotice(`BoB now knows ${formatCount(player.barCount, "bar")} of your playing.`);
    this.#onPlayerTrained(player);
  }

  async #saveLick() {
    const passage = this.#readPassage();
    if (!passage.firstBar && !passage.lastBar) {
      showErrorNotice("Choose the lick first: click its first bar, then its last.");
      return;
    }
    const title = lickNameInput.value.trim() || `${this.#selectedTake?.title}, bar ${passage.firstBar ?? 1}`;
    await sendRequest("saveLick", { passage, title });
    showNotice(`Saved the lick “${title}”.`);
    lickNameInput.value = "";
    await this.#refreshLists();
  }

  /** Deletes the whole of the selected take or lick, after confirmation. */
  async #deleteTake() {
    if (!this.#selectedTake) return;
    const { title, summary } = describeTake(this.#selectedTake);
    if (!confirm(`Delete all of “${title}, ${summary}” for good?`)) return;
    await sendRequest("deleteTake", { passage: this.#readPassage() });
    await this.enterView();
  }
}

/**
 * Shows the title and report link of `take`, and resets the bar range.
 * @param {TakeSummary} take
 */
function showTakeHeader(take) {
  const { title, summary } = describeTake(take);
  getElement("take-title", HTMLElement).textContent = title;
  getElement("take-summary", HTMLElement).textContent = summary;
  for (const input of [firstBarInput, lastBarInput]) {
    input.value = "";
    input.max = String(take.barCount);
  }
  lastBarInput.placeholder = String(take.barCount);
  const reportLink = getElement("take-report", HTMLAnchorElement);
  reportLink.hidden = take.collection !== "takes";
  reportLink.hash = `progress/${encodeURIComponent(take.name)}`;
}

/**
 * @param {TakeSummary} take
 * @returns {ItemLabel}
 */
function describeTake({ collection, name, title, startTime, barCount }) {
  let summary = formatCount(barCount, "bar");
  if (collection === "takes") {
    summary = `${startTime ? START_TIME_FORMAT.format(new Date(startTime)) : name} · ${summary}`;
  }
  return { title: title || name, summary };
}

/**
 * Returns an identifier that is unique across both collections.
 * @param {TakeSummary} take
 */
function formatTakeId({ collection, name }) {
  return `${collection}/${name}`;
}

/**
 * Returns the value of `input` rounded to an integer of at least 1, or `null` if it is empty.
 * @param {HTMLInputElement} input
 */
function readBarNumber({ valueAsNumber }) {
  return Number.isNaN(valueAsNumber) ? null : Math.max(Math.round(valueAsNumber), 1);
}
