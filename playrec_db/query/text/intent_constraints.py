"""Converts an intent's years and moods to constraints, where the catalog has that metadata."""

from collections import Counter
from typing import NamedTuple

from playrec_db.constraints import MAX_YEAR, MIN_YEAR, Constraints
from playrec_db.query.dates import get_track_years
from playrec_db.query.moods import NAMED_MOODS, Mood, parse_mood
from playrec_db.query.text.intent import Intent
from playrec_db.query.text.tokens import Token
from playrec_db.query.text.vocabulary import MAIN_FEATURES, MoodTerm
from playrec_db.storage.index import Index

_ADVENTURE = 0.7


class HeadCoverage(NamedTuple):
    """The catalog's size, and the metadata that enough of its most popular tracks have."""

    playlist_count: int
    has_audio: bool
    has_genres: bool
    has_years: bool


def get_head_coverage(index: Index) -> HeadCoverage:
    """Return the cached coverage of `index`."""
    return index.get_or_load(HeadCoverage, _load_coverage)


def _load_coverage(index: Index) -> HeadCoverage:
    [(playlist_count, has_audio, has_genres)] = index.fetch_rows("queries/text/coverage")
    has_years = get_track_years(index).latest_year is not None
    return HeadCoverage(playlist_count, has_audio, has_genres, has_years)


def build_constraints(intent: Intent, coverage: HeadCoverage) -> Constraints:
    """Return the constraints of `intent` that `coverage` supports, except its genre."""
    return Constraints(
        adventure=_ADVENTURE * intent.adventure,
        clean=intent.clean,
        years=_merge_years(intent) if coverage.has_years else None,
        mood=_merge_moods(intent) if coverage.has_audio else (),
    )


def invert_mood(term: MoodTerm) -> Mood | None:
    """Return the opposite of `term`, or None if it has none, as "party" does not."""
    words = [MAIN_FEATURES.get(word, word) for word in term.words]
    return None if words[0] in NAMED_MOODS else -parse_mood(words)


def invert_years(token: Token) -> tuple[int, int] | None:
    """Return the years outside those of `token`, or None if they are not one range."""
    first, last = token.years
    if first == MIN_YEAR:
        return last + 1, MAX_YEAR
    return (MIN_YEAR, first - 1) if last == MAX_YEAR else None


def _merge_years(intent: Intent) -> tuple[int, int] | None:
    ranges = [token.years for token in intent.included.years]
    ranges += filter(None, map(invert_years, intent.excluded.years))
    if not ranges:
        return None
    return min(first for first, _ in ranges), max(last for _, last in ranges)


def _merge_moods(intent: Intent) -> tuple[str, ...]:
    """Sum the moods by feature. One on which they disagree, as in "calm but fast", is dropped."""
    terms = intent.included.moods
    opposites = [*filter(None, map(invert_mood, intent.excluded.moods))]
    if len(terms) == 1 and not opposites:
        return terms[0].words
    totals = Counter[str]()
    # A negation qualifies the other moods, so it outweighs them: "party -tempo".
    for weight, moods in ((1, [parse_mood(term.words) for term in terms]), (2, opposites)):
        for mood in moods:
            totals.update(dict.fromkeys(mood.raised, weight) | dict.fromkeys(mood.lowered, -weight))
    raised = tuple(feature for feature, total in totals.items() if total > 0)
    lowered = tuple(feature for feature, total in totals.items() if total < 0)
    return tuple(str(Mood(raised, lowered)).split())
