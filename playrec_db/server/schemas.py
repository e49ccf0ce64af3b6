"""The JSON of the routes under /api. The library validates values; these bound types and sizes."""

import re
from typing import Annotated, Any, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from playrec_db.catalog import MAX_BLEND_SIDES, Options, Seeds
from playrec_db.errors import PlayrecError
from playrec_db.types import Listener, TrackRef

MAX_NAME_LENGTH = 500
MAX_TEXT_LENGTH = 100_000
MAX_NAME_COUNT = 200
MAX_SONG_COUNT = 10_000

_LISTENER_FIELDS = {"likes", "dislikes", "heard", "blocks", "shuffle"}
# The library's errors name no argument, so each option is recognised by its messages.
_ERROR_PATTERNS = {
    "n": re.compile("^n "),
    "per_artist": re.compile("^per_artist "),
    "adventure": re.compile("^adventure "),
    "years": re.compile("^years |song's year:"),
    "genre": re.compile("song's genre:"),
    "exclude": re.compile("no artist called|^Give an artist's name"),
    "mood": re.compile("^The mood |Name a mood "),
    "features": re.compile(r"^(A|The) range |^There is no feature |^\w+ must be from |that range"),
    "settings": re.compile(r" has no setting |^\w+ must be a (whole )?number from "),
    "method": re.compile("^There is no method |^MinMax |choose best or minmax"),
    "previous": re.compile("^previous |^The previous list |^There is no method "),
    "like": re.compile("^Nothing in the catalog matches"),
}

Name = Annotated[str, Field(max_length=MAX_NAME_LENGTH)]
Names = Name | Annotated[list[Name], Field(max_length=MAX_NAME_COUNT)]
Text = Annotated[str, Field(max_length=MAX_TEXT_LENGTH)]
Int32 = Annotated[int, Field(ge=-(2**31), lt=2**31)]
Bounds = Annotated[list[float | None], Field(min_length=2, max_length=2)]


class Song(BaseModel):
    """A song by id or by name, such as a track of an earlier answer. Other fields are ignored."""

    uri: Name | None = None
    title: Name | None = None
    artist: Name | None = None
    isrc: Name | None = None
    mbid: Name | None = None

    def to_reference(self) -> TrackRef:
        artists = (self.artist,) if self.artist else ()
        return TrackRef(self.uri, self.title, artists, self.isrc, mbid=self.mbid)


SongList = Annotated[list[Name | Song], Field(max_length=MAX_SONG_COUNT)]
SeedValue: TypeAlias = Text | Song | Annotated[list[Text | Song], Field(max_length=MAX_SONG_COUNT)]


class _StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class ListRequest(_StrictModel):
    """The options of every route that returns a list. A null is the same as no value."""

    n: Int32 | Name | None = Field(None, description='1 to 1,000, or a share such as "50%".')
    method: Name | None = Field(None, description="The name of a method, such as item-knn.")
    settings: dict[Name, float] | None = Field(None, description="The method's settings.")
    per_artist: Int32 | None = Field(None, description="The maximum of songs by one artist.")
    adventure: float | None = Field(None, description="From -1, familiar, to 1, adventurous.")
    exclude: Names | None = Field(None, description="Artists to leave out.")
    clean: bool | None = Field(None, description="List only songs that are not explicit.")
    genre: Name | None = Field(None, description="List only songs of this genre.")
    years: Int32 | Name | Annotated[list[Int32], Field(min_length=2, max_length=2)] | None = Field(
        None, description='1999, "80s" or [1990, 1995].'
    )
    mood: Names | None = Field(None, description='A mood on top of the seeds: "chill -tempo".')
    features: Names | dict[Name, Bounds] | None = Field(
        None, description='Ranges: {"tempo": [165, 175], "energy": [0.8, null]} or "energy>0.8".'
    )
    among: SongList | None = Field(None, description="The only songs that may be listed.")
    heard: SongList | None = Field(None, description="Songs already played, which are left out.")
    likes: SongList | None = Field(None, description="Songs near these are boosted.")
    dislikes: SongList | None = Field(None, description="Left out, and their artists demoted.")
    blocks: Names | None = Field(None, description="Like exclude, but unknown names are ignored.")
    shuffle: Name | None = Field(None, description="The random seed of a mood's list.")

    def to_options(self) -> Options:
        """Return the keywords for the facade."""
        values: Any = {
            name: _convert_songs(value)
            for name, value in self
            if name in ListRequest.model_fields and value is not None
        }
        listener = Listener(**{name: values.pop(name) for name in _LISTENER_FIELDS & {*values}})
        options: Options = values | {"listener": listener}
        return options

    def find_invalid_field(self, error: PlayrecError) -> str | None:
        """Return the field that the library's `error` is about, or None for the seeds."""
        for name, pattern in _ERROR_PATTERNS.items():
            if getattr(self, name, None) is not None and pattern.search(str(error)):
                return name
        return None


class RecommendRequest(ListRequest):
    model_config = ConfigDict(json_schema_extra={"examples": [{"seeds": "africa by toto", "n": 5}]})

    seeds: SeedValue | None = Field(None, description="Free text, songs, links, or a follow-up.")
    title: Name | None = Field(None, description="The title of the playlist to continue.")
    previous: dict[str, Any] | None = Field(None, description="An earlier answer's context.")


class MoodRequest(ListRequest):
    model_config = ConfigDict(json_schema_extra={"examples": [{"words": "party -tempo"}]})

    words: Names = Field(description="Moods and features. A minus lowers a feature.")
    like: SeedValue | None = Field(None, description="Seeds that the songs should go with.")


class SimilarRequest(ListRequest):
    model_config = ConfigDict(json_schema_extra={"examples": [{"song": "Toto - Africa"}]})

    song: Name | Song = Field(description="One song: its name, its link or a track.")


class BlendRequest(ListRequest):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"playlists": [["Toto", "Queen"], "Miles Davis"]}]}
    )

    playlists: list[SeedValue] = Field(
        min_length=2, max_length=MAX_BLEND_SIDES, description="The seeds of each side."
    )


class PathRequest(ListRequest):
    model_config = ConfigDict(json_schema_extra={"examples": [{"ends": ["Africa", "Toxic"]}]})

    ends: list[Name | Song] = Field(
        min_length=2, max_length=2, description="The first song and the last."
    )


class TrackBody(_StrictModel):
    rank: int
    uri: str | None
    title: str
    artist: str
    score: float
    reason: str
    track_id: int | None
    isrc: str | None
    mbid: str | None
    album: str | None
    duration_ms: int | None
    url: str
    among_index: int | None = Field(description="The song's index in the request's among.")


class AnswerBody(_StrictModel):
    """A list of tracks, as `playrec recommend --format json` prints it."""

    tracks: list[TrackBody]
    seeds: dict[str, int] = Field(description="The number of seeds by match type.")
    understood: str = Field(description="How the request was interpreted.")
    unmatched: list[str] = Field(description="The seeds that matched nothing.")
    alternatives: list[str] = Field(description="Other interpretations, as request text.")
    notes: list[str] = Field(description="Messages to show beside the list.")
    likeness: float | None = Field(description="The similarity of a blend's sides, from 0 to 1.")
    context: dict[str, Any] | None = Field(description="Send this as previous, for a follow-up.")


class ArtistBody(_StrictModel):
    name: str
    similarity: float
    top_track: TrackBody


class ArtistsBody(_StrictModel):
    artists: list[ArtistBody]


def convert_seeds(seeds: object) -> Seeds:
    """Return `seeds` with each Song as a TrackRef. No JSON value becomes a path."""
    converted: Seeds = () if seeds is None else _convert_songs(seeds)
    return converted


def _convert_songs(value: object) -> Any:
    if isinstance(value, list):
        return [*map(_convert_songs, value)]
    return value.to_reference() if isinstance(value, Song) else value
