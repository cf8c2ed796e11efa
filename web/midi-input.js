// Web MIDI access, and decoding of the messages from every connected input.

import { getElement } from "./dom.js";
import { CONTROL_CHANGE, DRUM_CHANNEL, NOTE_OFF, NOTE_ON } from "./midi-constants.js";
import { dismissNotice, showErrorNotice } from "./notice.js";

/** @import { KeyEventHandler } from "./keyboard.js" */
/** @import { MidiOutput } from "./midi-output.js" */

/**
 * @typedef {object} MidiInputHandlers
 * @property {KeyEventHandler} onKeyEvent
 * @property {(isDown: boolean, timestamp: number) => void} onSustainPedal
 * @property {() => void} onFootswitch Called once each time the sostenuto or soft pedal goes down.
 */

const SUSTAIN_CONTROLLER = 64;
/** The controller numbers of the sostenuto and soft pedals. */
const FOOTSWITCH_CONTROLLERS = [66, 67];
const ALL_NOTES_OFF_CONTROLLER = 123;
/** A pedal is down at this controller value or above. */
const PEDAL_DOWN_THRESHOLD = 64;

const statusElement = getElement("midi-status", HTMLElement);

/** Listens to every MIDI input and passes the list of outputs to a `MidiOutput`, as devices come and go. */
export class MidiInput {
  #midiOutput;
  #handlers;
  /** @type {MIDIAccess | null} */
  #access = null;
  /** @type {Set<number>} */
  #heldPitches = new Set();
  #isFootswitchDown = false;

  /**
   * @param {MidiOutput} midiOutput
   * @param {MidiInputHandlers} handlers
   */
  constructor(midiOutput, handlers) {
    this.#midiOutput = midiOutput;
    this.#handlers = handlers;
  }

  /** Requests MIDI access and starts listening, if the browser supports Web MIDI. */
  async connectDevices() {
    if (!navigator.requestMIDIAccess) {
      statusElement.textContent = "This browser has no MIDI. Chrome, Edge and Firefox do.";
      return;
    }
    statusElement.textContent = "Allow MIDI in your browser to use a keyboard.";
    // Firefox fires no event for a new device, so access is requested again until there is an input.
    addEventListener("focus", () => this.#requestAccess());
    addEventListener("submit", () => this.#requestAccess());
    await this.#requestAccess();
  }

  get #hasInput() {
    return listConnectedPorts(this.#access?.inputs).length > 0;
  }

  async #requestAccess() {
    if (this.#hasInput) return;
    const access = await navigator.requestMIDIAccess().catch(() => null);
    // A concurrent request may have found an input in the meantime.
    if (!access || this.#hasInput) return;
    if (this.#access) this.#access.onstatechange = null;
    this.#access = access;
    access.onstatechange = (event) => this.#handleStateChange(event);
    this.#refreshPorts();
  }

  /** @param {MIDIConnectionEvent} event */
  #handleStateChange({ port, timeStamp }) {
    if (port?.state === "disconnected" && port.type === "input") {
      this.#releaseAllNotes(timeStamp);
      showErrorNotice(`${port.name} was unplugged. Plug it in again to go on with it.`, formatNoticeId(port));
    }
    this.#refreshPorts();
  }

  /** Opens every connected input, and updates the status line and the menu of outputs. */
  #refreshPorts() {
    const inputs = listConnectedPorts(this.#access?.inputs);
    const names = inputs.map((input) => input.name).join(", ");
    statusElement.textContent = inputs.length > 0 ? `MIDI: ${names}` : "No MIDI keyboard is plugged in.";
    for (const input of inputs) {
      dismissNotice(formatNoticeId(input));
      input.onmidimessage = (event) => this.#handleMessage(input, event);
      input.open().catch(() => {
        statusElement.textContent = `Another program is using ${input.name}.`;
      });
    }
    this.#midiOutput.setAvailablePorts(listConnectedPorts(this.#access?.outputs));
  }

  /**
   * @param {MIDIInput} input
   * @param {MIDIMessageEvent} event
   */
  #handleMessage(input, { data, timeStamp }) {
    const [statusByte = 0, firstDataByte = 0, secondDataByte = 0] = data ?? [];
    const channel = statusByte & 0x0f;
    if (channel === DRUM_CHANNEL || this.#midiOutput.isLoopback(input, channel)) return;
    switch (statusByte & 0xf0) {
      case NOTE_OFF:
        this.#handleNote(firstDataByte, 0, timeStamp);
        break;
      case NOTE_ON:
        this.#handleNote(firstDataByte, secondDataByte, timeStamp);
        break;
      case CONTROL_CHANGE:
        this.#handleControlChange(firstDataByte, secondDataByte, timeStamp);
        break;
    }
  }

  /** @type {KeyEventHandler} */
  #handleNote(pitch, velocity, timestamp) {
    if (velocity > 0) this.#heldPitches.add(pitch);
    else this.#heldPitches.delete(pitch);
    this.#handlers.onKeyEvent(pitch, velocity, timestamp);
  }

  /**
   * @param {number} controller
   * @param {number} value
   * @param {number} timestamp
   */
  #handleControlChange(controller, value, timestamp) {
    const isDown = value >= PEDAL_DOWN_THRESHOLD;
    if (controller === SUSTAIN_CONTROLLER) {
      this.#handlers.onSustainPedal(isDown, timestamp);
    } else if (controller === ALL_NOTES_OFF_CONTROLLER) {
      this.#releaseAllNotes(timestamp);
    } else if (FOOTSWITCH_CONTROLLERS.includes(controller)) {
      // A continuous pedal sends a series of values as it is pressed, so only the threshold crossing counts.
      if (isDown && !this.#isFootswitchDown) this.#handlers.onFootswitch();
      this.#isFootswitchDown = isDown;
    }
  }

  /**
   * Releases every held note and the sustain pedal.
   * @param {number} timestamp
   */
  #releaseAllNotes(timestamp) {
    for (const pitch of this.#heldPitches) this.#handleNote(pitch, 0, timestamp);
    this.#handlers.onSustainPedal(false, timestamp);
  }
}

/**
 * @template {MIDIPort} Port
 * @param {ReadonlyMap<string, Port> | undefined} ports
 */
function listConnectedPorts(ports) {
  if (!ports) return [];
  return [...ports.values()].filter((port) => port.state === "connected");
}

/**
 * Returns the id of the notice that says that `input` was disconnected.
 * @param {MIDIPort} input
 */
function formatNoticeId(input) {
  return `midiInputDisconnected:${input.name}`;
}
