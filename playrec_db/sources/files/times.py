"""Parses the date and time formats of exporters and spreadsheets into naive UTC datetimes."""

import re
from datetime import UTC, datetime, timedelta

MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
UNIX_EPOCH = datetime(1970, 1, 1)
# An earlier time is a placeholder: Last.fm dates imported plays to 1970.
MIN_PLAY_TIME, MAX_PLAY_TIME = datetime(1990, 1, 1), datetime(2100, 1, 1)
# Seconds, then perhaps the digits of milliseconds or microseconds.
_UNIX = re.compile(r"(\d{9,10})(?:\.\d{1,9})?|(\d{10})(?:\d{3}){1,3}(?:\.0)?")
# A spreadsheet's serial date, in days, which a cell shows when it loses its format.
_SERIAL = re.compile(r"[1-4]\d{4}(?:[.,]\d{1,12})?")
_SERIAL_EPOCH, _SECONDS_PER_DAY = datetime(1899, 12, 30), 86_400
_CLOCK = r"(\d\d?):([0-5]\d)(?::([0-5]\d))?(?:\.\d{1,9})?\s?([ap]m)?"
_DATE_TEXT = re.compile(
    r"(?:[a-z]{3,9}, )?(\d{1,4}|[a-z]{3,9})([-./ ])(\d\d?|[a-z]{3,9})[-./, ] ?(\d{1,4})"
    rf"(?:(?:, | at |[ t]){_CLOCK})?"
)
# What follows the time of day: an offset, or a zone's abbreviation, which is ambiguous and ignored.
_ZONE = re.compile(r"(?<=[\dm]) ?(?:(?:gmt|utc)? ?([+-])(\d\d?):?(\d\d)?|[a-z]{1,3}t)$")
_MAX_SONG_DURATION = timedelta(minutes=10)


def parse_datetime(cell: str, day_first: bool | None = None) -> datetime | None:
    """Parse `cell`; return None if it is invalid, or is like 01/02/2024 and `day_first` is None."""
    if match := _UNIX.fullmatch(cell):
        return UNIX_EPOCH + timedelta(seconds=int(match[1] or match[2]))
    if _SERIAL.fullmatch(cell):
        days = float(cell.replace(",", "."))
        return _SERIAL_EPOCH + timedelta(seconds=round(days * _SECONDS_PER_DAY))
    cell = cell.removesuffix(" UTC").removesuffix(" GMT")
    try:
        try:
            value = datetime.fromisoformat(cell)
        except ValueError:
            return _parse_zoned(cell.lower(), day_first)
        return value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
    except (ValueError, OverflowError):
        return None


def _parse_zoned(text: str, day_first: bool | None) -> datetime | None:
    """Parse `text`, which may end in a time zone, into UTC."""
    if ":" not in text or not (zone := _ZONE.search(text)):
        return _parse_date_text(text, day_first)
    offset = timedelta(hours=int(zone[2] or 0), minutes=int(zone[3] or 0))
    local_time = _parse_date_text(text[: zone.start()], day_first)
    return local_time and (local_time + offset if zone[1] == "-" else local_time - offset)


def _parse_date_text(text: str, day_first: bool | None) -> datetime | None:
    if not (match := _DATE_TEXT.fullmatch(text)):
        return None
    first, separator, second, third, hour, minute, seconds, meridiem = match.groups()
    if day_first is None and first.isdigit() and second.isdigit():
        day_first = True if int(first) > 12 else False if int(second) > 12 else None
    if len(first) == 4 and first.isdigit():
        year, month, day = first, second, third
    elif first.isalpha() or (second.isdigit() and separator != "." and day_first is False):
        month, day, year = first, second, third
    elif second.isalpha() or separator == "." or day_first:
        day, month, year = first, second, third
    else:
        return None
    return datetime(
        int(year) + (2000 if len(year) == 2 else 0),
        int(month) if month.isdigit() else MONTHS.index(month[:3]) + 1,
        int(day),
        int(hour) % 12 + 12 * (meridiem == "pm") if meridiem else int(hour or 0),
        int(minute or 0),
        int(seconds or 0),
    )


def parse_play_time(cell: str) -> datetime | None:
    """Parse `cell` as a plausible play time, in either order of day and month."""
    value = parse_datetime(cell, True) or parse_datetime(cell, False)
    return value if value and MIN_PLAY_TIME <= value < MAX_PLAY_TIME else None


def parse_play_timestamp(cell: str) -> datetime | None:
    """Parse `cell` as a play time that has a time of day: a bare date suggests a release."""
    value = parse_play_time(cell)
    return value if value and (value.hour or value.minute or value.second) else None


def match_time_of_day(cell: str) -> re.Match[str] | None:
    """Match `cell` as a time of day, with groups for the hour, minute, second and meridiem."""
    match = re.fullmatch(_CLOCK, cell.lower())
    return match if match and int(match[1]) < 24 else None


def match_unambiguous_time(cell: str) -> re.Match[str] | None:
    """Match `cell` as a time of day too large for a song's duration: 14:55, but not 4:55."""
    if (match := match_time_of_day(cell)) and not match[4]:
        length = timedelta(minutes=int(match[1]) * (60 if match[3] else 1))
        return match if length >= _MAX_SONG_DURATION else None
    return match
