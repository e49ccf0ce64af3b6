"""Looks up an artist's nearest artists in the neighbour table."""

from playrec_db.errors import PlayrecError
from playrec_db.query.match import fetch_tracks
from playrec_db.query.search import resolve_artists
from playrec_db.storage.index import Index
from playrec_db.storage.queries import to_json
from playrec_db.types import Artist


def find_similar_artists(index: Index, name: str, limit: int) -> list[Artist]:
    """Return up to `limit` artists that are most similar to the artist called `name`."""
    seed_artists = resolve_artists(index, [name])
    rows = index.fetch_rows(
        "queries/serve/similar_artists", artist_nos=to_json([*seed_artists]), max_count=limit
    )
    if not rows:
        name = next(iter(seed_artists.values()))
        raise PlayrecError(f"Too few playlists hold {name} to tell: try a better-known artist.")
    offsets = index.array("artist_starts")[[artist_no for artist_no, _ in rows]]
    top_tracks = fetch_tracks(index, index.array("artist_tracks")[offsets].tolist())
    return [
        Artist(track.artist, similarity, track)
        for track, (_, similarity) in zip(top_tracks, rows, strict=True)
    ]
