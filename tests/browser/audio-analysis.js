// Reading the page's audio output, and detecting pitches in it. Audio is `{ sampleRate, samples }`, in mono.

import assert from "node:assert/strict";
import { waitForAssertion } from "./waits.js";

const INT16_FULL_SCALE = 32768;
const SILENCE_THRESHOLD = 0.003;
const WINDOW_SECONDS = 0.1;
const HARMONIC_NUMBERS = [1, 2, 3, 4];
/** A pitch is present if its amplitude exceeds that of each adjacent semitone by this factor. */
const MIN_SEMITONE_CONTRAST = 1.3;

/**
 * Returns the right channel of the latest stream up to the probe's clock, indexed by stream time.
 *
 * It asserts that exactly these samples reached the loudspeakers. Zero samples are left out of the
 * comparison, because the page inserts silence while the stream is paused.
 */
export async function readStreamAudio(page) {
  const { sampleRate, base64 } = await page.evaluate(() => {
    const { audioContext, clock, joinAudioChunks } = window.probe;
    const samples = joinAudioChunks().slice(0, 2 * Math.round(clock.rendered * audioContext.sampleRate));
    return { sampleRate: audioContext.sampleRate, base64: new Uint8Array(samples.buffer).toBase64() };
  });
  const stereoSamples = new Int16Array(Uint8Array.fromBase64(base64).buffer);
  const samples = new Float32Array(stereoSamples.length / 2);
  for (const frame of samples.keys()) samples[frame] = stereoSamples[2 * frame + 1] / INT16_FULL_SCALE;

  const expectedSamples = samples.filter((sample) => sample !== 0);
  const outputSamples = await waitForAssertion(async () => {
    const recordedSamples = (await readRecording(page, "stream")).samples.filter((sample) => sample !== 0);
    assert.ok(recordedSamples.length >= expectedSamples.length, "the recording is shorter than the stream");
    return recordedSamples;
  });
  const mismatchIndex = expectedSamples.findIndex((sample, index) => sample !== outputSamples[index]);
  assert.equal(mismatchIndex, -1, "the audio output differs from the server's stream");
  return { sampleRate, samples };
}

/** Returns what `installOutputRecorder` has recorded from `source`, which is "stream" or "sampler". */
export async function readRecording(page, source) {
  const { sampleRate, base64 } = await page.evaluate(async (source) => {
    const bytes = await new Blob(window.recordings[source]).bytes();
    return { sampleRate: window.probe.audioContext.sampleRate, base64: bytes.toBase64() };
  }, source);
  return { sampleRate, samples: new Float32Array(Uint8Array.fromBase64(base64).buffer) };
}

/** Returns the time of the first sample that exceeds `SILENCE_THRESHOLD`. */
export function findOnsetSeconds({ samples, sampleRate }) {
  return samples.findIndex((sample) => Math.abs(sample) > SILENCE_THRESHOLD) / sampleRate;
}

export function findPeakAmplitude(samples) {
  return samples.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0);
}

/** Returns whether `pitch` exceeds both `minAmplitude` and its adjacent semitones, from `startSeconds` on. */
export function hasPitch(audio, startSeconds, pitch, minAmplitude = 0.07) {
  const amplitude = measurePitchAmplitude(audio, startSeconds, pitch);
  const adjacentAmplitude = Math.max(
    measurePitchAmplitude(audio, startSeconds, pitch - 1),
    measurePitchAmplitude(audio, startSeconds, pitch + 1),
  );
  return amplitude > minAmplitude && amplitude > MIN_SEMITONE_CONTRAST * adjacentAmplitude;
}

/** Returns the fraction of `items` that satisfy `predicate`. */
export function computeMatchRate(items, predicate) {
  return items.filter(predicate).length / items.length;
}

/** Returns the summed amplitude of the first harmonics of `pitch`, in a Hann window from `startSeconds`. */
function measurePitchAmplitude({ samples, sampleRate }, startSeconds, pitch) {
  const startIndex = Math.round(startSeconds * sampleRate);
  const windowSamples = samples.subarray(startIndex, startIndex + Math.round(WINDOW_SECONDS * sampleRate));
  const fundamentalHz = 440 * 2 ** ((pitch - 69) / 12);
  let totalAmplitude = 0;
  for (const harmonicNumber of HARMONIC_NUMBERS) {
    const radiansPerSample = (2 * Math.PI * harmonicNumber * fundamentalHz) / sampleRate;
    let real = 0;
    let imaginary = 0;
    for (let index = 0; index < windowSamples.length; index++) {
      const weightedSample = windowSamples[index] * Math.sin((Math.PI * index) / windowSamples.length) ** 2;
      real += weightedSample * Math.cos(radiansPerSample * index);
      imaginary += weightedSample * Math.sin(radiansPerSample * index);
    }
    totalAmplitude += (4 * Math.hypot(real, imaginary)) / windowSamples.length;
  }
  return totalAmplitude;
}
