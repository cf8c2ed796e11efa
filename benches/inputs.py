"""The input files of the benchmarks, each generated on first use and then cached."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import synthetic
from common import run_bob


@dataclass(frozen=True)
class InputCache:
    """A directory of generated files. Each `get_` method returns a path in it."""

    directory: Path

    def get_output_path(self, extension: str) -> Path:
        return self.directory / f"out.{extension}"

    def get_text_file(self, name: str, generate_text: Callable[[], str]) -> Path:
        path = self.directory / name
        if not path.exists():
            path.write_text(generate_text())
        return path

    def get_bob_output(self, name: str, *arguments: object) -> Path:
        """Return the file `name`, which `bob` writes when it is run with `arguments`."""
        path = self.directory / name
        if not path.exists():
            run_bob(*arguments, "--seed", 1, "-o", path)
        return path

    def get_tune(self, bar_count: int, extension: str = "abc") -> Path:
        """Return a melody with chords. A kern file has only the melody, and a chart only the chords."""
        if extension == "krn":
            return self.get_text_file(
                f"tune-{bar_count}.krn", lambda: synthetic.generate_kern_tune(bar_count)
            )
        abc_path = self.get_text_file(
            f"tune-{bar_count}.abc", lambda: synthetic.generate_abc_tune(1, bar_count)
        )
        return self.get_bob_output(f"tune-{bar_count}.{extension}", "convert", abc_path)

    def get_trade(self, bar_count: int) -> Path:
        """Return a MIDI performance in five parts."""
        return self.get_bob_output(
            f"trade-{bar_count}.mid", "trade", self.get_tune(bar_count), "--engine", "thesis"
        )

    def get_player(self, bar_count: int) -> Path:
        return self.get_bob_output(f"player-{bar_count}.bob", "learn", self.get_tune(bar_count))

    def get_corpus(self, tune_count: int, first_number: int = 1000) -> Path:
        name = f"corpus-{first_number}-{tune_count}.abc"
        return self.get_text_file(name, lambda: synthetic.generate_corpus(first_number, tune_count))

    def get_style(self, tune_count: int = 200, first_number: int = 1000) -> Path:
        name = f"style-{first_number}-{tune_count}.style"
        return self.get_bob_output(name, "train", self.get_corpus(tune_count, first_number))

    def get_two_voice_style(self) -> Path:
        abc_path = self.get_text_file(
            "duets.abc", lambda: "".join(map(synthetic.generate_duet, range(1, 51)))
        )
        return self.get_bob_output("duets.style", "train", abc_path)

    def get_cantus(self, note_count: int) -> Path:
        return self.get_text_file(f"cantus-{note_count}.abc", lambda: synthetic.generate_cantus(note_count))

    def get_ireal_chart(self, bar_count: int) -> Path:
        return self.get_text_file(f"ireal-{bar_count}.html", lambda: synthetic.generate_ireal_link(bar_count))

    def get_roman_text(self, bar_count: int) -> Path:
        return self.get_text_file(f"roman-{bar_count}.txt", lambda: synthetic.generate_roman_text(bar_count))
