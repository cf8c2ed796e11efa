"""Learning and trading on real solos, against the results of Belinda Thom's thesis."""

import json
import subprocess
import sys

import mido
import pytest
from common import BOB, DATA, QUICK, SHARED, list_data_files, read_csv_rows, run_bob

OMNIBOOK_PATHS = list_data_files("omnibook/*.xml")
# The two takes of Parker's Mohawk, and the bars of them that the thesis uses.
MOHAWK_ARGUMENTS = [DATA / "omnibook/Mohawk_1.xml", DATA / "omnibook/Mohawk_2.xml", "--bars", "2-13,26-73"]
THESIS_MODE_WEIGHTS = [0.310, 0.309, 0.186, 0.115, 0.079]
E_FLAT_BEBOP_7 = frozenset({3, 5, 7, 8, 10, 0, 1, 2})
B_FLAT_MAJOR_BEBOP = frozenset({10, 0, 2, 3, 5, 6, 7, 9})


def count_track_notes(midi_path, track_name):
    track = next(track for track in mido.MidiFile(midi_path).tracks if track.name == track_name)
    return sum(message.type == "note_on" for message in track)


@pytest.mark.parametrize("seed", range(20))
def test_mohawk_gives_the_thesis_modes(seed, tmp_path):
    player_path = tmp_path / "player.bob"
    run_bob("learn", *MOHAWK_ARGUMENTS, "--modes", "5,4,3", "--seed", seed, "-o", player_path)
    report = json.loads(run_bob("show", player_path, "--home", tmp_path, "--json").stdout)
    view = report["views"]["pitch_class"]
    assert report["bars"] == 119
    assert view["counts"] == 870
    assert [mode["weight"] for mode in view["modes"]] == pytest.approx(THESIS_MODE_WEIGHTS, abs=0.03)
    assert view["hardness"] == pytest.approx(0.21, abs=0.03)
    top_modes = view["modes"][:2]
    scales = {frozenset(sorted(range(12), key=mode["probabilities"].__getitem__)[-8:]) for mode in top_modes}
    assert scales == {E_FLAT_BEBOP_7, B_FLAT_MAJOR_BEBOP}
    assert {mode["name"] for mode in top_modes} == {"E♭ bebop-7", "B♭ major bebop"}


@pytest.mark.parametrize("engine", ["jazz", "thesis"])
@pytest.mark.parametrize("solo_path", OMNIBOOK_PATHS[:: 4 if QUICK else 1], ids=lambda path: path.stem)
def test_answers_to_omnibook_solos_match_the_note_density_of_the_calls(solo_path, engine, tmp_path):
    player_path = tmp_path / "player.bob"
    output_path = tmp_path / "out.mid"
    run_bob("learn", solo_path, "-o", player_path)
    run_bob("trade", solo_path, "--player", player_path, "--engine", engine, "--seed", 1, "-o", output_path)
    # The thesis engine copies the call's rhythm. The jazz engine also uses the rest of the player's solo.
    max_ratio = 1.4 if engine == "thesis" else 1.7
    assert 0.7 < count_track_notes(output_path, "BoB") / count_track_notes(output_path, "Player") < max_ratio


def test_mode_counts_are_the_same_for_ten_seeds(tmp_path):
    solo_ids = [row["id"] for row in read_csv_rows(DATA / "weimar/solos.csv") if row["split"] == "check"]
    weimar_arguments = [[DATA / f"weimar/melody/{solo_id}.csv"] for solo_id in solo_ids[::7][:10]]
    for arguments in [MOHAWK_ARGUMENTS, *weimar_arguments]:
        [summary] = {
            run_bob("learn", *arguments, "--seed", seed, "-o", tmp_path / "player.bob").stdout
            for seed in range(10)
        }
        assert "direction modes" in summary


def test_tables_show_the_trends_of_the_thesis(tmp_path):
    woods_path = DATA / "weimar/melody/PhilWoods_OnASlowBoatToChina_FINAL.csv"
    tables_path = tmp_path / "tables.json"
    print(run_bob("thesis", "--omnibook", DATA / "omnibook", woods_path, "-o", tables_path).stdout)
    tables = json.loads(tables_path.read_text())
    assert all(tables.values())

    def select_column(table_number, column, **filters):
        return [row[column] for row in tables[table_number] if filters.items() <= row.items()]

    assert max(select_column("5.8", "hardness")) <= 0.25
    assert select_column("5.9", "hardness") == pytest.approx([0.11, 0.22, 0.31], abs=0.02)
    assert select_column("5.9", "cost") == sorted(select_column("5.9", "cost"))
    assert select_column("5.9", "over_learning") == sorted(
        select_column("5.9", "over_learning"), reverse=True
    )
    for row in tables["5.10"]:
        assert row["cost"] < row["hardness"] and row["over_learning"] < 0 < row["under_generalising"]

    assert min(select_column("6.8", "mean", chain="practical")) >= 0.4
    assert max(select_column("6.8", "mean", chain="uniform", musician="Mohawk")) <= 0.1
    uniform_rows = [row for row in tables["6.8"] if row["chain"] == "uniform"]
    practical_rows = [row for row in tables["6.8"] if row["chain"] == "practical"]
    for uniform, practical in zip(uniform_rows, practical_rows, strict=True):
        assert 3 * uniform["mean"] < practical["mean"]
        assert practical["failures"] < uniform["failures"]
    for row in tables["6.9"]:
        assert row["disagreement"] < 0.6 * row["random"]


def test_classifier_rarely_distinguishes_answers_from_real_solos():
    command = [sys.executable, SHARED / "tools/trade_test.py", BOB]
    scores = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    print(scores)
    assert scores["fours"] == 416
    # The scores vary by 0.03 between seeds, so these bounds only catch a regression.
    # docs/figures.md has the means.
    assert scores["spotted_by_line"] < 0.70 and scores["spotted_by_line_and_feel"] < 0.74
    assert scores["bob"]["answers_call"] > 0.67 and scores["bob"]["names_player"] > 0.44
