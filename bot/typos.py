"""Distinguishes a mistyped command from a command for another bot."""

from collections.abc import Iterable
from difflib import SequenceMatcher

# The threshold is higher after a mention, where a word such as "blond" may begin a request.
_MIN_SIMILARITY_AFTER_PREFIX = 0.8
_MIN_SIMILARITY_AFTER_MENTION = 0.85
_MAX_WORD_LENGTH = 20
# Common commands of other bots that are within a typo of ours.
_OTHER_BOTS_COMMANDS = frozenset(
    {"helper", "mod", "pat", "patch", "server", "servers", "start", "starts", "state", "status"}
    | {"invite", "liked", "unlock", "linux", "discord", "recover", "record", "memo", "forge"}
)


def suggest_command(word: str, names: Iterable[str], after_mention: bool) -> str | None:
    """Return the command in `names` that `word` is probably a typo of, or None.

    The threshold is stricter if `after_mention`.
    """
    word = word.lower()
    if len(word) > _MAX_WORD_LENGTH or (word in _OTHER_BOTS_COMMANDS and not after_mention):
        return None
    similarity, name = max((_compute_similarity(word, name), name) for name in names)
    if after_mention and word.startswith(name):  # Such as "moody jazz".
        return None
    min_similarity = (
        _MIN_SIMILARITY_AFTER_MENTION if after_mention else _MIN_SIMILARITY_AFTER_PREFIX
    )
    return name if similarity >= min_similarity else None


def _compute_similarity(word: str, name: str) -> float:
    # Typos are rare in the first letter, and "clock" or "food" are valid words.
    if word[:1] != name[0]:
        return 0
    return 1 if sorted(word) == sorted(name) else SequenceMatcher(a=word, b=name).ratio()
