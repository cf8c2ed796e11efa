// The settings form: practice options, answer controls, the mix and notation options.

import { createElement, getElement } from "./dom.js";
import { ROLE_LABELS } from "./roles.js";
import { loadSetting, saveSetting } from "./storage.js";

/** @import { AnswerControls, Mix, NotationOptions, PracticeOptions, SessionInfo } from "./protocol.js" */
/** @import { SettingName } from "./storage.js" */

/** In engraver units, of which a staff is 40 high. */
const DEFAULT_ROW_WIDTH = 1000;

const tempoInput = getElement("tempo", HTMLInputElement);
const turnLengthSelect = getElement("turn-length", HTMLSelectElement);
const transpositionSelect = getElement("written-for", HTMLSelectElement);
const feelSelect = getElement("feel", HTMLSelectElement);
const warmUpSelect = getElement("warm-up", HTMLSelectElement);
const firstSoloistSelect = getElement("first-soloist", HTMLSelectElement);
const loopFirstInput = getElement("loop-first", HTMLInputElement);
const loopLastInput = getElement("loop-last", HTMLInputElement);
const rampSelect = getElement("ramp", HTMLSelectElement);
const rampTargetInput = getElement("ramp-target", HTMLInputElement);
const modulationSelect = getElement("modulate", HTMLSelectElement);
const chorusCountSelect = getElement("choruses", HTMLSelectElement);
const echoSlider = getElement("echo", HTMLInputElement);
const outsideSlider = getElement("outside", HTMLInputElement);
const busySlider = getElement("busy", HTMLInputElement);
const rangeSelect = getElement("range", HTMLSelectElement);
const instrumentSelect = getElement("instrument", HTMLSelectElement);
/** The mixer's fader for each role. */
const faders = ROLE_LABELS.map(createFader);

/**
 * The menus whose values persist in `localStorage`. The `value`s of their options are therefore a stored
 * format.
 * @type {Map<SettingName, HTMLSelectElement>}
 */
const persistentSelects = new Map([
  ["turnLength", turnLengthSelect],
  ["transposition", transpositionSelect],
  ["instrument", instrumentSelect],
  ["pitchRange", rangeSelect],
  ["midiOutputParts", getElement("midi-parts", HTMLSelectElement)],
]);

/**
 * Fills in the form from the stored settings, and then overrides those that the command line gave.
 * @param {SessionInfo} sessionInfo
 */
export function initialiseSettings(sessionInfo) {
  populateInstrumentMenus(sessionInfo);
  restoreStoredSettings();
  addEventListener("change", savePersistentSettings);

  const [minTempo, maxTempo] = sessionInfo.tempoRange;
  for (const input of [tempoInput, rampTargetInput]) {
    input.min = String(minTempo);
    input.max = String(maxTempo);
  }
  selectValue(transpositionSelect, sessionInfo.writtenFor);
  // The first instrument is the command line's default, so it does not override the stored one.
  const { instrument, levels } = sessionInfo.mix;
  if (instrument !== sessionInfo.playableInstruments[0].name) selectValue(instrumentSelect, instrument);
  showPracticeOptions(sessionInfo.practice);
  showAnswerControls(sessionInfo.controls);
  showMixer(levels);
}

/**
 * @param {number} barCount The length of the tune's chorus, which is the default end of a loop.
 * @returns {PracticeOptions}
 */
export function readPracticeOptions(barCount) {
  const firstBar = readValidNumber(loopFirstInput);
  const lastBar = readValidNumber(loopLastInput);
  const ramp = Number(rampSelect.value);
  return {
    tempo: readValidNumber(tempoInput),
    feel: feelSelect.value || null,
    turn: turnLengthSelect.value,
    warmUp: Number(warmUpSelect.value),
    bobFirst: firstSoloistSelect.value === "bob" && turnLengthSelect.value !== "free",
    bars: firstBar || lastBar ? [firstBar ?? 1, lastBar ?? barCount] : null,
    ramp,
    rampTo: ramp === 0 ? null : readValidNumber(rampTargetInput),
    modulate: Number(modulationSelect.value),
    choruses: Number(chorusCountSelect.value) || null,
  };
}

/** @returns {AnswerControls} */
export function readAnswerControls() {
  const [lowestPitch, highestPitch] = rangeSelect.value.split(",").map(Number);
  return {
    echo: echoSlider.valueAsNumber,
    outside: outsideSlider.valueAsNumber,
    busy: busySlider.valueAsNumber,
    range: rangeSelect.value === "" ? null : [lowestPitch, highestPitch],
  };
}

/**
 * @param {(role: number) => boolean} [isMuted] Selects the roles whose level is replaced by 0.
 * @returns {Mix}
 */
export function readMix(isMuted) {
  const levels = faders.map((fader, role) => (isMuted?.(role) ? 0 : fader.valueAsNumber));
  return { instrument: instrumentSelect.value, levels: /** @type {Mix["levels"]} */ (levels) };
}

/**
 * @param {number} [width] The width of a row, in engraver units.
 * @returns {NotationOptions}
 */
export function readNotationOptions(width = DEFAULT_ROW_WIDTH) {
  return { writtenFor: transpositionSelect.value, width };
}

/** @param {SessionInfo} sessionInfo */
function populateInstrumentMenus({ playableInstruments, allInstruments }) {
  for (const { name, title } of playableInstruments) instrumentSelect.add(new Option(title, name));
  for (const { title, pitchRange } of allInstruments)
    rangeSelect.add(new Option(title, pitchRange.join(",")));
  instrumentSelect.onchange = () => {
    selectValue(rangeSelect, playableInstruments[instrumentSelect.selectedIndex].pitchRange.join(","));
  };
}

/** Selects each stored value that is still an option of its menu. */
function restoreStoredSettings() {
  for (const [name, select] of persistentSelects) {
    const storedValue = loadSetting(name);
    const isOption = [...select.options].some((option) => option.value === storedValue);
    if (isOption) selectValue(select, storedValue);
  }
}

function savePersistentSettings() {
  for (const [name, select] of persistentSelects) saveSetting(name, select.value);
}

/** @param {PracticeOptions} practice */
function showPracticeOptions({ bars, rampTo, turn, feel, warmUp, bobFirst, ramp, modulate, choruses }) {
  loopFirstInput.value = String(bars?.[0] ?? "");
  loopLastInput.value = String(bars?.[1] ?? "");
  rampTargetInput.value = String(rampTo ?? "");
  selectValue(turnLengthSelect, turn, `${turn} bars`);
  selectValue(feelSelect, feel);
  selectValue(warmUpSelect, warmUp, `${warmUp} choruses`);
  if (bobFirst) selectValue(firstSoloistSelect, "bob");
  selectValue(rampSelect, ramp, `By ${ramp} a chorus`);
  selectValue(modulationSelect, modulate, `By ${modulate} semitones`);
  selectValue(chorusCountSelect, choruses, `After ${choruses} choruses`);
}

/** @param {AnswerControls | null} controls `null` if the engine has no controls, which hides their panel. */
function showAnswerControls(controls) {
  getElement("answer-controls", HTMLElement).hidden = !controls;
  if (!controls) return;
  echoSlider.valueAsNumber = controls.echo;
  outsideSlider.valueAsNumber = controls.outside;
  busySlider.valueAsNumber = controls.busy;
  if (controls.range) selectValue(rangeSelect, controls.range.join(","), "As given");
}

/** @param {number[]} levels The gain of each role. */
function showMixer(levels) {
  const mixer = getElement("mixer", HTMLElement);
  for (const [role, fader] of faders.entries()) {
    fader.valueAsNumber = levels[role];
    mixer.append(createElement("label", ROLE_LABELS[role], fader));
  }
}

function createFader() {
  const fader = createElement("input");
  fader.type = "range";
  fader.max = "1.5";
  fader.step = "0.05";
  return fader;
}

/**
 * Selects `value`, adding an option for it if `select` has none. If `value` is `null`, nothing changes.
 * @param {HTMLSelectElement} select
 * @param {string | number | null} value
 * @param {string} [label] The text of an added option.
 */
function selectValue(select, value, label = String(value)) {
  if (value === null) return;
  select.value = String(value);
  if (select.selectedIndex < 0) select.add(new Option(label, String(value), true, true));
}

/**
 * Returns the number in `input`, or `null` if it is empty or invalid.
 * @param {HTMLInputElement} input
 */
function readValidNumber(input) {
  return input.value !== "" && input.validity.valid ? input.valueAsNumber : null;
}
