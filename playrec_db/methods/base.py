"""The interface of a method: its settings, the models that it needs, `fit` and `score`."""

import copy
import inspect
import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from playrec_db.errors import PlayrecError
from playrec_db.query.seeds import Query
from playrec_db.storage.index import FloatArray, Index, IntArray

Number = TypeVar("Number", int, float)


@dataclass(frozen=True, slots=True)
class Scores:
    """One query's tracks, in descending order of score."""

    track_nos: IntArray
    scores: FloatArray
    # Only a mood supplies its own reasons.
    reasons: Sequence[str] = ()

    @classmethod
    def best_of(cls, track_nos: ArrayLike, scores: ArrayLike, depth: int) -> "Scores":
        """Select the `depth` highest `scores`. Ties go to the lower, more popular track_no."""
        track_nos, scores = np.asarray(track_nos), np.asarray(scores)
        scores = scores.astype(np.promote_types(scores.dtype, np.float32), copy=False)
        if len(scores) > depth:
            top = np.flatnonzero(scores >= np.partition(scores, -depth)[-depth])
            track_nos, scores = track_nos[top], scores[top]
        order = np.lexsort((track_nos, -scores))[:depth]
        return cls(track_nos[order], scores[order])

    @classmethod
    def top(cls, scores: ArrayLike, depth: int, without: IntArray) -> "Scores":
        """Select the `depth` highest positive `scores`, indexed by track_no, except `without`."""
        scores = np.ravel(scores)
        track_nos = np.setdiff1d(np.flatnonzero(scores > 0), without)
        return cls.best_of(track_nos, scores[track_nos], depth)

    def take(self, indices: IntArray) -> "Scores":
        """Return the entries at `indices`, in that order."""
        reasons = [self.reasons[index] for index in indices] if self.reasons else ()
        return Scores(self.track_nos[indices], self.scores[indices], reasons)


class SeedGroup(NamedTuple):
    """Seeds that are scored together, and their share of the list."""

    query: Query
    share: float = 1.0


@dataclass(frozen=True)
class Setting(Generic[Number]):
    """Declares a setting with the bounds `least` and `most`. On a method, it reads as its value."""

    default: Number
    least: float = 0
    most: float = math.inf
    meaning: str = ""

    def validate(self, name: str, value: object) -> Number:
        """Return `value`, given for the setting `name`, converted to the default's type."""
        # Imported here, since pydantic would delay every command that gives no setting.
        from pydantic import Field, TypeAdapter, ValidationError

        is_integer = isinstance(self.default, int)
        bounds = Field(ge=self.least, le=self.most, multiple_of=1 if is_integer else None)
        adapter = TypeAdapter(Annotated[float, Field(strict=True, allow_inf_nan=False), bounds])
        try:
            return type(self.default)(adapter.validate_python(value))
        except ValidationError:
            kind = "a whole number" if is_integer else "a number"
            limit = "up" if self.most == math.inf else f"to {self.most:,.10g}"
            raise PlayrecError(
                f"{name} must be {kind} from {self.least:,.10g} {limit}, got {value!r:.40}."
            ) from None

    def __get__(self, method: "Method | None", owner: type) -> Number:
        if method is None:
            return self.default
        [name] = [name for name, setting in method.settings.items() if setting is self]
        return type(self.default)(method.values.get(name, self.default))


class Method(ABC):
    """A scorer. A subclass has a `name`, a docstring and `score`, and may have `fit`."""

    name: str
    # The models that `train` must store: factors, ranker, track_clusters or playlist_clusters.
    needs: tuple[str, ...] = ()
    # A track below this share of the top ten's median score is unrelated to the seeds.
    min_relative_score: float = 0
    # The values of the settings that were given, by name.
    values: Mapping[str, float] = {}

    def __init__(self, **settings: float) -> None:
        self.values = self._validate_settings(settings)

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self) or "").partition("\n")[0]

    @property
    def settings(self) -> Mapping[str, Setting[int] | Setting[float]]:
        members = {name: value for cls in type(self).__mro__ for name, value in vars(cls).items()}
        return {name: value for name, value in members.items() if isinstance(value, Setting)}

    def fit(self, index: Index) -> None:  # noqa: B027
        """Prepare to score against `index`. It is called once, on a copy, which may keep state."""

    @abstractmethod
    def score(self, queries: Sequence[Query], depth: int) -> Iterable[Scores]:
        """Return up to `depth` tracks for each of `queries`, none a seed. Must be thread-safe."""

    def cluster_seeds(self, query: Query) -> list[SeedGroup]:
        """Split `query` into groups that are scored separately."""
        return [SeedGroup(query)]

    def score_for_list(
        self, queries: Sequence[Query], depth: int, drops_unrelated: bool
    ) -> list[Scores]:
        """Score `queries` for a listener's list, where a plain ranking uses `score_and_validate`.

        `drops_unrelated` is set if constraints reject so much that weak tracks would be listed.
        """
        results = self.score_and_validate(queries, depth)
        return [*map(self._drop_unrelated, results)] if drops_unrelated else results

    def score_and_validate(self, queries: Sequence[Query], depth: int) -> list[Scores]:
        """Call `score`, and truncate to `depth`, since a longer list would inflate the metrics."""
        results = list(self.score(queries, depth) or ())
        if len(results) != len(queries) or not all(
            isinstance(scores, Scores) and isinstance(scores.track_nos, np.ndarray)
            for scores in results
        ):
            raise PlayrecError(
                f"The method {self.name} must give one Scores for each query: "
                "make each with Scores.top or Scores.best_of."
            )
        return [
            scores.take(np.arange(depth)) if len(scores.scores) > depth else scores
            for scores in results
        ]

    def with_settings(self, settings: Mapping[str, float]) -> Self:
        """Return a copy in which `settings` override the current values."""
        method = copy.copy(self)
        method.values = {**self.values, **self._validate_settings(settings)}
        return method

    def get_fitted(self, index: Index) -> Self:
        """Return the copy of this method that is fitted to `index`, fitting it on first use."""

        def fit_copy(index: Index) -> tuple[Self, Self]:
            for model in self.needs:
                index.require_model(model)
            fitted = copy.copy(self)
            fitted.fit(index)
            # The unfitted copy keeps alive the objects whose ids are in the cache key.
            return fitted, copy.copy(self)

        return index.get_or_load(self._get_cache_key(), fit_copy)[0]

    def __repr__(self) -> str:
        values = "".join(f" {name}={value:g}" for name, value in self.values.items())
        return f"<Method {getattr(self, 'name', '')}{values}>"

    def _drop_unrelated(self, scores: Scores) -> Scores:
        """Drop the tracks of `scores` that are below `min_relative_score`."""
        if not (self.min_relative_score and len(scores.scores)):
            return scores
        threshold = self.min_relative_score * np.median(scores.scores[:10])
        return scores.take(np.flatnonzero(scores.scores >= threshold))

    def _get_cache_key(self) -> Hashable:
        """Return a key that two objects share only with equal settings and identical attributes."""
        attribute_ids = {name: id(value) for name, value in vars(self).items() if name != "values"}
        return type(self), frozenset(self.values.items()), frozenset(attribute_ids.items())

    def _validate_settings(self, values: Mapping[str, float]) -> dict[str, float]:
        settings = self.settings
        for name in sorted(values.keys() - settings.keys()):
            advice = f"choose from {', '.join(settings)}" if settings else "leave it out"
            raise PlayrecError(f"{self.name} has no setting '{name}': {advice}.")
        return {name: settings[name].validate(name, value) for name, value in values.items()}
