"""Links the genre lexicon to one catalog: to its tags, and to the typical artists that it has."""

from collections.abc import Sequence

import numpy as np

from playrec_db.query.match import match_artists
from playrec_db.query.text.genres import Genre, build_key, find_genre, get_genres
from playrec_db.storage.index import Index

_MIN_TAGGED_TRACKS = 20
_MIN_TYPICAL_ARTISTS = 2
# An artist whose embedding has a lower cosine with the sum of the others' is an outlier.
_MIN_COSINE = 0.15
_MAX_CANDIDATE_GENRES, _MAX_RELATED_GENRES = 50, 3


class GenreIndex:
    """Threads may share it."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._track_counts: dict[str, int] = dict(index.fetch_rows("queries/text/genre_tags"))
        self._tags_by_key = {build_key(tag): tag for tag in self._track_counts}
        self._artist_nos: dict[str, tuple[int, ...]] = {}

    def find_tag(self, spellings: Sequence[str]) -> str | None:
        """Return the catalog's tag for the first of `spellings` that enough tracks have.

        As in the macro has_genre, "rock" also counts the tracks that are tagged "hard rock".
        """
        for spelling in spellings:
            tag = self._tags_by_key.get(build_key(spelling), spelling)
            counts = (n for other, n in self._track_counts.items() if f" {tag} " in f" {other} ")
            if sum(counts) >= _MIN_TAGGED_TRACKS:
                return tag
        return None

    def find_artists(self, genres: Sequence[Genre]) -> list[tuple[int, ...]]:
        """Return the artist_nos of each of `genres`, or none if the catalog has too few."""
        missing = [genre for genre in genres if genre.name not in self._artist_nos]
        matches = match_artists(self._index, [name for genre in missing for name in genre.artists])
        for genre in missing:
            artist_nos = {min(matches[name]) for name in genre.artists if name in matches}
            self._artist_nos[genre.name] = self._drop_outliers(sorted(artist_nos))
        return [self._artist_nos[genre.name] for genre in genres]

    def find_related(self, genre: Genre) -> list[str]:
        """Return the nearest relatives of `genre` of which the catalog has enough artists."""
        lineage, artists = _list_lineage(genre), {*genre.artists}
        relatives = sorted(
            (other for other in get_genres() if _list_lineage(other) & lineage),
            # The size of the symmetric difference is the distance in the tree.
            key=lambda one: (len(_list_lineage(one) ^ lineage), -len(artists & {*one.artists})),
        )[:_MAX_CANDIDATE_GENRES]
        pairs = zip(relatives, self.find_artists(relatives), strict=True)
        return [one.name for one, artist_nos in pairs if artist_nos][:_MAX_RELATED_GENRES]

    def _drop_outliers(self, artist_nos: list[int]) -> tuple[int, ...]:
        """Drop those of `artist_nos` who are in no playlist, or are probably namesakes."""
        playlist_counts = self._index.array("artist_playlists")
        artist_nos = [artist_no for artist_no in artist_nos if playlist_counts[artist_no]]
        if self._index.has_model("factors"):
            vectors = self._index.array("artist_embeddings")[artist_nos].astype(np.float32)
            norms = np.linalg.norm(vectors, axis=1)
            vectors /= norms.clip(1)[:, np.newaxis]
            others = vectors.sum(axis=0) - vectors
            is_typical = np.vecdot(vectors, others) >= _MIN_COSINE * np.linalg.norm(others, axis=1)
            artist_nos = np.compress(is_typical | (norms == 0), artist_nos).tolist()
        return tuple(artist_nos) if len(artist_nos) >= _MIN_TYPICAL_ARTISTS else ()


def _list_lineage(genre: Genre) -> set[str]:
    """Return the names of `genre` and of its ancestors."""
    parent = find_genre(genre.parent or "")
    return {genre.name} | (_list_lineage(parent) if parent else set())
