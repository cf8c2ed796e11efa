// Reading the MIDI files that the server writes.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseMidi } from "midi-file";

const MICROSECONDS_PER_MINUTE = 60e6;

/**
 * Returns the `path`, the `tempos` and the `tracks` (see `readTracks`) of the only take in `dataDirectory`.
 */
export function readTake(dataDirectory) {
  const takesDirectory = join(dataDirectory, "takes");
  const fileName = readdirSync(takesDirectory).find((name) => name.endsWith(".mid"));
  const path = join(takesDirectory, fileName);
  const tempoEvents = parseMidi(readFileSync(path)).tracks[0].filter(({ type }) => type === "setTempo");
  const tempos = tempoEvents.map((event) => Math.round(MICROSECONDS_PER_MINUTE / event.microsecondsPerBeat));
  return { path, tempos, tracks: readTracks(path) };
}

/** Returns an object that maps each track name of a MIDI file to its notes, as `{ beat, pitch }`. */
export function readTracks(path) {
  const { header, tracks } = parseMidi(readFileSync(path));
  const notesByTrackName = {};
  for (const events of tracks) {
    const trackName = events.find(({ type }) => type === "trackName").text;
    notesByTrackName[trackName] = extractNotes(events, header.ticksPerBeat);
  }
  return notesByTrackName;
}

export function listPitches(notes) {
  return notes.map(({ pitch }) => pitch);
}

function extractNotes(events, ticksPerBeat) {
  const notes = [];
  let tick = 0;
  for (const { type, deltaTime, noteNumber } of events) {
    tick += deltaTime;
    if (type === "noteOn") notes.push({ beat: tick / ticksPerBeat, pitch: noteNumber });
  }
  return notes;
}
