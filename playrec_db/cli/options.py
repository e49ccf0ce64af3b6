"""Options that several commands share, and their parsers."""

import re
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperOption

from playrec_db.errors import PlayrecError

DEFAULT_DB = Path("playrec.duckdb")


class LazyHelpCommand(TyperCommand):
    """Fills {methods}, {moods} and {features} in help texts, importing them only on `--help`."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        """Substitute the placeholders, then write the help of `ctx` to `formatter`."""
        from playrec_db.catalog import FEATURES, METHODS, NAMED_MOODS

        for parameter in self.params:
            if isinstance(parameter, TyperArgument | TyperOption) and parameter.help:
                parameter.help = parameter.help.format(
                    methods=", ".join(METHODS),
                    moods=", ".join(NAMED_MOODS),
                    features=", ".join(FEATURES),
                )
        super().format_help(ctx, formatter)


class RowFormat(StrEnum):
    """The values of `--format` for tabular output."""

    TABLE = "table"
    JSON = "json"
    CSV = "csv"


class ListFormat(StrEnum):
    """The values of `--format` for a list of tracks."""

    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    URIS = "uris"
    M3U = "m3u"


Db = Annotated[Path, typer.Option("--db", envvar="PLAYREC_DB", help="The catalog file.")]
RowFormatOption = Annotated[RowFormat, typer.Option("--format", help="How to print the rows.")]
ListFormatOption = Annotated[ListFormat, typer.Option("--format", help="How to print the list.")]
Method = Annotated[str, typer.Option("--method", help="{methods}, or a .sql file.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Change a setting; a wrong name lists them."),
]
MappingPairs = Annotated[
    list[str] | None,
    typer.Option(
        "--map", metavar="FIELD=COLUMN", help="Give a file's column a field, by its name or number."
    ),
]


def convert_method(argument: str) -> str | Path:
    """Return the `argument` of --method as a method's name, or as the Path of a SQL file."""
    return Path(argument) if argument.endswith(".sql") else argument


def parse_settings(assignments: list[str] | None) -> dict[str, float]:
    """Return the value of each setting in `assignments`, the values of `--set`."""
    settings = {}
    for assignment in assignments or ():
        match = re.fullmatch(r"\s*([\w-]+)\s*=\s*(\d+(?:\.\d*)?|\.\d+)\s*", assignment)
        if not match:
            raise PlayrecError(f"--set takes NAME=NUMBER, got {assignment!r}.")
        settings[match[1].lower().replace("-", "_")] = float(match[2])
    return settings


def parse_mapping(pairs: Iterable[str] | None) -> dict[str, str]:
    """Return the column of each field in `pairs`, the values of `--map`."""
    mapping = {}
    for pair in pairs or []:
        field, _, column = pair.partition("=")
        if not column.strip():
            raise PlayrecError(
                f"--map takes FIELD=COLUMN, such as title=Lied or title=2, not {pair!r}."
            )
        mapping[field.strip().lower()] = column
    return mapping
