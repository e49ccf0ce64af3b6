"""Converts typed records into rows of text, so that every format shares the CSV code path."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from playrec_db.sources.files.layout import Row
from playrec_db.sources.files.limits import MAX_COLUMNS

Record = Mapping[str, Any]

# The keys under which an object holds its own text. `uts` and `#text` are Last.fm's.
_NAME_KEYS = ("name", "uts", "#text", "title", "alias", "text", "Name")


def format_cell(value: Any) -> str:
    """Return `value` as a cell's text: a list as its literal, an object as its name, None as ""."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():  # A workbook's song called 1979.
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list):
        return repr([format_cell(item) for item in value])
    if isinstance(value, dict):
        name = next(filter(None, map(value.get, _NAME_KEYS)), None)
        return format_cell(name or _get_primary(value.get("aliases")))
    return str(value)


def _get_primary(aliases: Any) -> Any:
    """Return the item of the list `aliases` that is marked primary, else its first."""
    if not (isinstance(aliases, list) and aliases):
        return None
    objects = (alias for alias in aliases if isinstance(alias, dict))
    return next(
        (alias for alias in objects if alias.get("is_primary") or alias.get("primary")), aliases[0]
    )


def tabulate_records(iter_records: Callable[[], Iterable[tuple[int, Record]]]) -> Iterator[Row]:
    """Yield a header and the rows of `iter_records`, which is called twice to collect all keys."""
    header = list({key: None for _, record in iter_records() for key in record})[: MAX_COLUMNS + 1]
    yield 0, header
    for row_number, record in iter_records():
        yield row_number, [format_cell(record.get(key)) for key in header]
