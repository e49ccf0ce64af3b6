"""Audio features by Spotify id or ISRC, from ReccoBeats, which needs no key."""

from collections.abc import Sequence

import msgspec
from yarl import URL

from playrec_db.sources.http.client import HttpClient

FEATURE_BATCH_SIZE = 40


class Features(msgspec.Struct):
    """The audio features of one track."""

    # The track's Spotify link. The response's `id` is ReccoBeats' own.
    href: str | None = None
    isrc: str | None = None
    acousticness: float | None = None
    danceability: float | None = None
    energy: float | None = None
    instrumentalness: float | None = None
    key: float | None = None
    liveness: float | None = None
    loudness: float | None = None
    mode: float | None = None
    speechiness: float | None = None
    tempo: float | None = None
    valence: float | None = None


class _ResponseBody(msgspec.Struct):
    content: list[Features]


async def fetch_features(
    client: HttpClient, base_url: str, keys: Sequence[str]
) -> dict[str, Features]:
    """Fetch the features of `keys` (Spotify ids or ISRCs), indexed by both; omit unknown tracks."""
    url = URL(base_url) / "audio-features" % {"ids": ",".join(keys)}
    return {
        key: row
        for row in (await client.fetch_json(url, _ResponseBody)).content
        if row.href
        for key in (row.href.rpartition("/")[2], (row.isrc or "").upper())
    }
