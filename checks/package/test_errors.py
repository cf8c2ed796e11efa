"""The package's exceptions and warnings, compared with the command line's messages."""

import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bob
import pytest
from support import BLUES, CANTUS, HYMNS, SOLOS, run_command

pytestmark = pytest.mark.filterwarnings("error")

# Each command line fails with the message of its call, apart from the spelling of options.
FAILING_CALLS: dict[str, Callable[[], object]] = {
    "convert missing.mid -o x.csv": lambda: bob.read("missing.mid"),
    "convert empty.abc -o x.csv": lambda: bob.read("empty.abc"),
    "convert SOLOS --piece Nowhere -o x.csv": lambda: bob.read(SOLOS, piece="Nowhere"),
    "convert CANTUS -o x.doc": lambda: bob.read(CANTUS).save("x.doc"),
    "convert CANTUS --written-for bb -o x.mid": lambda: bob.read(CANTUS).save("x.mid", written_for="bb"),
    "learn CANTUS -o x.bob": lambda: bob.learn(CANTUS),
    "learn SOLOS --modes 5,4,11 -o x.bob": lambda: bob.learn(SOLOS, modes=[5, 4, 11]),
    "trade SOLOS -o x.mid": lambda: bob.trade(SOLOS),
    "trade SOLOS --turn 0 -o x.mid": lambda: bob.trade(SOLOS, turn=0),
    "trade CANTUS --first-bar 99 -o x.mid": lambda: bob.trade(CANTUS, first_bar=99),
    "trade CANTUS --player hymns.style -o x.mid": lambda: bob.trade(CANTUS, player="hymns.style"),
    "transcribe solo.wav --click -o x.csv": lambda: bob.transcribe("solo.wav", click=True),
    "train HYMNS --max-links 3 -o x.style": lambda: bob.train(HYMNS, max_links=3),
    "predict CANTUS": lambda: bob.predict(CANTUS),
    "predict HYMNS --style hymns.style --folds 2": lambda: bob.predict(HYMNS, style="hymns.style", folds=2),
    "classify HYMNS": lambda: bob.classify(HYMNS),
    "generate --style hymns.style --method pattern -o x.mid": lambda: bob.generate(
        "hymns.style", method="pattern"
    ),
    "generate --style hymns.style --count 2 -o x.mid": lambda: bob.generate("hymns.style", count=2).save(
        "x.mid"
    ),
    "patterns BLUES": lambda: bob.patterns(BLUES),
    "harmonize CANTUS --style solos.style -o x.txt": lambda: bob.harmonize(CANTUS, "solos.style"),
    "counterpoint CANTUS --style solos.style -o x.mid": lambda: bob.counterpoint(CANTUS, "solos.style"),
}


def replace_keywords_with_flags(message: object) -> str:
    """Respell each quoted keyword in `message`, with any value, as its flag."""

    def format_flag(match: re.Match[str]) -> str:
        flag = "--" + match[1].rstrip("_").replace("_", "-")
        return f"{flag} {match[2]}" if match[2] else flag

    return re.sub(r'`(\w+)(?:="([^"]+)")?`', format_flag, str(message))


@pytest.mark.parametrize("command_line", FAILING_CALLS)
def test_function_raises_the_error_of_its_command(command_line: str) -> None:
    process = run_command(command_line)
    with pytest.raises(bob.Error) as raised:
        FAILING_CALLS[command_line]()
    assert type(raised.value) is {1: bob.Error, 2: bob.OptionError}[process.returncode]
    assert "--" not in str(raised.value)
    assert f"error: {replace_keywords_with_flags(raised.value)}" == process.stderr.splitlines()[0]


@pytest.mark.parametrize(
    ("function", "options", "expected"),
    [
        (bob.learn, {"modes": [5, 4]}, "invalid value '5,4' for `modes`: expected three numbers"),
        (bob.learn, {"bars": range(1, 9, 2)}, "expected a range with a step of 1"),
        (bob.trade, {"first_bar": -1}, "invalid value '-1' for `first_bar`"),
        (bob.trade, {"turn": True}, "invalid value 'True' for `turn`"),
        (bob.trade, {"turn": 2.5}, "invalid value '2.5' for `turn`"),
        (bob.trade, {"engine": "rock"}, "for `engine`: expected one of jazz, thesis"),
        (bob.read, {"unfold": "yes"}, "for `unfold`: expected True or False"),
        (bob.train, {"viewpoints": ["colour"]}, "invalid value 'colour' for `viewpoints`"),
        (bob.train, {"view_points": "cpint"}, "unknown option `view_points`.*did you mean `viewpoints`"),
        (bob.predict, {"folds": [1, 2]}, "invalid list for `folds`"),
    ],
)
def test_malformed_option_raises_option_error_with_its_keyword(
    function: Callable[..., object], options: dict[str, Any], expected: str
) -> None:
    with pytest.raises(bob.OptionError, match=expected):
        function(HYMNS, **options)


def test_result_of_the_wrong_kind_is_rejected(hymn_style: bob.Style) -> None:
    with pytest.raises(bob.Error, match="hymns: expected a player, got a style"):
        bob.trade(CANTUS, player=hymn_style)  # type: ignore[arg-type]
    with pytest.raises(bob.Error, match="expected music, got a style"):
        bob.predict(hymn_style)
    with pytest.raises(TypeError, match="expected a path.*got 60"):
        bob.read(60)  # type: ignore[arg-type]


def test_save_never_replaces_an_input(hymn_style: bob.Style) -> None:
    Path("corpus.abc").write_bytes(Path(HYMNS).read_bytes())
    corpus = bob.read("corpus.abc")
    generated = bob.generate(bob.train(corpus), seed=1)
    for music in (corpus, corpus[0], bob.harmonize(corpus[0], hymn_style), generated):
        with pytest.raises(bob.Error, match="also an input"):
            music.save("corpus.abc")
    assert Path("corpus.abc").read_bytes() == Path(HYMNS).read_bytes()


def test_save_protects_an_input_after_the_working_directory_changes(
    working_directory: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    melody = bob.read("melody.abc")
    monkeypatch.chdir(tmp_path)
    melody.save("melody.abc")
    with pytest.raises(bob.Error, match="also an input"):
        melody.save(working_directory / "melody.abc")


def test_skipped_inputs_are_warnings_attributed_to_the_caller() -> None:
    process = run_command("predict HYMNS empty.abc BLUES")
    with pytest.warns(bob.SkippedWarning) as caught:
        predictions = bob.predict([HYMNS, "empty.abc", BLUES])
    assert process.returncode == 3
    assert [f"error: {warning.message}" for warning in caught] == process.stderr.splitlines()
    assert [warning.filename for warning in caught] == [__file__, __file__]
    assert predictions == bob.predict(HYMNS)


def test_skipped_warning_can_be_made_an_error() -> None:
    with warnings.catch_warnings(), pytest.raises(bob.SkippedWarning, match="empty.abc"):
        warnings.simplefilter("error", bob.SkippedWarning)
        bob.train([HYMNS, "empty.abc"])


def test_estimated_beat_is_a_note_warning() -> None:
    with pytest.warns(bob.NoteWarning, match="`count_in`") as caught:
        bob.transcribe("solo.wav")
    process = run_command("transcribe solo.wav -o x.csv")
    assert f"note: {replace_keywords_with_flags(caught[0].message)}\n" == process.stderr
