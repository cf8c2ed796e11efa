"""Generators of seeded synthetic music, on which no part of BoB was tuned.

The melodies are random walks, so they share fewer contexts than real melodies do. A pitch is given as a
step: the number of diatonic steps above middle C.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from random import Random
from urllib.parse import quote

LETTERS = "CDEFGAB"
# The step of each key's tonic, and the key's chords on degrees 1 to 6.
KEYS = {
    "C": (0, "C Dm Em F G7 Am"),
    "D": (1, "D Em F#m G A7 Bm"),
    "Eb": (2, "Ebmaj7 Fm7 Gm7 Ab Bb7 Cm7"),
    "F": (3, "F Gm7 Am7 Bb C7 Dm7"),
    "G": (4, "G Am Bm C D7 Em"),
    "Am": (5, "Am Bm7b5 C Dm E7 F"),
    "Bb": (6, "Bb Cm7 Dm7 Eb7 F7 G7"),
    "Gm": (4, "Gm7 Am7b5 Bb Cm7 D7 Eb"),
}
# Rhythms of one or two beats, in sixteenths. Entries in these two lists are repeated to weight them.
RHYTHMS = [[2, 2]] * 7 + [[4]] * 3 + [[3, 1], [2, 1, 1], [1, 1, 1, 1], [6, 2], [2, 4, 2], [8]]
STEP_INTERVALS = [-1] * 9 + [1] * 8 + [0, 0, 2, 2, 2, -2, -2, -2, 3, -3, 4, -4, 5, -5]
MIN_STEP = -2
MAX_STEP = 12
# The kern duration for each number of sixteenths.
KERN_DURATIONS = {1: "16", 2: "8", 3: "8.", 4: "4", 6: "4.", 8: "2"}


@dataclass(frozen=True)
class Bar:
    chord: str
    # Pairs of a step, or None for a rest, and a duration in sixteenths.
    notes: list[tuple[int | None, int]]


def reflect_into_range(step: int) -> int:
    """Reflect `step` at `MIN_STEP` or `MAX_STEP` if it lies beyond either."""
    return min(max(step, 2 * MIN_STEP - step), 2 * MAX_STEP - step)


def generate_bars(rng: Random, key: str, beats_per_bar: int) -> Iterator[Bar]:
    """Yield bars without end. One in six repeats one of the last eight, possibly transposed by a step."""
    step, chord_symbols = KEYS[key]
    recent_bars: list[Bar] = []
    while True:
        notes: list[tuple[int | None, int]] = []
        if recent_bars and rng.random() < 1 / 6:
            shift = rng.choice([0, 0, 1, -1])
            for old_step, duration in rng.choice(recent_bars).notes:
                notes.append((None if old_step is None else reflect_into_range(old_step + shift), duration))
        while (remaining_duration := 4 * beats_per_bar - sum(duration for _, duration in notes)) > 0:
            rhythm = rng.choice(RHYTHMS)
            if sum(rhythm) > remaining_duration:
                continue
            for duration in rhythm:
                step = reflect_into_range(step + rng.choice(STEP_INTERVALS))
                notes.append((step if rng.random() < 0.95 else None, duration))
        bar = Bar(rng.choice(chord_symbols.split()), notes)
        recent_bars = [*recent_bars[-7:], bar]
        yield bar


def format_abc_pitch(step: int | None) -> str:
    if step is None:
        return "z"
    octave, letter_index = divmod(step, 7)
    letter = LETTERS[letter_index]
    return letter.lower() if octave > 0 else letter + "," * -octave


def format_kern_pitch(step: int | None) -> str:
    if step is None:
        return "r"
    octave, letter_index = divmod(step, 7)
    letter = LETTERS[letter_index]
    return letter.lower() * (octave + 1) if octave >= 0 else letter


def generate_abc_tune(
    number: int, bar_count: int, key: str = "F", beats_per_bar: int = 4, has_chords: bool = True
) -> str:
    """Return the tune that is seeded by `number`. A larger `bar_count` extends the same tune."""
    fragments = [f"X:{number}\nT:Invention {number}\nM:{beats_per_bar}/4\nL:1/16\nQ:1/4=160\nK:{key}\n"]
    for bar_number, bar in enumerate(islice(generate_bars(Random(number), key, beats_per_bar), bar_count), 1):
        if has_chords:
            fragments.append(f'"{bar.chord}"')
        fragments += [f"{format_abc_pitch(step)}{duration}" for step, duration in bar.notes]
        fragments.append("|" if bar_number % 4 else "|\n")
    return "".join(fragments) + "\n"


def generate_corpus(first_number: int, tune_count: int) -> str:
    """Return ABC tunes of about 150 notes, in all of `KEYS` and three meters. Every second one has chords."""
    rng = Random(first_number)
    return "".join(
        generate_abc_tune(
            number,
            bar_count=rng.choice([16, 24, 32]),
            key=rng.choice([*KEYS]),
            beats_per_bar=rng.choice([2, 3, 4, 4]),
            has_chords=number % 2 == 0,
        )
        for number in range(first_number, first_number + tune_count)
    )


def generate_kern_tune(bar_count: int) -> str:
    """Return tune number 1, in C major."""
    lines = ["**kern", "*k[]", "*C:", "*M4/4"]
    for bar_number, bar in enumerate(islice(generate_bars(Random(1), "C", 4), bar_count), 1):
        lines.append(f"={bar_number}")
        lines += [KERN_DURATIONS[duration] + format_kern_pitch(step) for step, duration in bar.notes]
    return "\n".join([*lines, "*-", ""])


def generate_cantus(note_count: int) -> str:
    """Return Dorian whole notes in ABC, which move by seconds and thirds and end with a step down to D."""
    rng = Random(1)
    steps = [1]
    while len(steps) < note_count - 2:
        candidates = [1, 2, 3, 4, 5] if len(steps) < note_count - 3 else [1, 3, 4]
        steps.append(rng.choice([step for step in candidates if 0 < abs(step - steps[-1]) < 3]))
    return "X:1\nT:Cantus\nM:4/4\nL:1/1\nK:Ddor\n" + "|".join(map(format_abc_pitch, [*steps, 2, 1])) + "|]\n"


def generate_duet(number: int) -> str:
    """Return 16 bars of quarter notes in ABC, with a second voice a third, sixth or octave below."""
    rng = Random(number)
    melody_steps = (step for bar in generate_bars(rng, "C", 4) for step, _ in bar.notes if step is not None)
    upper_steps = list(islice(melody_steps, 64))
    lower_steps = [step - rng.choice([2, 2, 5, 5, 7]) for step in upper_steps]
    text = f"X:{number}\nT:Duet {number}\nM:4/4\nL:1/4\nK:C\n"
    for voice_number, steps in enumerate((upper_steps, lower_steps), 1):
        bars = ("".join(map(format_abc_pitch, steps[start : start + 4])) for start in range(0, len(steps), 4))
        text += f"V:{voice_number}\n{'|'.join(bars)}|]\n"
    return text + "\n"


def generate_ireal_link(bar_count: int) -> str:
    chords = Random(1).choices(["C^7", "D-7", "E-7", "F^7", "G7", "A-7", "Bh7", "A7b9"], k=bar_count)
    return "irealbook://" + quote(f"Invention=Nobody=Medium Swing=C=n=[T44{'   |'.join(chords)}   Z")


def generate_roman_text(bar_count: int) -> str:
    rng = Random(1)
    numerals = ["I", "ii6", "iii", "IV", "V7", "vi", "V/V", "viio6"]
    lines = (
        f"m{bar_number} {rng.choice(numerals)} b3 {rng.choice(numerals)}\n"
        for bar_number in range(2, bar_count + 1)
    )
    return "Title: Invention\nTime Signature: 4/4\n\nm1 C: I\n" + "".join(lines)
