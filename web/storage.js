// Everything that the page keeps in Web Storage.
//
// The keys, field names and values here are a stored format: users' browsers already hold them, so they must
// not change. tests/browser/storage.test.js pins them.

/** The `localStorage` key of each setting. */
const SETTING_KEYS = {
  /** The id of the last tune opened. */
  tuneId: "tune",
  /** A bar count, "chorus" or "free". */
  turnLength: "turn",
  /** "concert", "bb", "tenor", "eb", "baritone" or "bass". */
  transposition: "written-for",
  /** The name of BoB's instrument, such as "alto". */
  instrument: "instrument",
  /** BoB's lowest and highest MIDI pitches joined by a comma, or "" to follow the player's range. */
  pitchRange: "range",
  /** The name of the selected MIDI output, or "" for none. */
  midiOutputName: "midi-out",
  /** The parts sent to the MIDI output: "bob" or "band". */
  midiOutputParts: "midi-parts",
};
/** Followed by a microphone's label, this is the `localStorage` key of its input latency in seconds. */
const INPUT_LATENCY_KEY_PREFIX = "latency of ";
/** A `sessionStorage` key, set to `INTERRUPTED_VALUE` if the page unloaded during a jam or playback. */
const INTERRUPTED_KEY = "cut off";
const INTERRUPTED_VALUE = "yes";
/** A `sessionStorage` key. Its value is JSON with the fields `id` (the study's) and `listener`. */
const ACTIVE_LISTENER_KEY = "listening";

/** @typedef {keyof typeof SETTING_KEYS} SettingName */

/**
 * The listener who is partway through a study in this tab.
 * @typedef {{ studyId: string, listenerName: string }} ActiveListener
 */

/**
 * Returns the stored value of a setting, or `null` if it has none.
 * @param {SettingName} name
 */
export function loadSetting(name) {
  return localStorage.getItem(SETTING_KEYS[name]);
}

/**
 * @param {SettingName} name
 * @param {string} value
 */
export function saveSetting(name, value) {
  localStorage.setItem(SETTING_KEYS[name], value);
}

/**
 * Returns a microphone's calibrated input latency in seconds, or `null` if it was never calibrated.
 * @param {string} deviceLabel
 */
export function loadInputLatency(deviceLabel) {
  const storedValue = localStorage.getItem(INPUT_LATENCY_KEY_PREFIX + deviceLabel);
  return storedValue === null ? null : Number(storedValue);
}

/**
 * @param {string} deviceLabel
 * @param {number} latencySeconds
 */
export function saveInputLatency(deviceLabel, latencySeconds) {
  localStorage.setItem(INPUT_LATENCY_KEY_PREFIX + deviceLabel, String(latencySeconds));
}

/** Records that the page is unloading during a jam or playback. */
export function setInterruptedFlag() {
  sessionStorage.setItem(INTERRUPTED_KEY, INTERRUPTED_VALUE);
}

/** Returns whether `setInterruptedFlag` was called before this page load, and clears the flag. */
export function consumeInterruptedFlag() {
  const wasInterrupted = sessionStorage.getItem(INTERRUPTED_KEY) !== null;
  sessionStorage.removeItem(INTERRUPTED_KEY);
  return wasInterrupted;
}

/** @returns {ActiveListener | null} */
export function loadActiveListener() {
  const json = sessionStorage.getItem(ACTIVE_LISTENER_KEY);
  if (json === null) return null;
  const record = JSON.parse(json);
  return { studyId: record.id, listenerName: record.listener };
}

/** @param {ActiveListener} activeListener */
export function saveActiveListener({ studyId, listenerName }) {
  sessionStorage.setItem(ACTIVE_LISTENER_KEY, JSON.stringify({ id: studyId, listener: listenerName }));
}

export function clearActiveListener() {
  sessionStorage.removeItem(ACTIVE_LISTENER_KEY);
}
