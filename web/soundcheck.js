// The connection that carries microphone input between jams, for pitch display and latency calibration.

import { AudioStream } from "./audio-stream.js";
import { SessionSocket } from "./socket.js";

/** @import { MicrophoneBlock } from "./microphone.js" */
/** @import { ServerMessage } from "./protocol.js" */

/** Streams microphone blocks to the server, and plays its calibration clicks. */
export class SoundcheckConnection {
  #audioContext;
  #socket;
  /** @type {AudioStream | undefined} Defined only during calibration. */
  #clickStream;

  /**
   * @param {AudioContext} audioContext
   * @param {(message: ServerMessage) => void} onMessage
   * @param {() => void} onDisconnect Called if the server closes the socket.
   */
  constructor(audioContext, onMessage, onDisconnect) {
    this.#audioContext = audioContext;
    this.#socket = new SessionSocket({
      onOpen: () =>
        this.#socket.sendMessage({ type: "startSoundcheck", sampleRate: audioContext.sampleRate }),
      onMessage: (message) => {
        if (message.type === "calibrated") this.#stopClicks();
        onMessage(message);
      },
      onAudio: (chunk) => this.#clickStream?.enqueueChunk(chunk),
      onClose: onDisconnect,
    });
  }

  /** @param {MicrophoneBlock} block */
  sendMicrophoneBlock({ contextSeconds, samples }) {
    this.#socket.sendSamples(this.#clickStream?.getRenderedTime(contextSeconds) ?? NaN, samples);
  }

  /** Requests the clicks. The server sends `calibrated` once it has received their recording. */
  startCalibration() {
    this.#clickStream = new AudioStream(this.#audioContext);
    this.#socket.sendMessage({ type: "calibrate" });
  }

  closeConnection() {
    this.#stopClicks();
    this.#socket.closeConnection();
  }

  #stopClicks() {
    this.#clickStream?.stopPlayback();
    this.#clickStream = undefined;
  }
}
