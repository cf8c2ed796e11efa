// The audio worklet that plays the server's stream. Its reports are the session's clock because, unlike
// timers, audio rendering is not throttled in a hidden tab.

/** The number of 128-frame render quanta between two clock reports. */
const QUANTA_PER_REPORT = 8;
const INT16_FULL_SCALE = 32768;

/**
 * Receives `ArrayBuffer`s of audio on its port, or `null` to stop, and posts a `ClockReport` periodically.
 */
class StreamProcessor extends AudioWorkletProcessor {
  /** @type {Int16Array[]} The queued chunks of interleaved stereo samples. */
  #chunks = [];
  /** The index of the next sample in the first chunk. */
  #sampleIndex = 0;
  #renderedFrameCount = 0;
  #quantumCount = 0;
  /** The context time of the stream's first frame, in seconds. It increases only after a buffer underrun. */
  #originSeconds = -Infinity;
  #isStopped = false;

  constructor() {
    super();
    this.port.onmessage = ({ data }) => {
      if (data) this.#chunks.push(new Int16Array(data));
      else this.#isStopped = true;
    };
  }

  /**
   * Copies queued samples to the output. During an underrun the stream time does not advance, so no audio is
   * skipped.
   * @param {Float32Array[][]} _inputs
   * @param {Float32Array[][]} outputs
   */
  process(_inputs, outputs) {
    if (this.#isStopped) return false;
    const [left, right] = outputs[0];
    for (let frame = 0; frame < left.length && this.#chunks.length > 0; frame++) {
      const chunk = this.#chunks[0];
      left[frame] = chunk[this.#sampleIndex++] / INT16_FULL_SCALE;
      right[frame] = chunk[this.#sampleIndex++] / INT16_FULL_SCALE;
      this.#renderedFrameCount++;
      if (this.#sampleIndex === chunk.length) {
        this.#chunks.shift();
        this.#sampleIndex = 0;
      }
    }
    if (this.#renderedFrameCount > 0) {
      if (this.#quantumCount % QUANTA_PER_REPORT === 0) this.#postClockReport(left.length);
      this.#quantumCount++;
    }
    return true;
  }

  /** @param {number} quantumFrameCount The length of the render quantum that was just filled. */
  #postClockReport(quantumFrameCount) {
    const renderedSeconds = this.#renderedFrameCount / sampleRate;
    const quantumEndSeconds = currentTime + quantumFrameCount / sampleRate;
    // Chrome's `currentTime` is occasionally a few quanta stale, so the origin is never allowed to decrease.
    this.#originSeconds = Math.max(this.#originSeconds, quantumEndSeconds - renderedSeconds);
    this.port.postMessage({ renderedSeconds, originSeconds: this.#originSeconds });
  }
}

registerProcessor("audio-stream", StreamProcessor);
