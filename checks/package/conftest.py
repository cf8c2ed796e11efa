"""Fixtures: a working directory with styles, a player and a recording, and a trained style."""

from collections.abc import Iterator
from pathlib import Path

import bob
import pytest
from support import HYMNS, MELODY_ABC, run_expecting_success


@pytest.fixture(scope="module", autouse=True)
def working_directory(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    directory = tmp_path_factory.mktemp("package")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        patch.setenv("BOB_HOME", str(directory / "home"))
        run_expecting_success("train HYMNS -o hymns.style")
        run_expecting_success("train SOLOS -o solos.style")
        run_expecting_success("learn SOLOS --chart BLUES -o solos.bob")
        run_expecting_success("convert SOLOS --piece 3 -o solo.wav")
        Path("melody.abc").write_text(MELODY_ABC)
        Path("empty.abc").write_text("")
        yield directory


@pytest.fixture(scope="module")
def hymn_style(working_directory: Path) -> bob.Style:
    return bob.train(HYMNS)
