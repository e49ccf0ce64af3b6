"""The routes under /api, each of which calls one method of the facade."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Query, Response

from playrec_db.catalog import Catalog, Options
from playrec_db.errors import PlayrecError
from playrec_db.server import schemas
from playrec_db.server.dependencies import Backend, BackendDependency, JsonResponse
from playrec_db.server.errors import build_unreadable_error, convert_error
from playrec_db.server.schemas import AnswerBody, convert_seeds
from playrec_db.types import Answer

router = APIRouter(prefix="/api", tags=["playrec"])

ResultCount = Annotated[int, Query(ge=1, le=1000, description="The number of results.")]


@router.get("/health")
async def get_health(backend: BackendDependency) -> dict[str, str]:
    """Report that the server is running, and that its catalog can be read."""
    if not backend.is_catalog_readable:
        raise build_unreadable_error()
    return {"status": "ok"}


@router.post("/recommend", response_model=AnswerBody)
async def recommend_songs(body: schemas.RecommendRequest, backend: BackendDependency) -> Response:
    """Recommend songs for seeds or free text. With `previous`, the text may be a follow-up."""

    def get_answer(catalog: Catalog, options: Options) -> Answer:
        seeds = convert_seeds(body.seeds)
        return catalog.recommend(seeds, title=body.title, previous=body.previous, **options)

    return await _answer_request(backend, body, "seeds", get_answer)


@router.post("/mood", response_model=AnswerBody)
async def recommend_mood(body: schemas.MoodRequest, backend: BackendDependency) -> Response:
    """Recommend songs for a mood."""

    def get_answer(catalog: Catalog, options: Options) -> Answer:
        return catalog.mood(body.words, like=convert_seeds(body.like), **options)

    return await _answer_request(backend, body, "words", get_answer)


@router.post("/similar", response_model=AnswerBody)
async def find_similar_songs(body: schemas.SimilarRequest, backend: BackendDependency) -> Response:
    """List the songs that are closest to one song."""

    def get_answer(catalog: Catalog, options: Options) -> Answer:
        return catalog.similar(convert_seeds(body.song), **options)

    return await _answer_request(backend, body, "song", get_answer)


@router.post("/blend", response_model=AnswerBody)
async def blend_playlists(body: schemas.BlendRequest, backend: BackendDependency) -> Response:
    """Recommend one list, in which each side has an equal share."""

    def get_answer(catalog: Catalog, options: Options) -> Answer:
        return catalog.blend(*map(convert_seeds, body.playlists), **options)

    return await _answer_request(backend, body, "playlists", get_answer)


@router.post("/path", response_model=AnswerBody)
async def find_path(body: schemas.PathRequest, backend: BackendDependency) -> Response:
    """List songs in even steps from one song to another."""

    def get_answer(catalog: Catalog, options: Options) -> Answer:
        return catalog.path(*map(convert_seeds, body.ends), **options)

    return await _answer_request(backend, body, "ends", get_answer)


@router.get("/search", response_model=AnswerBody)
async def search_songs(
    text: Annotated[
        str, Query(max_length=schemas.MAX_NAME_LENGTH, description="The last word is a prefix.")
    ],
    backend: BackendDependency,
    n: ResultCount = 10,
) -> Response:
    """List the most popular songs whose artist and title have the words of `text`."""
    answer = await backend.run(lambda catalog: catalog.search(text, n), "text")
    return JsonResponse(answer.to_dict())


@router.get("/artists", response_model=schemas.ArtistsBody)
async def find_similar_artists(
    name: Annotated[str, Query(max_length=schemas.MAX_NAME_LENGTH, description="An artist.")],
    backend: BackendDependency,
    n: ResultCount = 10,
) -> Response:
    """List the artists who are most similar to one artist."""
    artists = await backend.run(lambda catalog: catalog.artists(name, n), "name")
    top_tracks = Answer(tuple(artist.top_track for artist in artists)).to_dict()["tracks"]
    rows = [
        {"name": artist.name, "similarity": artist.similarity, "top_track": top_track}
        for artist, top_track in zip(artists, top_tracks, strict=True)
    ]
    return JsonResponse({"artists": rows})


async def _answer_request(
    backend: Backend,
    body: schemas.ListRequest,
    seed_field: str,
    get_answer: Callable[[Catalog, Options], Answer],
) -> Response:
    """Run `get_answer` with the options of `body`. An error about no option names `seed_field`."""

    def build_response(catalog: Catalog) -> Response:
        try:
            return JsonResponse(get_answer(catalog, body.to_options()).to_dict())
        except PlayrecError as error:
            raise convert_error(error, body.find_invalid_field(error) or seed_field) from error

    return await backend.run(build_response)
