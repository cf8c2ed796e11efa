"""Reading files with other programs, to compare their notes with BoB's."""

from __future__ import annotations

import json
import os
import re
import subprocess
import tempfile
import warnings
from pathlib import Path

import mido
import music21
from common import Notes

DRUM_CHANNEL = 9
ABC_ORNAMENT = re.compile(r"[~TMPR](?![:!])|!(trill|roll|turn|[a-z]*mordent)!")


def read_with_mido(path: Path) -> Notes:
    """Return the pitched notes of the MIDI file at `path`."""
    midi_file = mido.MidiFile(path)
    notes = []
    for track in midi_file.tracks:
        tick = 0
        for message in track:
            tick += message.time
            if message.type == "note_on" and message.velocity and message.channel != DRUM_CHANNEL:
                notes.append((tick / midi_file.ticks_per_beat, message.note))
    return notes


def read_with_abc2midi(tune: str) -> Notes:
    """Return the notes of the ABC text `tune`, or an empty list if abc2midi cannot read it.

    Repeats are played. Accompaniment, grace notes, ornaments and lengthened fermatas are omitted.
    """
    # By default abc2midi swings hornpipes, softens broken rhythms and arpeggiates chords.
    lines = [line for line in tune.splitlines() if not line.startswith("R:")]
    lines = [line if re.match("[A-Za-z]:|%", line) else ABC_ORNAMENT.sub("", line) for line in lines]
    plain_tune = "\n".join([lines[0], "%%MIDI ratio 3 1", "%%MIDI chordattack 0", *lines[1:]]) + "\n"
    with tempfile.TemporaryDirectory() as directory:
        abc_path = Path(directory, "tune.abc")
        midi_path = Path(directory, "tune.mid")
        abc_path.write_text(plain_tune)
        options = ["-OCC", "-NGUI", "-NGRA", "-NFER", "-silent", "-o", str(midi_path)]
        subprocess.run(["abc2midi", str(abc_path), *options], check=False, capture_output=True)
        return read_with_mido(midi_path) if midi_path.exists() else []


def read_with_music21(path: Path) -> Notes:
    """Return the notes at sounding pitch, with ties merged, repeats not played and grace notes omitted."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        score = music21.converter.parse(path, forceSource=True, storePickle=False)
    if isinstance(score, music21.stream.Opus):
        score = score.scores[0]
    is_kern = path.suffix == ".krn"
    if not is_kern:
        score.toSoundingPitch(inPlace=True)
    notes = []
    for part in score.getElementsByClass(music21.stream.Part) or [score]:
        flat_part = part.flatten()
        # The onset and pitch of each note that would continue an open tie.
        open_ties: list[tuple[float, int]] = []
        for event in flat_part.notes:
            if isinstance(event, music21.harmony.Harmony) or event.duration.quarterLength == 0:
                continue
            onset = float(flat_part.elementOffset(event))
            for note in event.notes if isinstance(event, music21.chord.ChordBase) else [event]:
                if not isinstance(note, music21.note.Note):
                    continue
                pitch = note.pitch.midi
                if (round(onset, 4), pitch) in open_ties:
                    open_ties.remove((round(onset, 4), pitch))
                else:
                    notes.append((onset, pitch))
                duration = float((note if is_kern else event).duration.quarterLength)
                if note.tie and note.tie.type in ("start", "continue"):
                    open_ties.append((round(onset + duration, 4), pitch))
    return notes


def convert_with_musescore(output_paths: dict[Path, Path]) -> None:
    """Open each key of `output_paths` in MuseScore, and save it to the corresponding value."""
    jobs = [{"in": str(source), "out": str(output)} for source, output in output_paths.items()]
    with tempfile.NamedTemporaryFile("w", suffix=".json") as job_file:
        json.dump(jobs, job_file)
        job_file.flush()
        environment = {**os.environ, "QT_QPA_PLATFORM": "offscreen"}
        subprocess.run(["mscore3", "-j", job_file.name], check=True, capture_output=True, env=environment)
