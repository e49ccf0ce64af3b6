"""Converts and validates the arguments of the Python API.

NumPy, Arrow and pandas values are accepted wherever the equivalent built-in values are.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias, TypedDict, TypeVar

import msgspec

from playrec_db.constraints import FeatureRange, merge_ranges
from playrec_db.errors import NotUnderstoodError, PlayrecError
from playrec_db.methods.base import Method
from playrec_db.methods.registry import MethodLike, load_method
from playrec_db.query.parse import Seeds, has_file_extension, parse_request, parse_years
from playrec_db.query.ranges import parse_range
from playrec_db.types import Constraints, Listener, Playlist, Request, RequestKind, Track, TrackRef

Builtin = TypeVar("Builtin")
# Matched strictly: a Path, a table, or songs whose text is `Artist - Title` or a URI.
Songs: TypeAlias = Playlist | str | os.PathLike[str] | Iterable[str | Track | TrackRef]

_TABLE_NAME = "Your table"
_TYPE_NAMES = {int: "a whole number", float: "a number", bool: "True or False", str: "text"}


class Options(TypedDict, total=False):
    """The keywords of every call that returns a list. docs/python.md describes each."""

    n: int | str | None
    method: MethodLike
    settings: Mapping[str, float] | None
    per_artist: int
    adventure: float
    exclude: str | Iterable[str] | None
    clean: bool
    genre: str | None
    years: int | str | tuple[int, int] | None
    mood: str | Iterable[str] | None
    features: Mapping[str, tuple[float | None, float | None]] | str | Iterable[str] | None
    among: Songs | None
    listener: Listener | None


def build_request(
    kind: RequestKind, seeds: Seeds, options: Options, title: str | None = None
) -> Request:
    """Validate `seeds`, `options` and `title`, and parse them into a request of `kind`."""
    for name in sorted(options.keys() - Options.__optional_keys__):
        names = ", ".join(Options.__annotations__)
        raise PlayrecError(f"There is no option '{name}': choose from {names}.")
    values: dict[str, Any] = {
        name: _to_builtin(value) for name, value in options.items() if value is not None
    }
    years = values.get("years", "")
    years_text = "-".join(map(str, years)) if isinstance(years, tuple | list) else str(years)
    mood_text = " ".join(convert_texts("mood", values.get("mood", ())))
    constraints = Constraints(
        per_artist=convert_value(
            "per_artist", values.get("per_artist", Constraints.per_artist), int
        ),
        adventure=convert_value("adventure", values.get("adventure", 0), float),
        exclude_artists=convert_texts("exclude", values.get("exclude", ())),
        clean=convert_value("clean", values.get("clean", False), bool),
        genre=convert_value("genre", values.get("genre", ""), str) or None,
        years=parse_years(years_text) if years_text else None,
        mood=tuple(mood_text.replace(",", " ").split()),
        features=convert_features(values.get("features", ())),
    )
    return parse_request(
        kind,
        convert_seeds(seeds),
        title=None if title is None else convert_value("title", title, str),
        n=values.get("n"),
        method=convert_method(values["method"]) if "method" in values else None,
        settings=convert_value("settings", values.get("settings", {}), dict),
        constraints=constraints,
        among=_convert_among(values["among"]) if "among" in values else None,
    )


def convert_features(features: object) -> tuple[FeatureRange, ...]:
    """Return the ranges of `features`: bounds by feature name, or texts such as `energy>0.8`."""
    if isinstance(features, Mapping):
        return tuple(_convert_range(name, bounds) for name, bounds in features.items())
    ranges = [*map(parse_range, convert_texts("features", features))]
    return merge_ranges(ranges, drops_conflicts=False)


def _convert_range(name: object, bounds: object) -> FeatureRange:
    feature = convert_value("A key of features", name, str)
    match _to_builtin(bounds):
        case [_, _] as pair:
            minimum, maximum = (
                None if bound is None else convert_value(f"A bound of {feature}", bound, float)
                for bound in pair
            )
            return FeatureRange(feature, minimum, maximum)
    raise PlayrecError(
        f"The range of {feature} must be (minimum, maximum), with None for an open end, "
        f"got {bounds!r:.60}."
    )


def convert_method(method: MethodLike) -> str | Method:
    """Return `method` as a registered name or a Method. Only a path object names a SQL file."""
    if not isinstance(method, str):
        return load_method(method)
    if method.endswith(".sql"):
        raise PlayrecError(f"There is no method '{method}': pass a SQL file as a pathlib.Path.")
    return method


def convert_listener(listener: Listener | None) -> Listener:
    """Return `listener` with its songs as tuples of TrackRef, and its blocks as a tuple."""
    if not isinstance(listener := listener or Listener(), Listener):
        raise PlayrecError(f"listener must be a playrec_db.Listener, got {listener!r:.60}.")
    return replace(
        listener,
        likes=convert_playlist(listener.likes).tracks,
        dislikes=convert_playlist(listener.dislikes).tracks,
        heard=convert_playlist(listener.heard).tracks,
        blocks=convert_texts("blocks", listener.blocks),
    )


def convert_seeds(seeds: Any) -> Seeds:
    """Return `seeds` with each table read into a playlist, and each column made a list."""
    if _is_table(seeds):
        return convert_playlist(seeds)
    if isinstance(seeds, Mapping):
        raise PlayrecError("A seed must be text, a path or a track: put records in a DataFrame.")
    converted: Seeds = _to_builtin(seeds)
    if isinstance(converted, Iterable) and not isinstance(converted, str | bytes):
        return [convert_seeds(seed) for seed in converted]
    _reject_file_name(converted)
    return converted


def convert_playlist(songs: Any) -> Playlist:
    """Return `songs`, which is any of the type Songs, as one playlist."""
    if isinstance(songs, Playlist):
        return songs
    if _is_file_or_table(songs):
        from playrec_db.sources.files import read_merged_playlist

        with _open_as_file(songs) as path:
            return _drop_placeholder_title(read_merged_playlist(path))
    _reject_file_name(songs)
    return Playlist(tuple(map(_convert_track, _to_iterable(songs))))


def _convert_among(songs: Any) -> tuple[TrackRef, ...]:
    """Return the tracks of `songs`. A list of names is parsed once, since a library recurs."""
    if isinstance(songs, list | tuple) and all(type(song) is str for song in songs):
        return _parse_names(tuple(songs))
    return convert_playlist(songs).tracks


@lru_cache(maxsize=4)
def _parse_names(names: tuple[str, ...]) -> tuple[TrackRef, ...]:
    return convert_playlist(names).tracks


def convert_playlists(playlists: Any) -> Iterable[Playlist]:
    """Return the playlists of `playlists`: a Path, a table, or an iterable of Songs."""
    if isinstance(playlists, str):
        raise PlayrecError(
            f"playlists must be a pathlib.Path, a table or a list, got the str {playlists!r:.60}: "
            "pass a file or directory as a Path."
        )
    if not _is_file_or_table(playlists):
        return map(convert_playlist, _to_iterable(playlists))
    from playrec_db.sources.files import read_playlists

    with _open_as_file(playlists) as path:
        return [*map(_drop_placeholder_title, read_playlists(path))]


def convert_texts(name: str, texts: object) -> tuple[str, ...]:
    """Return the argument `name`, which is a string or several, as a tuple."""
    return tuple(convert_value(name, text, str) for text in _to_iterable(texts))


def convert_value(name: str, value: object, expected_type: type[Builtin]) -> Builtin:
    """Convert `value`, given for the parameter `name`, to `expected_type`."""
    try:
        return msgspec.convert(_to_builtin(value), expected_type, strict=False)
    except msgspec.ValidationError:
        type_name = _TYPE_NAMES.get(expected_type, f"a {expected_type.__name__}")
        raise PlayrecError(f"{name} must be {type_name}, got {value!r:.60}.") from None


def _reject_file_name(seed: object) -> None:
    """Raise if `seed` is a file name in a str, whose words would yield an unrelated list."""
    if isinstance(seed, str) and has_file_extension(seed) and " - " not in seed:
        raise NotUnderstoodError(
            f"The str {seed!r:.60} is not opened as a file: pass a file as a pathlib.Path, "
            "or a song as Artist - Title."
        )


def _convert_track(song: object) -> TrackRef:
    match song:
        case TrackRef():
            return song
        case Track():
            return song.reference
        case _:
            return TrackRef.parse(convert_value("A song", song, str))


def _to_builtin(value: Any) -> Any:
    """Convert `value` if it is a NumPy, Arrow or pandas scalar or array."""
    for conversion in ("tolist", "to_pylist", "as_py"):
        if hasattr(value, conversion) and not _is_table(value):
            return getattr(value, conversion)()
    return value


def _to_iterable(value: object) -> Iterable[object]:
    items = _to_builtin(value)
    return items if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def _is_table(value: object) -> bool:
    return hasattr(value, "columns") and hasattr(value, "__arrow_c_stream__")


def _is_file_or_table(value: object) -> bool:
    return isinstance(value, os.PathLike) or _is_table(value)


def _drop_placeholder_title(playlist: Playlist) -> Playlist:
    """Remove the title that `playlist` took from a table's temporary file."""
    return replace(playlist, title=None) if playlist.title == _TABLE_NAME else playlist


@contextmanager
def _open_as_file(source: Any) -> Iterator[Path]:
    """Yield the path `source`, or write the table `source` to a temporary file for the readers."""
    if not _is_table(source):
        yield Path(source)
        return
    from tempfile import TemporaryDirectory

    import pyarrow.parquet

    with TemporaryDirectory() as directory:
        path = Path(directory, f"{_TABLE_NAME}.parquet")
        try:
            pyarrow.parquet.write_table(pyarrow.table(source), path)
            yield path
        except pyarrow.ArrowException as error:
            raise PlayrecError(f"Give each column of the table one type: {error.args[0]}") from None
        except PlayrecError as error:
            raise PlayrecError(str(error).replace(str(path), _TABLE_NAME)) from None
