// The on-screen piano keyboard, and the computer keys that play it.

import { createElement, getElement, hasModifierKey, isTextInputEvent, setTurnColour } from "./dom.js";

/**
 * @callback KeyEventHandler
 * @param {number} pitch A MIDI pitch.
 * @param {number} velocity 0 for a release.
 * @param {number} timestamp The input event's `timeStamp`.
 * @returns {void}
 */

/**
 * The computer keys of successive semitones from C. `code` is a physical position, and `label` its QWERTY
 * legend.
 */
const NOTE_KEYS = [
  ...Array.from("AWSEDFTGYHUJKOLP", (letter) => ({ code: `Key${letter}`, label: letter })),
  { code: "Semicolon", label: ";" },
  { code: "Quote", label: "'" },
];
/** @type {Record<string, number | undefined>} The transposition in semitones for each octave key's code. */
const OCTAVE_SHIFTS = { KeyZ: -12, KeyX: 12 };
const KEY_VELOCITY = 88;
/** The range of the on-screen keyboard, as MIDI pitches. */
const LOWEST_PITCH = 48;
const HIGHEST_PITCH = 89;
const DEFAULT_BASE_PITCH = 60;
const HIGHEST_BASE_PITCH = 72;
const BLACK_KEY_PITCH_CLASSES = [1, 3, 6, 8, 10];

/** Converts pointer and computer-key events to note events, and highlights the keys that are sounding. */
export class Keyboard {
  /** @type {HTMLElement[]} One for each pitch from `LOWEST_PITCH`. */
  #keyElements = [];
  /** The pitch of `NOTE_KEYS[0]`. */
  #basePitch = DEFAULT_BASE_PITCH;
  /** @type {Map<string | number, number>} The pitch held by each key code or pointer id. */
  #heldPitches = new Map();
  #onKeyEvent;

  /** @param {KeyEventHandler} onKeyEvent */
  constructor(onKeyEvent) {
    this.#onKeyEvent = onKeyEvent;
    for (let pitch = LOWEST_PITCH; pitch <= HIGHEST_PITCH; pitch++) {
      const keyElement = createElement("div");
      keyElement.classList.toggle("black", BLACK_KEY_PITCH_CLASSES.includes(pitch % 12));
      keyElement.onpointerdown = (event) => this.#pressKey(event.pointerId, pitch, event);
      this.#keyElements.push(keyElement);
    }
    getElement("keyboard", HTMLElement).append(...this.#keyElements);
    this.#updateLabels();
    addEventListener("keydown", (event) => this.#handleKeyDown(event));
    addEventListener("keyup", (event) => this.#releaseKey(event.code, event));
    addEventListener("pointerup", (event) => this.#releaseKey(event.pointerId, event));
    addEventListener("pointercancel", (event) => this.#releaseKey(event.pointerId, event));
    // No `keyup` event arrives after the window loses focus.
    addEventListener("blur", (event) => this.#releaseAllKeys(event));
  }

  /**
   * Highlights the key of `pitch` in the colour of `turn`, or clears it if `turn` is `null`. Pitches outside
   * the keyboard's range are ignored.
   * @param {number} pitch
   * @param {string | null} turn
   */
  setHighlight(pitch, turn) {
    const keyElement = this.#keyElements[pitch - LOWEST_PITCH];
    if (keyElement) setTurnColour(keyElement, turn);
  }

  clearHighlights() {
    for (const keyElement of this.#keyElements) setTurnColour(keyElement, null);
  }

  /** @param {KeyboardEvent} event */
  #handleKeyDown(event) {
    // On macOS, no `keyup` event arrives while Command is down.
    if (event.metaKey) this.#releaseAllKeys(event);
    if (hasModifierKey(event) || isTextInputEvent(event)) return;
    const noteKeyIndex = NOTE_KEYS.findIndex(({ code }) => code === event.code);
    const octaveShift = OCTAVE_SHIFTS[event.code];
    if (noteKeyIndex < 0 && !octaveShift) return;
    event.preventDefault();
    if (event.repeat) return;

    if (octaveShift) {
      this.#basePitch = Math.min(Math.max(this.#basePitch + octaveShift, LOWEST_PITCH), HIGHEST_BASE_PITCH);
      this.#updateLabels();
    } else {
      this.#pressKey(event.code, this.#basePitch + noteKeyIndex, event);
    }
  }

  /**
   * @param {string | number} inputId A key code or a pointer id.
   * @param {number} pitch
   * @param {Event} event
   */
  #pressKey(inputId, pitch, event) {
    this.#releaseKey(inputId, event);
    this.#heldPitches.set(inputId, pitch);
    this.#onKeyEvent(pitch, KEY_VELOCITY, event.timeStamp);
  }

  /**
   * Releases the pitch that `inputId` holds, if there is one.
   * @param {string | number} inputId A key code or a pointer id.
   * @param {Event} event
   */
  #releaseKey(inputId, event) {
    const pitch = this.#heldPitches.get(inputId);
    if (pitch === undefined) return;
    this.#heldPitches.delete(inputId);
    this.#onKeyEvent(pitch, 0, event.timeStamp);
  }

  /** @param {Event} event */
  #releaseAllKeys(event) {
    for (const inputId of this.#heldPitches.keys()) this.#releaseKey(inputId, event);
  }

  /** Labels each on-screen key with the computer key that currently plays it. */
  #updateLabels() {
    for (const [index, keyElement] of this.#keyElements.entries()) {
      keyElement.textContent = NOTE_KEYS[LOWEST_PITCH + index - this.#basePitch]?.label ?? "";
    }
  }
}
