// Ensures that only one tab is active. Every tab receives the same MIDI input, so two would play each note
// twice.

import { getElement } from "./dom.js";

/**
 * The messages between tabs. Tabs of different releases can be open together, so the values must not change.
 */
const TAB_MESSAGES = {
  /** A new tab requests the lock. */
  request: "opened",
  /** The active tab refuses a request, because it is playing. */
  refuse: "playing",
  /** The user chose the sending tab, which takes the lock unconditionally. */
  takeOver: "taken",
};

const otherTabDialog = getElement("other-tab", HTMLDialogElement);
const channel = new BroadcastChannel("bob");

/** Returns whether this tab holds the lock. */
export function isActiveTab() {
  return !otherTabDialog.open;
}

/**
 * Requests the lock for this tab. The most recently opened tab gets it, unless the active tab is playing.
 * @param {() => boolean} isPlaying
 * @param {() => void} onLockLost
 */
export function requestTabLock(isPlaying, onLockLost) {
  channel.onmessage = ({ data }) => {
    if (!isActiveTab()) return;
    if (data === TAB_MESSAGES.request && isPlaying()) {
      channel.postMessage(TAB_MESSAGES.refuse);
    } else {
      onLockLost();
      otherTabDialog.showModal();
    }
  };
  otherTabDialog.onclose = () => channel.postMessage(TAB_MESSAGES.takeOver);
  channel.postMessage(TAB_MESSAGES.request);
}
