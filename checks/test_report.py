"""The report's reference ranges for soloists, against Weimar solos that were not used to derive them."""

import json
import re

from common import DATA, read_csv_rows, run_bob

# In the order in which the text report prints their ranges.
MEASURES = ["lag_ms", "spread_ms", "swing", "chord_tones_on_the_beat", "outside", "surprise"]
RANGE_PATTERN = re.compile(r"Most soloists: ±?([\d.]+)(%?).* to ±?([\d.]+)")


def test_most_held_out_solos_lie_in_the_reference_ranges(tmp_path):
    rows = read_csv_rows(DATA / "weimar/solos.csv")
    solo_paths = [DATA / f"weimar/melody/{row['id']}.csv" for row in rows if row["split"] == "check"]
    player_path = tmp_path / "player.bob"
    report_path = tmp_path / "report.txt"
    run_bob("learn", *solo_paths, "--modes", "5,4,3", "-o", player_path)
    report = json.loads(run_bob("show", player_path, "--home", tmp_path, "--json", "-o", report_path).stdout)
    solos = [solo["figures"] | {"outside": solo["figures"]["functions"][3]} for solo in report["solos"]]
    ranges = RANGE_PATTERN.findall(report_path.read_text())
    for measure, (minimum, percent_sign, maximum) in zip(MEASURES, ranges, strict=True):
        scale = 100 if percent_sign else 1
        values = [solo[measure] * scale for solo in solos if solo[measure] is not None]
        coverage = sum(float(minimum) <= value <= float(maximum) for value in values) / len(values)
        print(f"{measure}: {coverage:.0%} of {len(values)} solos")
        # The expected coverage is 0.8. The margin is three standard errors at this sample size.
        assert 0.65 <= coverage <= 0.95, measure
