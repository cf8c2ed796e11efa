// The Play view: the current tune, and a jam on it.

import { sendRequest } from "./api.js";
import { enableBarSelection, highlightBarRange } from "./bar-selection.js";
import { animateBarProgress, markCurrentBar, renderChart } from "./chart.js";
import { createButton, createElement, downloadFile, getElement } from "./dom.js";
import { animateCursor, hideCursor, updateRowSlot } from "./notation.js";
import { clearNotice, dismissNotice, showError, showNotice } from "./notice.js";
import { readAnswerControls, readNotationOptions, readPracticeOptions } from "./settings.js";
import { clearBarAnalysis, showBarAnalysis, showBarStatus, showPlayerSummary, showStatus } from "./status.js";
import { saveSetting } from "./storage.js";
import { recordTap } from "./tap-tempo.js";

/** @import { BarTiming } from "./bar-animation.js" */
/** @import { MicrophonePanel } from "./microphone-panel.js" */
/** @import { ChartView, ErrorInfo, NotationRow, PlayerSummary } from "./protocol.js" */
/** @import { ServerMessage, SessionInfo, TuneDetails } from "./protocol.js" */
/** @import { Transport } from "./transport.js" */

/** The typical height of a row of notation, in engraver units. */
const ROW_HEIGHT = 190;
const MIN_ROW_WIDTH = 860;
/** The row width that is used while the view is hidden and so has no size. */
const FALLBACK_ROW_WIDTH = 1100;
/** @type {ErrorInfo["code"]} */
const INVALID_PRACTICE_OPTIONS = "invalidPracticeOptions";

const chartElement = getElement("chart", HTMLOListElement);
const stavesElement = getElement("staves", HTMLElement);
const practicePanel = getElement("practice", HTMLDetailsElement);
const tempoInput = getElement("tempo", HTMLInputElement);
const warmUpSelect = getElement("warm-up", HTMLSelectElement);
const loopFirstInput = getElement("loop-first", HTMLInputElement);
const loopLastInput = getElement("loop-last", HTMLInputElement);
const clearLoopButton = getElement("clear-loop", HTMLButtonElement);
const startButton = getElement("start", HTMLButtonElement);
const endTuneButton = getElement("end-tune", HTMLButtonElement);

/** Shows the chart and the live notation, and starts jams and examples. */
export class PlayView {
  #transport;
  #microphonePanel;
  /** The user's player model, or `null` if there is none yet. */
  #player;
  #tuneId = "";
  /** @type {TuneDetails | undefined} */
  #tune;
  #isJamming = false;
  /** Whether the current or most recent jam is an example. */
  #isExample = false;
  /** The number of `getTune` requests sent. It identifies the latest, so that stale responses are ignored. */
  #tuneRequestCount = 0;
  /** @type {BarTiming | undefined} The timing of the audible bar, during a jam. */
  #barTiming;

  /**
   * @param {SessionInfo} sessionInfo
   * @param {Transport} transport
   * @param {MicrophonePanel} microphonePanel
   */
  constructor(sessionInfo, transport, microphonePanel) {
    this.#transport = transport;
    this.#microphonePanel = microphonePanel;
    this.#player = sessionInfo.player;
    getElement("player-file-name", HTMLElement).textContent = `It is kept in ${sessionInfo.playerFileName}.`;
    const exampleButtons = sessionInfo.exampleTitles.map((title, exampleIndex) =>
      createButton([title], () => this.#startJam(exampleIndex)),
    );
    getElement("examples", HTMLElement).append(...exampleButtons);

    getElement("jam-form", HTMLFormElement).onsubmit = (event) => {
      event.preventDefault();
      if (transport.isRunning) transport.requestStop();
      else this.#startJam(null);
    };
    endTuneButton.onclick = () => {
      transport.connection?.sendMessage({ type: "requestEnding" });
      endTuneButton.disabled = true;
    };
    getElement("tap-tempo", HTMLElement).onclick = (event) => this.#handleTap(event.timeStamp);
    this.#addPracticeListeners();
  }

  get tuneId() {
    return this.#tuneId;
  }

  /** The current tune as a text chart. */
  get tuneText() {
    return this.#tune?.text ?? "";
  }

  get #barCount() {
    return this.#tune?.chart.bars.length ?? 1;
  }

  /**
   * Opens a tune with its own tempo and feel, and no loop.
   * @param {string} tuneId
   */
  async switchTune(tuneId) {
    clearLoopInputs();
    getElement("feel", HTMLSelectElement).value = "";
    await this.loadTune(tuneId, null);
  }

  /**
   * Opens a tune with the practice options that the form has.
   * @param {string} tuneId
   * @param {number | null} tempo `null` for the tune's own tempo.
   */
  async loadTune(tuneId, tempo) {
    this.#tuneId = tuneId;
    clearBarAnalysis();
    await this.#refreshTune();
    tempoInput.value = String(tempo ?? this.#tune?.chart.tempo);
    saveSetting("tuneId", tuneId);
  }

  /**
   * Shows a newly trained player model, and turns the warm-up off.
   * @param {PlayerSummary} player
   */
  setPlayer(player) {
    this.#player = player;
    warmUpSelect.value = "0";
    showPlayerSummary(player);
  }

  /** Updates the controls and, unless a jam is running, shows the tune as ready to play. */
  showIdleState() {
    this.updateControls();
    if (!this.#tune || this.#isJamming) return;
    const { bars: loopBars, turn, ramp } = readPracticeOptions(this.#barCount);
    this.#showChart(this.#tune.chart);
    this.#showLoop(loopBars);
    getElement("first-soloist", HTMLSelectElement).disabled = turn === "free";
    getElement("ramp-target", HTMLInputElement).disabled = ramp === 0;

    const isWarmUpRequired = !this.#player && this.#tune.requiresPlayerModel;
    const noWarmUpOption = warmUpSelect.options[0];
    noWarmUpOption.disabled = isWarmUpRequired;
    if (isWarmUpRequired && warmUpSelect.value === "0") warmUpSelect.value = "1";

    showPlayerSummary(this.#player);
    const showsHint = !this.#microphonePanel.isEnabled && !loopBars;
    showStatus(
      "Ready",
      `Press Start and play.${showsHint ? " For a horn, first press Use microphone." : ""}`,
    );
  }

  /** Enables, disables and labels the controls according to the state of the transport and the microphone. */
  updateControls() {
    startButton.disabled = this.#microphonePanel.isBusy || !this.#tune;
    startButton.textContent = this.#transport.isRunning ? "Stop" : "Start";
    this.#microphonePanel.updateControls();
    endTuneButton.hidden = !this.#isJamming || this.#isExample;
    for (const element of document.querySelectorAll(".disabled-during-jam")) {
      element.toggleAttribute("disabled", this.#isJamming);
    }
  }

  #addPracticeListeners() {
    const handleChange = () => this.#refreshTune().catch(showError);
    for (const id of ["practice", "written-for", "turn-length"]) {
      getElement(id, HTMLElement).addEventListener("change", handleChange);
    }
    // The browser can show a field's validation message only if its panel is open.
    const openPanel = () => {
      practicePanel.open = true;
    };
    practicePanel.addEventListener("invalid", openPanel, { capture: true });
    for (const input of [loopFirstInput, loopLastInput]) input.onchange = () => input.reportValidity();
    enableBarSelection(chartElement, loopFirstInput, loopLastInput);
    clearLoopButton.onclick = () => {
      clearLoopInputs();
      void handleChange();
    };
  }

  /** Requests the current tune with the current settings, and shows it. */
  async #refreshTune() {
    const requestNumber = ++this.#tuneRequestCount;
    const tune = await sendRequest("getTune", {
      tuneId: this.#tuneId,
      practice: readPracticeOptions(this.#barCount),
      notation: readNotationOptions(computeRowWidth()),
    });
    if (requestNumber !== this.#tuneRequestCount || this.#isJamming) return;
    this.#tune = tune;
    dismissNotice(INVALID_PRACTICE_OPTIONS);
    for (const [slot, row] of tune.rows.entries()) this.#showRow(slot, row);
    this.showIdleState();
  }

  /** @param {number} timestamp */
  #handleTap(timestamp) {
    const tapsPerMinute = recordTap(timestamp);
    if (!tapsPerMinute) return;
    const tempo = Math.round(tapsPerMinute / (this.#tune?.chart.pulsesPerQuarter ?? 1));
    tempoInput.valueAsNumber = Math.min(Math.max(tempo, Number(tempoInput.min)), Number(tempoInput.max));
  }

  /** @param {number | null} exampleIndex The example that replaces the player, or `null` for a live jam. */
  #startJam(exampleIndex) {
    if (this.#transport.isRunning || this.#microphonePanel.isBusy) return;
    location.hash = "play";
    this.#isJamming = true;
    this.#isExample = exampleIndex !== null;
    // A ramp or an example overwrites the tempo field, which is restored afterwards.
    const initialTempo = tempoInput.value;
    const options = {
      tuneId: this.#tuneId,
      practice: readPracticeOptions(this.#barCount),
      exampleIndex,
      microphoneLatency: this.#isExample ? null : this.#microphonePanel.latencySeconds,
      controls: readAnswerControls(),
      notation: readNotationOptions(computeRowWidth()),
    };
    endTuneButton.disabled = false;
    clearLoopButton.hidden = true;
    showStatus("Here we go", "");
    clearNotice();
    this.#transport.startJam(options, {
      onMessage: (message) => this.#handleMessage(message),
      onBarTiming: (timing) => {
        this.#barTiming = timing;
        animateBarProgress(chartElement, timing);
        animateCursor(stavesElement, timing);
      },
      onClose: () => {
        this.#isJamming = false;
        this.#barTiming = undefined;
        tempoInput.value = initialTempo;
        hideCursor(stavesElement);
        this.showIdleState();
        if (this.#isExample) this.#refreshTune().catch(showError);
      },
    });
  }

  /** @param {ServerMessage} message */
  #handleMessage(message) {
    switch (message.type) {
      case "jamStarted":
        clearBarAnalysis();
        showPlayerSummary(message.player);
        break;
      case "countIn":
        showStatus(String(message.beatNumber), "Count-in");
        break;
      case "chorus":
        tempoInput.value = String(message.chart.tempo);
        this.#showChart(message.chart);
        break;
      case "bar":
        markCurrentBar(chartElement, message);
        showBarStatus(message, this.#isExample);
        break;
      case "notation":
        this.#showRow(message.slot, message.row);
        break;
      case "barAnalysed":
        showBarAnalysis(message);
        break;
      case "pitchDetected":
        this.#microphonePanel.showDetectedPitch(message);
        break;
      case "playerTrained":
        clearNotice();
        this.setPlayer(message.player);
        break;
      case "stopped":
        if (message.takeName) showSavedNotice(message.takeName);
        if (message.unsavedMidi) showDownloadPrompt(message.unsavedMidi);
        break;
    }
  }

  /** @param {ChartView} chart */
  #showChart(chart) {
    document.title = `${chart.title} · BoB`;
    getElement("tune-title", HTMLElement).textContent = chart.title;
    getElement("tune-summary", HTMLElement).textContent = chart.description;
    this.#microphonePanel.noteNames = chart.noteNames;
    renderChart(chartElement, chart);
  }

  /** @param {[number, number] | null} loopBars The first and last bar, or `null` for no loop. */
  #showLoop(loopBars) {
    highlightBarRange(chartElement, loopBars?.[0], loopBars?.[1]);
    loopFirstInput.max = String(this.#barCount);
    loopLastInput.max = String(this.#barCount);
    clearLoopButton.hidden = !loopBars;
    if (!loopBars) return;
    const [firstBar, lastBar] = loopBars;
    clearLoopButton.textContent =
      firstBar === lastBar ? `Stop looping bar ${firstBar}` : `Stop looping bars ${firstBar}–${lastBar}`;
  }

  /**
   * @param {number} slot 0 for the upper row, 1 for the lower.
   * @param {NotationRow} row
   */
  #showRow(slot, row) {
    updateRowSlot(stavesElement.children[slot], row, this.#isExample ? "Example" : undefined);
    if (this.#barTiming) animateCursor(stavesElement, this.#barTiming);
  }
}

function clearLoopInputs() {
  loopFirstInput.value = "";
  loopLastInput.value = "";
}

/** Returns the row width, in engraver units, at which two rows fill the notation area. */
function computeRowWidth() {
  const width = (2 * ROW_HEIGHT * stavesElement.clientWidth) / stavesElement.clientHeight;
  return Math.max(Math.round(width) || FALLBACK_ROW_WIDTH, MIN_ROW_WIDTH);
}

/** @param {string} takeName */
function showSavedNotice(takeName) {
  const link = createElement("a", "Review this take");
  link.href = `#review/${takeName}`;
  showNotice([new Text("Saved. "), link]);
}

/**
 * Offers a take that the server could not save as a download. `midiBytes` is the only copy, so the prompt
 * stays until it is used.
 * @param {number[]} midiBytes
 */
function showDownloadPrompt(midiBytes) {
  const prompt = createElement("p", "A take could not be saved in BoB’s folder. The disk may be full. ");
  const downloadButton = createButton(["Download it"], () => {
    downloadFile("take.mid", new Blob([Uint8Array.from(midiBytes)]));
    prompt.remove();
  });
  prompt.append(downloadButton);
  getElement("unsaved-takes", HTMLElement).append(prompt);
}
