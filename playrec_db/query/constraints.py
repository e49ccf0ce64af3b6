"""Resolves a request's constraints, and its listener's exclusions, from names to ids."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from playrec_db.constraints import merge_ranges
from playrec_db.errors import PlayrecError
from playrec_db.query.features import has_feature
from playrec_db.query.library import MatchedLibrary, match_library
from playrec_db.query.match import match_artists, match_tracks
from playrec_db.query.search import resolve_artists
from playrec_db.query.seeds import Query, Seed, serialize_seeds
from playrec_db.storage.index import Index
from playrec_db.types import Constraints, Listener, MetadataCoverage, Playlist, Request, SeedInput

# An artist is typical of a theme if this many times more frequent in its playlists than overall.
_MIN_THEME_LIFT = 1.3
_THEME_PLAYLIST_COUNT = 250


@dataclass(frozen=True)
class ResolvedConstraints(Constraints):
    """The constraints by id. `exclude_artists` now holds the catalog's spellings, for display."""

    excluded_artist_nos: tuple[int, ...] = ()
    disliked_artist_nos: tuple[int, ...] = ()
    # If any are given, only their songs are listed, and `per_artist` does not apply.
    only_artist_nos: tuple[int, ...] = ()
    # Negated themes, such as "country". Songs of such a genre are excluded...
    avoided_themes: tuple[str, ...] = ()
    # ...and so are the artists who are typical of the playlists with such a title.
    avoided_artist_nos: tuple[int, ...] = ()
    # The listener's likes, dislikes and history, as seeds of weight 0.
    excluded_songs: Query = field(default_factory=Query)
    # The only songs that may be listed: each one's index in `among`, by song_no.
    library: MatchedLibrary | None = None
    # The indexes in `among` of songs that must not be listed.
    excluded_rows: tuple[int, ...] = ()

    def describe(self) -> list[str]:
        shown = replace(self, exclude_artists=self.exclude_artists + self.avoided_themes)
        return ["their own songs"] * bool(self.only_artist_nos) + Constraints.describe(shown)

    def merge(self, other: "ResolvedConstraints") -> "ResolvedConstraints":
        """Add `other`, which comes from text. Where both set a value, this one's is kept."""
        return replace(
            self,
            adventure=self.adventure or other.adventure,
            clean=self.clean or other.clean,
            genre=self.genre or other.genre,
            years=self.years or other.years,
            mood=self.mood or other.mood,
            features=merge_ranges(self.features + other.features),
            trending=self.trending or other.trending,
            exclude_artists=tuple(dict.fromkeys(self.exclude_artists + other.exclude_artists)),
            excluded_artist_nos=self.excluded_artist_nos + other.excluded_artist_nos,
            only_artist_nos=self.only_artist_nos + other.only_artist_nos,
            avoided_themes=self.avoided_themes + other.avoided_themes,
            avoided_artist_nos=self.avoided_artist_nos + other.avoided_artist_nos,
        )


@dataclass(frozen=True, slots=True)
class Preferences:
    """The inputs of the boosts that depend on the listener."""

    likes: Query = field(default_factory=Query)
    shuffle_seed: str | None = None


def resolve_constraints(
    index: Index, request: Request, listener: Listener
) -> tuple[ResolvedConstraints, Preferences]:
    """Look up the names in the options of `request` and in `listener`."""
    constraints = request.constraints
    _check_coverage(index, constraints)
    excluded = resolve_artists(index, constraints.exclude_artists)
    blocked = match_artists(index, listener.blocks).values()
    likes, dislikes, heard = (
        Query(tuple(match_tracks(index, tracks)))
        for tracks in (listener.likes, listener.dislikes, listener.heard)
    )
    library = None if request.among is None else match_library(index, request.among)
    excluded_tracks = SeedInput(playlist=Playlist(listener.dislikes + listener.heard))
    resolved = replace(
        ResolvedConstraints(**vars(constraints)),
        exclude_artists=tuple(dict.fromkeys(excluded.values())),
        excluded_artist_nos=(*excluded, *(number for numbers in blocked for number in numbers)),
        disliked_artist_nos=tuple(
            seed.artist_no for seed in dislikes.seeds if seed.artist_no is not None
        ),
        excluded_songs=(likes + dislikes + heard).to_exclusions(),
        library=library,
        excluded_rows=() if library is None else library.find_rows([excluded_tracks]),
    )
    return resolved, Preferences(likes, listener.shuffle)


def find_typical_artists(index: Index, word_nos: Sequence[int]) -> tuple[int, ...]:
    """Return the artists who are over-represented in playlists titled with any of `word_nos`."""
    entry_counts = index.array("artist_counts")
    themes = serialize_seeds([Query((Seed(word_no=word_no),)) for word_no in word_nos])
    theme_nos, track_nos, _, playlist_counts = index.fetch_columns(
        "queries/serve/knn_scores", seeds=themes, neighbours=_THEME_PLAYLIST_COUNT
    )
    artist_nos = index.array("artist_nos")[track_nos]
    is_typical = np.zeros(len(entry_counts), bool)
    for theme_no in range(len(word_nos)):
        rows = (theme_nos == theme_no) & (artist_nos >= 0)
        observed = np.bincount(artist_nos[rows], playlist_counts[rows], len(entry_counts))
        expected = entry_counts * (observed.sum() / entry_counts.sum())
        is_typical |= observed >= _MIN_THEME_LIFT * expected + 0.5
    return tuple(np.flatnonzero(is_typical).tolist())


def get_coverage(index: Index) -> MetadataCoverage:
    """Return the song counts of `index`, and which metadata it has."""
    return index.get_or_load(
        MetadataCoverage, lambda _: MetadataCoverage(*index.fetch_rows("queries/serve/coverage")[0])
    )


def _check_coverage(index: Index, constraints: Constraints) -> None:
    """Raise if `constraints` filter on metadata that no song has."""
    coverage = get_coverage(index)
    for value, is_covered, name in (
        (constraints.genre, coverage.has_genres, "genre"),
        (constraints.years, coverage.has_years, "year"),
        *((name, has_feature(index, name), name) for name, _, _ in constraints.features),
    ):
        if value and not is_covered:
            raise PlayrecError(
                f"No loaded file gives any song's {name}: load one that does and train again, "
                f"or ask without {'that range' if value == name else f'a {name}'}."
            )
