"""Parses mood words into audio features. Training stores the words as the table `mood_words`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from playrec_db.errors import PlayrecError


class UnknownMoodError(PlayrecError):
    """A word is neither a feature nor a named mood."""


@dataclass(frozen=True, slots=True)
class Mood:
    """The audio features to raise, and those to lower."""

    raised: tuple[str, ...] = ()
    lowered: tuple[str, ...] = ()

    def __neg__(self) -> "Mood":
        return Mood(self.lowered, self.raised)

    def __str__(self) -> str:
        return " ".join([*self.raised, *(f"-{feature}" for feature in self.lowered)])


FEATURES = (
    "acousticness",
    "danceability",
    "duration",
    "energy",
    "instrumentalness",
    "key",
    "liveness",
    "loudness",
    "mode",
    "popularity",
    "speechiness",
    "tempo",
    "time_signature",
    "valence",
)

NAMED_MOODS = {
    "party": Mood(("danceability", "energy", "valence", "popularity"), ("acousticness",)),
    "chill": Mood(("acousticness", "danceability"), ("energy", "speechiness")),
    "workout": Mood(("energy", "tempo", "loudness", "danceability"), ("acousticness",)),
    "happy": Mood(("valence", "energy", "mode")),
    "sad": Mood(("acousticness",), ("valence", "energy", "instrumentalness")),
    "focus": Mood(("instrumentalness",), ("speechiness", "energy", "liveness")),
    "sleep": Mood(("acousticness", "instrumentalness"), ("energy", "loudness", "tempo")),
}

MOOD_METHODS = ("best", "minmax")

MOOD_WORDS = {feature: Mood((feature,)) for feature in FEATURES} | NAMED_MOODS

_SIGNED_WORD = re.compile(r"([-−–—]?)(time[ -]signature|[^\s,;+]+)")
_MIN_PREFIX_LENGTH = 4
# At a lower cutoff, `unhappy` and `speechless` would match their opposites.
_MIN_TYPO_SIMILARITY = 0.86
_USAGE = (
    f"Name a mood ({', '.join(NAMED_MOODS)}) or features ({', '.join(FEATURES)}), "
    "with - before any to lower."
)


def parse_mood(words: Sequence[str]) -> Mood:
    """Parse `words`, such as `party -tempo`. An explicit feature overrides a named mood's."""
    named_signs: dict[str, set[int]] = {}
    explicit_signs: dict[str, set[int]] = {}
    for minus, spelling in _SIGNED_WORD.findall(" ".join(words).lower()):
        word = _match_word(spelling)
        mood = -MOOD_WORDS[word] if minus else MOOD_WORDS[word]
        signs = named_signs if word in NAMED_MOODS else explicit_signs
        for feature in (*mood.raised, *mood.lowered):
            signs.setdefault(feature, set()).add(1 if feature in mood.raised else -1)
    if not named_signs and not explicit_signs:
        raise PlayrecError(_USAGE)
    # A feature on which two named moods disagree sums to 0, and is dropped.
    net_signs = {feature: sum(signs) for feature, signs in (named_signs | explicit_signs).items()}
    if not any(net_signs.values()) or not all(net_signs[feature] for feature in explicit_signs):
        raise PlayrecError(
            f"The mood “{' '.join(words)[:80]}” both raises and lowers the same feature: "
            "drop one of the two."
        )
    return Mood(
        raised=tuple(feature for feature, sign in net_signs.items() if sign > 0),
        lowered=tuple(feature for feature, sign in net_signs.items() if sign < 0),
    )


def normalize_mood_words(words: Sequence[str]) -> tuple[str, ...]:
    """Validate `words`, and spell each in full: `dance -temp` gives `danceability -tempo`."""
    parse_mood(words)
    matches = _SIGNED_WORD.findall(" ".join(words).lower())
    return tuple(dict.fromkeys("-" * len(minus) + _match_word(word) for minus, word in matches))


def _match_word(spelling: str) -> str:
    """Return the mood word that `spelling` equals, begins or misspells."""
    if spelling in MOOD_WORDS:
        return spelling
    if len(spelling) >= _MIN_PREFIX_LENGTH:
        completions = [word for word in MOOD_WORDS if word.startswith(spelling)]
        if words := completions or get_close_matches(spelling, MOOD_WORDS, 1, _MIN_TYPO_SIMILARITY):
            return words[0]
    suggestions = get_close_matches(spelling, MOOD_WORDS, n=1)
    hint = f" Did you mean {suggestions[0]}?" if suggestions else ""
    raise UnknownMoodError(f"'{spelling[:40]}' is not a feature or a mood.{hint} {_USAGE}")
