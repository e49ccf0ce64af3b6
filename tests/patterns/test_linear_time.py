"""No regular expression lets a user's text stall the program. New ones are found unasked."""

import re
import signal
from pathlib import Path

import pytest

from tests.patterns.discovery import PatternUse, find_uses
from tests.patterns.pumping import find_slow_text

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="Needs a CPU timer")


@pytest.fixture(scope="module")
def discovered():
    return find_uses(Path(__file__).parents[2], ["playrec_db", "bot"])


def test_every_pattern_is_evaluable(discovered):
    uses, unknown = discovered
    assert len(uses) > 50
    assert not unknown, "Compile these where their text is written"


def test_every_pattern_runs_in_linear_time(discovered):
    slow = [f"{use.location} on {text}" for use in discovered[0] if (text := find_slow_text(use))]
    assert not slow, "\n".join(slow)


@pytest.mark.parametrize(
    ("pattern", "method"),
    [
        (r"\s+-\s+", "findall"),
        (r"(\w+\s?)+$", "match"),
        (r"[\[' ]*\S*spotify", "match"),
        (r"years:\s*(\d{4})?\s*-?\s*(\d{4})?$", "fullmatch"),
        (r"<a>(.*?)</a>", "findall"),
    ],
)
def test_slow_pattern_is_detected(pattern, method):
    assert find_slow_text(PatternUse("here", re.compile(pattern), method))


def test_patterns_are_discovered_in_every_form(tmp_path, monkeypatch):
    (tmp_path / "examined").mkdir()
    (tmp_path / "examined" / "module.py").write_text(
        "import re\n"
        "from re import sub as replace\n"
        "_NAMED = re.compile('a+', re.I)\n"
        "def use(text, word, whole):\n"
        "    _NAMED.match(text)\n"
        "    replace(f'{re.escape(word.text)}b+', '', text)\n"
        "    [re.fullmatch(form, text) for form in ('c+', 'd+')]\n"
        "    re.search(whole, text)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    uses, unknown = find_uses(tmp_path, ["examined"])
    assert {(use.pattern.pattern, use.method) for use in uses} == {
        ("a+", "match"),
        ("wordb+", "findall"),
        ("c+", "fullmatch"),
        ("d+", "fullmatch"),
    }
    assert unknown == ["examined/module.py:8"]
