"""A model-labelled lexicon of genres and scenes, read from the TSV files of this directory."""

import csv
import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Genre:
    name: str
    # The name of the broader genre, if any.
    parent: str | None
    aliases: tuple[str, ...]
    # Typical artists, by name.
    artists: tuple[str, ...]


@cache
def get_genres() -> tuple[Genre, ...]:
    """Return every genre of the lexicon."""
    return tuple(
        Genre(row["name"], row["parent"] or None, _split(row["aliases"]), _split(row["artists"]))
        for path in sorted(Path(__file__).parent.glob("*.tsv"))
        for row in csv.DictReader(
            path.read_text("utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE, restval=""
        )
    )


def find_genre(text: str) -> Genre | None:
    """Return the genre that has `text` as its name or an alias, compared by `build_key`."""
    return _index_genres().get(build_key(text))


def build_key(text: str) -> str:
    """Return `text` without case, accents, spaces and punctuation, and with "&" as "and"."""
    decomposed = unicodedata.normalize("NFKD", text.casefold().replace("&", "and"))
    return "".join(filter(str.isalnum, decomposed))


@cache
def _index_genres() -> dict[str, Genre]:
    aliases = {build_key(alias): genre for genre in get_genres() for alias in genre.aliases}
    return aliases | {build_key(genre.name): genre for genre in get_genres()}


def _split(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, cell.split(";"))))
