"""References to tracks and playlists, before they are matched against a catalog."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

_TRACK_ID = re.compile(r"spotify(?::|\.com/(?:[\w-]+/)*)track[:/]([0-9A-Za-z]{22})\b")


@dataclass(frozen=True, slots=True)
class TrackRef:
    """The known attributes of a track. Any of them may be missing."""

    uri: str | None = None
    title: str | None = None
    # The lead artist first. A cell such as "Tyler, The Creator, Kali Uchis" may stay one string:
    # only the catalog can determine which commas separate artists.
    artists: tuple[str, ...] = ()
    isrc: str | None = None
    features: Mapping[str, float] = field(default_factory=dict, hash=False)
    # MusicBrainz's id of the recording.
    mbid: str | None = None

    @classmethod
    def parse(cls, text: str) -> "TrackRef":
        """Parse `text` as a track's URI or link, `Artist - Title`, or a bare title."""
        if match := _TRACK_ID.search(text):
            return cls(uri=f"spotify:track:{match[1]}")
        *artist, title = map(str.strip, re.split(r"\s[-–—]\s", text.strip(), maxsplit=1))
        return cls(title=title, artists=tuple(artist))

    def __str__(self) -> str:
        display_name = " - ".join(filter(None, [", ".join(self.artists), self.title]))
        return display_name or self.uri or self.isrc or self.mbid or ""


@dataclass(frozen=True, slots=True)
class Playlist:
    """The seeds of a request: ordered tracks, a title, or both."""

    tracks: tuple[TrackRef, ...] = ()
    title: str | None = None
    # Messages for the user, such as "2 episodes were skipped".
    notes: tuple[str, ...] = ()
