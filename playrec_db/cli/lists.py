"""The commands that query the catalog: recommend, mood, similar, blend, path, search, profile."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from playrec_db.cli import options
from playrec_db.cli.list_options import ListOptions, add_list_options
from playrec_db.cli.output import print_list, print_rows, print_status
from playrec_db.errors import PlayrecError
from playrec_db.types import Playlist, list_remarks

if TYPE_CHECKING:
    from playrec_db.catalog import Catalog, Options

Seeds = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[SEED]...", help="A song, an artist, a wish, a link or a playlist file."
    ),
]


@add_list_options()
def recommend(
    seeds: Seeds = None,
    *,
    title: Annotated[str | None, typer.Option(help="The playlist's title; enough alone.")] = None,
    method: options.Method = "best",
    list_options: ListOptions,
    each: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Answer every playlist in this file.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="With --each: a .parquet or .csv file.")
    ] = None,
    mapping_pairs: options.MappingPairs = None,
    assignments: options.Assignments = None,
) -> None:
    """Recommend songs for some songs, a playlist or a title.

    Example: playrec recommend "Britney Spears - Toxic" --title "throwback party" -n 20
    """
    if bool(each) != bool(output) or (each and (seeds or title)):
        raise PlayrecError("Use --each with -o, and without seeds: --each FILE -o lists.csv.")
    if each and list_options.save:
        raise PlayrecError("--save makes one playlist: leave out --each.")
    mapping = options.parse_mapping(mapping_pairs)
    catalog_options = list_options.build_catalog_options()
    catalog_options["method"] = options.convert_method(method)
    catalog_options["settings"] = options.parse_settings(assignments)

    with list_options.open_catalog() as catalog:
        if each and output:
            _write_each_list(catalog, each, mapping, catalog_options, output)
            return
        answer = catalog.recommend(_read_seeds(seeds, mapping), title=title, **catalog_options)
    print_list(answer, list_options.output_format)
    list_options.save_playlist(answer, title or "")


class MoodCommand(options.LazyHelpCommand):
    """Parses `-energy` as a mood word, and not as the short options -e, -n, -e and so on."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Parse `args`, after escaping the hyphen of each negated mood word."""
        options_with_value = {
            name
            for parameter in self.params
            if not getattr(parameter, "is_flag", False)
            for name in parameter.opts
            if name.startswith("-")
        }
        # parse_mood treats U+2212 as a hyphen, and the option parser does not.
        escaped_args = [
            argument
            if previous in options_with_value
            else re.sub(r"^-(?=[^\W\d]{2})", "−", argument)
            for previous, argument in zip(["", *args], args, strict=False)
        ]
        return super().parse_args(ctx, escaped_args)


@add_list_options()
def mood(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="WORD...",
            help="Moods ({moods}) or features ({features}). A - before a word lowers it.",
        ),
    ] = None,
    *,
    method: Annotated[
        str, typer.Option(help="best for well-known songs, or minmax for variety.")
    ] = "best",
    like: Annotated[
        list[str] | None,
        typer.Option(metavar="SEED", help="Choose among songs that go with this song or playlist."),
    ] = None,
    list_options: ListOptions,
) -> None:
    """List songs for a mood.

    Example: playrec mood danceability -acousticness -n 20
    """
    catalog_options = list_options.build_catalog_options()
    catalog_options["method"] = options.convert_method(method)
    with list_options.open_catalog() as catalog:
        answer = catalog.mood(words or (), like=_convert_seeds(like), **catalog_options)
    print_list(answer, list_options.output_format)
    list_options.save_playlist(answer, " ".join(words or ()))


@add_list_options()
def similar(
    song: Annotated[list[str], typer.Argument(help="A song's name, link or Spotify URI.")],
    list_options: ListOptions,
) -> None:
    """List the songs that go with one song.

    Example: playrec similar "Toto - Africa"
    """
    catalog_options = list_options.build_catalog_options()
    with list_options.open_catalog() as catalog:
        answer = catalog.similar(_convert_seeds([" ".join(song)]), **catalog_options)
    print_list(answer, list_options.output_format)
    list_options.save_playlist(answer)


@add_list_options()
def blend(
    sides: Annotated[
        list[str], typer.Argument(metavar="SIDE...", help="A link, a file, or songs and words.")
    ],
    list_options: ListOptions,
) -> None:
    """Make one list that is fair to each of several playlists or tastes.

    Example: playrec blend mine.csv "Miles Davis"
    """
    catalog_options = list_options.build_catalog_options()
    with list_options.open_catalog() as catalog:
        answer = catalog.blend(*_convert_seeds(sides), **catalog_options)
    print_list(answer, list_options.output_format)
    print_status(f"The sides are {answer.likeness:.0%} alike.")
    list_options.save_playlist(answer)


@add_list_options(omit={"n", "per_artist", "adventure", "genre", "years", "feature"})
def path(
    start: Annotated[str, typer.Argument(help="The first song.")],
    end: Annotated[str, typer.Argument(help="The last song.")],
    *,
    n: Annotated[int, typer.Option("-n", help="How many songs, both ends included.")] = 10,
    list_options: ListOptions,
) -> None:
    """Walk from one song to another in even steps.

    Example: playrec path "Toto - Africa" "Britney Spears - Toxic"
    """
    among = list_options.among
    ends = _convert_seeds([start, end])
    with list_options.open_catalog() as catalog:
        answer = catalog.path(
            *ends, n=n, exclude=list_options.exclude, clean=list_options.clean, among=among
        )
    print_list(answer, list_options.output_format)
    list_options.save_playlist(answer)


def search(
    words: Annotated[list[str], typer.Argument(help="Words of the artist and title.")],
    n: Annotated[int, typer.Option("-n", min=1, max=300, help="How many songs.")] = 10,
    output_format: options.ListFormatOption = options.ListFormat.TABLE,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Find songs in the catalog, the most played first.

    Example: playrec search fleetwood dreams
    """
    from playrec_db.catalog import Catalog

    text = " ".join(words)
    with Catalog(db) as catalog:
        answer = catalog.search(text, n)
    if not answer.tracks:
        raise PlayrecError(f"No song in the catalog has all the words of {text!r}: try fewer.")
    print_list(answer, output_format)


def profile(
    seeds: Seeds = None,
    output_format: options.RowFormatOption = options.RowFormat.TABLE,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Describe a playlist: its type, its top artists, and its sound beside the catalog's.

    Example: playrec profile "Toto - Africa" "Fleetwood Mac - Dreams"
    """
    from playrec_db.catalog import Catalog

    with Catalog(db, private_playlists=True) as catalog:
        result = catalog.profile(_convert_seeds(seeds))
    rows: list[tuple[str, str | None, float | None, float | None]] = [
        ("type", result.playlist_type, None, None),
        *(("artist", name, count, None) for name, count in result.top_artists),
        *(
            ("feature", feature, round(mean, 3), round(result.catalog_features[feature], 3))
            for feature, mean in result.features.items()
        ),
    ]
    print_rows(("kind", "name", "playlist", "catalog"), rows, output_format)
    for note in (f"{result.seeds}.", *list_remarks(result)):
        print_status(note)
    if not result.features:
        print_status("None of these songs has audio features: `playrec enrich` can add them.")


def _convert_seeds(arguments: list[str] | None) -> list[str | Path]:
    """Return `arguments` as seeds for the library, in which only a Path names a file."""
    from playrec_db.catalog import convert_file_arguments

    return convert_file_arguments(arguments or ())


def _read_seeds(
    arguments: list[str] | None, mapping: dict[str, str]
) -> list[str | Path | Playlist]:
    """Return `arguments` as seeds, in which each file is read now if `mapping` has columns."""
    seeds = _convert_seeds(arguments)
    if not mapping:
        return [*seeds]
    if not any(isinstance(seed, Path) for seed in seeds):
        raise PlayrecError("--map names columns of a file: give one as a seed, or leave --map out.")
    from playrec_db.sources.files import read_merged_playlist

    return [
        read_merged_playlist(seed, mapping) if isinstance(seed, Path) else seed for seed in seeds
    ]


def _write_each_list(
    catalog: "Catalog",
    input_path: Path,
    mapping: dict[str, str],
    catalog_options: "Options",
    output_path: Path,
) -> None:
    """Write a list for each playlist in `input_path` to `output_path`."""
    from playrec_db.cli.files import track_progress, write_atomically
    from playrec_db.export.bulk import write_lists
    from playrec_db.sources.files import read_playlists

    playlists = list(read_playlists(input_path, mapping))
    answers = catalog.recommend_each(playlists, **catalog_options)
    with write_atomically(output_path, input_paths=[input_path, catalog.file]) as temporary_path:
        write_lists(temporary_path, playlists, track_progress(answers, len(playlists)))
    print_status(f"Wrote lists for {len(playlists):,} playlists to {output_path}.")
