"""Other programs and packages that do one of BoB's jobs, for comparison."""

from __future__ import annotations

import importlib.util
import shutil
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from measure import Measurement, Workload, measure_function, measure_program

SOUNDFONT = "/usr/share/sounds/sf2/FluidR3_GM.sf2"


class Peer(NamedTuple):
    name: str
    is_installed: bool
    # Takes the input path and the output path.
    measure_job: Callable[[Path, Path], Measurement]
    # The number of input sizes, from the smallest, on which it is fast enough to run.
    size_count: int = 3


def define_program_peer(name: str, build_arguments: Callable[[Path, Path], list[object]]) -> Peer:
    def measure_job(input_path: Path, output_path: Path) -> Measurement:
        return measure_program(name, *build_arguments(input_path, output_path))

    return Peer(name, shutil.which(name) is not None, measure_job)


def define_package_peer(
    name: str, prepare_workload: Callable[[Path, Path], Workload], size_count: int = 3
) -> Peer:
    def measure_job(input_path: Path, output_path: Path) -> Measurement:
        return measure_function(lambda: prepare_workload(input_path, output_path))

    return Peer(name, importlib.util.find_spec(name) is not None, measure_job, size_count)


def prepare_music21_conversion(input_path: Path, output_path: Path) -> Workload:
    from music21.converter import parse

    warnings.simplefilter("ignore")
    output_format = "midi" if output_path.suffix == ".mid" else output_path.suffix[1:]
    return lambda: parse(input_path, forceSource=True, storePickle=False).write(output_format, output_path)


def prepare_symusic_conversion(input_path: Path, output_path: Path) -> Workload:
    from symusic import Score

    return lambda: Score(input_path).dump_midi(output_path)


def prepare_verovio_conversion(input_path: Path, output_path: Path) -> Workload:
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions({"breaks": "none" if output_path.suffix == ".mid" else "auto"})

    def convert_file() -> None:
        if not toolkit.loadFile(str(input_path)):
            raise RuntimeError(f"Verovio cannot load {input_path}")
        if output_path.suffix == ".mid":
            toolkit.renderToMIDIFile(str(output_path))
        else:
            page_numbers = range(1, toolkit.getPageCount() + 1)
            output_path.write_text("".join(toolkit.renderToSVG(number) for number in page_numbers))

    return convert_file


def prepare_music21_parsing(paths: list[Path]) -> Workload:
    from music21.converter import parse

    warnings.simplefilter("ignore")

    def parse_files() -> None:
        for path in paths:
            parse(path, forceSource=True, storePickle=False)

    return parse_files


def prepare_symusic_parsing(paths: list[Path]) -> Workload:
    from symusic import Score

    def parse_files() -> None:
        for path in paths:
            Score(path)

    return parse_files


ABC2MIDI = define_program_peer("abc2midi", lambda source, output: [source, "-silent", "-NGUI", "-o", output])
AUBIO = define_program_peer("aubionotes", lambda source, _: ["-i", source])
FLUIDSYNTH = define_program_peer(
    "fluidsynth", lambda source, output: ["-ni", "-r", 44100, "-F", output, SOUNDFONT, source]
)
MUSIC21 = define_package_peer("music21", prepare_music21_conversion, size_count=1)
SYMUSIC = define_package_peer("symusic", prepare_symusic_conversion)
VEROVIO = define_package_peer("verovio", prepare_verovio_conversion, size_count=2)
