"""Genres, years, ISRCs and Spotify ids of recordings, by MusicBrainz id. None needs a token."""

import re
from collections.abc import Sequence

import msgspec
from yarl import URL

from playrec_db.sources.http.client import HttpClient

# Maximum batch sizes. The metadata route accepts 1,000 ids, but may time out on that many.
METADATA_BATCH_SIZE = 100
SPOTIFY_ID_BATCH_SIZE = 50

_MAX_GENRES = 5
# Tags are user votes. One below this fraction of the top tag's count is an outlier.
_MIN_VOTE_RATIO = 0.25
_YEAR = re.compile(r"\d{4}")
_ISRC = re.compile(r"[A-Z0-9]{5}\d{7}")
_SPOTIFY_ID = re.compile(r"[0-9A-Za-z]{22}")


class RecordingMetadata(msgspec.Struct):
    """The metadata of one recording."""

    year: int | None = None
    duration_ms: int | None = None
    isrcs: list[str] | None = None
    genres: list[str] | None = None
    # The lead artist's genres, used as the fallback for untagged songs.
    artist_genres: list[str] | None = None


class SpotifyId(msgspec.Struct):
    """The Spotify track id of one recording."""

    spotify_id: str


class _Tag(msgspec.Struct):
    tag: str = ""
    count: int = 0
    # Set only for a genre. The other tags are free text, such as "seen live".
    genre_mbid: str | None = None
    artist_mbid: str | None = None


class _Tags(msgspec.Struct):
    recording: list[_Tag] | None = None
    release_group: list[_Tag] | None = None
    artist: list[_Tag] | None = None


class _Recording(msgspec.Struct):
    first_release_date: str | None = None
    length: int | None = None
    isrcs: list[str | None] | None = None


class _Release(msgspec.Struct):
    year: int | None = None


class _Artist(msgspec.Struct):
    artist_mbid: str | None = None


class _Credit(msgspec.Struct):
    artists: list[_Artist] | None = None


class _Entry(msgspec.Struct):
    recording: _Recording | None = None
    release: _Release | None = None
    artist: _Credit | None = None
    tag: _Tags | None = None


class _SpotifyMatch(msgspec.Struct):
    recording_mbid: str | None = None
    spotify_track_ids: list[str] | None = None


async def fetch_metadata(
    client: HttpClient, api_url: str, mbids: Sequence[str]
) -> dict[str, RecordingMetadata]:
    """Fetch the metadata of `mbids` from `api_url`, omitting unknown recordings."""
    body = {"recording_mbids": list(mbids), "inc": "artist tag release"}
    url = URL(api_url) / "metadata/recording/"
    entries = await client.fetch_json(url, dict[str, _Entry], json=body)
    return {mbid: _parse_entry(entry) for mbid, entry in entries.items()}


async def fetch_spotify_ids(
    client: HttpClient, labs_url: str, mbids: Sequence[str]
) -> dict[str, SpotifyId]:
    """Fetch the best Spotify match of each of `mbids` from `labs_url`, omitting unmatched ones."""
    body = [{"recording_mbid": mbid} for mbid in mbids]
    url = URL(labs_url) / "spotify-id-from-mbid/json"
    return {
        match.recording_mbid: SpotifyId(match.spotify_track_ids[0])
        for match in await client.fetch_json(url, list[_SpotifyMatch], json=body)
        if match.recording_mbid
        and match.spotify_track_ids
        and _SPOTIFY_ID.fullmatch(match.spotify_track_ids[0])
    }


def _parse_entry(entry: _Entry) -> RecordingMetadata:
    recording, tags = entry.recording or _Recording(), entry.tag or _Tags()
    # Prefer the first release date: the release may be a much later compilation.
    first_year = _YEAR.match(recording.first_release_date or "")
    lead_artist_mbid = (
        entry.artist.artists[0].artist_mbid if entry.artist and entry.artist.artists else None
    )
    lead_tags = [
        tag
        for tag in tags.artist or []
        if not lead_artist_mbid or tag.artist_mbid in (lead_artist_mbid, None)
    ]
    artist_genres = _select_genres(lead_tags)
    recording_genres = _select_genres(tags.recording or []) or _select_genres(
        tags.release_group or []
    )
    return RecordingMetadata(
        year=int(first_year[0]) if first_year else entry.release.year if entry.release else None,
        duration_ms=recording.length,
        isrcs=sorted(code for code in recording.isrcs or [] if code and _ISRC.fullmatch(code))
        or None,
        # A K-pop single is often tagged only "dance-pop", so it takes its artist's first genre too.
        genres=list(
            dict.fromkeys(
                recording_genres + artist_genres[:1] if recording_genres else artist_genres
            )
        )
        or None,
        artist_genres=artist_genres or None,
    )


def _select_genres(tags: list[_Tag]) -> list[str]:
    """Return the top genres among `tags`, by descending vote count."""
    genres = [tag for tag in tags if tag.genre_mbid and tag.count > 0]
    genres.sort(key=lambda tag: (-tag.count, tag.tag))
    return [
        tag.tag for tag in genres[:_MAX_GENRES] if tag.count >= genres[0].count * _MIN_VOTE_RATIO
    ]
