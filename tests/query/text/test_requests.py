"""Each line of requests.txt, from the typed text to the finished list."""

from pathlib import Path

import pytest

from playrec_db.errors import NotUnderstoodError

LINES = Path(__file__).with_name("requests.txt").read_text(encoding="utf-8").splitlines()
REQUESTS = dict(line.split(" => ") for line in LINES if line and not line.startswith("#"))


def describe_answer(catalog, text):
    try:
        answer = catalog.recommend(text, method="knn")
    except NotUnderstoodError:
        return "NOTHING"
    length = f" [{len(answer.tracks)}]" if len(answer.tracks) != 10 else ""
    unmatched = f" ?? {', '.join(answer.unmatched)}" if answer.unmatched else ""
    return answer.understood + length + unmatched


@pytest.mark.parametrize("text", REQUESTS)
def test_request_has_expected_interpretation(catalog, text):
    assert describe_answer(catalog, text) == REQUESTS[text]
