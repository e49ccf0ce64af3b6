"""The starter library: real songs, grouped into scenes."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, NamedTuple


class Song(NamedTuple):
    """A song's artist and title."""

    artist: str
    title: str


class AudioFeatures(NamedTuple):
    """A scene's mean audio features."""

    danceability: float
    energy: float
    valence: float
    acousticness: float
    instrumentalness: float
    speechiness: float
    tempo: float


@dataclass(frozen=True)
class Scene:
    """A cluster of songs that share playlists."""

    genre: str
    # The titles of this scene's playlists.
    titles: list[str]
    # The neighbouring scenes, whose songs its playlists also include.
    near: list[str]
    audio: AudioFeatures
    # In descending order of popularity.
    songs: list[Song]


@dataclass(frozen=True)
class Library:
    """The contents of library.toml."""

    scenes: dict[str, Scene]
    # The names of the scenes in each multi-scene playlist, by its title.
    occasions: dict[str, list[str]]


def read_library() -> Library:
    """Parse the packaged library.toml."""
    data = tomllib.loads(files(__package__).joinpath("library.toml").read_text(encoding="utf-8"))
    scenes = {name: _parse_scene(fields) for name, fields in data["scenes"].items()}
    return Library(scenes, data["occasions"])


def _parse_scene(fields: dict[str, Any]) -> Scene:
    lines = (line.split(" - ", maxsplit=1) for line in fields["songs"].splitlines())
    songs = [Song(artist, title) for artist, titles in lines for title in titles.split(" | ")]
    return Scene(
        fields["genre"], fields["titles"], fields["near"], AudioFeatures(*fields["audio"]), songs
    )
