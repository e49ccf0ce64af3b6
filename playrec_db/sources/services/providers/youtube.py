"""YouTube and YouTube Music. A video needs no key, and a playlist needs one."""

import re

import msgspec
from yarl import URL

from playrec_db.sources.http.client import (
    HttpClient,
    HttpResponse,
    RetryAfter,
    ServiceError,
    Session,
)
from playrec_db.sources.references import Playlist, TrackRef
from playrec_db.sources.services.notes import build_skip_notes, build_truncation_notes
from playrec_db.sources.services.protocol import (
    CommonSettings,
    Link,
    LinksSongs,
    Probe,
    Reads,
    Song,
    build_search_query,
    normalize_name,
)

PAGE_SIZE = 50
MAX_TITLE_LENGTH = 200
# The topic channels of songs whose artist has no channel.
PLACEHOLDER_ARTISTS = ("Release", "Various Artists")
# The quota resets at midnight Pacific Time, and each earlier attempt costs a request.
QUOTA_DELAY_SECONDS = 3600
RATE_LIMIT_DELAY_SECONDS = 2
API_KEY_ADVICE = "the operator can set PLAYREC_YOUTUBE_API_KEY"
# The video in Google's own examples, and the uploads of its channel.
PROBE_VIDEO = "M7lc1UVf-VE"
PROBE_PLAYLIST = "UU_x5XG1OV2P6uZZ5FSM9Ttw"

_VIDEO_PATH = re.compile(r"(?:/(?:shorts|embed|live|watch|v))?/(?!videoseries)([\w-]{11})_*", re.A)
_VIDEO_QUERY = re.compile(r"(?:^|&)v=([\w-]{11})_*(?:[&?]|$)", re.A)
_PLAYLIST = re.compile(r"(?:(?:^|&)list=|^/browse/VL)([\w-]{2,64})", re.A)

_PROMOTION = (
    r"official|oficial|officiel|video|vídeo|audio|lyrics?|letra|visuali[sz]er|m/?v|h[dq]|4k"
)
_BRACKET_CONTENT = r"[^()\[\]【】]{0,40}"
_BRACKETED = re.compile(
    rf"[(\[【]{_BRACKET_CONTENT}\b(?:{_PROMOTION})\b{_BRACKET_CONTENT}[)\]】]", re.I
)
_TRAILING = re.compile(
    r" (?:\||//) .*"
    r"|\b(?:official (?:\w+ )?(?:video|audio|m/?v)|(?:music|lyric) video|m/?v|lyrics)$",
    re.I,
)
_DASH = re.compile(r" (?:[-–—_]|--) ")
_FEATURED_ARTISTS = re.compile(r" (?:ft\.?|feat\.?|featuring) ([^()\[\]]{1,100})$", re.I)
# Such as the Korean name in "BTS (방탄소년단)".
_ALIAS_SUFFIX = re.compile(r"(?<=\S) ?\([^()]*\)$")
_INNER_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_QUOTED = re.compile(r"(.{1,60}?)(?: [\"“'‘]|[「『])(.{1,100})[\"”'’」』]")
_CHANNEL_SUFFIX = re.compile(r"(?:vevo|official)$", re.I)


class Settings(CommonSettings):
    youtube_api_key: str = ""
    youtube_api_url: str = "https://youtube.googleapis.com/youtube/v3"
    youtube_oembed_url: str = "https://www.youtube.com/oembed"


class _Embed(msgspec.Struct):
    title: str
    author_name: str = ""


class _Snippet(msgspec.Struct, rename="camel"):
    title: str = ""
    channel_title: str = ""
    # In a playlist. A deleted or private video has none.
    video_owner_channel_title: str | None = None


class _Item(msgspec.Struct):
    snippet: _Snippet


class _PageInfo(msgspec.Struct, rename="camel"):
    total_results: int = 0


class _Page(msgspec.Struct, rename="camel"):
    items: list[_Item] = []
    next_page_token: str | None = None
    page_info: _PageInfo = msgspec.field(default_factory=_PageInfo)


class _ApiClient(HttpClient):
    def parse_retry_after(self, response: HttpResponse) -> RetryAfter | None:
        if response.status == 403 and b"quotaExceeded" in response.body:
            return RetryAfter(QUOTA_DELAY_SECONDS, "The operator's YouTube quota is used up")
        if response.status == 403 and b"ratelimitexceeded" in response.body.lower():
            return RetryAfter(RATE_LIMIT_DELAY_SECONDS, "YouTube is limiting requests")
        return super().parse_retry_after(response)

    def get_error(self, response: HttpResponse) -> ServiceError | None:
        if response.status in (400, 403) and re.search(
            rb"API.[Kk][Ee][Yy]|NotConfigured", response.body
        ):
            return ServiceError("YouTube does not accept the key in PLAYREC_YOUTUBE_API_KEY")
        return (
            self.build_not_found_error() if response.status == 403 else super().get_error(response)
        )


class YouTube(Reads, LinksSongs):
    """Reads YouTube links, and builds YouTube Music search URLs."""

    name = "YouTube"
    settings = Settings
    domains = ("youtube.com", "youtu.be", "youtube-nocookie.com")
    kinds = ("track", "playlist")

    def __init__(self, session: Session, settings: Settings) -> None:
        self._oembed = HttpClient(session, self.name, settings.youtube_oembed_url)
        self._api = _ApiClient(session, self.name, settings.youtube_api_url)
        self._settings = settings

    @staticmethod
    def parse_url(host: str, path: str, query: str) -> tuple[str, str] | None:
        """Parse `host`, `path` and `query`. A video id takes precedence over a playlist id."""
        has_id_in_path = host == "youtu.be" or path.count("/") == 2
        if video := _VIDEO_QUERY.search(query) or (has_id_in_path and _VIDEO_PATH.fullmatch(path)):
            return "track", video[1]
        playlist = _PLAYLIST.search(query) or _PLAYLIST.match(path)
        return ("playlist", playlist[1]) if playlist else None

    @staticmethod
    def build_song_url(song: Song) -> str:
        return f"https://music.youtube.com/search?q={build_search_query(song)}"

    @classmethod
    def get_player_name(cls) -> str:
        return "YouTube Music"

    def get_probes(self) -> list[Probe]:
        return [
            Probe("YouTube videos", "They need no key.", lambda: self._fetch_video(PROBE_VIDEO)),
            Probe(
                "YouTube playlists",
                "The key reads public and unlisted playlists.",
                lambda: self._fetch_page("playlistItems", playlistId=PROBE_PLAYLIST),
                None if self._settings.youtube_api_key else "Set PLAYREC_YOUTUBE_API_KEY",
            ),
        ]

    async def read(self, link: Link, allow_private: bool) -> Playlist:
        if link.kind == "track":
            return Playlist((await self._fetch_video(link.id),))
        max_tracks = self._settings.link_max_tracks
        page = await self._fetch_page("playlistItems", playlistId=link.id)
        rows = [item.snippet for item in page.items]
        # A mix, whose id begins with RD, never ends. RDCLAK marks a finite editorial playlist.
        is_mix = link.id.startswith("RD") and not link.id.startswith("RDCLAK")
        while page.next_page_token and page.items and len(rows) < max_tracks and not is_mix:
            page = await self._fetch_page(
                "playlistItems", playlistId=link.id, pageToken=page.next_page_token
            )
            rows += [item.snippet for item in page.items]
        rows = rows[:max_tracks]
        tracks = tuple(
            parse_video_title(row.title, row.video_owner_channel_title)
            for row in rows
            if row.video_owner_channel_title
        )
        notes = build_skip_notes(["unavailable video"] * (len(rows) - len(tracks)))
        notes += build_truncation_notes(
            len(rows), page.page_info.total_results if len(rows) == max_tracks else 0
        )
        metadata = await self._fetch_page("playlists", id=link.id)
        return Playlist(tracks, next((item.snippet.title for item in metadata.items), None), notes)

    async def _fetch_video(self, video_id: str) -> TrackRef:
        query = {"format": "json", "url": f"https://www.youtube.com/watch?v={video_id}"}
        response = await self._oembed.fetch(URL(self._settings.youtube_oembed_url) % query)
        # The video is private, or its owner disabled embedding.
        if response.status in (401, 403):
            for item in (await self._fetch_page("videos", id=video_id)).items:
                return parse_video_title(item.snippet.title, item.snippet.channel_title)
            raise self._api.build_not_found_error()
        if error := self._oembed.get_error(response):
            raise error
        embed = self._oembed.decode_json(response.body, _Embed)
        return parse_video_title(embed.title, embed.author_name)

    async def _fetch_page(self, resource: str, **query: str) -> _Page:
        if not (key := self._settings.youtube_api_key):
            raise ServiceError(
                f"YouTube shows that only to those who have a key ({API_KEY_ADVICE})"
            )
        query |= {"part": "snippet", "key": key}
        if "id" not in query:
            query["maxResults"] = str(PAGE_SIZE)
        return await self._api.fetch_json(
            URL(self._settings.youtube_api_url) / resource % query, _Page
        )


def parse_video_title(title: str, channel: str) -> TrackRef:
    """Infer the artist and song title from a video's `title` and `channel`."""
    # Topic channels are generated from the label's metadata.
    if channel.endswith(" - Topic"):
        artist = channel.removesuffix(" - Topic")
        return TrackRef(title=title, artists=() if artist in PLACEHOLDER_ARTISTS else (artist,))
    cleaned_title = " ".join(_BRACKETED.sub(" ", title[:MAX_TITLE_LENGTH]).split())
    cleaned_title = _TRAILING.sub("", cleaned_title).strip(" -–—") or title
    channel_artist = _CHANNEL_SUFFIX.sub("", channel).strip()
    if channel.endswith("VEVO"):
        channel_artist = _INNER_CAPITAL.sub(" ", channel_artist)
    if len(parts := _DASH.split(cleaned_title, maxsplit=1)) == 2:
        artist, song = (
            parts[::-1] if normalize_name(parts[1]) == normalize_name(channel_artist) else parts
        )
    elif quoted := _QUOTED.fullmatch(cleaned_title):
        artist, song = quoted.groups()
    else:
        artist, song = channel_artist, cleaned_title.removeprefix(f"{channel_artist}: ")
    song = _FEATURED_ARTISTS.sub(r" (feat. \1)", song.strip('"“”‘’') if song[:1] in '"“‘' else song)
    artist = _ALIAS_SUFFIX.sub("", artist).strip()
    return TrackRef(title=song, artists=(artist,) if artist else ())
