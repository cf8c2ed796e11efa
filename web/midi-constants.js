// Constants of the MIDI 1.0 protocol. A status byte is a message type combined with a channel from 0 to 15.

export const NOTE_OFF = 0x80;
export const NOTE_ON = 0x90;
export const CONTROL_CHANGE = 0xb0;
export const PROGRAM_CHANGE = 0xc0;

/** General MIDI's percussion channel, which devices display as channel 10. */
export const DRUM_CHANNEL = 9;
