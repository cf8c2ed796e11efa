// The text that is displayed for each kind of listening test.

/** @import { StudySummary } from "./protocol.js" */

/**
 * @typedef {object} StudyText
 * @property {string} title
 * @property {string} summary The description on the form that creates a study.
 * @property {string} instructions Shown to a listener before the first trial.
 * @property {string} question Shown during each trial.
 * @property {string[]} clipLabels
 * @property {string[]} answerLabels
 * @property {string[]} resultRowLabels One for each `ResultRow`.
 */

const SIMILARITY_INSTRUCTIONS =
  "Try to ignore the rhythm, and attend to the pitches: their tonality and their shape. Had BoB played you the second in place of the first, would it have had a similar effect on your playing?";

/** @type {StudyText} */
const MODE_STUDY_TEXT = {
  title: "Same or different playing mode",
  summary: "Two bars to one rhythm, from a player’s modes. Thom’s first test, of 25 pairs.",
  instructions: `You will hear two bars. Say whether they are in the same playing mode, or in different ones. ${SIMILARITY_INSTRUCTIONS}`,
  question: "Are these two bars in the same playing mode?",
  clipLabels: ["First", "Second"],
  answerLabels: ["Same", "Different"],
  resultRowLabels: ["Same", "Different", "All"],
};

/** @type {StudyText} */
const MODEL_STUDY_TEXT = {
  title: "Same or different player’s model",
  summary: "Two answers to a call, by one player’s model or by two. Thom’s second test, of 15 pairs.",
  instructions: `You will hear a call and two answers. Say whether both come from the same player’s model, or from different ones. ${SIMILARITY_INSTRUCTIONS}`,
  question: "Do both answers come from the same player’s model?",
  clipLabels: ["Call", "First", "Second"],
  answerLabels: ["Same", "Different"],
  resultRowLabels: ["Same", "Different", "All"],
};

/**
 * @param {Pick<StudySummary, "kind" | "isModelWritten">} study
 * @returns {StudyText}
 */
export function getStudyText({ kind, isModelWritten }) {
  switch (kind) {
    case "mode":
      return MODE_STUDY_TEXT;
    case "model":
      return MODEL_STUDY_TEXT;
    case "soloist":
      return createSoloistStudyText(isModelWritten);
  }
}

/**
 * @param {boolean} isModelWritten Whether the material is a built-in example, which no soloist played.
 * @returns {StudyText}
 */
function createSoloistStudyText(isModelWritten) {
  const source = isModelWritten ? "example" : "soloist";
  const continuation = isModelWritten ? "a model-written example has" : "the soloist played";
  return {
    title: isModelWritten ? "Example or BoB" : "Soloist or BoB",
    summary: "A player’s next four bars against BoB’s answer, over the same band. From 8 to 16 pairs.",
    instructions: `You will hear a call and two answers. One is what ${continuation} next, and the other is BoB’s. Both are played with the same touch, so go by the notes.`,
    question: `Which answer is the ${source}’s?`,
    clipLabels: ["Call", "First", "Second"],
    answerLabels: ["The first", "The second"],
    resultRowLabels: [`The ${source} first`, `The ${source} second`, "All"],
  };
}
