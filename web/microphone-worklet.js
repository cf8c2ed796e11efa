// The audio worklet that posts the microphone's samples to the page, timestamped on the audio context's
// clock.

const FRAMES_PER_BLOCK = 256;

/** Posts a `MicrophoneBlock` every `FRAMES_PER_BLOCK` frames, and stops on receiving any message. */
class MicrophoneProcessor extends AudioWorkletProcessor {
  #samples = new Float32Array(FRAMES_PER_BLOCK);
  #bufferedFrameCount = 0;
  #isStopped = false;

  constructor() {
    super();
    this.port.onmessage = () => {
      this.#isStopped = true;
    };
  }

  /** @param {Float32Array[][]} inputs */
  process(inputs) {
    const channel = inputs[0][0];
    if (channel) this.#appendSamples(channel);
    return !this.#isStopped;
  }

  /** @param {Float32Array} quantum The samples of the current render quantum. */
  #appendSamples(quantum) {
    this.#samples.set(quantum, this.#bufferedFrameCount);
    this.#bufferedFrameCount += quantum.length;
    if (this.#bufferedFrameCount < FRAMES_PER_BLOCK) return;
    const contextSeconds = currentTime - (FRAMES_PER_BLOCK - quantum.length) / sampleRate;
    this.port.postMessage({ contextSeconds, samples: this.#samples });
    this.#bufferedFrameCount = 0;
  }
}

registerProcessor("microphone-capture", MicrophoneProcessor);
