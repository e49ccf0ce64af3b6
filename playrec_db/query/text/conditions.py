"""Finds the numeric and temporal conditions in a text, such as `under 3 minutes` or `trending`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from playrec_db.constraints import MAX_YEAR, MIN_YEAR, Constraints, FeatureRange
from playrec_db.errors import PlayrecError
from playrec_db.query.dates import get_track_years, get_trending
from playrec_db.query.features import has_feature
from playrec_db.query.ranges import find_ranges
from playrec_db.storage.index import Index

_SHORT, _LONG = FeatureRange("duration", None, 180), FeatureRange("duration", 360, None)
# The number of calendar years that each word spans, up to the catalog's latest.
_NEW_YEAR_COUNT, _NEWER_YEAR_COUNT = 2, 6
# An older song precedes the catalog's latest year by at least this many years.
_OLDER_AGE = 15

_SONGS = r"(?:songs?|tracks?|tunes?|ones|music|stuff|releases?|hits)"
_NOW = r"(?:right now|rn|now|today|lately|these days|at the moment|this (?:week|month))"
_NEGATION = r"(?:no|not|nothing|without)(?: too| so)?"
_NEW = (
    r"(?:(?:brand[ -])?new|newest|latest|recent|current|(?:just|newly|recently) (?:released|out))"
)
# Words after which "new" does not mean recently released.
_NEW_COMPOUNDS = (
    r"wave|age|jack|romantics?|york|orleans|jersey|zealand|england|mexico|years?|school|beat|order"
    r"|to|here|at|artists?|bands?|genres?|playlists?|list|by|favou?rites?"
)
_PHRASES = {
    "short": (
        rf"short(?:er)?(?= (?:\w+ )?{_SONGS})|{_NEGATION} long(?= {_SONGS}|$)"
        r"|(?<=but )short(?:er)?$|^shorter$"
    ),
    "long": r"long(?:er)?(?= (?:\w+ )?(?:songs|tracks|tunes|ones))|(?<=but )longer$|^longer$",
    "trending": (
        rf"(?:what['’]?s |what is )?(?:(?:trending|charting)(?: {_NOW})?"
        rf"|(?:hot|popular|big|viral)(?: {_SONGS})? {_NOW}|currently (?:hot|popular))"
        r"|what(?:['’]?s| is) (?:hot|popular)(?=\W*$)"
    ),
    "best_of": (
        rf"(?:best|top|biggest)(?: {_SONGS})? (?:of|from|in) "
        r"(?P<year>(?:19|20)\d\d)(?! ?(?:-|to\b))"
    ),
    "last_years": (
        r"(?:(?:from|in|of) )?(?:the )?(?:last|past) "
        r"(?P<count>[1-9]\d?|few|couple(?: of)?) years"
    ),
    "this_year": r"(?:(?:from|of) )?this year(?:['’]?s)?",
    "last_year": r"(?:(?:from|of) )?last year(?:['’]?s)?",
    "older": (
        r"older(?! (?:th[ae]n|brother|sister|people|folks|crowd))|less recent"
        rf"|{_NEGATION} (?:{_NEW}|newer)(?! (?:{_NEW_COMPOUNDS})\b)"
    ),
    "newer": (
        rf"(?:newer|more (?:recent|modern|current)|{_NEGATION} old(?= {_SONGS}|$))"
        r"(?! th[ae]n \d)"
    ),
    "new": rf"{_NEW}(?![ -](?:{_NEW_COMPOUNDS})\b)",
}
_PHRASE = re.compile(
    r"\b(?:" + "|".join(f"(?P<{name}>{pattern})" for name, pattern in _PHRASES.items()) + r")\b",
    re.IGNORECASE,
)
# As in "my new car" and "getting older".
_DESCRIBES_OTHER = re.compile(
    r"\b(?:a|an|my|our|your|am|i['’]?m|get|getting|got|growing)\s$", re.IGNORECASE
)
_NAMES_MUSIC = re.compile(rf" (?:\w+ )?{_SONGS}\b", re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"|“[^“”]*”')
_TITLE_SUFFIX = re.compile(r" [-(\[].*")
_MAX_NAME_WORDS = 7


@dataclass(frozen=True, slots=True)
class Condition:
    """The condition at `text[start:end]`."""

    start: int
    end: int
    # The defaults, if the condition cannot be applied.
    constraints: Constraints
    # Tells the user that the condition was not applied, or applied to other years.
    note: str | None = None


def find_conditions(index: Index, text: str) -> list[Condition]:
    """Return the conditions in `text`, in order and without overlaps.

    Words in quotes, or within the name of a known song or artist, are no condition.
    """
    conditions: list[Condition] = []
    found = [*_find_range_conditions(index, text), *_find_phrase_conditions(index, text)]
    quotes = [match.span() for match in _QUOTED.finditer(text)]
    for condition in sorted(found, key=lambda condition: condition.start):
        is_quoted = any(start < condition.start < end for start, end in quotes)
        if not is_quoted and (not conditions or conditions[-1].end <= condition.start):
            conditions.append(condition)
    return conditions


def _find_range_conditions(index: Index, text: str) -> Iterator[Condition]:
    for start, end, feature_range in find_ranges(text):
        yield _build_range_condition(index, text, start, end, feature_range)


def _find_phrase_conditions(index: Index, text: str) -> Iterator[Condition]:
    for match in _PHRASE.finditer(text):
        start, end = match.span()
        if not _NAMES_MUSIC.match(text, end) and _DESCRIBES_OTHER.search(text[:start][-12:]):
            continue
        if _is_within_name(index, match):
            continue
        if match.lastgroup in ("short", "long"):
            yield _build_range_condition(
                index, text, start, end, _SHORT if match["short"] else _LONG
            )
        else:
            yield _build_time_condition(index, match)


def _build_range_condition(
    index: Index, text: str, start: int, end: int, feature_range: FeatureRange
) -> Condition:
    try:
        constraints = Constraints(features=(feature_range,))
    except PlayrecError as error:
        return _reject_condition(text, start, end, str(error))
    if not has_feature(index, feature_range.feature):
        reason = f"the catalog has no song's {feature_range.feature}."
        return _reject_condition(text, start, end, reason)
    return Condition(start, end, constraints)


def _build_time_condition(index: Index, match: re.Match[str]) -> Condition:
    start, end = match.span()
    if match["trending"]:
        if get_trending(index).period is None:
            reason = "the catalog has too few dated sessions or playlists."
            return _reject_condition(match.string, start, end, reason)
        return Condition(start, end, Constraints(trending=True))
    if (latest_year := get_track_years(index).latest_year) is None:
        return _reject_condition(match.string, start, end, "the catalog has too few release years.")
    first_year, last_year = _compute_years(match, latest_year)
    condition = Condition(start, end, Constraints(years=(first_year, last_year)))
    if first_year <= latest_year:
        return condition
    return replace(
        condition,
        constraints=Constraints(years=(latest_year, latest_year)),
        note=f"The catalog's songs end in {latest_year}, so “{match[0]}” uses that year.",
    )


def _compute_years(match: re.Match[str], latest_year: int) -> tuple[int, int]:
    """Return the years that `match` means, in a catalog that ends in `latest_year`."""
    current_year = datetime.now(UTC).year
    match match.lastgroup:
        case "best_of":
            return int(match["year"]), int(match["year"])
        case "this_year":
            return current_year, current_year
        case "last_year":
            return current_year - 1, current_year - 1
        case "last_years":
            return current_year - (int(match["count"]) if match["count"].isdigit() else 3), MAX_YEAR
        case "older":
            return MIN_YEAR, latest_year - _OLDER_AGE
        case _:
            return latest_year + 1 - (
                _NEWER_YEAR_COUNT if match["newer"] else _NEW_YEAR_COUNT
            ), MAX_YEAR


def _reject_condition(text: str, start: int, end: int, reason: str) -> Condition:
    return Condition(start, end, Constraints(), f"“{text[start:end]}” was not applied: {reason}")


def _is_within_name(index: Index, match: re.Match[str]) -> bool:
    """Return whether `match` is part of a longer name, or is a title beside its artist."""
    before, after = match.string[: match.start()][-80:], match.string[match.end() :][:80]
    if before.endswith(" - ") or after.startswith((" - ", " by ")):
        return True
    if re.match(rf" {_SONGS}\b", after, re.IGNORECASE):
        return False
    names = index.get_or_load(Condition, _load_names)
    left, words, right = map(_split_words, (before, match[0], after))
    if match[0].istitle() and before.strip() and re.match(r" [A-Z][a-z]", after):
        return True
    return (len(words) > 1 and bool(match["new"]) and words in names) or any(
        (*left[len(left) - left_count :], *words, *right[:right_count]) in names
        for left_count in range(min(len(left), _MAX_NAME_WORDS) + 1)
        for right_count in range(min(len(right), _MAX_NAME_WORDS) + 1)
        if left_count + right_count
    )


def _load_names(index: Index) -> frozenset[tuple[str, ...]]:
    """Return the words of the known titles and artists that contain a condition."""
    names = (name for (name,) in index.fetch_rows("queries/text/condition_names"))
    return frozenset(_split_words(_TITLE_SUFFIX.sub("", name)) for name in names)


def _split_words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", re.sub("['’]", "", text.lower())))
