"""The options of every command that returns a list, including `--save`."""

import inspect
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from playrec_db.cli.options import DEFAULT_DB, Db, ListFormat, ListFormatOption
from playrec_db.cli.output import print_status
from playrec_db.errors import PlayrecError

if TYPE_CHECKING:
    from playrec_db.catalog import Catalog, Options
    from playrec_db.sources.services import Destination
    from playrec_db.types import Answer, TrackRef

Command = Callable[..., None]

_CONSTRAINTS_PANEL = "What the list may hold"
_SAVE_PANEL = "Saving"
_MAX_MISSING_SHOWN = 5


@dataclass(frozen=True)
class ListOptions:
    """The shared options. Each field is a Typer declaration, which `add_list_options` applies."""

    n: Annotated[
        str | None,
        typer.Option(
            "-n", help="How many tracks, or a share of the seeds: 50%.", show_default="10"
        ),
    ] = None
    per_artist: Annotated[
        int, typer.Option(help="The most songs by one artist.", rich_help_panel=_CONSTRAINTS_PANEL)
    ] = 2
    adventure: Annotated[
        float,
        typer.Option(
            help="From -1, familiar, to 1, adventurous.", rich_help_panel=_CONSTRAINTS_PANEL
        ),
    ] = 0
    exclude: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ARTIST", help="Leave out this artist.", rich_help_panel=_CONSTRAINTS_PANEL
        ),
    ] = None
    clean: Annotated[
        bool, typer.Option("--clean", help="No explicit songs.", rich_help_panel=_CONSTRAINTS_PANEL)
    ] = False
    genre: Annotated[
        str | None, typer.Option(help="Only this genre.", rich_help_panel=_CONSTRAINTS_PANEL)
    ] = None
    years: Annotated[
        str | None,
        typer.Option(
            help="Only these years: 1999, 1990-1995, 80s.", rich_help_panel=_CONSTRAINTS_PANEL
        ),
    ] = None
    feature: Annotated[
        list[str] | None,
        typer.Option(
            metavar="RANGE",
            help="Only this range: tempo=165-175, 'energy>0.8', 'duration<3:00'. Repeatable.",
            rich_help_panel=_CONSTRAINTS_PANEL,
        ),
    ] = None
    save: Annotated[
        str | None,
        typer.Option(
            metavar="SERVICE",
            help="Also make the list a private playlist on spotify, listenbrainz or subsonic.",
            rich_help_panel=_SAVE_PANEL,
        ),
    ] = None
    save_as: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The saved playlist's name.", rich_help_panel=_SAVE_PANEL
        ),
    ] = None
    public: Annotated[
        bool, typer.Option("--public", help="Let others see it.", rich_help_panel=_SAVE_PANEL)
    ] = False
    output_format: ListFormatOption = ListFormat.TABLE
    db: Db = DEFAULT_DB

    def open_catalog(self) -> "Catalog":
        """Open the catalog `db`, where a link may read the operator's private playlists."""
        from playrec_db.catalog import Catalog

        return Catalog(self.db, private_playlists=True)

    def build_catalog_options(self) -> "Options":
        """Return the keywords for a `Catalog` method.

        Call this before `open_catalog`, so that a misconfigured `save` service fails early.
        """
        return {
            "n": self.n,
            "per_artist": self.per_artist,
            "adventure": self.adventure,
            "exclude": self.exclude,
            "clean": self.clean,
            "genre": self.genre,
            "years": self.years,
            "features": self.feature,
            "among": self.among,
        }

    @property
    def among(self) -> "Sequence[TrackRef] | None":
        """The only tracks that the `save` service can store, or None if it takes any."""
        return self._destination.among if self._destination else None

    def save_playlist(self, answer: "Answer", subject: str = "") -> None:
        """Save `answer` to the `save` service, if any. The default name is built from `subject`."""
        if not self._destination:
            return
        name = self.save_as or f"playrec: {subject or answer.understood}"
        saved = self._destination.save(answer.tracks, name, self.public)
        songs = "1 song" if saved.count == 1 else f"{saved.count:,} songs"
        location = f"{saved.service}: {saved.url}" if saved.url else f"{saved.service}."
        print_status(f'Saved {songs} as "{saved.title}" on {location}')
        if saved.missing:
            names = list(map(str, saved.missing))
            omitted_count = len(names) - _MAX_MISSING_SHOWN
            suffix = f"; and {omitted_count:,} more" if omitted_count > 0 else ""
            print_status(f"Not found there: {'; '.join(names[:_MAX_MISSING_SHOWN])}{suffix}.")

    @cached_property
    def _destination(self) -> "Destination | None":
        if self.save is not None:
            from playrec_db.sources.services import Destination

            return Destination(self.save)
        if self.save_as or self.public:
            raise PlayrecError("--save-as and --public require a service. Add --save SERVICE.")
        return None


def add_list_options(omit: Collection[str] = ()) -> Callable[[Command], Command]:
    """Return a decorator that expands a command's `list_options` parameter into Typer options.

    The fields of `ListOptions` that are named in `omit` are left out. In `--help`, `-n` takes the
    position of `list_options`, and the other fields follow the command's own options.
    """
    shared = {
        name: parameter
        for name, parameter in inspect.signature(ListOptions).parameters.items()
        if name not in omit
    }

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run_command(**arguments: Any) -> None:
            list_options = ListOptions(**{name: arguments.pop(name) for name in shared})
            command(**arguments, list_options=list_options)

        parameters: dict[str, inspect.Parameter] = {}
        for name, parameter in inspect.signature(command).parameters.items():
            if name != "list_options":
                parameters[name] = parameter
            elif "n" in shared:
                parameters["n"] = shared["n"]
        parameters |= shared
        # Typer reads both the signature and the annotations.
        run_command.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters.values()]
        )
        run_command.__annotations__ = {
            name: parameter.annotation for name, parameter in parameters.items()
        }
        return run_command

    return decorate
