"""The facade. With types.py and errors.py, it is all that an interface imports to answer."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from playrec_db.arguments import (
    Options,
    Songs,
    build_request,
    convert_listener,
    convert_method,
    convert_playlists,
    convert_seeds,
    convert_texts,
    convert_value,
)
from playrec_db.batches import map_batches
from playrec_db.errors import PlayrecError
from playrec_db.library import Library, LibrarySong
from playrec_db.methods.registry import DEFAULT_METHOD, METHODS, MethodLike, get_method
from playrec_db.query import fetch, follow_up, search
from playrec_db.query.constraints import get_coverage, resolve_constraints
from playrec_db.query.context import (
    build_context,
    build_follow_up_request,
    build_list_subject,
    convert_previous,
    get_tracks,
    parse_context,
    reject_references,
)
from playrec_db.query.follow_up_parser import parse_references, remove_demonstrative
from playrec_db.query.match import NO_MATCH, fetch_tracks, match_external_ids, match_tracks
from playrec_db.query.moods import FEATURES, MOOD_METHODS, NAMED_MOODS
from playrec_db.query.parse import (
    MAX_BLEND_SIDES,
    Seeds,
    convert_file_arguments,
    parse_request,
    parse_track_count,
    parse_years,
)
from playrec_db.query.text.phrases import resolve_song
from playrec_db.recommend import conversation, pipeline
from playrec_db.recommend.artists import find_similar_artists
from playrec_db.recommend.profile import build_profile
from playrec_db.recommend.ranking import rank_tracks
from playrec_db.storage.catalog import CatalogFile
from playrec_db.storage.index import Index
from playrec_db.types import (
    Answer,
    Artist,
    Context,
    Listener,
    MetadataCoverage,
    Playlist,
    Profile,
    Ranking,
    Request,
    RequestKind,
    TrackRef,
)

if TYPE_CHECKING:
    import pyarrow

    from playrec_db.sources.services import LinkReader

__all__ = [
    "FEATURES",
    "MAX_BLEND_SIDES",
    "METHODS",
    "MOOD_METHODS",
    "NAMED_MOODS",
    "Catalog",
    "Library",
    "LibrarySong",
    "Options",
    "Seeds",
    "build_context",
    "build_list_subject",
    "convert_file_arguments",
    "get_tracks",
    "open",
    "parse_context",
    "parse_references",
    "parse_request",
    "parse_years",
    "remove_demonstrative",
]

_ANONYMOUS = Listener()


def open(
    path: str | os.PathLike[str] = "playrec.duckdb", *, private_playlists: bool = False
) -> "Catalog":
    """Open the trained catalog at `path` for reading.

    With `private_playlists`, a link may read the operator's own private playlists.
    """
    return Catalog(path, private_playlists=private_playlists)


class Catalog:
    """A trained catalog. It is thread-safe, and reopens its file when a writer replaces it."""

    def __init__(self, path: str | os.PathLike[str], *, private_playlists: bool = False) -> None:
        self._allow_private = convert_value("private_playlists", private_playlists, bool)
        self.file = Path(os.path.expanduser(path)).absolute()  # noqa: PTH111
        self._reopen_lock = threading.Lock()
        self._catalog_file = CatalogFile(self.file, serving=True)
        self._index: Index | None = self._catalog_file.open_index()

    def recommend(
        self,
        seeds: Seeds = (),
        *,
        title: str | None = None,
        previous: Answer | Context | Mapping[str, object] | None = None,
        **options: Unpack[Options],
    ) -> Answer:
        """Recommend songs for `seeds` (text, links, Paths or tracks) and a playlist's `title`.

        With `previous`, an earlier answer or its context, `seeds` may be a follow-up to that list.
        """
        request = build_request(RequestKind.RECOMMEND, seeds, options, title)
        if previous is not None:
            request = fetch.read_files(request)
            revised = self.revise_context(convert_previous(previous), request)
            if isinstance(revised, Answer):
                return revised
            if revised:
                request = build_follow_up_request(revised, request)
        return self.answer(request, convert_listener(options.get("listener")))

    def mood(
        self, words: str | Iterable[str], *, like: Seeds = (), **options: Unpack[Options]
    ) -> Answer:
        """Recommend songs for mood `words`, such as "party -tempo", and any seeds in `like`."""
        extra_words = convert_texts("mood", options.pop("mood", None) or ())
        text = " ".join((*convert_texts("words", words), *extra_words))
        if not (like := convert_seeds(like)):
            return self._answer_arguments(RequestKind.MOOD, text, options)
        if options.get("method") == "minmax":
            raise PlayrecError("MinMax takes no seeds: leave out the seeds or the method.")
        return self._answer_arguments(RequestKind.RECOMMEND, like, options | {"mood": text})

    def similar(self, song: Seeds, **options: Unpack[Options]) -> Answer:
        """Recommend songs that are similar to one `song`."""
        return self._answer_arguments(RequestKind.SIMILAR, song, options)

    def blend(self, *playlists: Seeds, **options: Unpack[Options]) -> Answer:
        """Recommend one list, in which each of `playlists` has an equal share."""
        sides = playlists[0] if len(playlists) == 1 else playlists
        return self._answer_arguments(RequestKind.BLEND, sides, options)

    def path(self, *ends: Seeds, **options: Unpack[Options]) -> Answer:
        """List songs in even steps between the two songs `ends`, both included."""
        songs = ends[0] if len(ends) == 1 else ends
        return self._answer_arguments(RequestKind.PATH, songs, options)

    def artists(self, name: str, n: int = 10) -> list[Artist]:
        """Return the `n` artists most similar to the artist called `name`."""
        name = convert_value("name", name, str)
        return find_similar_artists(self.index, name, parse_track_count(n, 0))

    def search(self, text: str, n: int = 10) -> Answer:
        """Return the `n` most popular songs with the words of `text`, the last as a prefix."""
        index, text = self.index, convert_value("text", text, str)
        return Answer(tuple(search.search_songs(index, text, parse_track_count(n, 0))))

    def profile(self, seeds: "Seeds | Request" = (), listener: Listener = _ANONYMOUS) -> Profile:
        """Describe `seeds` or, if there are none, the likes of `listener`."""
        if not isinstance(seeds, Request):
            seeds = build_request(RequestKind.RECOMMEND, seeds, {})
            listener = convert_listener(listener)
        return build_profile(self.index, self._read_inputs(seeds), listener)

    def sql(self, query: str, parameters: object = None) -> "pyarrow.Table":
        """Run the read-only `query`, with `parameters` bound to its `?` or `$name`."""
        import pyarrow

        from playrec_db.storage.session import open_session

        if not isinstance(parameters, Mapping | list | tuple | None):
            raise PlayrecError(
                f"parameters must be a list, or a dict for $names, got {parameters!r:.60}."
            )
        query = convert_value("query", query, str)
        with open_session(self.file) as session:
            tables = session.run(query, lambda rows: rows.to_arrow_table(), parameters)
        return tables[-1] if tables else pyarrow.table({})

    def recommend_each(
        self, playlists: Songs | Iterable[Songs], **options: Unpack[Options]
    ) -> Iterator[Answer]:
        """Yield an answer for each of `playlists`, computed on every core.

        A playlist that matches nothing gets the most popular songs, where `recommend` would raise.
        """
        index, request = self.index, build_request(RequestKind.RECOMMEND, (), options)
        get_method(request.method or DEFAULT_METHOD, request.settings)
        resolved = resolve_constraints(index, request, convert_listener(options.get("listener")))
        recommend_batch = partial(pipeline.recommend_each, index, request, *resolved)
        return map_batches(convert_playlists(playlists), recommend_batch)

    def rank(
        self,
        playlists: Songs | Iterable[Songs],
        n: int = 500,
        method: MethodLike = DEFAULT_METHOD,
        settings: Mapping[str, float] | None = None,
        need_uri: bool = False,
    ) -> Iterator[Ranking]:
        """Yield the top `n` tracks of `method` for each of `playlists`, without re-ranking."""
        index = self.index
        if (n := convert_value("n", n, int)) < 1:
            raise PlayrecError(f"n must be at least 1, got {n}.")
        fitted = get_method(convert_method(method), settings).get_fitted(index)
        rank_batch = partial(rank_tracks, index, fitted, n, need_uri)
        return map_batches(convert_playlists(playlists), rank_batch)

    # For an interface that builds its own requests with `parse_request`, as the bot does.

    def answer(self, request: Request, listener: Listener = _ANONYMOUS) -> Answer:
        """Read the files and links of `request`, and answer it for `listener`."""
        if any(seed_input.paths for seed_input in request.inputs):
            request = fetch.read_files(request)
        if request.context:
            fetched = self._read_inputs(request)
            answer = conversation.recommend(self.index, fetched, request.context, listener)
        else:
            reject_references(request)
            answer = pipeline.recommend(self.index, self._read_inputs(request), listener)
        return replace(answer, context=build_context(request, answer.tracks))

    def revise_context(self, previous: Context, request: Request) -> Context | Answer | None:
        """Apply `request` to `previous`. A `why` gives its Answer, and a new subject gives None."""
        return follow_up.revise_context(self.index, previous, request)

    async def read_links(self, request: Request, reader: "LinkReader") -> Request:
        """Read the public links of `request` with `reader`, so that `answer` does no I/O."""
        return await fetch.read_links(fetch.read_files(request), reader, self._has_uris)

    def find_song(self, seed: str | TrackRef) -> TrackRef:
        """Return `seed` as the catalog spells it, or as given if only its artist matches."""
        index = self.index
        if isinstance(seed, str):
            [match] = resolve_song(index, seed).query.given
        else:
            [match] = match_tracks(index, [seed])
        if match.track_no is not None:
            [track] = fetch_tracks(index, [match.track_no])
            return track.reference
        reference = TrackRef.parse(seed) if isinstance(seed, str) else seed
        if match.artist_no is None or not (reference.title and reference.artists):
            raise PlayrecError(f"The catalog has no song “{seed}”: give it as Artist - Title.")
        return reference

    def find_artists(self, names: str) -> list[str]:
        """Return the catalog's spelling of each artist in the comma-separated `names`."""
        return [*dict.fromkeys(search.resolve_artists(self.index, [names]).values())]

    def search_artists(self, text: str, n: int = 10) -> list[str]:
        """Return up to `n` artists' names that complete `text`."""
        return search.search_artists(self.index, text, n)

    def find_unknown_artists(self, request: Request) -> list[str]:
        """Return the artists that `request` names with a song, and the catalog lacks."""
        tracks = [
            track
            for seed_input in request.inputs
            for track in (*seed_input.playlist.tracks, *map(TrackRef.parse, seed_input.phrases))
            if track.artists and track.title
        ]
        pairs = zip(tracks, match_tracks(self.index, tracks), strict=True)
        return [*{track.artists[0]: None for track, seed in pairs if seed.matched_by == "nothing"}]

    @property
    def coverage(self) -> MetadataCoverage:
        return get_coverage(self.index)

    @property
    def library(self) -> Library:
        """The songs that `playrec library sync` stored, which are matched on first use."""
        return self.index.get_or_load(Library, Library)

    @property
    def index(self) -> Index:
        """The current trained tables. A replaced file is closed when its last request ends."""
        with self._reopen_lock:
            if self._index is None:
                raise PlayrecError("This catalog has been closed: open it again.")
            if self._catalog_file.is_replaced:
                catalog_file = CatalogFile(self.file, serving=True)
                index = catalog_file.open_index()
                self._index.close_when_unused()
                self._index, self._catalog_file = index, catalog_file
            return self._index

    def warm_up(self) -> None:
        """Load the models now, so that the first request is as fast as later ones."""
        playlist = Playlist((TrackRef("warm", "warm", ("up",)),), "warm up")
        next(self.recommend_each([playlist]))
        if songs := self.library.songs:
            self.library.mix([songs[0].item_id], 1)

    def close(self) -> None:
        with self._reopen_lock:
            self._index = None
            self._catalog_file.close()

    def __repr__(self) -> str:
        state = "closed" if self._index is None else f"{self.coverage.song_count:,} songs"
        return f"<Catalog {self.file}: {state}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _answer_arguments(self, kind: RequestKind, seeds: Seeds, options: Options) -> Answer:
        request = build_request(kind, seeds, options)
        return self.answer(request, convert_listener(options.get("listener")))

    def _read_inputs(self, request: Request) -> Request:
        """Return `request` with its files and links replaced by their tracks."""
        if not any(seed_input.links or seed_input.paths for seed_input in request.inputs):
            return request
        request = fetch.read_files(request)
        if not fetch.needs_services(request, self._has_uris):
            return request
        from playrec_db.sources.services import run_with_reader

        return run_with_reader(
            lambda reader: fetch.read_links(request, reader, self._has_uris, self._allow_private)
        )

    def _has_uris(self, uris: Sequence[str]) -> list[bool]:
        return [track_no != NO_MATCH for track_no in match_external_ids(self.index, uris).tolist()]
