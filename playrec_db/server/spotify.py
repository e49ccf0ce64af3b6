"""The routes that Spotify closed, under /v1. docs/spotify-api.md describes them."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Response
from pydantic import BaseModel, Field, create_model

from playrec_db import spotify_api
from playrec_db.catalog import Catalog
from playrec_db.server.dependencies import Backend, BackendDependency, JsonResponse
from playrec_db.server.errors import ApiError

router = APIRouter(prefix="/v1", tags=["Spotify"])

_SpotifyId = Annotated[str, Path(alias="id", description="A Spotify id of 22 characters.")]
_SeedList = Annotated[str, Field(max_length=1000, description="Comma-separated.")]


class _SeedParameters(BaseModel):
    seed_artists: _SeedList = ""
    seed_genres: _SeedList = ""
    seed_tracks: _SeedList = ""
    limit: Annotated[int, Field(ge=1, le=100)] = 20
    market: Annotated[str, Field(description="Ignored: the catalog has no markets.")] = ""


_ATTRIBUTE_FIELDS: dict[str, Any] = {
    name: (float | None, Field(None, ge=one.minimum, le=one.maximum, allow_inf_nan=False))
    for name, one in spotify_api.ATTRIBUTE_PARAMETERS.items()
}
_Parameters = create_model("Parameters", __base__=_SeedParameters, **_ATTRIBUTE_FIELDS)


@router.get("/recommendations")
@router.get("/recommendations/", include_in_schema=False)
async def get_recommendations(
    parameters: Annotated[_Parameters, Query()],  # type: ignore[valid-type]
    backend: BackendDependency,
) -> Response:
    """Recommend tracks for one to five seeds, within `min_` and `max_`, and near `target_`."""
    request = _build_request(parameters)
    return JsonResponse(
        await backend.run(lambda catalog: spotify_api.recommend_tracks(catalog.index, request))
    )


@router.get("/recommendations/available-genre-seeds")
async def get_genre_seeds(backend: BackendDependency) -> Response:
    """List the values of `seed_genres` for which this catalog has music."""
    genres = await backend.run(lambda catalog: spotify_api.list_genre_seeds(catalog.index))
    return JsonResponse({"genres": genres})


@router.get("/audio-features")
# spotipy adds the slash.
@router.get("/audio-features/", include_in_schema=False)
async def get_audio_features(ids: str, backend: BackendDependency) -> Response:
    """Return the audio features of up to 100 comma-separated `ids`, with null for an unknown id."""
    features = await backend.run(
        lambda catalog: spotify_api.fetch_audio_features(catalog.index, _split_values(ids)), "ids"
    )
    return JsonResponse({"audio_features": features})


@router.get("/audio-features/{id}")
async def get_track_features(track_id: _SpotifyId, backend: BackendDependency) -> Response:
    """Return the audio features of one track."""
    return await _run_lookup(
        backend, lambda catalog: spotify_api.fetch_track_features(catalog.index, track_id)
    )


@router.get("/artists/{id}/related-artists")
async def get_related_artists(artist_id: _SpotifyId, backend: BackendDependency) -> Response:
    """List up to 20 artists who are similar to one artist."""
    return await _run_lookup(
        backend,
        lambda catalog: {"artists": spotify_api.find_related_artists(catalog.index, artist_id)},
    )


def _build_request(parameters: _SeedParameters) -> spotify_api.RecommendationRequest:
    attributes = parameters.model_dump(include={*_ATTRIBUTE_FIELDS}, exclude_none=True)
    return spotify_api.RecommendationRequest(
        [*filter(None, _split_values(parameters.seed_tracks))],
        [*filter(None, _split_values(parameters.seed_artists))],
        [*filter(None, _split_values(parameters.seed_genres))],
        parameters.limit,
        *spotify_api.parse_attributes(attributes),
    )


def _split_values(text: str) -> list[str]:
    """Split the comma-separated `text`. An empty value stays, so that positions are kept."""
    return [value.strip() for value in text.split(",")] if text else []


async def _run_lookup(backend: Backend, lookup: Callable[[Catalog], object]) -> Response:
    """Run `lookup` on `backend`, and answer an unknown id with 404."""

    def run_lookup(catalog: Catalog) -> object:
        try:
            return lookup(catalog)
        except spotify_api.UnknownIdError as error:
            raise ApiError(404, str(error), "id") from None

    return JsonResponse(await backend.run(run_lookup, "id"))
