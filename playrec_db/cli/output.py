"""Terminal output: results go to stdout, and status messages to stderr."""

import json
import re
import sys
from collections.abc import Iterable, Sequence

from playrec_db.cli.options import ListFormat, RowFormat
from playrec_db.export import playlists as export
from playrec_db.types import Answer, list_remarks

# Names are untrusted input, and a terminal would execute a control sequence in one.
_CONTROL_CHARACTER = re.compile(r"(?!\r\n)[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_PIPE_WIDTH = 10_000


def replace_control_characters(text: object) -> str:
    """Return `text` as a string, with U+FFFD in place of each control character."""
    # Deleting a character could move a formula's `=` to the start of a CSV cell.
    return _CONTROL_CHARACTER.sub("\N{REPLACEMENT CHARACTER}", str(text))


def print_status(message: object) -> None:
    """Write `message` and a newline to stderr."""
    sys.stderr.write(f"{replace_control_characters(message)}\n")


def print_result(text: object = "", end: str = "\n") -> None:
    """Write `text` and `end` to stdout, and flush so that they precede later status messages."""
    sys.stdout.write(replace_control_characters(text) + end)
    sys.stdout.flush()


def print_rows(
    columns: Sequence[str], rows: Iterable[Sequence[object]], output_format: RowFormat
) -> None:
    """Print `rows` under the header `columns`, in `output_format`."""
    if output_format is RowFormat.JSON:
        print_json([dict(zip(columns, row, strict=True)) for row in rows])
    elif output_format is RowFormat.CSV:
        print_result(export.format_csv_rows([columns, *rows]), end="")
    else:
        _print_table(columns, list(rows))


def print_list(answer: Answer, output_format: ListFormat) -> None:
    """Print the tracks of `answer` in `output_format`, and its diagnostics to stderr."""
    if output_format is ListFormat.JSON:
        print_json(answer.to_dict())
    elif output_format is ListFormat.CSV:
        print_result(export.format_csv(answer.tracks), end="")
    elif output_format is ListFormat.M3U:
        print_result(export.format_m3u(answer.tracks), end="")
    elif output_format is ListFormat.URIS:
        print_result("".join(f"{track.uri or track.url}\n" for track in answer.tracks), end="")
    else:
        table_rows = [
            (rank, one.title, one.artist, one.reason) for rank, one in enumerate(answer, 1)
        ]
        _print_table(("#", "Title", "Artist", "Why"), table_rows)
    if answer.understood:
        print_status(f"Understood: {answer.understood}")
    if answer.alternatives:
        print_status(f"Or did you mean {' or '.join(f'“{text}”' for text in answer.alternatives)}?")
    if answer.seeds.given:
        print_status(f"{answer.seeds}.")
    for note in list_remarks(answer):
        print_status(note)


def print_json(value: object) -> None:
    """Print `value` as indented JSON, with control characters escaped."""
    import msgspec

    # msgspec encodes dates and decimals in their standard form, and NaN as null.
    json_value = json.loads(
        msgspec.json.Encoder(enc_hook=str, decimal_format="number").encode(value)
    )
    text = json.dumps(json_value, ensure_ascii=False, indent=1)
    print_result(_CONTROL_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def _print_table(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, column in enumerate(columns):
        is_number = all(isinstance(row[index], int | float | None) for row in rows)
        heading = Text(replace_control_characters(column))
        table.add_column(heading, justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(_format_cell(value)) for value in row))
    console = Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH)
    with console.capture() as capture:
        console.print(table)
    # Written directly, to keep the escape sequences that style the header.
    sys.stdout.writelines(f"{line.rstrip()}\n" for line in capture.get().splitlines())
    sys.stdout.flush()


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        value = round(value, 4) if abs(value) >= 0.001 else float(f"{value:.3g}")
    return "" if value is None else replace_control_characters(value)
