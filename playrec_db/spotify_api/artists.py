"""Answers Spotify's related artists."""

from playrec_db.spotify_api.ids import UnknownIdError, get_artist_ids, validate_ids
from playrec_db.spotify_api.objects import JsonObject, fetch_artist_objects
from playrec_db.storage.index import Index
from playrec_db.storage.queries import to_json

_MAX_RELATED_ARTISTS = 20
# Training stores no more neighbours than this for an artist.
_CANDIDATE_COUNT = 50


def find_related_artists(index: Index, spotify_id: str) -> list[JsonObject]:
    """Return the artists most similar to `spotify_id`, except those without a Spotify id."""
    validate_ids("id", [spotify_id])
    artist_ids = get_artist_ids(index)
    if spotify_id not in artist_ids.artist_nos:
        raise UnknownIdError(
            f"The catalog has no artist with the id {spotify_id}: load a file that has it."
        )
    rows = index.fetch_rows(
        "queries/serve/similar_artists",
        artist_nos=to_json([artist_ids.artist_nos[spotify_id]]),
        max_count=_CANDIDATE_COUNT,
    )
    artist_nos = [artist_no for artist_no, _ in rows if artist_no in artist_ids.spotify_ids]
    return fetch_artist_objects(index, artist_nos[:_MAX_RELATED_ARTISTS])
