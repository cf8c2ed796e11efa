// The sampler that sounds the player's own notes. It runs in the page, so a note starts with no server round
// trip.

/** The server renders one sample every this many semitones. Other pitches are detuned from the nearest. */
const SAMPLE_SPACING_SEMITONES = 6;
const LOWEST_SAMPLED_PITCH = 30;
const HIGHEST_SAMPLED_PITCH = 102;
/** The MIDI velocity at which the server renders the samples. */
const SAMPLED_VELOCITY = 100;
/** A note's gain is proportional to its velocity raised to this power. */
const VELOCITY_EXPONENT = 1.5;
/** Playback skips the leading frames whose amplitude does not exceed this. */
const SILENCE_THRESHOLD = 0.002;
const RELEASE_TIME_CONSTANT_SECONDS = 0.05;
/** The time from a release until the voice is stopped. */
const RELEASE_SECONDS = 0.4;
/** The soft clipper's output approaches this amplitude. */
const CLIPPER_CEILING = 0.6;
/** A `WaveShaperNode` hard-clips outside [-1, 1], so its input is scaled by this gain to leave headroom. */
const CLIPPER_INPUT_GAIN = 0.25;
const CLIPPER_CURVE_LENGTH = 1025;

/**
 * A note that is held by its key or by the sustain pedal.
 * @typedef {{ sourceNode: AudioBufferSourceNode, gainNode: GainNode, isKeyDown: boolean }} Voice
 */

/**
 * Fetches and decodes the samples, and returns a sampler that plays them.
 * @param {AudioContext} audioContext
 */
export async function loadKeySampler(audioContext) {
  const pendingBuffers = [];
  for (let pitch = LOWEST_SAMPLED_PITCH; pitch <= HIGHEST_SAMPLED_PITCH; pitch += SAMPLE_SPACING_SEMITONES) {
    pendingBuffers.push(fetchSample(audioContext, pitch));
  }
  return new KeySampler(audioContext, await Promise.all(pendingBuffers));
}

/** A polyphonic sample player with a sustain pedal. */
export class KeySampler {
  #audioContext;
  #buffers;
  /** For each buffer, the duration of its leading silence. */
  #onsetSeconds;
  #outputNode;
  /** @type {Map<number, Voice>} The voices by MIDI pitch. */
  #voices = new Map();
  #isSustainOn = false;
  /** The mixer's gain for the player. A change applies from the next note. */
  level = 1;

  /**
   * @param {AudioContext} audioContext
   * @param {AudioBuffer[]} buffers One for each sampled pitch, in ascending order.
   */
  constructor(audioContext, buffers) {
    this.#audioContext = audioContext;
    this.#buffers = buffers;
    this.#onsetSeconds = buffers.map(findOnsetSeconds);
    this.#outputNode = new GainNode(audioContext, { gain: CLIPPER_INPUT_GAIN });
    this.#outputNode.connect(createSoftClipper(audioContext)).connect(audioContext.destination);
  }

  /**
   * @param {number} pitch
   * @param {number} velocity 0 for a release.
   */
  handleKeyEvent(pitch, velocity) {
    const voice = this.#voices.get(pitch);
    if (voice) voice.isKeyDown = false;
    if (velocity > 0 || !this.#isSustainOn) this.#releaseVoice(pitch);
    // Notes started while autoplay is blocked would all sound at once when the context resumes.
    if (velocity > 0 && canPlayAudio(this.#audioContext)) this.#startVoice(pitch, velocity);
  }

  /** @param {boolean} isDown */
  setSustainPedal(isDown) {
    this.#isSustainOn = isDown;
    if (isDown) return;
    for (const [pitch, voice] of this.#voices) {
      if (!voice.isKeyDown) this.#releaseVoice(pitch);
    }
  }

  releaseAllVoices() {
    for (const pitch of this.#voices.keys()) this.#releaseVoice(pitch);
  }

  /**
   * @param {number} pitch
   * @param {number} velocity
   */
  #startVoice(pitch, velocity) {
    const clampedPitch = Math.min(Math.max(pitch, LOWEST_SAMPLED_PITCH), HIGHEST_SAMPLED_PITCH);
    const bufferIndex = Math.round((clampedPitch - LOWEST_SAMPLED_PITCH) / SAMPLE_SPACING_SEMITONES);
    const sampledPitch = LOWEST_SAMPLED_PITCH + SAMPLE_SPACING_SEMITONES * bufferIndex;
    const sourceNode = new AudioBufferSourceNode(this.#audioContext, {
      buffer: this.#buffers[bufferIndex],
      detune: 100 * (pitch - sampledPitch),
    });
    const gain = this.level * (velocity / SAMPLED_VELOCITY) ** VELOCITY_EXPONENT;
    const gainNode = new GainNode(this.#audioContext, { gain });
    sourceNode.connect(gainNode).connect(this.#outputNode);
    sourceNode.start(0, this.#onsetSeconds[bufferIndex]);
    this.#voices.set(pitch, { sourceNode, gainNode, isKeyDown: true });
  }

  /**
   * Fades out the voice at `pitch`, if there is one.
   * @param {number} pitch
   */
  #releaseVoice(pitch) {
    const voice = this.#voices.get(pitch);
    if (!voice) return;
    const { currentTime } = this.#audioContext;
    voice.gainNode.gain.setTargetAtTime(0, currentTime, RELEASE_TIME_CONSTANT_SECONDS);
    voice.sourceNode.stop(currentTime + RELEASE_SECONDS);
    this.#voices.delete(pitch);
  }
}

/**
 * Returns whether the browser's autoplay policy lets `audioContext` run. It does after a click or a key
 * press.
 * @param {AudioContext} audioContext
 */
export function canPlayAudio(audioContext) {
  return audioContext.state === "running" || navigator.userActivation.hasBeenActive;
}

/**
 * @param {AudioContext} audioContext
 * @param {number} pitch
 */
async function fetchSample(audioContext, pitch) {
  const response = await fetch(`api/key/${pitch}`);
  return audioContext.decodeAudioData(await response.arrayBuffer());
}

/**
 * Returns the time of the first frame above `SILENCE_THRESHOLD`, or 0 if `buffer` is silent.
 * @param {AudioBuffer} buffer
 */
function findOnsetSeconds(buffer) {
  const onsetFrame = buffer.getChannelData(0).findIndex((sample) => Math.abs(sample) > SILENCE_THRESHOLD);
  return Math.max(onsetFrame, 0) / buffer.sampleRate;
}

/**
 * Creates a tanh soft clipper, so that a loud chord leaves headroom for the band. A compressor would add
 * latency.
 * @param {AudioContext} audioContext
 */
function createSoftClipper(audioContext) {
  const centreIndex = (CLIPPER_CURVE_LENGTH - 1) / 2;
  const curve = Float32Array.from({ length: CLIPPER_CURVE_LENGTH }, (_, index) => {
    const input = (index - centreIndex) / centreIndex / CLIPPER_INPUT_GAIN;
    return CLIPPER_CEILING * Math.tanh(input / CLIPPER_CEILING);
  });
  return new WaveShaperNode(audioContext, { curve });
}
