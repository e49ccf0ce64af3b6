"""A request's seeds as dense catalog numbers: the input of every method."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import msgspec
import numpy as np

from playrec_db.storage.index import FloatArray, IntArray
from playrec_db.storage.queries import to_json
from playrec_db.types import SeedCounts


class Seed(msgspec.Struct, frozen=True, omit_defaults=True):
    """A song, an artist, a title word, or a track that matched nothing."""

    track_no: int | None = None
    song_no: int | None = None
    artist_no: int | None = None
    word_no: int | None = None
    # A seed of weight 0 affects no score, and is only excluded from the list.
    weight: float = 1.0
    # None for a term of the title or of a theme, and "genre" for a genre's typical artist.
    # `Query.counts` ignores both.
    matched_by: Literal["id", "name", "artist", "genre", "nothing"] | None = None
    # The audio features that the input gave for it.
    features: dict[str, float] = {}
    # Keys that exclude an unmatched song if the catalog spells it differently.
    base_key: int | None = None
    artist_key: str | None = None
    title_key: str | None = None


@dataclass(frozen=True)
class Query:
    """The seeds of one list: the counterpart of a user's row in the interaction matrix."""

    seeds: tuple[Seed, ...] = ()

    def __add__(self, other: "Query") -> "Query":
        return Query(self.seeds + other.seeds)

    @cached_property
    def given(self) -> tuple[Seed, ...]:
        """The seeds that the user named as tracks or artists, or through a genre, in order."""
        return tuple(seed for seed in self.seeds if seed.matched_by and seed.weight)

    @cached_property
    def track_nos(self) -> IntArray:
        """The seeds' tracks, which a method must not return."""
        return _to_array(seed.track_no for seed in self.seeds)

    @cached_property
    def song_nos(self) -> IntArray:
        return _to_array(seed.song_no for seed in self.seeds)

    @cached_property
    def terms(self) -> frozenset[tuple[str, int]]:
        """The kind and number of each song, artist and word of the weighted seeds."""
        return frozenset(
            (kind, number)
            for seed in self.seeds
            for kind, number in zip(
                ("song", "artist", "word"),
                (seed.song_no, seed.artist_no, seed.word_no),
                strict=True,
            )
            if seed.weight and number is not None
        )

    @property
    def has_terms(self) -> bool:
        """Whether any weighted seed is a song, an artist or a word of the catalog."""
        return bool(self.terms)

    @property
    def has_audio(self) -> bool:
        return any(seed.features for seed in self.given)

    @property
    def counts(self) -> SeedCounts:
        counts = Counter(seed.matched_by for seed in self.given if seed.matched_by != "genre")
        return SeedCounts(
            counts.total(), counts["id"], counts["name"], counts["artist"], counts["nothing"]
        )

    def vector(self, tracks: int) -> FloatArray:
        """Return the seeds' weights as a row of `Index.matrix`, which has `tracks` columns."""
        row = np.zeros(tracks, np.float32)
        for seed in self.given:
            if seed.track_no is not None:
                row[seed.track_no] = seed.weight
        return row

    def to_exclusions(self) -> "Query":
        """Return the same seeds with weight 0, so that they are excluded but affect no score."""
        return Query(tuple(msgspec.structs.replace(seed, weight=0.0) for seed in self.seeds))


def serialize_seeds(queries: Sequence[Query]) -> str:
    """Return the JSON that the macro read_seeds takes. `request_id` is an index into `queries`."""
    return to_json(
        [
            msgspec.to_builtins(seed)
            | {"request_id": request_id, "weight": seed.weight}
            | ({"position": position} if seed.matched_by and seed.weight else {})
            for request_id, query in enumerate(queries)
            for position, seed in enumerate(query.seeds or (Seed(),))
        ]
    )


def _to_array(numbers: Iterable[int | None]) -> IntArray:
    return np.array([number for number in numbers if number is not None], np.int32)
