"""A loopback server of the synthetic files, with mock ListenBrainz and ReccoBeats APIs."""

import asyncio
import re
import uuid
from pathlib import Path

from aiohttp import web

from benchmarks.open_data.music import (
    SONGS_PER_ARTIST,
    get_features,
    get_genre,
    get_spotify_id,
    get_year,
    parse_song_number,
)
from benchmarks.open_data.storage_host import SignedUrls, reset_connection

_GENRE_MBID = str(uuid.UUID(int=1))
_USER_AGENT_WITH_CONTACT = re.compile(r"\S+/\S+ \( (\S+@|https?://)\S+ \)")
# A larger batch of recordings is not answered before the client times out.
MAX_ANSWERED_BATCH_SIZE = 100


def build_environment(url: str) -> dict[str, str]:
    """Return the environment variables that point playrec at the server at `url`."""
    return {
        "PLAYREC_TIDYTUESDAY_URL": f"{url}/files/spotify_songs.csv",
        "PLAYREC_NOWPLAYING_URL": f"{url}/records/1/files/spotify_playlists.zip",
        "PLAYREC_LISTENBRAINZ_DUMPS_URL": f"{url}/files",
        "PLAYREC_LISTENBRAINZ_API_URL": f"{url}/1",
        "PLAYREC_LISTENBRAINZ_LABS_URL": f"{url}/labs",
        "PLAYREC_RECCOBEATS_URL": f"{url}/v1",
        "PLAYREC_CONTACT": "operator@example.test",
        "PLAYREC_LISTENBRAINZ_INTERVAL": "0",
        "PLAYREC_RECCOBEATS_INTERVAL": "0",
    }


def build_routes(directory: Path, signed_urls: SignedUrls) -> list[web.AbstractRouteDef]:
    """Return the routes of the mock APIs, and of the files in `directory`."""

    async def list_dumps(request: web.Request) -> web.Response:
        names = sorted(path.name for path in (directory / "incremental").iterdir())
        links = [f'<a href="{name}/">{name[:47]}..&gt;</a>' for name in names]
        return web.Response(text="\n".join(links), content_type="text/html")

    async def redirect_to_storage(request: web.Request) -> web.Response:
        if not (directory / request.match_info["name"]).is_file():
            raise web.HTTPNotFound
        return signed_urls.build_redirect(request.match_info["name"])

    return [
        web.get("/records/1/files/{name}", redirect_to_storage),
        web.get("/files/incremental/", list_dumps),
        web.static("/files", directory),
        web.post("/1/metadata/recording/", _handle_recordings),
        web.post("/labs/spotify-id-from-mbid/json", _handle_spotify_ids),
        web.get("/v1/audio-features", _handle_features),
    ]


def build_storage_routes(directory: Path, signed_urls: SignedUrls) -> list[web.AbstractRouteDef]:
    """Serve the files in `directory` at `signed_urls`. A request without a range breaks halfway."""

    async def send_file(request: web.Request) -> web.StreamResponse:
        signed_urls.verify(request)
        path = directory / request.match_info["name"]
        if request.http_range.start:
            return web.FileResponse(path)
        status = path.stat()
        response = web.StreamResponse()
        # The ETag that FileResponse gives the same file.
        response.etag = f"{status.st_mtime_ns:x}-{status.st_size:x}"
        response.content_length = status.st_size
        await response.prepare(request)
        with path.open("rb") as file:
            await response.write(file.read(status.st_size // 2))
        await reset_connection(request)
        return response

    return [web.get("/storage/{name}", send_file)]


def _require_contact(request: web.Request) -> None:
    if not _USER_AGENT_WITH_CONTACT.fullmatch(request.headers.get("User-Agent", "")):
        raise web.HTTPForbidden


async def _handle_recordings(request: web.Request) -> web.Response:
    _require_contact(request)
    mbids = (await request.json())["recording_mbids"]
    try:
        songs = {mbid: parse_song_number(str(uuid.UUID(mbid))) for mbid in mbids}
    except ValueError:
        raise web.HTTPBadRequest from None
    if not 0 < len(mbids) <= 1000:
        raise web.HTTPBadRequest
    while len(mbids) > MAX_ANSWERED_BATCH_SIZE and request.transport:
        await asyncio.sleep(0.05)
    return web.json_response(
        {mbid: _build_recording(song) for mbid, song in songs.items() if song % 29 != 28}
    )


def _build_recording(song: int) -> dict[str, object]:
    """Return the metadata of `song`. Most have only artist tags, and some a compilation's year."""
    artist = {"artist_mbid": str(uuid.UUID(int=song // SONGS_PER_ARTIST))}
    genre = {"tag": get_genre(song), "count": 9, "genre_mbid": _GENRE_MBID}
    noise_tags = [
        {"tag": "seen live", "count": 12},
        {"tag": "polka", "count": 1, "genre_mbid": _GENRE_MBID},
    ]
    recording = {"length": 150_000 + song % 97 * 1000, "first_release_date": f"{get_year(song)}-05"}
    return {
        "recording": recording | ({"isrcs": [f"ZZ{song:010d}"]} if song % 4 != 3 else {}),
        "release": {"year": 2026 if song % 7 == 0 else get_year(song)},
        "artist": {"artists": [artist]},
        "tag": {
            "recording": [genre] if song % 3 == 0 else [],
            "release_group": [],
            "artist": [tag | artist for tag in [genre, *noise_tags]],
        },
    }


async def _handle_spotify_ids(request: web.Request) -> web.Response:
    _require_contact(request)
    songs = {
        item["recording_mbid"]: parse_song_number(item["recording_mbid"])
        for item in await request.json()
    }
    return web.json_response(
        [
            {
                "recording_mbid": mbid,
                "spotify_track_ids": [get_spotify_id(song)] if song % 5 != 4 else None,
            }
            for mbid, song in songs.items()
        ]
    )


async def _handle_features(request: web.Request) -> web.Response:
    ids = request.query["ids"].split(",")
    if len(ids) > 40:
        raise web.HTTPBadRequest
    songs = [int(key[2:]) if key.startswith("ZZ") else parse_song_number(key) for key in ids]
    content = [
        {"href": f"https://open.spotify.com/track/{get_spotify_id(song)}", "isrc": f"ZZ{song:010d}"}
        | get_features(song)
        for song in songs
        if song % 3 != 2
    ]
    return web.json_response({"content": content})
