"""The types that interfaces exchange with the catalog: a `Request` in, an `Answer` out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, overload
from urllib.parse import quote

import msgspec

from playrec_db.constraints import MAX_YEAR as MAX_YEAR
from playrec_db.constraints import MIN_YEAR as MIN_YEAR
from playrec_db.constraints import Constraints as Constraints
from playrec_db.constraints import FeatureRange as FeatureRange
from playrec_db.errors import PlayrecError
from playrec_db.sources.references import Playlist as Playlist
from playrec_db.sources.references import TrackRef as TrackRef

if TYPE_CHECKING:
    import pandas
    import pyarrow

    from playrec_db.methods.base import Method
    from playrec_db.sources.services import Link

# The bounds of a Context: its subjects, the seeds of each, and the songs that it remembers.
MAX_CONTEXT_SUBJECTS = 8
MAX_CONTEXT_SEEDS = 500
MAX_CONTEXT_SONGS = 1000

_MAX_UNMATCHED_SHOWN = 5
_JSON_TRACK_FIELDS = (
    *("uri", "title", "artist", "score", "reason", "track_id", "isrc", "mbid"),
    *("album", "duration_ms", "url", "among_index"),
)
_SUBJECT_LIMIT = msgspec.Meta(max_length=MAX_CONTEXT_SUBJECTS)
_SEED_LIMIT = msgspec.Meta(max_length=MAX_CONTEXT_SEEDS)
_SONG_LIMIT = msgspec.Meta(max_length=MAX_CONTEXT_SONGS)


class RequestKind(StrEnum):
    RECOMMEND = "recommend"
    MOOD = "mood"
    SIMILAR = "similar"
    BLEND = "blend"
    PATH = "path"


@dataclass(frozen=True, slots=True)
class SeedInput:
    """Unresolved seeds that belong together: a whole request, a blend's side or a path's end."""

    # Typed lines. Only the catalog can tell whether one names a song, an artist or a theme.
    phrases: tuple[str, ...] = ()
    # Tracks that are matched strictly, and a title.
    playlist: Playlist = field(default_factory=Playlist)
    # Not read yet. query/fetch.py moves their tracks into `playlist`.
    links: "tuple[Link, ...]" = ()
    paths: tuple[Path, ...] = ()


@dataclass(frozen=True, slots=True)
class Request:
    """A request as every interface submits it. Nothing in it has been looked up yet."""

    kind: RequestKind
    inputs: tuple[SeedInput, ...]
    # A number of tracks, or a share of the seeds such as "50%". With None, the text may give one.
    n: int | str | None = None
    # None selects the default for the kind.
    method: "str | Method | None" = None
    settings: Mapping[str, float] = field(default_factory=dict)
    constraints: Constraints = field(default_factory=Constraints)
    # The only songs that may be listed, such as a music server's library.
    among: Sequence[TrackRef] | None = None
    # Set in a follow-up, whose `inputs` are this context's subjects.
    context: "Context | None" = None


@dataclass(frozen=True, slots=True)
class Listener:
    """The user's preferences. Songs and artists are names, which survive a catalog's reload."""

    # Songs near these are boosted. They are the seeds of a request that has none.
    likes: tuple[TrackRef, ...] = ()
    # These are excluded, and their artists are demoted.
    dislikes: tuple[TrackRef, ...] = ()
    # Artists to exclude. A name that the catalog lacks is ignored.
    blocks: tuple[str, ...] = ()
    # Songs already shown or played, which are excluded.
    heard: tuple[TrackRef, ...] = ()
    # The random seed of a mood's shuffle, such as a member's id and the date.
    shuffle: str | None = None


@dataclass(frozen=True, slots=True)
class Track:
    uri: str | None
    # A track that is known only by its URI has that for a title, and no artist.
    title: str
    artist: str
    song_key: str
    score: float
    reason: str
    track_id: int | None = None
    mbid: str | None = None
    isrc: str | None = None
    # The index of this song in the request's `among`, if that was given.
    among_index: int | None = None
    album: str | None = None
    duration_ms: int | None = None

    @property
    def url(self) -> str:
        """The track's Spotify URL or, if it has no `uri`, the URL of a search for it."""
        if self.uri:
            return f"https://open.spotify.com/track/{self.uri.rpartition(':')[2]}"
        return f"https://open.spotify.com/search/{quote(f'{self.artist} {self.title}', safe='')}"

    @property
    def reference(self) -> TrackRef:
        return TrackRef(self.uri, self.title, (self.artist,), self.isrc, mbid=self.mbid)

    def __str__(self) -> str:
        return f"{self.artist} - {self.title}" if self.artist else self.title

    def __repr__(self) -> str:
        return f"<Track {self}: {self.reason}>"


@dataclass(frozen=True, slots=True)
class Subject:
    """The seeds of one message of a conversation, or of one side of a blend."""

    phrases: Annotated[tuple[str, ...], _SEED_LIMIT] = ()
    tracks: Annotated[tuple[TrackRef, ...], _SEED_LIMIT] = ()
    title: str | None = None
    # URLs, which are read again for each list.
    links: Annotated[tuple[str, ...], _SEED_LIMIT] = ()
    kind: RequestKind = RequestKind.RECOMMEND
    # Its share of the list, relative to the other subjects.
    share: Annotated[float, msgspec.Meta(gt=0, le=1)] = 1.0
    # The display text of `tracks`, if they are songs of an earlier list.
    label: str | None = None
    # Whether the artists in `phrases` get most of the share for their own songs...
    lists_artists: bool = False
    # ...or all of it.
    is_exclusive: bool = False

    @property
    def is_empty(self) -> bool:
        """Whether there are no seeds, so that the listener's likes are used."""
        return not (self.phrases or self.tracks or self.title or self.links)


@dataclass(frozen=True, slots=True)
class Context:
    """A request as it stands after its follow-ups, by name, so that it survives a training."""

    # Newest first.
    subjects: Annotated[
        tuple[Subject, ...], msgspec.Meta(min_length=1, max_length=MAX_CONTEXT_SUBJECTS)
    ]
    # These override the conditions in the subjects' text.
    constraints: Constraints = field(default_factory=Constraints)
    # Text that is added to every subject, such as "for the gym".
    qualifier: Annotated[str, msgspec.Meta(max_length=10_000)] = ""
    avoided_themes: Annotated[tuple[str, ...], _SUBJECT_LIMIT] = ()
    dislikes: Annotated[tuple[TrackRef, ...], _SEED_LIMIT] = ()
    n: int | str | None = None
    # The length of the next list alone, as in "another 5".
    next_n: int | None = None
    method: str | None = None
    settings: dict[str, float] = field(default_factory=dict, hash=False)
    # Whether the request had `among`, which is too large to keep.
    requires_among: bool = False
    # Messages about the latest follow-up, such as a condition that could not be applied.
    notes: tuple[str, ...] = ()
    # The latest songs of the conversation, which no later list repeats.
    shown: Annotated[tuple[TrackRef, ...], _SONG_LIMIT] = ()
    # The latest list, which `#3` refers to, and the index at which its last page starts.
    tracks: Annotated[tuple[Track, ...], _SONG_LIMIT] = ()
    page_start: Annotated[int, msgspec.Meta(ge=0)] = 0

    def to_dict(self) -> dict[str, Any]:
        """Return the context as values that `json.dumps` accepts."""
        values: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return values

    @classmethod
    def from_dict(cls, values: object) -> Self:
        """Validate and convert `values`, which `to_dict` returned."""
        try:
            return msgspec.convert(values, cls)
        except msgspec.ValidationError as error:
            raise PlayrecError(
                f"previous must be an Answer, its context or that context's to_dict(): {error}."
            ) from None


@dataclass(frozen=True, slots=True)
class SeedCounts:
    """The number of seeds by match type."""

    given: int = 0
    by_id: int = 0
    by_name: int = 0
    by_artist: int = 0
    unknown: int = 0

    def __str__(self) -> str:
        counts = {"by id": self.by_id, "by name": self.by_name, "by artist only": self.by_artist}
        detail = ", ".join(f"{count} {label}" for label, count in counts.items() if count)
        summary = f"Recognised {self.given - self.unknown} of {self.given} seeds"
        return f"{summary} ({detail})" if detail else summary


@dataclass(frozen=True, slots=True)
class Answer:
    """A sequence of recommended tracks, with diagnostics. A notebook shows it as a table."""

    tracks: tuple[Track, ...]
    seeds: SeedCounts = SeedCounts()
    # One line that states how the request was interpreted.
    understood: str = ""
    # The seeds that matched nothing.
    unmatched: tuple[str, ...] = ()
    # Other interpretations of an ambiguous request, each as text that can be submitted.
    alternatives: tuple[str, ...] = ()
    # Messages to show beside the list, such as why it is short.
    notes: tuple[str, ...] = ()
    # The similarity of a blend's sides, from 0 to 1.
    likeness: float | None = None
    # What a follow-up needs of this answer.
    context: Context | None = field(default=None, compare=False)

    def __iter__(self) -> Iterator[Track]:
        return iter(self.tracks)

    def __len__(self) -> int:
        return len(self.tracks)

    @overload
    def __getitem__(self, index: int) -> Track: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Track, ...]: ...
    def __getitem__(self, index: int | slice) -> Track | tuple[Track, ...]:
        return self.tracks[index]

    def to_dict(self) -> dict[str, Any]:
        """Return the answer as the JSON of the command line and of HTTP."""
        return {
            "tracks": [
                {"rank": rank} | {name: getattr(track, name) for name in _JSON_TRACK_FIELDS}
                for rank, track in enumerate(self.tracks, 1)
            ],
            "seeds": asdict(self.seeds),
            "understood": self.understood,
            "unmatched": [*self.unmatched],
            "alternatives": [*self.alternatives],
            "notes": [*self.notes],
            "likeness": self.likeness,
            "context": self.context and self.context.to_dict(),
        }

    def to_arrow(self) -> "pyarrow.Table":
        """Return the tracks as an Arrow table, with their ranks."""
        import pyarrow as pa

        text, integer = pa.string(), pa.int32()
        types = {"track_id": integer, "uri": text, "title": text, "artist": text}
        columns = {
            name: pa.array([getattr(track, name) for track in self.tracks], column_type)
            for name, column_type in (types | {"score": pa.float64(), "reason": text}).items()
        }
        return pa.table({"rank": pa.array(range(1, len(self.tracks) + 1), integer)} | columns)

    def to_pandas(self) -> "pandas.DataFrame":
        """Return the tracks as a DataFrame, with their ranks."""
        try:
            return self.to_arrow().to_pandas()
        except ImportError:
            raise PlayrecError("to_pandas needs pandas: run `pip install pandas`.") from None

    def __repr__(self) -> str:
        lines = [f"{rank:>3}  {track}  ({track.reason})" for rank, track in enumerate(self, 1)]
        return "\n".join(
            filter(None, [self.understood, *(lines or ["No songs."]), *list_remarks(self)])
        )

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><td>{rank}</td><td><a href="{escape(track.url)}">{escape(track.title)}</a></td>'
            f"<td>{escape(track.artist)}</td><td>{escape(track.reason)}</td></tr>"
            for rank, track in enumerate(self.tracks, 1)
        )
        return (
            f"<table><caption>{escape(self.understood)}</caption>"
            f"<tr><th>#</th><th>Title</th><th>Artist</th><th>Why</th></tr>{rows}</table>"
            + "".join(f"<p>{escape(remark)}</p>" for remark in list_remarks(self))
        )


@dataclass(frozen=True, slots=True)
class Artist:
    name: str
    # The similarity to the requested artist, at most 1.
    similarity: float
    top_track: Track


@dataclass(frozen=True, slots=True)
class Profile:
    """A playlist's type, top artists and mean audio features."""

    seeds: SeedCounts
    # Such as "acoustic, calm, moody"; None if no seed has audio features.
    playlist_type: str | None
    # Each artist's name and number of seeds.
    top_artists: tuple[tuple[str, int], ...]
    # Means from 0 to 1, under the same keys in both. Empty if no seed has audio features.
    features: dict[str, float]
    catalog_features: dict[str, float]
    understood: str = ""
    unmatched: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        artists = ", ".join(f"{name} ({count})" for name, count in self.top_artists)
        lines = [self.understood, f"Type: {self.playlist_type or 'unknown'}", f"Artists: {artists}"]
        lines += (
            f"{name:<17}{mean:.2f}  (catalog {self.catalog_features[name]:.2f})"
            for name, mean in self.features.items()
        )
        return "\n".join([*lines, *list_remarks(self)])


@dataclass(frozen=True, slots=True)
class Ranking:
    """Track ids in descending order of score, for the challenge and for evaluation."""

    track_ids: list[int]
    # The number of ids, at the end, that came from the popularity fallback.
    filled: int
    uris: list[str | None]


@dataclass(frozen=True, slots=True)
class MetadataCoverage:
    """The catalog's song counts, and the metadata that constraints can use."""

    song_count: int
    clean_song_count: int
    has_genres: bool
    has_years: bool


def list_remarks(result: Answer | Profile) -> list[str]:
    """Return the lines to print below `result`: its unmatched seeds, then its notes."""
    if not result.unmatched:
        return [*result.notes]
    ellipsis = ", ..." if len(result.unmatched) > _MAX_UNMATCHED_SHOWN else ""
    names = ", ".join(result.unmatched[:_MAX_UNMATCHED_SHOWN])
    return [f"Not in the catalog: {names}{ellipsis}", *result.notes]
