"""Scores spans with boosted trees, and selects the best segmentation of a text."""

import gzip
from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
import numpy as np

from playrec_db.query.text.tagger.features import NameRates, SpanFeatures
from playrec_db.query.text.tagger.spans import LinkedText, Span
from playrec_db.storage.index import FloatArray

MODEL_PATH = Path(__file__).with_name("model.json.gz")
# A span is a name above this probability.
MIN_PROBABILITY = 0.45


class Label(IntEnum):
    """The classes of a span, in the order of the model's outputs."""

    NONE = 0
    ARTIST = 1
    # A song or an album.
    WORK = 2
    # A name that the catalog lacks, even if it has a namesake.
    UNKNOWN = 3


class TaggedSpan(NamedTuple):
    span: Span
    label: Label
    # The probability of any label but NONE.
    probability: float


class StoredModel(msgspec.Struct):
    # In LightGBM's text format.
    trees: str
    rates: dict[str, float]


class Tagger:
    """A trained model. It is thread-safe."""

    def __init__(self, trees: str, rates: NameRates) -> None:
        from lightgbm import Booster

        self._booster, self._rates = Booster(model_str=trees), rates
        self._feature_names = self._booster.feature_name()

    @classmethod
    @cache
    def load(cls) -> Self:
        """Return the model that is shipped with playrec."""
        stored = msgspec.json.decode(gzip.decompress(MODEL_PATH.read_bytes()), type=StoredModel)
        return cls(stored.trees, stored.rates)

    def score_spans(self, text: LinkedText) -> list[TaggedSpan]:
        """Return each span of `text` with its most probable label other than NONE."""
        if not text.spans:
            return []
        features = SpanFeatures(text, self._rates)
        rows = [
            [row[name] for name in self._feature_names] for row in map(features.compute, text.spans)
        ]
        probabilities = np.asarray(self._booster.predict(np.array(rows), num_threads=1))
        return [
            TaggedSpan(span, _select_label(span, row), 1 - row[Label.NONE])
            for span, row in zip(text.spans, probabilities, strict=True)
        ]


def select_segmentation(scored: Sequence[TaggedSpan]) -> list[TaggedSpan]:
    """Return the disjoint spans of `scored` with the highest total probability over the minimum.

    A span counts once for each word, so that a name's parts do not outweigh the whole.
    """
    best_by_stop: dict[int, tuple[float, list[TaggedSpan]]] = {0: (0, [])}
    for tagged in sorted(scored, key=lambda tagged: tagged.span.stop):
        if tagged.probability > MIN_PROBABILITY:
            span = tagged.span
            total, chosen = best_by_stop[max(stop for stop in best_by_stop if stop <= span.start)]
            total += (tagged.probability - MIN_PROBABILITY) * span.word_count
            if total > best_by_stop[max(best_by_stop)][0]:
                best_by_stop[span.stop] = (total, [*chosen, tagged])
    return best_by_stop[max(best_by_stop)][1]


def _select_label(span: Span, probabilities: FloatArray) -> Label:
    """Return the most probable label of those that the entities of `span` allow."""
    is_allowed = {
        Label.ARTIST: span.select("artist"),
        Label.WORK: span.select("song", "album"),
        Label.UNKNOWN: True,
    }
    return max(filter(is_allowed.get, is_allowed), key=lambda label: probabilities[label])
