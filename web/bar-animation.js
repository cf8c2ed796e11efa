// Animations that are synchronised with the bar being played.

/**
 * The extent of a bar in musical time and at the audio output.
 * @typedef {object} BarTiming
 * @property {number} startBeat In quarter notes.
 * @property {number} endBeat In quarter notes.
 * @property {number} startTimestamp In milliseconds, on the `performance.now()` clock.
 * @property {number} durationMs
 */

/** @type {WeakMap<Element, Animation>} */
const activeAnimations = new WeakMap();

/**
 * Animates `element` through `keyframes` over one bar, and cancels its previous animation. The animation runs
 * on the compositor thread, so drawing its frames never delays a key event.
 * @param {Element} element
 * @param {Keyframe[]} keyframes
 * @param {BarTiming} timing
 * @param {string} [pseudoElement] The pseudo-element of `element` to animate instead.
 */
export function animateOverBar(element, keyframes, timing, pseudoElement) {
  const animation = element.animate(keyframes, { duration: timing.durationMs, fill: "both", pseudoElement });
  animation.startTime = timing.startTimestamp;
  activeAnimations.get(element)?.cancel();
  activeAnimations.set(element, animation);
}
