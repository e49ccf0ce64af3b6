"""The songs and collections that the fake services serve."""

import hashlib
import uuid
from dataclasses import dataclass, field

EPISODE = "episode"
UNAVAILABLE = None


def build_spotify_id(name):
    """Return a deterministic 22-character id for `name`."""
    return hashlib.sha256(name.encode()).hexdigest()[:22]


@dataclass
class Song:
    artist: str
    title: str
    id: str = ""
    guests: tuple[str, ...] = ()
    isrc: str | None = None
    local: bool = False

    def __post_init__(self):
        self.id = self.id or build_spotify_id(f"{self.artist} - {self.title}")

    @property
    def artists(self):
        return (self.artist, *self.guests)

    @property
    def uri(self):
        return f"spotify:track:{self.id}"

    @property
    def mbid(self):
        return str(uuid.uuid5(uuid.NAMESPACE_URL, self.uri))

    @property
    def link(self):
        return f"https://open.spotify.com/track/{self.id}"


@dataclass
class Collection:
    """A playlist, an album or the top tracks of an artist."""

    name: str
    rows: list = field(default_factory=list)
    public: bool | None = True
    description: str = ""
    owner: str = "someone"


def build_songs(count):
    """Return `count` distinct Songs, by up to seven artists."""
    return [Song(f"Artist {number % 7}", f"Song {number}") for number in range(count)]
