// The results of a listening test: the summary table of Thom's thesis, and each listener's scores.

import { createElement } from "./dom.js";
import { formatCount } from "./format.js";
import { getStudyText } from "./study-text.js";

/** @import { ResultRow, StudyDetails } from "./protocol.js" */

const SIGNIFICANCE_LEVEL = 0.05;
/** A smaller p-value is displayed as less than this. */
const MIN_DISPLAYED_P_VALUE = 0.001;
const SUMMARY_COLUMNS = ["Pairs", "Trials", "Mean", "95% interval", "p", "Test"];
const METHOD_LABELS = { student: "Student’s t", binomial: "Exact binomial" };
const SUMMARY_FOOTNOTE =
  "The mean is the share of right answers, and p is one-sided, against guessing. Rows with p of 0.05 or less are bold. A listener who leans to one answer raises one row and lowers the other, so read All first.";
const BINOMIAL_FOOTNOTE =
  "Student’s t needs listeners whose scores differ. The exact test takes their answers together, and speaks only for them.";

/**
 * Creates both tables and their footnote, or a placeholder if no listener has finished.
 * @param {StudyDetails} details
 */
export function createResultElements({ summary, results }) {
  const finishedListeners = summary.listeners.filter(({ answerCount }) => answerCount === summary.trialCount);
  if (finishedListeners.length === 0) {
    return [
      createElement("p", createElement("small", "There are no results until a listener has finished.")),
    ];
  }

  const { resultRowLabels } = getStudyText(summary);
  const summaryRows = results.map((result, index) => createSummaryRow(resultRowLabels[index], result));
  const scoreRows = finishedListeners.map(({ name }, listenerIndex) => {
    const cells = results.map(({ scores, trialCount }) => `${scores[listenerIndex]} of ${trialCount}`);
    return createTableRow(name, cells);
  });
  const usesBinomialTest = results.some(({ estimate }) => estimate.method === "binomial");
  return [
    createTable(
      `Results of ${formatCount(finishedListeners.length, "listener")}`,
      SUMMARY_COLUMNS,
      summaryRows,
    ),
    createElement("small", usesBinomialTest ? `${SUMMARY_FOOTNOTE} ${BINOMIAL_FOOTNOTE}` : SUMMARY_FOOTNOTE),
    createTable("Right answers", ["Listener", ...resultRowLabels], scoreRows),
  ];
}

/**
 * @param {string} label
 * @param {ResultRow} result
 */
function createSummaryRow(label, { trialCount, estimate }) {
  const { mean, interval, pValue, method } = estimate;
  const row = createTableRow(label, [
    String(trialCount),
    mean.toFixed(2),
    interval.map((bound) => bound.toFixed(2)).join("–"),
    pValue < MIN_DISPLAYED_P_VALUE ? `< ${MIN_DISPLAYED_P_VALUE}` : pValue.toFixed(3),
    METHOD_LABELS[method],
  ]);
  row.classList.toggle("significant", pValue <= SIGNIFICANCE_LEVEL);
  return row;
}

/**
 * @param {string} heading
 * @param {string[]} cells
 */
function createTableRow(heading, cells) {
  const headingCell = createElement("th", heading);
  headingCell.scope = "row";
  return createElement("tr", headingCell, ...cells.map((cell) => createElement("td", cell)));
}

/**
 * Creates a table inside a focusable container, which scrolls horizontally in a narrow window.
 * @param {string} caption
 * @param {string[]} columnHeadings
 * @param {HTMLElement[]} rows
 */
function createTable(caption, columnHeadings, rows) {
  const headerRow = createElement("tr", ...columnHeadings.map((heading) => createElement("th", heading)));
  const table = createElement(
    "table",
    createElement("caption", caption),
    createElement("thead", headerRow),
    createElement("tbody", ...rows),
  );
  const container = createElement("div", table);
  container.tabIndex = 0;
  container.role = "group";
  container.ariaLabel = caption;
  return container;
}
