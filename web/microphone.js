// Capture from the microphone. Note tracking runs on the server.

import { loadInputLatency, saveInputLatency } from "./storage.js";

/**
 * Consecutive mono samples from the microphone.
 * @typedef {object} MicrophoneBlock
 * @property {number} contextSeconds The context time of the first sample.
 * @property {Float32Array} samples
 */

/** Browsers enable these speech filters by default, and they would strongly attenuate a sustained note. */
const UNPROCESSED_AUDIO_CONSTRAINTS = {
  echoCancellation: false,
  noiseSuppression: false,
  autoGainControl: false,
};
/** The input latency that is assumed until the microphone is calibrated. */
const DEFAULT_INPUT_LATENCY_SECONDS = 0.02;

/**
 * The message for each error name that `getUserMedia` commonly rejects with.
 * @type {Record<string, string>}
 */
const ACCESS_ERROR_MESSAGES = {
  NotAllowedError:
    "The browser was not allowed to use the microphone. Allow it beside the address, and try again.",
  NotFoundError: "No microphone is plugged in.",
  NotReadableError: "Another program is using the microphone.",
};

/**
 * Requests access to the microphone, and returns a `Microphone` that is capturing. If access fails, it
 * rejects with a message for the user.
 * @param {AudioContext} audioContext
 * @param {(block: MicrophoneBlock) => void} onBlock
 * @param {() => void} onDisconnect
 */
export async function openMicrophone(audioContext, onBlock, onDisconnect) {
  const [mediaStream] = await Promise.all([
    navigator.mediaDevices.getUserMedia({ audio: UNPROCESSED_AUDIO_CONSTRAINTS }).catch((error) => {
      const message =
        ACCESS_ERROR_MESSAGES[error.name] ?? `The microphone cannot be opened: ${error.message}`;
      throw new Error(message, { cause: error });
    }),
    audioContext.audioWorklet.addModule("microphone-worklet.js"),
    audioContext.resume(),
  ]);
  return new Microphone(audioContext, mediaStream, onBlock, onDisconnect);
}

/** An open microphone and its stored latency. */
export class Microphone {
  #audioContext;
  #track;
  #sourceNode;
  #workletNode;

  /**
   * @param {AudioContext} audioContext It must have loaded microphone-worklet.js.
   * @param {MediaStream} mediaStream
   * @param {(block: MicrophoneBlock) => void} onBlock
   * @param {() => void} onDisconnect
   */
  constructor(audioContext, mediaStream, onBlock, onDisconnect) {
    this.#audioContext = audioContext;
    this.#track = mediaStream.getAudioTracks()[0];
    this.#track.onended = onDisconnect;
    this.#sourceNode = audioContext.createMediaStreamSource(mediaStream);
    this.#workletNode = new AudioWorkletNode(audioContext, "microphone-capture", {
      numberOfOutputs: 0,
      channelCount: 1,
      channelCountMode: "explicit",
    });
    this.#workletNode.port.onmessage = ({ data }) => onBlock(data);
    this.#sourceNode.connect(this.#workletNode);
  }

  get isCalibrated() {
    return loadInputLatency(this.#track.label) !== null;
  }

  /** The output latency that the browser reports. It changes with the output device. */
  get #outputLatencySeconds() {
    return this.#audioContext.baseLatency + (this.#audioContext.outputLatency ?? 0);
  }

  /** The output latency plus the microphone's input latency. */
  get roundTripLatencySeconds() {
    const inputLatencySeconds = loadInputLatency(this.#track.label) ?? DEFAULT_INPUT_LATENCY_SECONDS;
    return Math.max(0, this.#outputLatencySeconds + inputLatencySeconds);
  }

  /**
   * Stores the input part of a measured latency, which stays valid when the output device changes.
   * @param {number} roundTripLatencySeconds
   */
  saveCalibration(roundTripLatencySeconds) {
    saveInputLatency(this.#track.label, roundTripLatencySeconds - this.#outputLatencySeconds);
  }

  /** Stops capturing and releases the device. */
  stopCapture() {
    this.#workletNode.port.onmessage = null;
    this.#workletNode.port.postMessage(null);
    this.#sourceNode.disconnect();
    this.#track.stop();
  }
}
