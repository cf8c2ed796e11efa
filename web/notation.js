// Rows of notation: the engraved SVG, an overlay for each bar, and the playback cursor.

import { animateOverBar } from "./bar-animation.js";
import { createElement, setTurnColour } from "./dom.js";

/** @import { BarTiming } from "./bar-animation.js" */
/** @import { BarExtent, NotationRow } from "./protocol.js" */

/** @typedef {NotationRow["cursorPositions"]} CursorPositions */

const TURN_LABELS = { warmUp: "Warm-up", player: "You", bob: "BoB" };
/** The elements whose children `patchChildren` compares individually. */
const CONTAINER_SELECTOR = "svg, defs";
const CURSOR_SELECTOR = ".cursor";

/** @type {WeakMap<Element, CursorPositions>} */
const cursorPositionsByRow = new WeakMap();
/**
 * The result of `computeDiffKey` for each element that has been compared.
 * @type {WeakMap<Element, string>}
 */
const diffKeyCache = new WeakMap();

/**
 * @param {NotationRow} row
 * @param {string} [playerLabel] The label of the player's turns.
 */
export function createRowElement({ svg, cursorPositions, bars }, playerLabel = TURN_LABELS.player) {
  const rowElement = createElement("div");
  rowElement.className = "staff";
  // The engraver escapes all text in `svg`.
  rowElement.innerHTML = svg;
  const description = `Bars ${bars[0].barNumber} to ${bars.at(-1)?.barNumber}`;
  rowElement.querySelector("svg")?.setAttribute("aria-label", description);

  const labels = { ...TURN_LABELS, player: playerLabel };
  const overlays = bars.map((bar, index) => {
    const isTurnStart = bar.turn !== bars[index - 1]?.turn;
    return createBarOverlay(bar, bar.turn && isTurnStart ? labels[bar.turn] : "");
  });
  const cursorElement = createElement("div");
  cursorElement.className = "cursor";
  rowElement.prepend(...overlays, cursorElement);
  cursorPositionsByRow.set(rowElement, cursorPositions);
  return rowElement;
}

/**
 * Shows `row` in `slotElement`. Only the elements that differ are replaced, because key events are blocked
 * while the browser lays out and paints.
 * @param {Element} slotElement
 * @param {NotationRow} row
 * @param {string} [playerLabel] The label of the player's turns.
 */
export function updateRowSlot(slotElement, row, playerLabel) {
  const currentRowElement = slotElement.firstElementChild;
  const newRowElement = createRowElement(row, playerLabel);
  if (currentRowElement) {
    patchChildren(currentRowElement, newRowElement);
    cursorPositionsByRow.set(currentRowElement, row.cursorPositions);
  } else {
    slotElement.append(newRowElement);
  }
}

/**
 * Animates the cursor across a bar, and returns the row that contains the bar, if `container` has one.
 * @param {HTMLElement} container
 * @param {BarTiming} timing
 */
export function animateCursor(container, timing) {
  const middleBeat = (timing.startBeat + timing.endBeat) / 2;
  let currentRowElement;
  for (const rowElement of container.querySelectorAll(".staff")) {
    const positions = cursorPositionsByRow.get(rowElement) ?? [];
    const containsBar =
      positions.some(([beat]) => beat <= middleBeat) && positions.some(([beat]) => beat > middleBeat);
    rowElement.classList.toggle("current", containsBar);
    const cursorElement = rowElement.querySelector(CURSOR_SELECTOR);
    if (!containsBar || !cursorElement) continue;
    animateOverBar(cursorElement, createCursorKeyframes(positions, timing), timing);
    currentRowElement = rowElement;
  }
  return currentRowElement;
}

/** @param {HTMLElement} container */
export function hideCursor(container) {
  for (const rowElement of container.querySelectorAll(".staff.current"))
    rowElement.classList.remove("current");
}

/**
 * Creates the element behind a bar, which shows its number and turn and is its click target.
 * @param {BarExtent} bar
 * @param {string} turnLabel
 */
function createBarOverlay({ barNumber, left, right, turn }, turnLabel) {
  // A pickup has the number 0, which is not displayed.
  const numberLabel = barNumber === 0 ? "" : String(barNumber);
  const overlay = createElement("div", createElement("span", numberLabel), createElement("b", turnLabel));
  overlay.dataset.bar = String(barNumber);
  overlay.style.inset = `0 ${100 - 100 * right}% 0 ${100 * left}%`;
  setTurnColour(overlay, turn);
  return overlay;
}

/**
 * Gives `target` the children of `source`, keeping those that it already has. New children are moved from
 * `source` and appended, so their order is not preserved.
 * @param {Element} target
 * @param {Element} source
 */
function patchChildren(target, source) {
  const staleChildren = new Set(target.children);
  const existingChildren = new Map([...staleChildren].map((child) => [getDiffKey(child), child]));
  for (const sourceChild of [...source.children]) {
    const match = existingChildren.get(getDiffKey(sourceChild));
    if (match && staleChildren.has(match)) {
      staleChildren.delete(match);
      if (match.matches(CONTAINER_SELECTOR)) patchChildren(match, sourceChild);
    } else {
      target.append(sourceChild);
    }
  }
  for (const child of staleChildren) child.remove();
}

/**
 * Returns the cached result of `computeDiffKey`.
 * @param {Element} element
 */
function getDiffKey(element) {
  let key = diffKeyCache.get(element);
  if (key === undefined) {
    key = computeDiffKey(element);
    diffKeyCache.set(element, key);
  }
  return key;
}

/**
 * Returns the markup that identifies `element` to `patchChildren`. A container's excludes its children.
 * @param {Element} element
 */
function computeDiffKey(element) {
  if (!element.matches(CONTAINER_SELECTOR)) return element.outerHTML;
  return /** @type {Element} */ (element.cloneNode()).outerHTML;
}

/**
 * Returns a keyframe for each end of the bar, and for each of `positions` inside it.
 * @param {CursorPositions} positions
 * @param {BarTiming} timing
 */
function createCursorKeyframes(positions, { startBeat, endBeat }) {
  const points = [
    [startBeat, interpolateCursorX(positions, startBeat)],
    ...positions.filter(([beat]) => startBeat < beat && beat < endBeat),
    [endBeat, interpolateCursorX(positions, endBeat)],
  ];
  return points.map(([beat, x]) => ({
    offset: (beat - startBeat) / (endBeat - startBeat),
    transform: `translateX(${100 * x}cqw)`,
  }));
}

/**
 * Returns the x coordinate of `beat` as a fraction of the row's width, by linear interpolation. A `beat`
 * outside the range of `positions` is clamped.
 * @param {CursorPositions} positions
 * @param {number} beat
 */
function interpolateCursorX(positions, beat) {
  const nextIndex = positions.findIndex(([positionBeat]) => positionBeat > beat);
  if (nextIndex === 0) return positions[0][1];
  if (nextIndex < 0) return positions[positions.length - 1][1];
  const [previousBeat, previousX] = positions[nextIndex - 1];
  const [nextBeat, nextX] = positions[nextIndex];
  return previousX + ((nextX - previousX) * (beat - previousBeat)) / (nextBeat - previousBeat);
}
