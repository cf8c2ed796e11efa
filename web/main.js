// The entry point. It creates the devices and the views, connects them, and routes by the URL's fragment.

import { sendRequest } from "./api.js";
import { AudioStream } from "./audio-stream.js";
import { getElement } from "./dom.js";
import { canPlayAudio, loadKeySampler } from "./key-sampler.js";
import { Keyboard } from "./keyboard.js";
import { ListenView } from "./listen-view.js";
import { MicrophonePanel } from "./microphone-panel.js";
import { MidiInput } from "./midi-input.js";
import { MidiOutput } from "./midi-output.js";
import { clearNotice, dismissNotice, showError, showNotice } from "./notice.js";
import { PlayView } from "./play-view.js";
import { ReviewView } from "./review-view.js";
import { PLAYER_ROLE } from "./roles.js";
import { initialiseSettings, readAnswerControls, readMix, readNotationOptions } from "./settings.js";
import { registerShortcuts } from "./shortcuts.js";
import { showStatus } from "./status.js";
import { loadSetting } from "./storage.js";
import { isActiveTab, requestTabLock } from "./tab-lock.js";
import { Transport } from "./transport.js";
import { TuneDialog } from "./tune-dialog.js";

/** @import { KeyEventHandler } from "./keyboard.js" */

const VIEW_NAMES = ["play", "review", "progress", "listen"];
const AUTOPLAY_NOTICE_ID = "autoplayBlocked";

const audioContext = new AudioContext({ latencyHint: "interactive" });
const [sessionInfo, keySampler] = await Promise.all([
  sendRequest("getSessionInfo", {}),
  loadKeySampler(audioContext),
  AudioStream.loadWorklet(audioContext),
]).catch((error) => {
  showStatus("BoB cannot start", "");
  showError(error);
  throw error;
});

initialiseSettings(sessionInfo);
const keyboard = new Keyboard(handleKeyEvent);
const midiOutput = new MidiOutput(() => transport.sendMix());
const midiInput = new MidiInput(midiOutput, {
  onKeyEvent: handleKeyEvent,
  onSustainPedal: handleSustainPedal,
  onFootswitch: toggleTransport,
});
const transport = new Transport(audioContext, midiOutput, keyboard, () => playView.updateControls());
const microphonePanel = new MicrophonePanel(audioContext, transport, () => playView.showIdleState());
const playView = new PlayView(sessionInfo, transport, microphonePanel);
const reviewView = new ReviewView(transport, (player) => playView.setPlayer(player));
const listenView = new ListenView(audioContext, () => transport.requestStop());
const tuneDialog = new TuneDialog(playView);

addPageListeners();
registerShortcuts(toggleTransport);
applyLiveSettings();
requestTabLock(() => transport.isRunning, handleTabLockLost);
showCurrentView();
await loadInitialTune();
await midiInput.connectDevices();

function addPageListeners() {
  addEventListener("hashchange", () => {
    if (!transport.isRunning) clearNotice();
    tuneDialog.closeDialog();
    showCurrentView();
  });
  addEventListener("click", () => {
    void audioContext.resume();
    dismissNotice(AUTOPLAY_NOTICE_ID);
  });
  addEventListener("beforeunload", (event) => {
    if (getElement("unsaved-takes", HTMLElement).hasChildNodes()) event.preventDefault();
  });
  const settingsPanels = getElement("settings-panels", HTMLElement);
  settingsPanels.addEventListener("input", applyLiveSettings);
  settingsPanels.addEventListener("change", applyLiveSettings);
}

/** Opens the last tune used, unless the command line gave a tune or a loop, or that tune fails to load. */
async function loadInitialTune() {
  const { tuneId, isTuneExplicit, practice } = sessionInfo;
  const storedTuneId = isTuneExplicit || practice.bars ? null : loadSetting("tuneId");
  try {
    await playView.loadTune(storedTuneId || tuneId, practice.tempo);
  } catch {
    await playView.loadTune(tuneId, practice.tempo);
  }
}

/** Shows the view that the URL's fragment names: `#VIEW`, or `#VIEW/ID` with the id of a take or a study. */
function showCurrentView() {
  const [requestedView, encodedId = "all"] = location.hash.slice(1).split("/");
  const viewName = VIEW_NAMES.includes(requestedView) ? requestedView : "play";
  document.body.dataset.view = viewName;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#${viewName}` ? "page" : null;
  }

  if (viewName === "review") reviewView.enterView(decodeURIComponent(encodedId)).catch(showError);
  else reviewView.stopPlayback();

  if (viewName === "listen") listenView.enterView(decodeURIComponent(encodedId)).catch(showError);
  else listenView.leaveView();

  if (viewName === "progress") {
    const reportUrl = `api/report/${readNotationOptions().writtenFor}/${encodedId}`;
    // Setting the frame's `src` would add an entry to the browser's history.
    getElement("report", HTMLIFrameElement).contentWindow?.location.replace(reportUrl);
  }
}

/**
 * Resumes the audio context and returns whether it can run. If the autoplay policy blocks it, shows a notice.
 */
function resumeAudio() {
  if (audioContext.state !== "running") void audioContext.resume();
  const isAllowed = canPlayAudio(audioContext);
  if (!isAllowed) showNotice("Click anywhere to turn the sound on.", { id: AUTOPLAY_NOTICE_ID });
  return isAllowed;
}

/**
 * Sounds, highlights and sends a key event from any input. Releases are never ignored, so no note can stick.
 * @type {KeyEventHandler}
 */
function handleKeyEvent(pitch, velocity, timestamp) {
  // While the microphone is enabled, it would pick up the sampler's output.
  const isInputDisabled = listenView.isTrialOpen || microphonePanel.isEnabled || !isActiveTab();
  if (velocity > 0 && isInputDisabled) return;
  resumeAudio();
  keySampler.handleKeyEvent(pitch, velocity);
  keyboard.setHighlight(pitch, velocity > 0 ? "player" : null);
  transport.connection?.sendKeyEvent(pitch, velocity, timestamp);
}

/**
 * @param {boolean} isDown
 * @param {number} timestamp
 */
function handleSustainPedal(isDown, timestamp) {
  keySampler.setSustainPedal(isDown);
  transport.connection?.sendPedalEvent(isDown, timestamp);
}

/** Stops the transport if it is running, and otherwise activates the current view's play control. */
function toggleTransport() {
  const viewName = document.body.dataset.view;
  if (transport.isRunning) {
    transport.requestStop();
  } else if (viewName === "listen") {
    getElement("play-clips", HTMLElement).click();
  } else if (!document.querySelector("dialog[open]") && resumeAudio()) {
    getElement(viewName === "review" ? "playback-form" : "jam-form", HTMLFormElement).requestSubmit();
  }
}

/** Applies the settings that can change during a jam: the mix and the answer controls. */
function applyLiveSettings() {
  keySampler.level = readMix().levels[PLAYER_ROLE];
  transport.sendMix();
  transport.connection?.sendMessage({ type: "setControls", ...readAnswerControls() });
}

function handleTabLockLost() {
  transport.requestStop("BoB moved to another tab.");
  keySampler.releaseAllVoices();
  listenView.stopPlayback();
}
