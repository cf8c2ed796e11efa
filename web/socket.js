// The WebSocket that carries one jam, playback or soundcheck, and the encoding of its messages.

/** @import { ClientMessage, ServerMessage } from "./protocol.js" */

/**
 * @typedef {object} SocketHandlers
 * @property {() => void} onOpen
 * @property {(message: ServerMessage) => void} onMessage
 * @property {(chunk: ArrayBuffer) => void} onAudio Receives interleaved 16-bit stereo samples.
 * @property {() => void} onClose
 */

/** A typed wrapper of the WebSocket. Anything sent while it is not open is discarded. */
export class SessionSocket {
  #webSocket = new WebSocket(`ws://${location.host}/api/jam`);

  /** @param {SocketHandlers} handlers */
  constructor({ onOpen, onMessage, onAudio, onClose }) {
    this.#webSocket.binaryType = "arraybuffer";
    this.#webSocket.onopen = onOpen;
    this.#webSocket.onclose = onClose;
    this.#webSocket.onmessage = ({ data }) => {
      if (data instanceof ArrayBuffer) onAudio(data);
      else onMessage(JSON.parse(data));
    };
  }

  get #isOpen() {
    return this.#webSocket.readyState === WebSocket.OPEN;
  }

  /** @param {ClientMessage} message */
  sendMessage(message) {
    if (this.#isOpen) this.#webSocket.send(JSON.stringify(message));
  }

  /**
   * Sends a block of microphone input: `streamSeconds` as a 64-bit float, then `samples`, all little-endian.
   * @param {number} streamSeconds The stream time of the first sample, or `NaN` if no stream is playing.
   * @param {Float32Array} samples
   */
  sendSamples(streamSeconds, samples) {
    if (!this.#isOpen) return;
    const headerByteCount = Float64Array.BYTES_PER_ELEMENT;
    const bytes = new ArrayBuffer(headerByteCount + samples.byteLength);
    new DataView(bytes).setFloat64(0, streamSeconds, true);
    new Float32Array(bytes, headerByteCount).set(samples);
    this.#webSocket.send(bytes);
  }

  /** Closes the socket. No further message or close event reaches the handlers. */
  closeConnection() {
    this.#webSocket.onclose = null;
    this.#webSocket.onmessage = null;
    this.#webSocket.close();
  }
}
