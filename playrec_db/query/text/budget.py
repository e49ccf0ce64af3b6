"""Limits on the work that one request's typed text may cause.

Work is counted in cost units, of about one word compared with the catalog's names. Unlike a
timeout, a count gives the same answer on every machine and under any load.
"""

import re
from collections.abc import Iterable
from itertools import accumulate, takewhile

# Enough for about 100 pasted lines of five words.
REQUEST_BUDGET = 800
# For the text of an option: a mood, or the artists to exclude that are not spelt exactly.
OPTION_BUDGET = 200
# One use of the sentence model is allowed for each this many units of a budget.
UNITS_PER_EMBEDDING = 130
_UNITS_PER_TEXT = 3
# What SQL or the tokenizer may take for a word: a run of letters, or a sign that follows no letter.
_WORD = re.compile(r"[^\W_]{1,20}|(?<![^\W_])\S")


def estimate_cost(text: str) -> int:
    """Return the cost units of finding what `text` may name."""
    return _UNITS_PER_TEXT + len(_WORD.findall(text))


def count_affordable(texts: Iterable[str], budget: int) -> int:
    """Return how many of the leading `texts` together cost at most `budget`."""
    totals = accumulate(map(estimate_cost, texts))
    return sum(1 for _ in takewhile(lambda total: total <= budget, totals))
