// The screen on which a listener plays and answers the trials of a listening test.

import { fetchClip, sendRequest } from "./api.js";
import { createButton, createElement, getElement, hasModifierKey, setCurrent } from "./dom.js";
import { clearNotice, showError } from "./notice.js";
import { getStudyText } from "./study-text.js";

/** @import { StudySummary } from "./protocol.js" */

/**
 * @typedef {object} Trial
 * @property {StudySummary} study
 * @property {string} listenerName
 * @property {number} trialIndex Counted from 0, including the practice trials.
 */

/**
 * @typedef {object} Clip
 * @property {AudioBuffer} buffer
 * @property {number} durationSeconds The length of the music, without the decay at the end of `buffer`.
 */

const LEAD_IN_SECONDS = 0.3;
/** The gap between two clips, as in Thom's thesis. */
const CLIP_GAP_SECONDS = 0.5;
/** The time constant of a clip's fade-out during that gap. */
const FADE_TIME_CONSTANT_SECONDS = 0.08;
/** Matches the codes of the answer keys, and captures the digit. */
const ANSWER_KEY_PATTERN = /^(?:Digit|Numpad)([12])$/;

const titleElement = getElement("trial-title", HTMLElement);
const clipButtons = getElement("clip-buttons", HTMLElement);
const answerButtons = getElement("answer-buttons", HTMLElement);
const feedbackElement = getElement("feedback", HTMLElement);
const playButton = getElement("play-clips", HTMLButtonElement);
const nextTrialButton = getElement("next-trial", HTMLButtonElement);

/** Presents one trial at a time, and accepts an answer once every clip has been played. */
export class TrialScreen {
  #audioContext;
  #onPlaybackStart;
  #onStudyFinished;
  /** @type {Trial | undefined} */
  #trial;
  /** @type {Clip[]} Empty until the trial's clips have loaded. */
  #clips = [];
  /** @type {Set<number>} The indices of the clips that have been played at least halfway. */
  #playedClipIndices = new Set();
  /** @type {AudioScheduledSourceNode[]} The clips and timers of the current playback. */
  #scheduledNodes = [];
  #isAnswered = false;

  /**
   * @param {AudioContext} audioContext
   * @param {() => void} onPlaybackStart
   * @param {() => void} onStudyFinished Called after the listener answers the last trial.
   */
  constructor(audioContext, onPlaybackStart, onStudyFinished) {
    this.#audioContext = audioContext;
    this.#onPlaybackStart = onPlaybackStart;
    this.#onStudyFinished = onStudyFinished;
    playButton.onclick = () => (this.#isPlaying ? this.stopPlayback() : this.#playAllClips());
    nextTrialButton.onclick = () => this.#advanceTrial();
    addEventListener("keydown", (event) => this.#handleKeyDown(event));
  }

  get isOpen() {
    return this.#trial !== undefined;
  }

  get #isPlaying() {
    return this.#scheduledNodes.length > 0;
  }

  /**
   * Shows `trial`, loads its clips and plays them.
   * @param {Trial} trial
   */
  async openTrial(trial) {
    this.closeTrial();
    this.#trial = trial;
    this.#isAnswered = false;
    this.#playedClipIndices.clear();
    this.#renderTrial(trial);
    this.#updateControls();
    titleElement.focus();

    const clips = await this.#loadClips(trial);
    if (this.#trial !== trial) return;
    this.#clips = clips;
    // After a reload, the autoplay policy blocks audio until the user clicks or types.
    if (navigator.userActivation.hasBeenActive) this.#playAllClips();
    else this.#updateControls();
  }

  closeTrial() {
    this.#trial = undefined;
    this.#clips = [];
    this.stopPlayback();
  }

  stopPlayback() {
    for (const node of this.#scheduledNodes) {
      node.onended = null;
      node.stop();
    }
    this.#scheduledNodes = [];
    highlightClip(null);
    this.#updateControls();
  }

  /** @param {Trial} trial */
  #renderTrial({ study, listenerName, trialIndex }) {
    const { title, question, clipLabels, answerLabels } = getStudyText(study);
    titleElement.textContent = formatTrialTitle(study, trialIndex);
    getElement("trial-summary", HTMLElement).textContent = `${listenerName} · ${title} · seed ${study.seed}`;
    const progressBar = getElement("trial-progress", HTMLProgressElement);
    progressBar.max = study.trialCount;
    progressBar.value = trialIndex;
    getElement("question", HTMLElement).textContent = question;
    clipButtons.replaceChildren(
      ...clipLabels.map((label, clipIndex) => createButton([label], () => this.#playClips([clipIndex]))),
    );
    answerButtons.replaceChildren(
      ...answerLabels.map((label, answer) => {
        const shortcutHint = createElement("kbd", String(answer + 1));
        shortcutHint.ariaHidden = "true";
        return createButton([shortcutHint, label], () => this.#submitAnswer(answer).catch(showError));
      }),
    );
    feedbackElement.textContent = "";
    nextTrialButton.hidden = true;
  }

  /**
   * @param {Trial} trial
   * @returns {Promise<Clip[]>}
   */
  async #loadClips({ study, trialIndex }) {
    const durations = await sendRequest("getClipDurations", { studyId: study.id, trialIndex });
    const pendingClips = durations.map(async (durationSeconds, clipIndex) => {
      const wavBytes = await fetchClip({ studyId: study.id, trialIndex, clipIndex });
      return { buffer: await this.#audioContext.decodeAudioData(wavBytes), durationSeconds };
    });
    return Promise.all(pendingClips);
  }

  /** @param {KeyboardEvent} event */
  #handleKeyDown(event) {
    if (!this.isOpen || event.repeat || hasModifierKey(event) || event.target instanceof HTMLInputElement)
      return;
    const digit = event.code.match(ANSWER_KEY_PATTERN)?.[1];
    if (digit) answerButtons.querySelectorAll("button")[Number(digit) - 1].click();
  }

  #playAllClips() {
    this.#playClips([...this.#clips.keys()]);
  }

  /**
   * Replaces the current playback with the clips at `clipIndices`, in that order.
   * @param {number[]} clipIndices
   */
  #playClips(clipIndices) {
    if (this.#clips.length === 0) return;
    this.stopPlayback();
    this.#onPlaybackStart();
    void this.#audioContext.resume();
    let startSeconds = this.#audioContext.currentTime + LEAD_IN_SECONDS;
    for (const clipIndex of clipIndices) {
      const clip = this.#clips[clipIndex];
      this.#scheduleClip(clip, startSeconds);
      this.#scheduleCallback(startSeconds, () => highlightClip(clipIndex));
      this.#scheduleCallback(startSeconds + clip.durationSeconds / 2, () =>
        this.#playedClipIndices.add(clipIndex),
      );
      startSeconds += clip.durationSeconds + CLIP_GAP_SECONDS;
    }
    this.#scheduleCallback(startSeconds, () => this.stopPlayback());
    this.#updateControls();
  }

  /**
   * @param {Clip} clip
   * @param {number} startSeconds On the audio context's clock.
   */
  #scheduleClip({ buffer, durationSeconds }, startSeconds) {
    const sourceNode = new AudioBufferSourceNode(this.#audioContext, { buffer });
    const gainNode = new GainNode(this.#audioContext);
    sourceNode.connect(gainNode).connect(this.#audioContext.destination);
    sourceNode.start(startSeconds);
    gainNode.gain.setTargetAtTime(0, startSeconds + durationSeconds, FADE_TIME_CONSTANT_SECONDS);
    this.#scheduledNodes.push(sourceNode);
  }

  /**
   * Calls `callback` at `contextSeconds`, and then updates the controls. Unlike `setTimeout`, the audio clock
   * is not throttled in a hidden tab, and it pauses while the context is suspended.
   * @param {number} contextSeconds
   * @param {() => void} callback
   */
  #scheduleCallback(contextSeconds, callback) {
    const timerNode = new ConstantSourceNode(this.#audioContext, { offset: 0 });
    timerNode.onended = () => {
      callback();
      this.#updateControls();
    };
    timerNode.connect(this.#audioContext.destination);
    timerNode.start();
    timerNode.stop(contextSeconds);
    this.#scheduledNodes.push(timerNode);
  }

  #updateControls() {
    const playedClipCount = this.#playedClipIndices.size;
    const canAnswer = !this.#isAnswered && playedClipCount === clipButtons.children.length;
    for (const button of answerButtons.querySelectorAll("button")) button.disabled = !canAnswer;
    if (this.#isPlaying) playButton.textContent = "Stop";
    else playButton.textContent = playedClipCount > 0 ? "Play again" : "Play";
  }

  /**
   * Submits `answer`, and then shows the feedback of a practice trial or advances from a scored one.
   * @param {number} answer The index of the chosen answer.
   */
  async #submitAnswer(answer) {
    const trial = this.#trial;
    if (!trial) return;
    this.#isAnswered = true;
    this.stopPlayback();
    const request = {
      studyId: trial.study.id,
      listenerName: trial.listenerName,
      trialIndex: trial.trialIndex,
    };
    const { correctAnswer } = await sendRequest("submitAnswer", { ...request, answer }).catch((error) => {
      this.#isAnswered = false;
      this.#updateControls();
      throw error;
    });
    if (this.#trial !== trial) return;
    clearNotice();
    if (correctAnswer === null) this.#advanceTrial();
    else showFeedback(trial, answer, correctAnswer);
  }

  #advanceTrial() {
    if (!this.#trial) return;
    const nextIndex = this.#trial.trialIndex + 1;
    if (nextIndex === this.#trial.study.trialCount) this.#onStudyFinished();
    else this.openTrial({ ...this.#trial, trialIndex: nextIndex }).catch(showError);
  }
}

/**
 * @param {StudySummary} study
 * @param {number} trialIndex
 */
function formatTrialTitle({ practiceTrialCount, trialCount }, trialIndex) {
  if (trialIndex < practiceTrialCount) return `Practice ${trialIndex + 1} of ${practiceTrialCount}`;
  return `Trial ${trialIndex - practiceTrialCount + 1} of ${trialCount - practiceTrialCount}`;
}

/** @param {number | null} clipIndex The clip that is playing, or `null` for none. */
function highlightClip(clipIndex) {
  for (const [index, button] of [...clipButtons.children].entries()) setCurrent(button, index === clipIndex);
}

/**
 * Shows whether the answer to a practice trial was correct, and the button for the next trial.
 * @param {Trial} trial
 * @param {number} answer
 * @param {number} correctAnswer
 */
function showFeedback({ study, trialIndex }, answer, correctAnswer) {
  const correctLabel = getStudyText(study).answerLabels[correctAnswer].toLowerCase();
  let feedback = `${answer === correctAnswer ? "Right" : "No"}: the answer is “${correctLabel}”.`;
  if (trialIndex + 1 === study.practiceTrialCount) feedback += " From here on you will not be told.";
  feedbackElement.textContent = feedback;
  nextTrialButton.hidden = false;
  nextTrialButton.focus();
}
