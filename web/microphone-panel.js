// The microphone panel: the on/off button, the level meter, the detected note and latency calibration.

import { DISCONNECTED_MESSAGE } from "./api.js";
import { getElement } from "./dom.js";
import { openMicrophone } from "./microphone.js";
import { clearNotice, showError, showErrorNotice, showNotice } from "./notice.js";
import { SoundcheckConnection } from "./soundcheck.js";

/** @import { Microphone, MicrophoneBlock } from "./microphone.js" */
/** @import { ServerMessage, ServerMessageMap } from "./protocol.js" */
/** @import { Transport } from "./transport.js" */

/** The meter's reading falls by at most this much for each block. */
const METER_DECAY_DECIBELS = 0.25;
/** The floor of the peak amplitude, which keeps its logarithm finite. */
const MIN_PEAK_AMPLITUDE = 1e-6;
/** A smaller deviation from concert pitch is not displayed. */
const TUNING_TOLERANCE_CENTS = 10;
const UNPLUGGED_MESSAGE = "The microphone was unplugged.";

const toggleButton = getElement("microphone-toggle", HTMLButtonElement);
const calibrateButton = getElement("calibrate", HTMLButtonElement);
const levelMeter = getElement("input-level", HTMLMeterElement);
const noteOutput = getElement("detected-note", HTMLOutputElement);

/** Owns the microphone, and routes its blocks to the running jam or else to a soundcheck. */
export class MicrophonePanel {
  #audioContext;
  #transport;
  #onStateChange;
  /** @type {Microphone | undefined} */
  #microphone;
  /** @type {SoundcheckConnection | undefined} Defined whenever `#microphone` is. */
  #soundcheck;
  #isBusy = false;
  /** @type {string[]} The written name of each sounding pitch class, for the player's instrument. */
  noteNames = [];

  /**
   * @param {AudioContext} audioContext
   * @param {Transport} transport
   * @param {() => void} onStateChange Called when `isEnabled` or `isBusy` may have changed.
   */
  constructor(audioContext, transport, onStateChange) {
    this.#audioContext = audioContext;
    this.#transport = transport;
    this.#onStateChange = onStateChange;
    toggleButton.onclick = () => (this.isEnabled ? this.#disableMicrophone() : this.#enableMicrophone());
    calibrateButton.onclick = () => this.#startCalibration();
  }

  get isEnabled() {
    return this.#microphone !== undefined;
  }

  /** Whether the microphone is being opened or calibrated, during which a jam cannot start. */
  get isBusy() {
    return this.#isBusy;
  }

  /** The round-trip latency, or `null` if the microphone is disabled. */
  get latencySeconds() {
    return this.#microphone?.roundTripLatencySeconds ?? null;
  }

  /**
   * Disables the buttons while the panel is busy or the transport is running, and clears the detected note.
   */
  updateControls() {
    const isLocked = this.#transport.isRunning || this.#isBusy;
    toggleButton.disabled = isLocked;
    calibrateButton.disabled = isLocked;
    noteOutput.value = "";
  }

  /** @param {ServerMessageMap["pitchDetected"]} message */
  showDetectedPitch({ pitch, tuningCents }) {
    noteOutput.value = pitch === null ? "" : this.noteNames[pitch % 12];
    const deviationCents = Math.abs(tuningCents);
    const direction = tuningCents > 0 ? "sharp" : "flat";
    getElement("tuning", HTMLElement).textContent =
      deviationCents < TUNING_TOLERANCE_CENTS ? "" : `Tuned ${deviationCents} cents ${direction}`;
  }

  async #enableMicrophone() {
    this.#updateState({ isBusy: true });
    try {
      this.#microphone = await openMicrophone(
        this.#audioContext,
        (block) => this.#handleBlock(block),
        () => {
          this.#transport.requestStop(UNPLUGGED_MESSAGE);
          this.#disableMicrophone(UNPLUGGED_MESSAGE);
        },
      );
      this.#soundcheck = new SoundcheckConnection(
        this.#audioContext,
        (message) => this.#handleMessage(message),
        () => this.#disableMicrophone(DISCONNECTED_MESSAGE),
      );
      clearNotice();
    } catch (error) {
      showError(/** @type {Error} */ (error));
    }
    this.#updateState({ isBusy: false });
  }

  /** @param {string} [errorMessage] The reason to show, if the user did not request this. */
  #disableMicrophone(errorMessage) {
    this.#microphone?.stopCapture();
    this.#microphone = undefined;
    this.#soundcheck?.closeConnection();
    this.#soundcheck = undefined;
    if (errorMessage) showErrorNotice(errorMessage);
    else clearNotice();
    this.#updateState({ isBusy: false });
  }

  #startCalibration() {
    this.#soundcheck?.startCalibration();
    showNotice("Listening for eight clicks. In headphones, hold one to the microphone or clap along.");
    this.#updateState({ isBusy: true });
  }

  /** @param {number | null} latencySeconds `null` if the clicks were not detected. */
  #finishCalibration(latencySeconds) {
    if (latencySeconds === null) {
      showErrorNotice("BoB did not hear the clicks. Turn the sound up, or clap along, and try again.");
    } else {
      this.#microphone?.saveCalibration(latencySeconds);
      clearNotice();
    }
    this.#updateState({ isBusy: false });
  }

  /** @param {MicrophoneBlock} block */
  #handleBlock(block) {
    let peakAmplitude = MIN_PEAK_AMPLITUDE;
    for (const sample of block.samples) peakAmplitude = Math.max(peakAmplitude, Math.abs(sample));
    levelMeter.value = Math.max(20 * Math.log10(peakAmplitude), levelMeter.value - METER_DECAY_DECIBELS);
    const connection = this.#transport.connection ?? this.#soundcheck;
    connection?.sendMicrophoneBlock(block);
  }

  /** @param {ServerMessage} message */
  #handleMessage(message) {
    switch (message.type) {
      case "pitchDetected":
        this.showDetectedPitch(message);
        break;
      case "calibrated":
        this.#finishCalibration(message.latency);
        break;
      case "error":
        this.#disableMicrophone(message.error.message);
        break;
    }
  }

  /**
   * Sets `isBusy`, redraws the panel and calls `onStateChange`.
   * @param {{ isBusy: boolean }} state
   */
  #updateState({ isBusy }) {
    this.#isBusy = isBusy;
    document.body.classList.toggle("microphone-mode", this.isEnabled);
    toggleButton.textContent = this.isEnabled ? "Use keys" : "Use microphone";
    getElement("latency", HTMLElement).textContent = this.#microphone
      ? describeLatency(this.#microphone)
      : "";
    this.#onStateChange();
  }
}

/** @param {Microphone} microphone */
function describeLatency({ roundTripLatencySeconds, isCalibrated }) {
  return `Latency ${Math.round(1000 * roundTripLatencySeconds)} ms, ${isCalibrated ? "measured" : "guessed"}`;
}
