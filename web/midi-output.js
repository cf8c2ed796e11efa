// Routing of BoB's part, and optionally the band's, to a MIDI output instead of the loudspeakers.

import { getElement } from "./dom.js";
import { DRUM_CHANNEL, NOTE_OFF, NOTE_ON, PROGRAM_CHANGE } from "./midi-constants.js";
import { dismissNotice, showErrorNotice } from "./notice.js";
import { BOB_ROLE } from "./roles.js";
import { loadSetting, saveSetting } from "./storage.js";

/** @import { ServerMessage, ServerMessageMap } from "./protocol.js" */

/** The MIDI channel of each role, as in BoB's MIDI files. */
const ROLE_CHANNELS = [0, 1, 2, 3, DRUM_CHANNEL];
/** Chrome cannot cancel a scheduled MIDI message, so notes are scheduled at most this far ahead. */
const LOOKAHEAD_SECONDS = 0.08;
/** The final note-offs are scheduled this long after the latest possible note-on. */
const RELEASE_MARGIN_MS = 5;

const portSelect = getElement("midi-out", HTMLSelectElement);
const partsSelect = getElement("midi-parts", HTMLSelectElement);

/** The selected MIDI output and its queue of notes. */
export class MidiOutput {
  /** @type {MIDIOutput[]} */
  #availablePorts = [];
  /** @type {MIDIOutput | undefined} */
  #port;
  /** The name of the port that the user selected. It is kept while that port is disconnected. */
  #preferredPortName = loadSetting("midiOutputName") ?? "";
  /** @type {ServerMessageMap["key"][]} The key events that are not yet scheduled. */
  #queue = [];
  /** @type {Set<number>[]} For each role, the pitches that have a note-on and no note-off. */
  #activePitches = ROLE_CHANNELS.map(() => new Set());
  /** @type {number[]} The General MIDI program that was last set for each role. */
  #programs = [];
  #onRoutingChange;

  /** @param {() => void} onRoutingChange Called when the result of `isRouted` may have changed. */
  constructor(onRoutingChange) {
    this.#onRoutingChange = onRoutingChange;
    portSelect.onchange = () => this.#handleSelectionChange();
    partsSelect.onchange = () => this.#handleSelectionChange();
  }

  /**
   * Updates the menu, and switches port if the preferred one has been connected or disconnected.
   * @param {MIDIOutput[]} ports The connected outputs.
   */
  setAvailablePorts(ports) {
    this.#availablePorts = ports;
    const names = ports.map((port) => port.name ?? "");
    portSelect.replaceChildren(new Option("None", ""), ...names.map((name) => new Option(name)));
    portSelect.value = names.includes(this.#preferredPortName) ? this.#preferredPortName : "";
    if (this.#port) {
      if (ports.includes(this.#port)) return;
      const message = `${this.#preferredPortName} was unplugged, so BoB plays through this computer.`;
      showErrorNotice(message, formatNoticeId(this.#port));
    }
    this.#openSelectedPort();
  }

  /**
   * Returns whether `role` plays on the MIDI output instead of the loudspeakers.
   * @param {number} role
   */
  isRouted(role) {
    if (!this.#port) return false;
    return role === BOB_ROLE || (role > BOB_ROLE && partsSelect.value === "band");
  }

  /**
   * Returns whether a message on `channel` of `input` is this output's own, returned by a loopback port.
   * @param {MIDIInput} input
   * @param {number} channel
   */
  isLoopback(input, channel) {
    return input.name === this.#port?.name && this.isRouted(ROLE_CHANNELS.indexOf(channel));
  }

  /**
   * Queues the key events of routed roles, and forwards program changes.
   * @param {ServerMessage} message
   */
  handleMessage(message) {
    if (message.type === "key" && this.isRouted(message.role)) this.#queue.push(message);
    if (message.type === "programs") this.#setPrograms(message.programs);
  }

  /**
   * Schedules the queued key events that are due within `LOOKAHEAD_SECONDS`.
   * @param {number} audibleSeconds The stream time that is audible at `timestamp`.
   * @param {number} timestamp In milliseconds, on the `performance.now()` clock.
   */
  sendDueNotes(audibleSeconds, timestamp) {
    while (this.#queue.length > 0 && this.#queue[0].time < audibleSeconds + LOOKAHEAD_SECONDS) {
      const { time, role, pitch, velocity } = this.#queue[0];
      this.#queue.shift();
      const statusByte = (velocity > 0 ? NOTE_ON : NOTE_OFF) | ROLE_CHANNELS[role];
      const dueTimestamp = Math.max(timestamp + 1000 * (time - audibleSeconds), 0);
      this.#sendBytes([statusByte, pitch, velocity], dueTimestamp);
      if (velocity > 0) this.#activePitches[role].add(pitch);
      else this.#activePitches[role].delete(pitch);
    }
  }

  /**
   * Clears the queue, and schedules a note-off for each active note after every note-on already scheduled.
   */
  releaseAllNotes() {
    const dueTimestamp = performance.now() + 1000 * LOOKAHEAD_SECONDS + RELEASE_MARGIN_MS;
    for (const [role, pitches] of this.#activePitches.entries()) {
      for (const pitch of pitches) this.#sendBytes([NOTE_OFF | ROLE_CHANNELS[role], pitch, 0], dueTimestamp);
      pitches.clear();
    }
    this.#queue = [];
    this.#programs = [];
  }

  #handleSelectionChange() {
    this.#preferredPortName = portSelect.value;
    saveSetting("midiOutputName", portSelect.value);
    this.#openSelectedPort();
  }

  /** @param {number[]} programs The General MIDI program of each role. */
  #setPrograms(programs) {
    if (programs.every((program, role) => program === this.#programs[role])) return;
    this.#programs = programs;
    for (const [role, program] of programs.entries()) {
      if (this.isRouted(role)) this.#sendBytes([PROGRAM_CHANGE | ROLE_CHANNELS[role], program]);
    }
  }

  /**
   * Switches to the port that the menu shows. If that cannot be opened, it falls back to the loudspeakers.
   */
  #openSelectedPort() {
    this.releaseAllNotes();
    const port = this.#availablePorts.find(({ name }) => name === portSelect.value);
    this.#port = port;
    partsSelect.disabled = !port;
    if (port) {
      dismissNotice(formatNoticeId(port));
      port.open().catch(() => {
        showErrorNotice(`Another program is using ${port.name}.`);
        portSelect.value = "";
        this.#openSelectedPort();
      });
    }
    this.#onRoutingChange();
  }

  /**
   * @param {number[]} bytes
   * @param {number} [dueTimestamp] By default the message is sent at once.
   */
  #sendBytes(bytes, dueTimestamp) {
    if (this.#port?.state === "connected") this.#port.send(bytes, dueTimestamp);
  }
}

/**
 * Returns the id of the notice that says that `output` was disconnected.
 * @param {MIDIOutput} output
 */
function formatNoticeId(output) {
  return `midiOutputDisconnected:${output.name}`;
}
