// The client side of one jam or playback. It synchronises the server's messages with the audio.

import { AudioStream } from "./audio-stream.js";
import { SessionSocket } from "./socket.js";

/** @import { BarTiming } from "./bar-animation.js" */
/** @import { MicrophoneBlock } from "./microphone.js" */
/** @import { MidiOutput } from "./midi-output.js" */
/** @import { ClientMessage, ServerMessage, ServerMessageMap } from "./protocol.js" */

/**
 * @typedef {object} ConnectionHandlers
 * @property {(message: ServerMessage) => void} onMessage Receives a message that has a `time` when that time
 *   is audible, and any other message on arrival.
 * @property {(timing: BarTiming) => void} onBarTiming Called when a bar starts, and when an underrun delays
 *   it.
 * @property {(isExpected: boolean) => void} onClose `isExpected` is whether the server's last message was
 *   `stopped` or `error`.
 */

/** The bar's timing is reported again once it has drifted from the audio by this much. */
const MAX_DRIFT_MS = 30;

/** Plays the server's audio, reports the audio clock back to it, and forwards the player's input. */
export class SessionConnection {
  #socket;
  #stream;
  #midiOutput;
  #handlers;
  /** @type {Extract<ServerMessage, { time: number }>[]} The messages whose `time` is not yet audible. */
  #pendingMessages = [];
  /** @type {ServerMessageMap["position"] | undefined} The position of the audible bar. */
  #position;
  /** The `startTimestamp` that was last passed to `onBarTiming`. */
  #reportedStartTimestamp = NaN;
  #isStopping = false;
  #isCloseExpected = false;

  /**
   * @param {AudioContext} audioContext
   * @param {MidiOutput} midiOutput
   * @param {ClientMessage} startMessage Sent as soon as the socket opens.
   * @param {ConnectionHandlers} handlers
   */
  constructor(audioContext, midiOutput, startMessage, handlers) {
    this.#midiOutput = midiOutput;
    this.#handlers = handlers;
    this.#socket = new SessionSocket({
      onOpen: () => {
        this.#socket.sendMessage(startMessage);
        if (this.#isStopping) this.#socket.sendMessage({ type: "stop" });
      },
      onMessage: (message) => this.#receiveMessage(message),
      onAudio: (chunk) => this.#stream.enqueueChunk(chunk),
      onClose: () => {
        this.requestStop();
        handlers.onClose(this.#isCloseExpected);
      },
    });
    this.#stream = new AudioStream(audioContext, (renderedSeconds) => this.#handleTick(renderedSeconds));
  }

  /**
   * Sends `message`, unless a stop has been requested.
   * @param {ClientMessage} message
   */
  sendMessage(message) {
    if (!this.#isStopping) this.#socket.sendMessage(message);
  }

  /**
   * Sends a key event, unless it occurred before the stream became audible.
   * @param {number} pitch
   * @param {number} velocity 0 for a release.
   * @param {number} timestamp The input event's `timeStamp`.
   */
  sendKeyEvent(pitch, velocity, timestamp) {
    const time = this.#stream.getAudibleTime(timestamp);
    if (time >= 0) this.sendMessage({ type: "key", time, pitch, velocity });
  }

  /**
   * @param {boolean} isDown
   * @param {number} timestamp The input event's `timeStamp`.
   */
  sendPedalEvent(isDown, timestamp) {
    this.sendMessage({ type: "pedal", time: this.#stream.getAudibleTime(timestamp) || 0, isDown });
  }

  /**
   * Sends `block`, unless it was captured before the stream started.
   * @param {MicrophoneBlock} block
   */
  sendMicrophoneBlock({ contextSeconds, samples }) {
    const streamSeconds = this.#stream.getRenderedTime(contextSeconds);
    if (streamSeconds >= 0 && !this.#isStopping) this.#socket.sendSamples(streamSeconds, samples);
  }

  /** Silences the audio and MIDI output at once. The server then sends `stopped` and closes the socket. */
  requestStop() {
    if (this.#isStopping) return;
    this.sendMessage({ type: "stop" });
    this.#isStopping = true;
    this.#stream.stopPlayback();
    this.#midiOutput.releaseAllNotes();
  }

  /** @param {ServerMessage} message */
  #receiveMessage(message) {
    this.#isCloseExpected = message.type === "stopped" || message.type === "error";
    if (!this.#isStopping) this.#midiOutput.handleMessage(message);
    if ("time" in message) this.#pendingMessages.push(message);
    else this.#handlers.onMessage(message);
  }

  /** @param {number} renderedSeconds */
  #handleTick(renderedSeconds) {
    const timestamp = performance.now();
    const audibleSeconds = this.#stream.getAudibleTime(timestamp);
    this.sendMessage({ type: "clock", rendered: renderedSeconds, heard: audibleSeconds || 0 });
    this.#midiOutput.sendDueNotes(audibleSeconds, timestamp);
    this.#dispatchDueMessages(audibleSeconds);
    this.#reportBarTiming();
  }

  /** @param {number} audibleSeconds `NaN` before the stream is audible, when no message is due. */
  #dispatchDueMessages(audibleSeconds) {
    const isDue = (/** @type {{ time: number }} */ message) => message.time <= audibleSeconds;
    const dueMessages = this.#pendingMessages.filter(isDue);
    this.#pendingMessages = this.#pendingMessages.filter((message) => !isDue(message));
    for (const message of dueMessages) {
      if (message.type === "position") this.#position = message;
      if (message.type === "ending") this.requestStop();
      this.#handlers.onMessage(message);
    }
  }

  /** Calls `onBarTiming` if the audible bar is new, or has drifted by `MAX_DRIFT_MS` or more. */
  #reportBarTiming() {
    if (!this.#position) return;
    const { time, endTime, beats } = this.#position;
    const timestamp = performance.now();
    const startTimestamp = timestamp + 1000 * (time - this.#stream.getAudibleTime(timestamp));
    if (Math.abs(startTimestamp - this.#reportedStartTimestamp) < MAX_DRIFT_MS) return;
    this.#reportedStartTimestamp = startTimestamp;
    const [startBeat, endBeat] = beats;
    this.#handlers.onBarTiming({ startBeat, endBeat, startTimestamp, durationMs: 1000 * (endTime - time) });
  }
}
