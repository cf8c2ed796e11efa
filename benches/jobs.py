"""The benchmark jobs: every feature of the command line, each with an input of adjustable size."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from inputs import InputCache
from peer_programs import ABC2MIDI, AUBIO, FLUIDSYNTH, MUSIC21, SYMUSIC, VEROVIO, Peer

# The input paths, and the options by Python keyword.
Arguments = tuple[list[Path], dict[str, object]]


class Job(NamedTuple):
    # The first word of the name is the `bob` command.
    name: str
    # The size of the smallest input, in `size_unit`.
    base_size: int
    size_unit: str
    output_extension: str
    # Takes the size of the input.
    build_arguments: Callable[[int], Arguments]
    peers: Sequence[Peer] = ()


def pack_arguments(*input_paths: Path, **options: object) -> Arguments:
    return list(input_paths), options


def list_conversion_jobs(inputs: InputCache) -> list[Job]:
    def create_job(source_format: str, extension: str, bar_count: int, *peers: Peer) -> Job:
        def build_arguments(size: int) -> Arguments:
            if source_format == "iReal":
                return pack_arguments(inputs.get_ireal_chart(size))
            if source_format == "RomanText":
                return pack_arguments(inputs.get_roman_text(size))
            if source_format == extension == "mid":
                return pack_arguments(inputs.get_trade(size))
            return pack_arguments(inputs.get_tune(size, source_format))

        return Job(
            f"convert {source_format} to {extension}", bar_count, "bars", extension, build_arguments, peers
        )

    return [
        create_job("abc", "mid", 64, ABC2MIDI, MUSIC21),
        create_job("krn", "mid", 200, VEROVIO, MUSIC21),
        create_job("musicxml", "mid", 200, VEROVIO, MUSIC21),
        create_job("mid", "mid", 32, SYMUSIC),
        create_job("mid", "musicxml", 200, MUSIC21),
        create_job("mxl", "abc", 200),
        create_job("abc", "mxl", 200),
        create_job("abc", "csv", 200),
        create_job("txt", "txt", 200),
        create_job("iReal", "txt", 200),
        create_job("RomanText", "txt", 200),
        create_job("musicxml", "svg", 32, VEROVIO),
        create_job("abc", "html", 32),
        create_job("mid", "wav", 4, FLUIDSYNTH),
    ]


def list_player_jobs(inputs: InputCache) -> list[Job]:
    def bind_tune(**options: object) -> Callable[[int], Arguments]:
        return lambda size: pack_arguments(inputs.get_tune(size), **options)

    def bind_player(**options: object) -> Callable[[int], Arguments]:
        return lambda size: pack_arguments(inputs.get_player(size), **options)

    def bind_trade(**options: object) -> Callable[[int], Arguments]:
        return lambda size: pack_arguments(inputs.get_tune(size), player=inputs.get_player(32), **options)

    def bind_recording(**options: object) -> Callable[[int], Arguments]:
        return lambda size: pack_arguments(inputs.get_tune(size, "wav"), tempo=160, **options)

    def bind_take(**options: object) -> Callable[[int], Arguments]:
        return lambda size: pack_arguments(inputs.get_trade(size), **options)

    return [
        Job("learn", 32, "bars", "bob", bind_tune()),
        Job("learn by phrases", 32, "bars", "bob", bind_tune(segments="phrases")),
        Job("thesis", 8, "bars", "json", bind_player()),
        Job("show", 32, "bars", "html", bind_player(home=inputs.directory / "empty-home")),
        Job("trade jazz to mid", 8, "bars", "mid", bind_trade(engine="jazz")),
        Job("trade jazz to wav", 4, "bars", "wav", bind_trade(engine="jazz")),
        *(
            Job(f"trade thesis to {extension}", 32, "bars", extension, bind_trade(engine="thesis"))
            for extension in ("mid", "musicxml", "abc", "html")
        ),
        Job("trade thesis, exact chain", 8, "bars", "mid", bind_trade(engine="thesis", chain="exact")),
        Job("trade with no player", 8, "bars", "mid", bind_tune()),
        Job("transcribe wav", 4, "bars", "csv", bind_recording(click=True), [AUBIO]),
        Job("transcribe wav, no click", 4, "bars", "csv", bind_recording()),
        Job("transcribe mid", 32, "bars", "musicxml", bind_take(part="Player")),
    ]


def list_model_jobs(inputs: InputCache) -> list[Job]:
    def bind_corpus(**options: object) -> Callable[[int], Arguments]:
        return lambda size: pack_arguments(inputs.get_corpus(size), **options)

    def get_unseen_corpus(tune_count: int) -> Path:
        return inputs.get_corpus(tune_count, first_number=50_000)

    def scale_tune_count(size: int) -> Arguments:
        return pack_arguments(get_unseen_corpus(size), style=inputs.get_style())

    def scale_tune_length(size: int) -> Arguments:
        return pack_arguments(inputs.get_tune(size), style=inputs.get_style())

    def scale_style(size: int) -> Arguments:
        return pack_arguments(inputs.get_tune(32), style=inputs.get_style(size))

    def scale_classification(size: int) -> Arguments:
        styles = [inputs.get_style(), inputs.get_style(first_number=2000)]
        return pack_arguments(get_unseen_corpus(size), style=styles)

    return [
        Job("train", 20, "tunes", "style", bind_corpus()),
        Job("train idyom", 20, "tunes", "style", bind_corpus(preset="idyom")),
        Job("predict many tunes", 10, "tunes", "csv", scale_tune_count),
        Job("predict one long tune", 32, "bars", "svg", scale_tune_length),
        Job("predict by a large style", 20, "tunes", "html", scale_style),
        Job("predict 3 folds", 10, "tunes", "csv", bind_corpus(folds=3)),
        Job("predict 10 folds, idyom", 20, "tunes", "csv", bind_corpus(preset="idyom")),
        Job("classify", 10, "tunes", "csv", scale_classification),
    ]


def list_composition_jobs(inputs: InputCache) -> list[Job]:
    def bind_method(method: str) -> Callable[[int], Arguments]:
        return lambda size: pack_arguments(
            style=inputs.get_style(), from_=inputs.get_tune(size), method=method
        )

    def scale_new_melody(size: int) -> Arguments:
        return pack_arguments(style=inputs.get_style(), bars=size)

    def scale_harmonisation(size: int) -> Arguments:
        return pack_arguments(inputs.get_tune(size), style=inputs.get_style())

    def scale_counterpoint(size: int) -> Arguments:
        return pack_arguments(inputs.get_cantus(size), style=inputs.get_two_voice_style())

    return [
        Job("generate from nothing", 4, "bars", "mid", scale_new_melody),
        *(
            Job(f"generate {method}", 4, "bars", "mid", bind_method(method))
            for method in ("walk", "viterbi", "gibbs", "metropolis", "pattern")
        ),
        Job("patterns", 32, "bars", "json", lambda size: pack_arguments(inputs.get_tune(size))),
        Job("harmonize", 32, "bars", "txt", scale_harmonisation),
        Job("counterpoint", 8, "notes", "mid", scale_counterpoint),
    ]


def list_jobs(inputs: InputCache) -> list[Job]:
    return [
        *list_conversion_jobs(inputs),
        *list_player_jobs(inputs),
        *list_model_jobs(inputs),
        *list_composition_jobs(inputs),
    ]
