"""Scores songs by their fit to a mood, for a request without seeds."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np

from playrec_db.errors import PlayrecError
from playrec_db.methods.base import Method, Scores
from playrec_db.query.moods import MOOD_METHODS, Mood
from playrec_db.query.seeds import Query
from playrec_db.storage.index import Index
from playrec_db.storage.queries import to_json

# The same few moods are requested again and again, and their scores depend on no listener.
_MOOD_CACHE_SIZE = 64


class MoodMethod(Method):
    """The songs whose audio features fit a mood."""

    def __init__(self, index: Index, mood: Mood, variant: str, track_count: int) -> None:
        """Prepare to score `mood` with `variant`, one of MOOD_METHODS, for `track_count` tracks."""
        super().__init__()
        self.name = re.sub(r"[\s_-]", "", variant.lower())
        if self.name not in MOOD_METHODS:
            choices = " or ".join(MOOD_METHODS)
            raise PlayrecError(f"A mood has no method '{variant}': choose {choices}.")
        if self.name == "minmax":
            index.require_model("minmax")
        fetch_cached = index.get_or_load(
            MoodMethod, lambda index: lru_cache(_MOOD_CACHE_SIZE)(partial(_fetch_scores, index))
        )
        self._fetch_scores = partial(fetch_cached, mood, self.name, track_count)

    def score(self, queries: Sequence[Query], depth: int) -> list[Scores]:
        return [self._fetch_scores(depth) for _ in queries]


def _fetch_scores(index: Index, mood: Mood, variant: str, track_count: int, depth: int) -> Scores:
    rows = index.fetch_rows(
        "queries/serve/mood",
        raised=to_json(mood.raised),
        lowered=to_json(mood.lowered),
        method=variant,
        depth=depth,
        length=track_count,
    )
    if not rows:
        raise PlayrecError(
            "No song in the catalog has those audio features: add some with "
            "`playrec load` or `playrec enrich`, then run `playrec train`."
        )
    track_nos, scores, reasons = zip(*rows, strict=True)
    return Scores(np.array(track_nos), np.array(scores), reasons)
