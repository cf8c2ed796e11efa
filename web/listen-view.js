// The Listen view: creating listening tests (studies), joining one as a listener, and showing its results.

import { importPlayer, sendRequest } from "./api.js";
import {
  createButton,
  createElement,
  createItemButton,
  downloadFile,
  getElement,
  setCurrent,
} from "./dom.js";
import { formatCount } from "./format.js";
import { clearNotice, showError, showNotice } from "./notice.js";
import { clearActiveListener, loadActiveListener, saveActiveListener } from "./storage.js";
import { createResultElements } from "./study-results.js";
import { getStudyText } from "./study-text.js";
import { TrialScreen } from "./trial-screen.js";

/** @import { ItemLabel } from "./dom.js" */
/** @import { StudyDetails, StudyEntry, StudyKind, StudyPlayer, StudySummary } from "./protocol.js" */

/** The element ids of the view's screens. One is visible at a time. */
const SCREEN_IDS = /** @type {const} */ (["new-study", "study", "trial"]);
/** @type {StudyKind[]} The first is the default. */
const STUDY_KINDS = ["mode", "model", "soloist"];
/** An id that no study has, so that navigating to it shows the form for a new study. */
const NEW_STUDY_ID = "new";
/** It makes spreadsheet programs decode a CSV file as UTF-8. */
const BYTE_ORDER_MARK = "\uFEFF";

const newStudyForm = getElement("new-study", HTMLFormElement);
const playerSelect = getElement("study-player", HTMLSelectElement);
const otherPlayerSelect = getElement("study-other-player", HTMLSelectElement);
const playerFileInput = getElement("player-file", HTMLInputElement);
const joinForm = getElement("join-study", HTMLFormElement);
const listenerNameInput = getElement("listener", HTMLInputElement);
const exportButton = getElement("export-study", HTMLButtonElement);

/** Lists the studies, and switches between the form for a new one, a study's page and its trials. */
export class ListenView {
  #trialScreen;
  /** The id in the URL, or "" while another view is shown. */
  #studyId = "";
  /** @type {StudySummary | undefined} `undefined` until the study has loaded, or if it is unreadable. */
  #study;

  /**
   * @param {AudioContext} audioContext
   * @param {() => void} onPlaybackStart Called before a trial's clips play.
   */
  constructor(audioContext, onPlaybackStart) {
    this.#trialScreen = new TrialScreen(audioContext, onPlaybackStart, () => {
      this.#leaveStudy("Thank you. That was the last trial.");
    });
    getElement("test-kinds", HTMLElement).append(...STUDY_KINDS.map(createKindOption));
    updateOtherPlayerField();
    newStudyForm.onchange = updateOtherPlayerField;
    newStudyForm.onsubmit = (event) => {
      event.preventDefault();
      createStudy().catch(showError);
    };
    getElement("add-player", HTMLElement).onclick = () => playerFileInput.click();
    playerFileInput.onchange = () => this.#importPlayers().catch(showError);
    joinForm.onsubmit = (event) => {
      event.preventDefault();
      this.#joinStudy(listenerNameInput.value.trim()).catch(showError);
    };
    getElement("leave-study", HTMLElement).onclick = () => this.#leaveStudy("Your answers so far are kept.");
    exportButton.onclick = () => this.#exportCsv().catch(showError);
    getElement("delete-study", HTMLElement).onclick = () => this.#deleteStudy().catch(showError);
  }

  get isTrialOpen() {
    return this.#trialScreen.isOpen;
  }

  /**
   * Shows the study with `studyId`, or the form for a new study if there is none. If a listener was partway
   * through that study in this tab, their next trial opens.
   * @param {string} studyId
   */
  async enterView(studyId) {
    this.#trialScreen.closeTrial();
    this.#studyId = studyId;
    this.#study = undefined;
    const studyExists = await this.#refreshLists();
    if (!studyExists) {
      showScreen("new-study");
      return;
    }

    /** @type {StudyDetails | undefined} */
    let details;
    try {
      details = await sendRequest("getStudy", { studyId });
    } catch (error) {
      // An unreadable study is still shown, so that it can be deleted.
      showError(/** @type {Error} */ (error));
    }
    if (this.#studyId !== studyId) return;
    this.#study = details?.summary;
    this.#renderStudy(studyId, details);
    showScreen("study");
    const activeListener = loadActiveListener();
    if (activeListener?.studyId === studyId) await this.#joinStudy(activeListener.listenerName);
  }

  leaveView() {
    this.#studyId = "";
    this.#trialScreen.closeTrial();
  }

  stopPlayback() {
    this.#trialScreen.stopPlayback();
  }

  /** Requests and shows the studies and the players, and returns whether `#studyId` is among the studies. */
  async #refreshLists() {
    const { studies, players } = await sendRequest("listStudies", {});
    const studyExists = studies.some(({ id }) => id === this.#studyId);
    const newStudyLabel = { title: "New test", summary: "Choose a test and its players" };
    getElement("studies", HTMLElement).replaceChildren(
      createStudyItem(newStudyLabel, NEW_STUDY_ID, !studyExists),
      ...studies.map((study) => createStudyItem(describeStudy(study), study.id, study.id === this.#studyId)),
    );
    populatePlayerSelect(playerSelect, players, 0);
    populatePlayerSelect(otherPlayerSelect, players, 1);
    return studyExists;
  }

  /**
   * @param {string} studyId
   * @param {StudyDetails | undefined} details `undefined` if the study is unreadable.
   */
  #renderStudy(studyId, details) {
    const label = describeStudy({ id: studyId, summary: details?.summary ?? null });
    getElement("study-title", HTMLElement).textContent = label.title;
    getElement("study-summary", HTMLElement).textContent = label.summary;
    getElement("study-instructions", HTMLElement).textContent = details
      ? formatInstructions(details.summary)
      : "";
    joinForm.hidden = !details;
    exportButton.disabled = !details?.results.length;

    const resultsElement = getElement("results", HTMLElement);
    resultsElement.replaceChildren();
    if (!details) return;
    const resumeToolbar = this.#createResumeToolbar(details.summary);
    if (resumeToolbar.hasChildNodes()) resultsElement.append(resumeToolbar);
    resultsElement.append(...createResultElements(details));
  }

  /**
   * Creates a toolbar with a button for each listener who has not finished.
   * @param {StudySummary} study
   */
  #createResumeToolbar({ listeners, trialCount }) {
    const toolbar = createElement("p");
    toolbar.className = "toolbar";
    for (const { name, answerCount } of listeners) {
      if (answerCount >= trialCount) continue;
      toolbar.append(createButton([`Go on as ${name}`], () => this.#joinStudy(name).catch(showError)));
    }
    return toolbar;
  }

  /**
   * Imports the chosen files. The first is selected as the player. The second, or else the player who was
   * selected before, becomes the other player.
   */
  async #importPlayers() {
    const files = [...(playerFileInput.files ?? [])];
    playerFileInput.value = "";
    const playerIds = [];
    try {
      for (const file of files) playerIds.push(await importPlayer(file));
    } finally {
      await this.#refreshLists();
    }
    if (playerIds.length > 0) {
      otherPlayerSelect.value = playerIds[1] ?? playerSelect.value;
      playerSelect.value = playerIds[0];
    }
    showNotice(`Added ${formatCount(playerIds.length, "player")}.`);
  }

  /**
   * Opens the next trial of a new or returning listener.
   * @param {string} listenerName
   */
  async #joinStudy(listenerName) {
    const study = this.#study;
    if (!study) return;
    clearActiveListener();
    const trialIndex = await sendRequest("joinStudy", { studyId: study.id, listenerName });
    if (this.#studyId !== study.id) return;
    saveActiveListener({ studyId: study.id, listenerName });
    listenerNameInput.value = "";
    clearNotice();
    showScreen("trial");
    await this.#trialScreen.openTrial({ study, listenerName, trialIndex });
  }

  /**
   * Returns from the trials to the study's page.
   * @param {string} message The notice to show.
   */
  #leaveStudy(message) {
    clearActiveListener();
    showNotice(message);
    this.enterView(this.#studyId).catch(showError);
  }

  async #exportCsv() {
    const studyId = this.#studyId;
    const csv = await sendRequest("exportStudyCsv", { studyId });
    downloadFile(`listening-${studyId}.csv`, new Blob([BYTE_ORDER_MARK, csv], { type: "text/csv" }));
  }

  async #deleteStudy() {
    if (!confirm("Delete this test and every listener’s answers for good?")) return;
    await sendRequest("deleteStudy", { studyId: this.#studyId });
    navigateToStudy(NEW_STUDY_ID);
  }
}

/** Creates the study that the form describes, and navigates to it. */
async function createStudy() {
  const createStudyButton = getElement("create-study", HTMLButtonElement);
  showNotice("Making the trials…");
  createStudyButton.disabled = true;
  try {
    const studyId = await sendRequest("createStudy", {
      kind: readStudyKind(),
      playerId: playerSelect.value,
      otherPlayerId: otherPlayerSelect.value,
      seed: getElement("study-seed", HTMLInputElement).value,
    });
    navigateToStudy(studyId);
  } finally {
    createStudyButton.disabled = false;
  }
}

/**
 * Sets the URL's fragment to `studyId`. The view is refreshed even if the fragment is unchanged.
 * @param {string} studyId
 */
function navigateToStudy(studyId) {
  const hash = `#listen/${encodeURIComponent(studyId)}`;
  if (location.hash === hash) dispatchEvent(new Event("hashchange"));
  else location.hash = hash;
}

function readStudyKind() {
  return /** @type {StudyKind} */ (new FormData(newStudyForm).get("kind"));
}

/** Shows the menu of the other player only for the kind of study that compares two players. */
function updateOtherPlayerField() {
  getElement("other-player-field", HTMLElement).hidden = readStudyKind() !== "model";
}

/** @param {(typeof SCREEN_IDS)[number]} screenId */
function showScreen(screenId) {
  for (const id of SCREEN_IDS) getElement(id, HTMLElement).hidden = id !== screenId;
  if (screenId === "study") getElement("study-title", HTMLElement).focus();
}

/**
 * Replaces the options of `select` with `players`, and keeps its selection if possible.
 * @param {HTMLSelectElement} select
 * @param {StudyPlayer[]} players
 * @param {number} defaultIndex The player to select otherwise.
 */
function populatePlayerSelect(select, players, defaultIndex) {
  const selectedPlayer = players.find(({ id }) => id === select.value) ?? players[defaultIndex];
  select.replaceChildren(
    ...players.map(({ id, title }) => new Option(title, id, false, id === selectedPlayer.id)),
  );
}

/**
 * Creates the labelled radio button for `kind`.
 * @param {StudyKind} kind
 */
function createKindOption(kind) {
  const { title, summary } = getStudyText({ kind, isModelWritten: false });
  const radioButton = createElement("input");
  radioButton.type = "radio";
  radioButton.name = "kind";
  radioButton.value = kind;
  radioButton.checked = kind === STUDY_KINDS[0];
  return createElement("label", radioButton, createElement("b", title), createElement("small", summary));
}

/**
 * @param {ItemLabel} label
 * @param {string} studyId
 * @param {boolean} isCurrent
 */
function createStudyItem(label, studyId, isCurrent) {
  const button = createItemButton(label, () => navigateToStudy(studyId));
  setCurrent(button, isCurrent);
  return createElement("li", button);
}

/**
 * @param {StudyEntry} study
 * @returns {ItemLabel}
 */
function describeStudy({ id, summary }) {
  if (!summary) return { title: "Cannot be read", summary: id };
  return { title: getStudyText(summary).title, summary: `${summary.material} · seed ${summary.seed}` };
}

/** @param {StudySummary} study */
function formatInstructions(study) {
  const scoredTrialCount = study.trialCount - study.practiceTrialCount;
  const { instructions } = getStudyText(study);
  return `${instructions} There are ${scoredTrialCount} trials, after ${study.practiceTrialCount} for practice.`;
}
