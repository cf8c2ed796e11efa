"""The listening tests' statistics against SciPy's, computed from the CSV export of simulated listeners."""

from __future__ import annotations

import csv
import json
import random
from collections import defaultdict
from http.client import HTTPConnection

import numpy as np
import pytest
from common import BOB
from scipy import stats
from serving import run_server


@pytest.fixture(scope="module")
def send_request(tmp_path_factory):
    """A function that posts a request to a running server, and returns its result."""
    command = [BOB, "jam", "--no-open", "--port", "0", "--home", tmp_path_factory.mktemp("home")]
    with run_server(command) as address:
        connection = HTTPConnection(address.removeprefix("http://"))

        def send_request(request_type, **fields):
            body = json.dumps({"type": request_type, **fields})
            connection.request("POST", "/api/request", body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            assert response.status == 200, response.read()
            response_body = json.load(response)
            assert "error" not in response_body, response_body
            return response_body["result"]

        yield send_request


def compute_expected_estimate(scores: list[list[int]]) -> tuple[str, list[float]]:
    """Return the method, and a list of the mean, the bounds of its confidence interval and the p-value.

    `scores` has a row for each listener, with 1 for each correct answer and 0 for each incorrect one.
    """
    accuracies = np.mean(scores, axis=1)
    if len({sum(row) for row in scores}) > 1:
        interval = np.clip(stats.ttest_1samp(accuracies, 0.5).confidence_interval(), 0, 1)
        p_value = stats.ttest_1samp(accuracies, 0.5, alternative="greater").pvalue
        return "student", [accuracies.mean(), *interval, p_value]
    correct_count = int(np.sum(scores))
    interval = stats.binomtest(correct_count, np.size(scores)).proportion_ci()
    p_value = stats.binomtest(correct_count, np.size(scores), alternative="greater").pvalue
    return "binomial", [accuracies.mean(), *interval, p_value]


def collect_scores(rows: list[dict[str, str]], labels: list[str]) -> list[list[int]]:
    """Return each listener's scores on the trials whose correct answer is among `labels`."""
    scores_by_listener = defaultdict(list)
    for row in rows:
        if row["truth"] in labels:
            scores_by_listener[row["listener"]].append(int(row["truth"] == row["answer"]))
    return list(scores_by_listener.values())


@pytest.mark.parametrize(("study_kind", "listener_count"), [("mode", 11), ("model", 6), ("soloist", 4)])
def test_estimates_agree_with_scipy_after_each_listener(send_request, study_kind, listener_count):
    study_id = send_request(
        "createStudy", kind=study_kind, playerId="examples", otherPlayerId="examples/First steps", seed="1"
    )
    study = send_request("getStudy", studyId=study_id)["summary"]
    labels = ["first", "second"] if study_kind == "soloist" else ["same", "different"]
    rng = random.Random(study_kind)
    answers = [rng.randrange(2) for _ in range(study["trialCount"])]
    methods = set()
    max_error = 0.0
    for listener_index in range(listener_count):
        for trial_index, answer in enumerate(answers):
            send_request(
                "submitAnswer",
                studyId=study_id,
                listenerName=str(listener_index),
                trialIndex=trial_index,
                answer=answer,
            )
        rows = list(csv.DictReader(send_request("exportStudyCsv", studyId=study_id).splitlines()))
        results = send_request("getStudy", studyId=study_id)["results"]
        for result, result_labels in zip(results, [labels[:1], labels[1:], labels], strict=True):
            expected_method, expected_values = compute_expected_estimate(collect_scores(rows, result_labels))
            estimate = result["estimate"]
            actual_values = [estimate["mean"], *estimate["interval"], estimate["pValue"]]
            assert estimate["method"] == expected_method
            assert actual_values == pytest.approx(expected_values, abs=1e-9)
            methods.add(expected_method)
            max_error = max(max_error, np.abs(np.subtract(actual_values, expected_values)).max())
        # The second listener copies the first, which gives zero variance. Later ones vary in accuracy.
        if listener_index > 0:
            accuracy = rng.uniform(0.3, 1)
            correct_answers = [labels.index(row["truth"]) for row in rows if row["listener"] == "0"]
            answers[study["practiceTrialCount"] :] = [
                answer if rng.random() < accuracy else 1 - answer for answer in correct_answers
            ]
    assert methods == {"student", "binomial"}
    print(f"{study_kind}: the largest difference is {max_error:.1e}")
