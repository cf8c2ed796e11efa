"""Runs every example in the manual, in `--help` and in Python's docstrings.

Each page runs from top to bottom in an empty directory that has a copy of `tunes/`, with `bob` on the path.
A jam runs until it is ready, and must then exit cleanly on Ctrl-C. A jam on MIDI ports gets a JACK server
with the devices that it names. The commands that build, install, retrain or benchmark BoB take two hours in
all. They run in the repository, and only if BOB_SLOW_EXAMPLES is set.
"""

import doctest
import inspect
import os
import re
import shlex
import shutil
import subprocess
import venv
from pathlib import Path

import bob
import pytest
from common import BOB, DATA, ROOT, SHARED
from jack_harness import run_jack_server
from serving import run_server, run_until_interrupted

SLOW_COMMAND = re.compile(
    r"(\w+=\w+ )?cargo (?!run --release -- )|pip install|\.ci/run|\S*python (benches|checks)/"
)
CODE_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
BASH = ["bash", "-euo", "pipefail", "-c"]
# A copy from before the tests change HOME, under which Cargo is installed.
ORIGINAL_ENVIRONMENT = dict(os.environ)

pytestmark = pytest.mark.filterwarnings("error::bob.SkippedWarning")


def split_commands(script):
    """Return the commands of the shell text `script`, without comments and with continued lines joined."""
    lines = (re.sub(r"(^|\s)#.*", "", line).strip() for line in script.replace("\\\n", " ").splitlines())
    return [line for line in lines if line]


def get_help(*subcommand):
    environment = os.environ | {"COLUMNS": "1000"}
    return subprocess.check_output([BOB, *subcommand, "--help"], text=True, env=environment)


# The language and the code of each fenced block, by the path of its page.
CODE_BLOCKS = {
    str(path.relative_to(ROOT)): CODE_BLOCK.findall(path.read_text())
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}
SCRIPTS = [code for blocks in CODE_BLOCKS.values() for language, code in blocks if language == "sh"]
SLOW_COMMANDS = [line for script in SCRIPTS for line in split_commands(script) if SLOW_COMMAND.match(line)]
SUBCOMMANDS = re.findall(r"^  (?!help)([a-z]+)", get_help().split("Options:")[0], re.MULTILINE)
PYTHON_FUNCTIONS = [value for value in vars(bob).values() if inspect.isroutine(value)]


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "tunes", tmp_path / "tunes")
    # No example can create a take, because that needs a live player.
    shutil.copy(ROOT / "tests/takes/2027-01-02_10-00-00.mid", tmp_path / "TAKE.mid")
    bin_directory = tmp_path / "bin"
    bin_directory.mkdir()
    (bin_directory / "bob").symlink_to(Path(BOB).resolve())
    (bin_directory / "xdg-open").symlink_to(shutil.which("true"))
    monkeypatch.setenv("PATH", str(bin_directory), prepend=os.pathsep)
    monkeypatch.setenv("BOB_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)


def run_example(line):
    line = line.replace("cargo run --release --", "bob").replace("../shared", shlex.quote(str(SHARED)))
    if not re.search(r"\bbob jam\b", line):
        subprocess.run([*BASH, line], check=True, stdin=subprocess.DEVNULL)
    elif re.search("--midi|--list-ports", line):
        run_midi_example(line)
    else:
        with run_server([*BASH, line]):
            pass


def run_midi_example(line):
    with run_jack_server(Path.cwd()) as server:
        for flag, name in re.findall(r"--(midi-in|midi-out|clock-port) (\w+)", line):
            is_source = flag == "midi-in" or (flag == "clock-port" and "--clock follow" in line)
            server.add_device(f"{name} {flag}", is_source=is_source)
        environment = os.environ | {"JACK_DEFAULT_SERVER": server.name}
        if "--list-ports" in line:
            subprocess.run([*BASH, line], check=True, env=environment)
        else:
            with run_until_interrupted([*BASH, line], "Ctrl-C quits", env=environment):
                pass


def test_examples_are_discovered():
    """pytest skips a test that is parametrised over an empty list, which would hide a broken pattern."""
    assert SCRIPTS and SLOW_COMMANDS
    assert {"jam", "trade", "predict"} <= set(SUBCOMMANDS)
    assert bob.predict in PYTHON_FUNCTIONS


@pytest.mark.parametrize("page", [page for page, blocks in CODE_BLOCKS.items() if blocks])
def test_manual_examples_run(page):
    namespace = {}
    for language, code in CODE_BLOCKS[page]:
        if language == "sh":
            for line in split_commands(code):
                if not SLOW_COMMAND.match(line):
                    run_example(line)
        elif language == "python":
            exec(compile(code, page, "exec"), namespace)  # noqa: S102
        elif language == "chart":
            assert bob.Music.parse(code).chords["chord"]
        elif language == "rust":
            assert page == "docs/rust.md", "only docs/rust.md is compiled, as a doctest of the root crate"
        else:
            assert language in ("text", "json", "csv"), (
                f"unknown block language {language!r}: expected sh, python, rust, chart, text, json or csv"
            )
            assert not re.search(r"^(\$ )?(bob|cargo|import) ", code, re.MULTILINE), (
                f"a {language} block holds a command: expected it in an sh or python block"
            )


@pytest.fixture(scope="module")
def install_prefix(tmp_path_factory):
    """The virtual environment into which the slow examples install."""
    if "BOB_SLOW_EXAMPLES" not in ORIGINAL_ENVIRONMENT:
        pytest.skip("slow examples run only if BOB_SLOW_EXAMPLES is set")
    prefix = tmp_path_factory.mktemp("prefix")
    venv.create(prefix, with_pip=True)
    return prefix


@pytest.mark.parametrize("line", SLOW_COMMANDS)
def test_slow_example_refers_to_existing_files(line):
    cargo_examples = {path.stem for path in ROOT.glob("crates/*/examples/*")}
    assert cargo_examples >= set(re.findall(r"--example (\w+)", line))
    for path in re.findall(r"\b(?:crates|benches|checks)/\S+", line):
        assert (ROOT / path).exists(), path


@pytest.mark.parametrize("line", SLOW_COMMANDS)
def test_slow_example_runs(line, install_prefix, tmp_path):
    seed_directory = tmp_path / "seeds"
    seed_directory.mkdir()
    shutil.copy(ROOT / "tunes/solos.abc", seed_directory)
    line = line.replace("WEIMAR_DIRECTORY", shlex.quote(str(DATA / "weimar")))
    line = line.replace("SEEDS", shlex.quote(str(seed_directory)))
    # Retrained weights must not overwrite those in the repository.
    line = re.sub(r"\bcrates/\S+$", shlex.quote(str(tmp_path / "trained")), line)
    environment = {name: value for name, value in ORIGINAL_ENVIRONMENT.items() if name != "BOB_SLOW_EXAMPLES"}
    environment["CARGO_INSTALL_ROOT"] = str(install_prefix)
    environment["PATH"] = f"{install_prefix / 'bin'}{os.pathsep}{environment['PATH']}"
    subprocess.run([*BASH, line], check=True, cwd=ROOT, env=environment)


@pytest.mark.parametrize("subcommand", SUBCOMMANDS)
def test_help_has_examples_that_run(subcommand):
    _, examples = re.split(r"^Examples?:$", get_help(subcommand), flags=re.MULTILINE)
    assert re.search(rf"\bbob {subcommand}\b", examples)
    for line in split_commands(examples):
        run_example(line)


@pytest.mark.parametrize("documented", [bob, *PYTHON_FUNCTIONS], ids=lambda documented: documented.__name__)
def test_docstring_has_examples_that_run(documented):
    examples = doctest.DocTestParser().get_examples(documented.__doc__)
    assert examples
    exec("".join(example.source for example in examples), {"bob": bob})  # noqa: S102


@pytest.mark.parametrize(
    ("partial_command", "expected_completions"),
    [
        ("bob tra", {"trade", "train", "transcribe"}),
        ("bob predict --ltm-o", {"--ltm-order-bound"}),
        ("bob generate --method v", {"viterbi"}),
        ("bob learn --chart tunes/bl", {"tunes/blues.txt"}),
    ],
)
def test_bash_completes_commands_options_values_and_files(partial_command, expected_completions):
    script = f"""
        source <(bob completions bash)
        COMP_WORDS=({partial_command}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _bob bob "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}"
    """
    assert set(subprocess.check_output(["bash", "-c", script], text=True).split()) == expected_completions
