// Playback of the server's audio, and conversion to stream time: seconds from the first frame of that audio.

/**
 * A message from the worklet.
 * @typedef {object} ClockReport
 * @property {number} renderedSeconds The duration of the audio that it has consumed.
 * @property {number} originSeconds The context time that corresponds to stream time 0.
 */

/** One stream of 16-bit stereo audio, played by audio-stream-worklet.js. */
export class AudioStream {
  /** The context time that corresponds to stream time 0, or `NaN` before playback starts. */
  #originSeconds = NaN;
  #audioContext;
  #workletNode;

  /**
   * Loads the worklet module. It must finish before an `AudioStream` is constructed on `audioContext`.
   * @param {AudioContext} audioContext
   */
  static loadWorklet(audioContext) {
    return audioContext.audioWorklet.addModule("audio-stream-worklet.js");
  }

  /**
   * @param {AudioContext} audioContext
   * @param {(renderedSeconds: number) => void} [onTick] Called about 45 times a second during playback.
   */
  constructor(audioContext, onTick) {
    this.#audioContext = audioContext;
    this.#workletNode = new AudioWorkletNode(audioContext, "audio-stream", {
      numberOfInputs: 0,
      outputChannelCount: [2],
    });
    this.#workletNode.connect(audioContext.destination);
    this.#workletNode.port.onmessage = (/** @type {MessageEvent<ClockReport>} */ { data }) => {
      this.#originSeconds = data.originSeconds;
      onTick?.(data.renderedSeconds);
    };
  }

  /**
   * Appends `chunk` to the playback queue. The buffer is transferred, so the caller cannot use it afterwards.
   * @param {ArrayBuffer} chunk
   */
  enqueueChunk(chunk) {
    this.#workletNode.port.postMessage(chunk, [chunk]);
  }

  /**
   * Returns the stream time that was audible at `timestamp`, or `NaN` before playback starts. The offset
   * between the two clocks is read on every call, because they drift and the output latency changes.
   * @param {number} timestamp In milliseconds, on the clock of `performance.now()` and `Event.timeStamp`.
   */
  getAudibleTime(timestamp) {
    const { contextTime, performanceTime } = this.#audioContext.getOutputTimestamp();
    if (contextTime === undefined || !performanceTime) return NaN;
    return contextTime + (timestamp - performanceTime) / 1000 - this.#originSeconds;
  }

  /**
   * Returns the stream time that was being rendered at `contextSeconds`, or `NaN` before playback starts.
   * @param {number} contextSeconds On the clock of `AudioContext.currentTime`.
   */
  getRenderedTime(contextSeconds) {
    return contextSeconds - this.#originSeconds;
  }

  /** Stops playback at once and discards the queued audio. */
  stopPlayback() {
    this.#workletNode.port.onmessage = null;
    this.#workletNode.port.postMessage(null);
    this.#workletNode.disconnect();
  }
}
