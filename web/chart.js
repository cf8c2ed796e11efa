// Rendering of a chord chart as a list of bars.

import { animateOverBar } from "./bar-animation.js";
import { createElement, setTurnColour } from "./dom.js";

/** @import { BarTiming } from "./bar-animation.js" */
/** @import { ChartView, ChordView, ServerMessageMap } from "./protocol.js" */

/** The gap between rows of `.chart`, as set in base.css. */
const ROW_GAP_PIXELS = 4;
/** The previous row stays visible only if the chart is more than this many rows high. */
const MIN_VISIBLE_ROWS_FOR_CONTEXT = 3.5;
const PROGRESS_KEYFRAMES = [{ transform: "scaleX(0)" }, { transform: "scaleX(1)" }];

/**
 * Replaces the children of `chartElement` with the bars of `chart`.
 * @param {HTMLElement} chartElement
 * @param {ChartView} chart
 */
export function renderChart(chartElement, chart) {
  const barElements = chart.bars.map((chords, index) => createBarElement(chords, chart.barNumbers[index]));
  chartElement.replaceChildren(...barElements);
}

/**
 * Marks the current bar and scrolls to it, and colours each bar of the chorus by its turn.
 * @param {HTMLElement} chartElement
 * @param {ServerMessageMap["bar"]} bar
 */
export function markCurrentBar(chartElement, { indexInChorus, chorusTurns }) {
  for (const [index, barElement] of chartElement.querySelectorAll("li").entries()) {
    setTurnColour(barElement, chorusTurns[index]);
    barElement.ariaCurrent = index === indexInChorus ? "step" : null;
    if (index === indexInChorus) scrollToBar(chartElement, barElement);
  }
}

/**
 * Animates the progress indicator of the bar that `markCurrentBar` marked.
 * @param {HTMLElement} chartElement
 * @param {BarTiming} timing
 */
export function animateBarProgress(chartElement, timing) {
  const barElement = chartElement.querySelector("[aria-current]");
  if (barElement) animateOverBar(barElement, PROGRESS_KEYFRAMES, timing, "::after");
}

/**
 * @param {ChordView[]} chords
 * @param {number} barNumber
 */
function createBarElement(chords, barNumber) {
  const barElement = createElement("li");
  barElement.dataset.bar = String(barNumber);
  let characterCount = 0;
  for (const { symbol, barFraction } of chords) {
    const chordElement = createElement("span", symbol);
    chordElement.style.flexGrow = String(barFraction);
    barElement.append(chordElement);
    characterCount += symbol.length + 1;
  }
  // The style sheet reduces the font size to fit this many characters, including a space after each symbol.
  barElement.style.setProperty("--character-count", String(characterCount));
  return barElement;
}

/**
 * Scrolls the row of `barElement` to near the top, so that the following bars are visible.
 * @param {HTMLElement} chartElement
 * @param {HTMLElement} barElement
 */
function scrollToBar(chartElement, barElement) {
  const rowHeight = barElement.offsetHeight;
  const showsPreviousRow = chartElement.clientHeight > MIN_VISIBLE_ROWS_FOR_CONTEXT * rowHeight;
  const topMargin = showsPreviousRow ? rowHeight + ROW_GAP_PIXELS : 0;
  chartElement.scrollTo({ top: barElement.offsetTop - topMargin, behavior: "smooth" });
}
