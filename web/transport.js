// Starting and stopping jams and playbacks.

import { DISCONNECTED_MESSAGE } from "./api.js";
import { showError, showErrorNotice, showNotice } from "./notice.js";
import { BOB_ROLE, PLAYER_ROLE } from "./roles.js";
import { SessionConnection } from "./session-connection.js";
import { readMix } from "./settings.js";
import { consumeInterruptedFlag, setInterruptedFlag } from "./storage.js";

/** @import { BarTiming } from "./bar-animation.js" */
/** @import { Keyboard } from "./keyboard.js" */
/** @import { MidiOutput } from "./midi-output.js" */
/** @import { ClientMessage, JamOptions, PlaybackOptions } from "./protocol.js" */
/** @import { ServerMessage, ServerMessageMap } from "./protocol.js" */

/**
 * The callbacks of the view that starts a jam or playback.
 * @typedef {object} TransportListener
 * @property {(message: ServerMessage) => void} [onMessage]
 * @property {(timing: BarTiming) => void} onBarTiming
 * @property {() => void} onClose
 */

/** From this output latency upwards, a key sounds noticeably late. */
const NOTICEABLE_LATENCY_MS = 100;
/** The roles that are shown on the keyboard, and the turn whose colour each uses. */
const HIGHLIGHT_TURNS = new Map([
  [PLAYER_ROLE, "player"],
  [BOB_ROLE, "bob"],
]);

/** Runs one jam or playback at a time, and stops it if the audio output fails or the page unloads. */
export class Transport {
  #audioContext;
  #midiOutput;
  #keyboard;
  #onStateChange;
  /** @type {SessionConnection | undefined} */
  #connection;
  /** @type {string | undefined} The explanation to show for a stop that the user did not request. */
  #stopReason;

  /**
   * @param {AudioContext} audioContext
   * @param {MidiOutput} midiOutput
   * @param {Keyboard} keyboard
   * @param {() => void} onStateChange Called after `isRunning` changes.
   */
  constructor(audioContext, midiOutput, keyboard, onStateChange) {
    this.#audioContext = audioContext;
    this.#midiOutput = midiOutput;
    this.#keyboard = keyboard;
    this.#onStateChange = onStateChange;
    audioContext.addEventListener("statechange", () => this.#stopIfAudioFailed());
    audioContext.addEventListener("error", () => this.#stopIfAudioFailed());
    addEventListener("pagehide", () => {
      if (this.isRunning) setInterruptedFlag();
      this.requestStop();
    });
    if (consumeInterruptedFlag()) {
      showNotice("The music stopped when the page was reloaded. Whatever you played is under Review.");
    }
  }

  /** The connection of the running jam or playback, if there is one. */
  get connection() {
    return this.#connection;
  }

  get isRunning() {
    return this.#connection !== undefined;
  }

  /**
   * @param {Omit<JamOptions, "sampleRate" | "mix">} options
   * @param {TransportListener} listener
   */
  startJam(options, listener) {
    const { sampleRate } = this.#audioContext;
    this.#openConnection({ type: "startJam", sampleRate, mix: this.#readAudibleMix(), ...options }, listener);
  }

  /**
   * @param {Omit<PlaybackOptions, "sampleRate" | "mix">} options
   * @param {TransportListener} listener
   */
  startPlayback(options, listener) {
    const { sampleRate } = this.#audioContext;
    const mix = this.#readAudibleMix();
    this.#openConnection({ type: "startPlayback", sampleRate, mix, ...options }, listener);
  }

  /**
   * Stops the running jam or playback, if there is one. `isRunning` stays true until the socket closes.
   * @param {string} [reason] The explanation to show, if the user did not request the stop.
   */
  requestStop(reason) {
    this.#stopReason ??= reason;
    this.#connection?.requestStop();
  }

  /** Sends the current mix, if a jam or playback is running. */
  sendMix() {
    this.#connection?.sendMessage({ type: "setMix", ...this.#readAudibleMix() });
  }

  /**
   * @param {ClientMessage} startMessage
   * @param {TransportListener} listener
   */
  #openConnection(startMessage, listener) {
    void this.#audioContext.resume();
    this.#stopReason = undefined;
    this.#connection = new SessionConnection(this.#audioContext, this.#midiOutput, startMessage, {
      onMessage: (message) => {
        // The listener runs first, so that the notice of a stop reason replaces its own.
        listener.onMessage?.(message);
        this.#handleMessage(message);
      },
      onBarTiming: listener.onBarTiming,
      onClose: (isExpected) => {
        if (!isExpected) showErrorNotice(DISCONNECTED_MESSAGE);
        this.#connection = undefined;
        this.#keyboard.clearHighlights();
        listener.onClose();
        this.#onStateChange();
      },
    });
    this.#onStateChange();
  }

  /** @param {ServerMessage} message */
  #handleMessage(message) {
    switch (message.type) {
      case "key":
        this.#highlightKey(message);
        break;
      case "notice":
        showNotice(message.notice.message);
        break;
      case "error":
        showError(message.error);
        break;
      case "countIn":
        this.#warnOfHighLatency();
        break;
      case "stopped":
        this.#showStopReason(message);
        break;
    }
  }

  /** @param {ServerMessageMap["key"]} message */
  #highlightKey({ role, pitch, velocity }) {
    const turn = HIGHLIGHT_TURNS.get(role);
    if (turn) this.#keyboard.setHighlight(pitch, velocity > 0 ? turn : null);
  }

  /** @param {ServerMessageMap["stopped"]} message */
  #showStopReason({ takeName, unsavedMidi }) {
    if (!this.#stopReason || unsavedMidi) return;
    showErrorNotice(takeName ? `${this.#stopReason} Your take is under Review.` : this.#stopReason);
  }

  #stopIfAudioFailed() {
    if (!this.isRunning || this.#audioContext.state === "running") return;
    this.requestStop("The sound was cut off, so BoB stopped. Check your headphones or loudspeakers.");
  }

  /** Returns the mixer's settings, with the roles that are routed to the MIDI output muted. */
  #readAudibleMix() {
    return readMix((role) => this.#midiOutput.isRouted(role));
  }

  #warnOfHighLatency() {
    const latencyMs = Math.round(1000 * this.#audioContext.outputLatency);
    if (latencyMs >= NOTICEABLE_LATENCY_MS) {
      showNotice(`Your sound comes out ${latencyMs} ms late, as over Bluetooth. A cable will feel better.`);
    }
  }
}
