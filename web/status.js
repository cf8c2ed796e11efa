// The Play view's read-outs: the status bar, the last bar's analysis and the summary of the player model.

import { createElement, getElement, setTurnColour } from "./dom.js";

/** @import { PlayerSummary, ScaleSummary, ServerMessageMap, TurnKind } from "./protocol.js" */

const headlineElement = getElement("status-headline", HTMLElement);
const analysisElement = getElement("bar-analysis", HTMLElement);

/**
 * @param {string} headline
 * @param {string} detail
 * @param {TurnKind} [turn] Selects the colour of the status bar.
 */
export function showStatus(headline, detail, turn) {
  // The headline is a live region, so a screen reader would announce even an assignment of the same text.
  if (headlineElement.textContent !== headline) headlineElement.textContent = headline;
  getElement("status-detail", HTMLElement).textContent = detail;
  setTurnColour(getElement("status", HTMLElement), turn);
}

/**
 * Shows the turn and position of `bar`, and what follows the turn.
 * @param {ServerMessageMap["bar"]} bar
 * @param {boolean} isExample Whether an example solo replaces the player.
 */
export function showBarStatus(bar, isExample) {
  const headlines = {
    warmUp: "Warm up: play anything",
    player: isExample ? "The example plays" : "Your turn",
    bob: "BoB’s turn",
  };
  const barLabel = bar.barNumber === 0 ? "pickup" : `bar ${bar.barNumber}`;
  const detail = `Chorus ${bar.chorusNumber}, ${barLabel} · ${describeNextTurn(bar, isExample)}`;
  showStatus(headlines[bar.turn], detail, bar.turn);
}

/**
 * Shows a bar's playing modes and surprise. If the message has no analysis, the previous one stays.
 * @param {ServerMessageMap["barAnalysed"]} message
 */
export function showBarAnalysis({ barNumber, analysis }) {
  if (!analysis) return;
  const text = `${analysis.modeNames.join(" · ")} · surprise ${analysis.surpriseBits.toFixed(0)} bits`;
  analysisElement.replaceChildren(createElement("b", `Bar ${barNumber}: `), text);
}

export function clearBarAnalysis() {
  analysisElement.replaceChildren();
}

/** @param {PlayerSummary | null} player `null` if there is no player model yet. */
export function showPlayerSummary(player) {
  getElement("player-summary", HTMLElement).textContent = player
    ? `From ${player.barCount} bars, these scales, at concert pitch:`
    : "Nothing yet. Play a warm-up, or teach BoB from a take under Review.";
  const scales = player?.scales ?? [];
  getElement("scales", HTMLElement).replaceChildren(...scales.map(createScaleItem));
}

/**
 * Returns text such as "BoB in 3 bars".
 * @param {ServerMessageMap["bar"]} bar
 * @param {boolean} isExample
 */
function describeNextTurn({ turn, nextTurn, remainingBars }, isExample) {
  if (remainingBars === null) return "BoB answers when you stop";
  const countdown = remainingBars === 1 ? "next" : `in ${remainingBars} bars`;
  if (nextTurn === null) return `The end ${countdown}`;
  if (turn === "warmUp") return `Trading ${countdown}`;
  const labels = { warmUp: "Warm-up", player: isExample ? "The example" : "You", bob: "BoB" };
  return `${labels[nextTurn]} ${countdown}`;
}

/** @param {ScaleSummary} scale */
function createScaleItem({ name, weight }) {
  const percentage = `${Math.round(100 * weight)}%`;
  const item = createElement("li", name, createElement("small", percentage));
  item.style.setProperty("--weight-percentage", percentage);
  return item;
}
