"""The package's results, compared with the command line's."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bob
import pandas
import pytest
from support import (
    BLUES,
    CANTUS,
    COMMAND_FUNCTIONS,
    HYMNS,
    MELODY_PITCHES,
    SOLOS,
    assert_table_matches_csv,
    run_expecting_success,
)

pytestmark = pytest.mark.filterwarnings("error")

# For each command line, the equivalent call, which gets a style of the hymns, and the extensions to compare.
EQUIVALENT_CALLS: dict[str, tuple[Callable[[bob.Style], Any], str]] = {
    "convert SOLOS": (lambda _: bob.read(SOLOS), "csv abc html"),
    "convert HYMNS --piece Noon --part all --unfold": (
        lambda _: bob.read(Path(HYMNS), piece="Noon", part="all", unfold=True),
        "csv mid musicxml mxl svg txt wav",
    ),
    "learn SOLOS --chart BLUES --bars 1-12,15 --modes 3,2,2 --seed 7": (
        lambda _: bob.learn(SOLOS, chart=BLUES, bars=[range(1, 13), 15], modes=(3, 2, 2), seed=7),
        "bob",
    ),
    "trade SOLOS --piece 1 --chart BLUES --player solos.bob --busy -0.5 --mix piano=0.5 --seed 7": (
        lambda _: bob.trade(
            SOLOS,
            piece=1,
            chart=BLUES,
            player=bob.learn(SOLOS, chart=BLUES),
            busy=-0.5,
            mix={"piano": 0.5},
            seed=7,
        ),
        "mid musicxml wav",
    ),
    "transcribe solo.wav --chart BLUES --tempo 96 --click": (
        lambda _: bob.transcribe("solo.wav", chart=BLUES, tempo=96, click=True),
        "csv musicxml",
    ),
    "train HYMNS SOLOS --order-bound 3": (lambda _: bob.train([HYMNS, SOLOS], order_bound=3), "style"),
    "predict HYMNS SOLOS --folds 3 --distributions --seed 7": (
        lambda _: bob.predict([HYMNS, SOLOS], folds=3, distributions=True, seed=7),
        "csv json svg",
    ),
    "predict HYMNS --preset idyom --slices --ltm-mixtures no --viewpoints cpitch,cpint:dur": (
        lambda _: bob.predict(
            HYMNS, preset="idyom", slices=True, ltm_mixtures=False, viewpoints=["cpitch", "cpint:dur"]
        ),
        "csv",
    ),
    "predict SOLOS --style hymns.style --target cpitch,dur": (
        lambda style: bob.predict(SOLOS, style=style, target=("cpitch", "dur"), unfold=False, part=None),
        "csv html",
    ),
    "classify CANTUS SOLOS --style hymns.style --style solos.style": (
        lambda style: bob.classify([CANTUS, SOLOS], style=[style, bob.Style.load("solos.style")]),
        "csv",
    ),
    "classify HYMNS SOLOS --folds loo": (
        lambda _: bob.classify({"hymns": bob.read(HYMNS), "solos": SOLOS}, folds="loo"),
        "csv",
    ),
    "generate --style hymns.style --bars 4 --key D --pin 1=F#4 --range 60-76 --count 2 --seed 7": (
        lambda style: bob.generate(style, bars=4, key="D", pin={1: "F#4"}, range=(60, 76), count=2, seed=7),
        "csv abc",
    ),
    "generate --style hymns.style --from HYMNS --piece 2 --method gibbs --seed 7": (
        lambda style: bob.generate(style, from_=bob.read(HYMNS)["Noon"], method="gibbs", seed=7),
        "mid",
    ),
    "patterns SOLOS --top 3": (lambda _: bob.patterns(SOLOS, top=3), "csv json svg"),
    "harmonize melody.abc --style hymns.style --method sample --seed 7": (
        lambda style: bob.harmonize("melody.abc", style, method="sample", seed=7),
        "txt musicxml",
    ),
    "counterpoint CANTUS --style hymns.style --below --count 2": (
        lambda style: bob.counterpoint(CANTUS, style, below=True, count=2),
        "csv abc",
    ),
}


def test_every_function_is_compared_with_its_command() -> None:
    compared = {command_line.split()[0].replace("convert", "read") for command_line in EQUIVALENT_CALLS}
    assert compared == {function.__name__ for function in COMMAND_FUNCTIONS}


@pytest.mark.parametrize("command_line", EQUIVALENT_CALLS)
def test_function_saves_the_same_bytes_as_its_command(command_line: str, hymn_style: bob.Style) -> None:
    call_function, extensions = EQUIVALENT_CALLS[command_line]
    result = call_function(hymn_style)
    for extension in extensions.split():
        stdout = run_expecting_success(f"{command_line} -o expected.{extension}")
        expected = Path(f"expected.{extension}").read_bytes()
        result.save(f"actual.{extension}")
        assert Path(f"actual.{extension}").read_bytes() == expected
        if extension not in ("bob", "style"):
            assert result.render(extension) == expected
        if extension == "csv" and isinstance(result, bob.Music):
            # The file has six decimal places, and the table is not rounded.
            assert_table_matches_csv(result.notes, "expected.csv", tolerance=1e-6)
        elif extension == "csv":
            assert_table_matches_csv(result, "expected.csv")
            assert stdout.startswith(str(result))


def test_performance_of_a_trade_keeps_its_seed_and_audio() -> None:
    trade = bob.trade(MELODY_PITCHES, chart=BLUES, instrument="trumpet", seed=7)
    assert trade.performance.seed == 7
    assert trade.performance.render("wav") == trade.render("wav")


def test_bar_range_may_extend_past_the_last_bar() -> None:
    run_expecting_success("learn SOLOS --chart BLUES --bars 2-13,20-73 -o expected.bob")
    bob.learn(SOLOS, chart=BLUES, bars=[range(2, 14), range(20, 74)]).save("actual.bob")
    assert Path("actual.bob").read_bytes() == Path("expected.bob").read_bytes()


def test_nested_list_links_viewpoints() -> None:
    nested = bob.predict(HYMNS, preset="idyom", viewpoints=[("cpintfref", "cpint"), "contour"])
    assert nested == bob.predict(HYMNS, preset="idyom", viewpoints="cpintfref:cpint,contour")


def test_large_table_keeps_its_rows_in_order() -> None:
    run_expecting_success(f"predict {'SOLOS ' * 8} --models stm --distributions -o large.csv")
    assert Path("large.csv").stat().st_size > 1 << 20
    assert_table_matches_csv(bob.predict([SOLOS] * 8, models="stm", distributions=True), "large.csv")


def test_prediction_means_match_the_json_summary() -> None:
    predictions = bob.predict(HYMNS)
    summary = json.loads(predictions.render("json"))
    assert predictions.mean_of_notes == summary["mean_of_notes"]
    assert predictions.mean_of_melodies == summary["mean_of_melodies"]


def test_player_report_matches_show() -> None:
    player = bob.Player.load("solos.bob")
    assert player.report() == json.loads(run_expecting_success("show solos.bob --json"))
    player.save("solos.json")
    assert json.loads(Path("solos.json").read_text()) == player.report()
    assert str(player) + "\n" == run_expecting_success("show solos.bob")


def test_in_memory_folds_match_a_folds_file() -> None:
    folds = {"Morning": "a", "Noon": "b,c", "Evening": "b,c", "Night": "a"}
    pandas.DataFrame({"name": list(folds), "fold": list(folds.values())}).to_csv("folds.csv")
    expected = bob.predict(HYMNS, folds=Path("folds.csv"))
    assert "in 2 folds" in str(expected)
    frame = pandas.read_csv("folds.csv")
    for in_memory in (folds, pandas.Series(folds), frame, frame.set_index("name")):
        assert bob.predict(HYMNS, folds=in_memory) == expected


def test_transposed_score_matches_the_command() -> None:
    run_expecting_success("convert CANTUS --written-for eb -o alto.svg")
    assert bob.read(CANTUS).render("svg", written_for="eb") == Path("alto.svg").read_bytes()


def test_generated_seed_reproduces_the_music(hymn_style: bob.Style) -> None:
    first = bob.generate(hymn_style, bars=4)
    assert bob.generate(hymn_style, bars=4, seed=first.seed).notes == first.notes


def test_viewpoint_selection_prints_its_steps(capsys: pytest.CaptureFixture[str]) -> None:
    stdout = run_expecting_success("train HYMNS --select --viewpoints cpitch,cpint --preset idyom -o x.style")
    style = bob.train(HYMNS, select=True, viewpoints="cpitch,cpint", preset="idyom")
    steps = capsys.readouterr().out
    assert stdout.startswith(steps)
    assert steps.endswith(f"Chose --viewpoints {','.join(style.viewpoints)}\n")


def test_loaded_models_do_not_need_their_files(hymn_style: bob.Style) -> None:
    hymn_style.save("temporary.style")
    bob.Player.load("solos.bob").save("temporary.bob")
    style = bob.Style.load("temporary.style")
    player = bob.Player.load(Path("temporary.bob"))
    Path("temporary.style").unlink()
    Path("temporary.bob").unlink()

    expected = bob.predict(MELODY_PITCHES, style=style)
    # Overriding a model option must not change the loaded style.
    assert bob.predict(MELODY_PITCHES, style=style, models="stm") != expected
    assert bob.predict(MELODY_PITCHES, style=style) == expected
    assert bob.predict(MELODY_PITCHES, style="hymns.style") == expected
    from_memory = bob.trade(SOLOS, piece=2, chart=BLUES, player=player, seed=1)
    from_file = bob.trade(SOLOS, piece=2, chart=BLUES, player="solos.bob", seed=1)
    assert from_memory.notes == from_file.notes
