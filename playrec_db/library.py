"""The synced library of a music server: mixes, similar artists and paths, by the server's ids."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TYPE_CHECKING

import numpy as np

from playrec_db.blas import limit_blas_threads
from playrec_db.errors import PlayrecError, UnknownItemError
from playrec_db.methods.als.score import Factors
from playrec_db.query.constraints import Preferences, ResolvedConstraints
from playrec_db.query.library import LibrarySong as LibrarySong
from playrec_db.query.library import MatchedLibrary, MatchedTracks
from playrec_db.query.parse import parse_request, parse_track_count
from playrec_db.query.resolve import ResolvedRequest
from playrec_db.query.seeds import Query
from playrec_db.query.text.resolved_input import ResolvedInput
from playrec_db.recommend import pipeline
from playrec_db.recommend.library import generate_mix
from playrec_db.recommend.path import MAX_PATH_LENGTH, find_path
from playrec_db.storage.index import Index
from playrec_db.types import Answer, Listener, Request, RequestKind, Track

if TYPE_CHECKING:
    from playrec_db.methods.library import LibraryScorer

_REPRESENTATIVE_SONG_COUNT = 3


@dataclass(frozen=True, slots=True)
class LibraryCoverage:
    """The number of a library's songs by what the catalog knows of them."""

    by_song: int
    by_artist: int
    by_tags: int


@dataclass(frozen=True, slots=True)
class LibraryArtist:
    name: str
    item_id: str
    similarity: float
    songs: tuple[LibrarySong, ...]


class Library:
    """The table library_songs of `index`. A listed track's `among_index` indexes `songs`."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.songs = [LibrarySong(*row) for row in index.fetch_rows("queries/serve/library_songs")]
        self._tracks = MatchedTracks(song.reference for song in self.songs)
        self._matched = self._tracks.library = MatchedLibrary(index, [*self._tracks], self.songs)
        self._rows = {song.item_id: row for row, song in enumerate(self.songs)}

    @property
    def coverage(self) -> LibraryCoverage:
        counts = Counter(
            (seed.song_no is not None, seed.artist_no is not None) for seed in self._matched.seeds
        )
        by_song = counts[True, True] + counts[True, False]
        return LibraryCoverage(by_song, counts[False, True], counts[False, False])

    @limit_blas_threads()
    def mix(
        self,
        item_ids: Sequence[str],
        n: int = 50,
        *,
        exclude_item_ids: Iterable[str] = (),
        per_artist: int = 2,
        shuffle: str | None = None,
    ) -> Answer:
        """Return `n` songs that go with the songs `item_ids`, and are not `exclude_item_ids`.

        With `shuffle`, a random seed, they are a sample of the best `2 * n`.
        """
        if not item_ids or isinstance(item_ids, str):
            raise PlayrecError(f"item_ids must be a list of song ids, got {item_ids!r:.60}.")
        n = parse_track_count(n, 0)
        excluded_rows = tuple(self._rows[one] for one in exclude_item_ids if one in self._rows)
        resolved = self._resolve(
            [*map(self._get_row, item_ids)],
            n if shuffle is None else 2 * n,
            ResolvedConstraints(per_artist, library=self._matched, excluded_rows=excluded_rows),
        )
        tracks = generate_mix(self._index, resolved)
        kept = Random(shuffle).sample(range(len(tracks)), min(n, len(tracks)))
        return Answer(tuple(tracks[position] for position in sorted(kept)), resolved.query.counts)

    def recommend(self, text: str, n: int = 20) -> Answer:
        """Return `n` songs for `text`, such as "calm piano". Links in it are not read."""
        request = parse_request(RequestKind.RECOMMEND, text, n=n, among=self._tracks)
        return pipeline.recommend(self._index, request, Listener())

    def similar_artists(self, artist_item_id: str, n: int = 10) -> list[LibraryArtist]:
        """Return the `n` artists of the library who are nearest to the one `artist_item_id`."""
        rows_by_id: dict[str, list[int]] = {}
        for row, song in enumerate(self.songs):
            if song.artist_item_id:
                rows_by_id.setdefault(song.artist_item_id, []).append(row)
        if artist_item_id not in rows_by_id:
            raise UnknownItemError(
                f"The library has no artist {artist_item_id!r:.80}: sync it again."
            )
        scorer, seed_row = self._load_scorer(), rows_by_id.pop(artist_item_id)[0]
        cosines = (scorer.styles @ scorer.styles[scorer.artists[seed_row]])[scorer.artists].clip(
            0, 1
        )
        nearest = sorted(rows_by_id.items(), key=lambda pair: -cosines[pair[1][0]])[:n]
        # A lower song_no is a more popular song, and -1 becomes the highest.
        ranks = scorer.song_nos.astype(np.uint32)
        return [
            LibraryArtist(
                "".join(self._tracks[rows[0]].artists[:1]),
                item_id,
                round(float(cosines[rows[0]]), 4),
                tuple(
                    self.songs[row]
                    for row in sorted(rows, key=ranks.__getitem__)[:_REPRESENTATIVE_SONG_COUNT]
                ),
            )
            for item_id, rows in nearest
            if cosines[rows[0]] > 0
        ]

    @limit_blas_threads()
    def path(self, start_item_id: str, end_item_id: str, n: int = 25) -> Answer:
        """Return up to `n` songs from `start_item_id` to `end_item_id`, both included.

        The steps are songs that the catalog has. An end that it lacks is located by its nearest.
        """
        ends = [self._get_row(start_item_id), self._get_row(end_item_id)]
        if ends[0] == ends[1]:
            raise PlayrecError("A path takes two different songs.")
        proxies = self._find_proxies(ends) if n > len(ends) else []
        steps: Sequence[Track] = ()
        if len(proxies) == len(ends):
            constraints = ResolvedConstraints(library=self._matched)
            resolved = self._resolve(proxies, min(n, MAX_PATH_LENGTH), constraints)
            sides = tuple(ResolvedInput(Query((seed,))) for seed in resolved.query.seeds)
            steps = find_path(self._index, replace(resolved, sides=sides))[1:-1]
        start, end = (
            Track(None, song.title or "", song.artist or "", "", score, reason, among_index=row)
            for row, score, reason in zip(ends, (0, 1), ("the start", "the end"), strict=True)
            for song in [self.songs[row]]
        )
        return Answer((start, *(step for step in steps if step.among_index not in ends), end))

    def _find_proxies(self, rows: Sequence[int]) -> list[int]:
        """Return, for each of `rows`, itself or else the nearest other song that has factors."""
        scorer, factors = self._load_scorer(), Factors.load(self._index)
        is_eligible = np.isin(scorer.song_nos, factors.songs.term_nos)
        proxies: list[int] = []
        for row in rows:
            if is_eligible[row]:
                proxies.append(row)
            else:
                ranked = scorer.score(Query((self._matched.seeds[row],)), [row], is_eligible, 1)
                proxies += ranked.track_nos.tolist()
            is_eligible &= ~np.isin(scorer.song_nos, scorer.song_nos[proxies])
        return proxies

    def _load_scorer(self) -> "LibraryScorer":
        from playrec_db.methods.library import LibraryScorer

        return LibraryScorer.load(self._index, self._matched)

    def _get_row(self, item_id: str) -> int:
        if item_id not in self._rows:
            raise UnknownItemError(f"The library has no song {item_id!r:.80}: sync it again.")
        return self._rows[item_id]

    def _resolve(
        self, rows: Sequence[int], n: int, constraints: ResolvedConstraints
    ) -> ResolvedRequest:
        """Return the request for `n` songs within `constraints`, with `rows` as its seeds."""
        query = Query(tuple(self._matched.seeds[row] for row in rows))
        request = Request(RequestKind.RECOMMEND, ())
        return ResolvedRequest(
            request, query, constraints, Preferences(), n, Answer(()), library_rows=tuple(rows)
        )
