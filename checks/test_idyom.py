"""`--preset idyom` against IDyOM's own output on the chorales, note by note."""

import pytest
from common import DATA, VIEWPOINT_SYSTEMS, read_csv_rows, run_to_csv

CHORALES_DIRECTORY = DATA / "chorales/kern"
IDYOM_DIRECTORY = DATA / "chorales/idyom"
# The number of notes that may differ in each of these columns. docs/figures.md gives the reasons.
MAX_MISMATCH_COUNTS = {
    "ltm.contour": 1,
    "ltm.thr-cpint-tactus": 1,
    "ltm.cpintfref_fib": 1,
    "ltm.cw4": 1,
    "ltm.sysd": 6,
    "both+.sysd": 251,
}
TOLERANCE_BITS = 1e-4


def list_result_columns(file_name):
    """Return the columns of an IDyOM output file after the three that identify the note."""
    return list(read_csv_rows(IDYOM_DIRECTORY / file_name)[0])[3:]


def index_by_note(rows, column):
    return {(row["melody.name"], row["note.id"]): float(row[column]) for row in rows}


def assert_matches_idyom(file_name, column, *options):
    """Assert that `bob predict` with `options` gives the information content in `column` of `file_name`."""
    folds_option = ["--folds", IDYOM_DIRECTORY / "folds.csv"]
    actual_bits = index_by_note(
        run_to_csv("predict", CHORALES_DIRECTORY, "--preset", "idyom", *folds_option, *options), "ic"
    )
    expected_bits = index_by_note(read_csv_rows(IDYOM_DIRECTORY / file_name), column)
    errors = {note: actual_bits[note] - bits for note, bits in expected_bits.items()}
    mismatches = {note: error for note, error in errors.items() if abs(error) > TOLERANCE_BITS}
    mean_error = sum(errors.values()) / len(errors)
    print(f"{column}: {len(mismatches)} of {len(errors)} notes differ, and the mean by {mean_error:.1e}")
    assert abs(mean_error) <= 0.005
    assert len(mismatches) <= MAX_MISMATCH_COUNTS.get(column, 0), list(mismatches.items())[:3]


@pytest.mark.parametrize("column", list_result_columns("models.csv"))
def test_model_combination_matches_idyom(column):
    assert_matches_idyom("models.csv", column, "--models", column)


@pytest.mark.parametrize("column", list_result_columns("ppm.csv"))
def test_ppm_variant_matches_idyom(column):
    escape, order_bound, blending, exclusion = column.split("_")
    assert_matches_idyom(
        "ppm.csv",
        column,
        *("--models", "ltm", "--ltm-escape", escape),
        *("--order-bound", order_bound.replace("star", "none")),
        *("--ltm-mixtures", blending == "mix", "--ltm-update-exclusion", exclusion == "ue"),
    )


@pytest.mark.parametrize("column", list_result_columns("viewpoints.csv"))
def test_viewpoint_system_matches_idyom(column):
    models, system = column.split(".")
    viewpoints = VIEWPOINT_SYSTEMS.get(system, system.replace("_", ":").replace("+", ","))
    assert_matches_idyom("viewpoints.csv", column, "--models", models, "--viewpoints", viewpoints)
