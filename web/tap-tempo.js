// Tempo estimation from taps.

/** A longer gap between two taps starts a new sequence. */
const TAP_TIMEOUT_MS = 2500;
/** The rate is averaged over at most this many taps. */
const MAX_TAP_COUNT = 8;
const MS_PER_MINUTE = 60_000;

/** @type {number[]} */
let tapTimestamps = [];

/**
 * Records a tap and returns the mean rate in taps per minute, or `null` for the first tap of a sequence.
 * @param {number} timestamp In milliseconds.
 */
export function recordTap(timestamp) {
  const previousTimestamp = tapTimestamps.at(-1) ?? 0;
  if (timestamp - previousTimestamp > TAP_TIMEOUT_MS) tapTimestamps = [];
  tapTimestamps = [...tapTimestamps, timestamp].slice(-MAX_TAP_COUNT);
  const intervalCount = tapTimestamps.length - 1;
  if (intervalCount === 0) return null;
  return (MS_PER_MINUTE * intervalCount) / (timestamp - tapTimestamps[0]);
}
