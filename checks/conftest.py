"""Fixtures: corpora split into training and test sets, with a style trained on each training set."""

import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from common import DATA, list_data_files, read_csv_rows, run_bob, split_abc_tunes


class Piece(NamedTuple):
    file_name: str
    text: str
    is_held_out: bool


class SplitCorpus(NamedTuple):
    training_directory: Path
    test_directory: Path
    style_path: Path


def create_split_corpus(tmp_path_factory, name, pieces, *train_options):
    """Write `pieces` to a training and a test directory, and train `{name}.style` on the first."""
    directory = tmp_path_factory.mktemp(name)
    corpus = SplitCorpus(directory / "training", directory / "test", directory / f"{name}.style")
    corpus.training_directory.mkdir()
    corpus.test_directory.mkdir()
    for piece in pieces:
        parent = corpus.test_directory if piece.is_held_out else corpus.training_directory
        (parent / piece.file_name).write_text(piece.text)
    run_bob("train", corpus.training_directory, *train_options, "-o", corpus.style_path)
    return corpus


@pytest.fixture(scope="session")
def folk_corpus(tmp_path_factory):
    """The Nottingham tunes, with every tenth held out."""
    tunes = [tune for path in list_data_files("nottingham/*.abc") for tune in split_abc_tunes(path)]
    pieces = [Piece(f"{index:04}.abc", tune, index % 10 == 0) for index, tune in enumerate(tunes)]
    return create_split_corpus(tmp_path_factory, "folk", pieces)


@pytest.fixture(scope="session")
def bach_corpus(tmp_path_factory):
    """The chorales with their analyses as chords, with IDyOM's first fold held out."""
    pieces = []
    for row in read_csv_rows(DATA / "chorales/idyom/folds.csv"):
        path = DATA / f"chorales/kern/{row['name']}.krn"
        pieces.append(Piece(path.name, path.read_text(), row["fold"] == "0"))
    return create_split_corpus(tmp_path_factory, "bach", pieces, "--chords", DATA / "chorales/analyses")


@pytest.fixture(scope="session")
def parker_corpus(tmp_path_factory):
    """The Omnibook solos, with every fourth held out."""
    paths = list_data_files("omnibook/*.xml")
    pieces = [Piece(path.name, path.read_text(), index % 4 == 0) for index, path in enumerate(paths)]
    return create_split_corpus(tmp_path_factory, "parker", pieces)


@pytest.fixture(scope="session")
def soloist_directories(tmp_path_factory):
    """A directory of solos for each of the ten Weimar performers who have the most."""
    directory = tmp_path_factory.mktemp("soloists")
    weimar_directory = DATA / "weimar"
    solo_ids_by_performer = {}
    for row in read_csv_rows(weimar_directory / "solos.csv"):
        solo_ids_by_performer.setdefault(row["performer"], []).append(row["id"])
    shutil.copy(weimar_directory / "solos.csv", directory)
    for performer, solo_ids in sorted(solo_ids_by_performer.items(), key=lambda item: -len(item[1]))[:10]:
        performer_directory = directory / performer.split()[-1]
        performer_directory.mkdir()
        for solo_id in solo_ids:
            shutil.copy(weimar_directory / f"melody/{solo_id}.csv", performer_directory)
            shutil.copy(weimar_directory / f"beats/{solo_id}_beattrack.csv", performer_directory)
    return sorted(path for path in directory.iterdir() if path.is_dir())
