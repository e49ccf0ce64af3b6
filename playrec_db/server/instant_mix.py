"""The routes that music servers' Instant Mix plugins call. docs/library.md describes them.

Every id is the music server's own. Parameters that are not declared here are ignored.
"""

from collections.abc import Callable
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import AfterValidator, BaseModel, Field

from playrec_db.catalog import Catalog, Library, LibrarySong
from playrec_db.errors import NotUnderstoodError, UnknownItemError
from playrec_db.server.dependencies import Backend, BackendDependency, JsonResponse
from playrec_db.server.errors import ApiError
from playrec_db.types import Answer

router = APIRouter(prefix="/api", tags=["Instant Mix"])

MAX_LIST_LENGTH = 500
# The rank at which `distance` is 0.5.
_HALF_DISTANCE_RANK = 100
_REPRESENTATIVE_SONG_COUNT = 3

# A plugin passes on its client's count, so a larger one is reduced and not refused.
_CLAMPED = AfterValidator(lambda count: min(count, MAX_LIST_LENGTH))
_ItemId = Annotated[str, Query(description="The music server's id.")]
_Count = Annotated[int, Query(ge=1), _CLAMPED]


class TextSearch(BaseModel):
    query: Annotated[str, Field(min_length=1, max_length=1000)]
    limit: Annotated[int, Field(ge=1), _CLAMPED] = 20


@router.get("/similar_tracks")
async def get_similar_tracks(
    item_id: _ItemId, backend: BackendDependency, n: _Count = 50
) -> Response:
    """Mix up to `n` of the library's songs for the song `item_id`."""
    return await _run_on_library(
        backend, lambda library: _format_ranked_songs(library, library.mix([item_id], n)), "item_id"
    )


@router.get("/similar_artists")
async def get_similar_artists(
    artist: _ItemId, backend: BackendDependency, n: _Count = 10
) -> Response:
    """List up to `n` of the library's artists who are similar to the one with the id `artist`."""
    return await _run_on_library(
        backend, lambda library: _list_similar_artists(library, artist, n), "artist"
    )


@router.get("/find_path")
async def get_path(
    start_song_id: _ItemId,
    end_song_id: _ItemId,
    backend: BackendDependency,
    count: Annotated[int | None, Query(ge=2, description="It overrides `max_steps`.")] = None,
    max_steps: Annotated[int, Query(ge=2)] = 25,
) -> Response:
    """List songs that lead from `start_song_id` to `end_song_id`, both included."""

    def find_path(library: Library) -> object:
        answer = library.path(start_song_id, end_song_id, min(count or max_steps, MAX_LIST_LENGTH))
        return {"path": [*map(_format_song, _get_songs(library, answer))]}

    return await _run_on_library(backend, find_path)


@router.post("/clap/search")
async def search_library(search: TextSearch, backend: BackendDependency) -> Response:
    """List the library's songs for the words in `query`. Unknown words give no results."""

    def find_results(library: Library) -> object:
        try:
            answer = library.recommend(search.query, search.limit)
        except NotUnderstoodError as error:
            return {"results": [], "notes": [str(error)]}
        return {"results": _format_ranked_songs(library, answer), "notes": answer.notes}

    return await _run_on_library(backend, find_results, "query")


@router.get("/clap/stats")
async def get_library_stats(backend: BackendDependency) -> dict[str, int]:
    """Count the songs of the library, which is empty before the first sync."""
    return {"song_count": await backend.run(lambda catalog: len(catalog.library.songs))}


@router.get("/active_tasks")
async def get_active_tasks() -> dict[str, str]:
    """Pass a plugin's connection test. The server runs no background tasks."""
    return {}


async def _run_on_library(
    backend: Backend, job: Callable[[Library], object], field: str | None = None
) -> Response:
    """Call `job` with the library on `backend`, and attribute its errors to `field`."""

    def run_job(catalog: Catalog) -> object:
        library = catalog.library
        if not library.songs:
            # Not 404, which Music Assistant takes for an unknown seed.
            raise ApiError(409, "No library has been synced: run `playrec library sync`.")
        try:
            return job(library)
        except UnknownItemError as error:
            raise ApiError(404, str(error), field) from None

    return JsonResponse(await backend.run(run_job, field))


def _get_songs(library: Library, answer: Answer) -> list[LibrarySong]:
    return [library.songs[track.among_index] for track in answer if track.among_index is not None]


def _format_song(song: LibrarySong) -> dict[str, object]:
    return {
        "item_id": song.item_id,
        "title": song.title or "",
        "author": song.artist or "",
        "album": song.album or "",
    }


def _format_ranked_songs(library: Library, answer: Answer) -> list[dict[str, object]]:
    """Format `answer`. A distance depends on rank alone, so that sorting by it keeps the order."""
    return [
        _format_song(song) | {"distance": round(rank / (rank + _HALF_DISTANCE_RANK), 4)}
        for rank, song in enumerate(_get_songs(library, answer), 1)
    ]


def _list_similar_artists(library: Library, artist_item_id: str, count: int) -> object:
    artists = library.similar_artists(artist_item_id, count)
    own_songs = (song for song in library.songs if song.artist_item_id == artist_item_id)
    seed_songs = [*map(_format_song, islice(own_songs, _REPRESENTATIVE_SONG_COUNT))]
    return [
        {
            "artist": artist.name,
            "artist_id": artist.item_id,
            "component_matches": [
                {
                    "artist1_representative_songs": seed_songs,
                    "artist2_representative_songs": [*map(_format_song, artist.songs)],
                }
            ],
        }
        for artist in artists
    ]
