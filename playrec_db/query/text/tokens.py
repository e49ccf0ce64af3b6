"""Splits a phrase into tokens, and tags each with its grammatical role. It needs no catalog."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from playrec_db.constraints import MAX_YEAR, MIN_YEAR
from playrec_db.query.parse import MAX_TRACK_COUNT
from playrec_db.query.text import vocabulary
from playrec_db.query.text.genres import build_key, find_genre

_MAX_ENTRY_WORDS = 5
_MINUTES_PER_SONG = 3.5
# The most tokens from a number to its noun: "20 clean upbeat pop songs".
_MAX_NOUN_DISTANCE = 6
_DECADE_PARTS = {"early": (0, 4), "mid": (3, 7), "late": (5, 9)}


class Role(Enum):
    # Outside the vocabulary.
    WORD = auto()
    MENTION = auto()
    CONDITION = auto()
    STOP_WORD = auto()
    CHAT = auto()
    NOUN = auto()
    COMMA = auto()
    DASH = auto()
    CONJUNCTION = auto()
    # The end of a sentence, or a word such as "but".
    CONTRAST = auto()
    SIMILARITY = auto()
    NEGATION = auto()
    OCCASION = auto()
    COUNT = auto()
    YEARS = auto()
    GENRE = auto()
    MOOD = auto()
    CLEAN = auto()
    EXPLICIT = auto()
    OBSCURE = auto()
    FAMOUS = auto()


# The roles that a playlist title may describe.
CONTENT_ROLES = {Role.WORD, Role.GENRE, Role.MOOD, Role.YEARS}
_ROLES_BY_KEY = {
    key: role
    for role, keys in {
        Role.STOP_WORD: vocabulary.STOP_WORDS,
        Role.CHAT: vocabulary.CHAT_WORDS,
        Role.NOUN: vocabulary.MUSIC_NOUNS,
        Role.CONJUNCTION: vocabulary.CONJUNCTIONS,
        Role.CONTRAST: vocabulary.CONTRASTS,
        Role.SIMILARITY: vocabulary.SIMILARITY_CUES,
        Role.NEGATION: vocabulary.NEGATIONS,
        Role.OCCASION: vocabulary.OCCASION_CUES,
        Role.MOOD: vocabulary.MOOD_TERMS,
        Role.CLEAN: vocabulary.CLEAN,
        Role.EXPLICIT: vocabulary.EXPLICIT,
        Role.OBSCURE: vocabulary.OBSCURE,
        Role.FAMOUS: vocabulary.FAMOUS,
    }.items()
    for key in keys
}
_ROLES_BY_SIGN = (
    dict.fromkeys(",、", Role.COMMA)
    | dict.fromkeys("+/", Role.CONJUNCTION)
    | dict.fromkeys("-–—|", Role.DASH)
    | dict.fromkeys(".!?", Role.CONTRAST)
)
# A separator, a minus before a word, or a word. A slash separates only words: "rock/pop".
_TOKEN = re.compile(r"[,、/.!?]|(?<!\S)-(?=[^\W\d])|(?:[^\s,、/.!?]|\.(?=\w)|(?<=\d)/)+")
_CONTRACTION = re.compile(r"(?:n['’]t|['’](?:s|d|ll|ve|re|m))$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Token:
    """The `text` from `start` to `end` of a phrase."""

    role: Role
    text: str
    start: int
    end: int
    count: int = 0
    years: tuple[int, int] = (MIN_YEAR, MAX_YEAR)

    @property
    def key(self) -> str:
        return "" if self.role is Role.MENTION else build_key(self.text)


def normalize_text(phrase: str) -> str:
    """Return `phrase` in NFKC form, with single spaces and without unencodable characters."""
    printable = phrase.encode(errors="replace").decode().replace("\0", " ")
    return " ".join(unicodedata.normalize("NFKC", printable).split())


def join_tokens(tokens: Sequence[Token]) -> str:
    """Return the text of `tokens`, without enclosing punctuation."""
    return " ".join(token.text for token in tokens if token.text).strip(" .!?:()\"'“”")


def tokenize(phrase: str, masks: Sequence[Token] = ()) -> list[Token]:
    """Return the tokens of `phrase`. `masks` are disjoint spans that are already tagged."""
    tokens: list[Token] = []
    for mask in [*sorted(masks, key=lambda mask: mask.start), None]:
        gap = (tokens[-1].end if tokens else 0, mask.start if mask else len(phrase))
        words = [Token(Role.WORD, word[0], *word.span()) for word in _TOKEN.finditer(phrase, *gap)]
        while words:
            # "My 20s" is an age.
            is_age = bool(tokens) and tokens[-1].key in ("my", "our", "your", "their")
            token, word_count = _match_longest_entry(phrase, words, is_age)
            tokens.append(token)
            del words[:word_count]
        tokens += [mask] if mask else []
    return list(_tag_counts(tokens))


def _match_longest_entry(phrase: str, words: Sequence[Token], is_age: bool) -> tuple[Token, int]:
    """Return the token that begins `words`, and the number of words that it spans."""
    first = words[0]
    if first.text == "-" and re.fullmatch(
        r" ?-\S", phrase[max(first.start - 1, 0) : first.end + 1]
    ):
        return replace(first, role=Role.NEGATION), 1
    if first.text in _ROLES_BY_SIGN:
        return replace(first, role=_ROLES_BY_SIGN[first.text]), 1
    for word_count in range(min(_MAX_ENTRY_WORDS, len(words)), 0, -1):
        if not all(word.key for word in words[:word_count]):
            continue
        end = words[word_count - 1].end
        token = replace(first, text=phrase[first.start : end], end=end)
        key = token.key
        if not is_age and (years := _parse_years(token.text)):
            return replace(token, role=Role.YEARS, years=years), word_count
        if key in vocabulary.NUMBERS:
            return token, word_count
        if role := _ROLES_BY_KEY.get(key) or (find_genre(key) and Role.GENRE):
            return replace(token, role=role), word_count
    if _ROLES_BY_KEY.get(build_key(_CONTRACTION.sub("", first.text))) is Role.CHAT:
        return replace(first, role=Role.CHAT), 1
    is_punctuation = all(unicodedata.category(sign).startswith("P") for sign in first.text)
    return replace(first, role=Role.STOP_WORD if is_punctuation else Role.WORD), 1


def _parse_years(text: str) -> tuple[int, int] | None:
    """Parse `90s`, `late eighties`, `1994`, `1990 to 1995`, `before 1980` or `since the 90s`."""
    match re.sub(r"['’():]", "", text.lower()).replace("-", " ").replace("–", " ").split():
        case [word]:
            return _parse_period(word)
        case [part, word] if part in _DECADE_PARTS and word.endswith("s"):
            period, (first, last) = _parse_period(word), _DECADE_PARTS[part]
            return period and (period[0] + first, period[0] + last)
        case ["before" | "pre", word] | ["before", "the", word]:
            return (period := _parse_period(word)) and (MIN_YEAR, period[0] - 1)
        case ["after" | "post", word] | ["after", "the", word]:
            return (period := _parse_period(word)) and (period[1] + 1, MAX_YEAR)
        case ["since", word] | ["since", "the", word]:
            return (period := _parse_period(word)) and (period[0], MAX_YEAR)
        case [first_word, "to", last_word] | ["between", first_word, "and", last_word]:
            return _parse_range(first_word, last_word)
        case [first_word, last_word] if " " not in text:
            return _parse_range(first_word, last_word)
    return None


def _parse_range(first_word: str, last_word: str) -> tuple[int, int] | None:
    first, last = _parse_period(first_word), _parse_period(last_word)
    return first and last and (min(*first, *last), max(*first, *last))


def _parse_period(word: str) -> tuple[int, int] | None:
    if re.fullmatch(r"19[2-9][0-9]|20[0-3][0-9]", word):
        return int(word), int(word)
    if decade := re.fullmatch(r"(19|20)?([0-9]0)s", word):
        start = int((decade[1] or ("20" if decade[2] < "30" else "19")) + decade[2])
    elif word in vocabulary.DECADES:
        start = vocabulary.DECADES[word]
    else:
        return None
    return start, start + 9


def _tag_counts(tokens: Sequence[Token]) -> Iterator[Token]:
    """Tag `20 songs`, `give me 20` and `an hour of`, but not `3 am` or `a 2 hour drive`."""
    keys = [token.key for token in tokens] + ["", ""]
    is_leading = True
    unit_index = None
    for index, token in enumerate(tokens):
        if index == unit_index:
            continue
        key, next_key, third_key = keys[index : index + 3]
        is_digits = token.role is Role.WORD and bool(re.fullmatch(r"[0-9]{1,6}", token.text))
        number = int(key) if is_digits else vocabulary.NUMBERS.get(key, 0)
        minutes = vocabulary.MINUTES_PER_UNIT.get(next_key)
        if minutes and (number or key in ("a", "an", "one", "half")):
            unit_index = index + 1
            token = replace(token, role=Role.STOP_WORD, text="", end=tokens[unit_index].end)
            if third_key in ("of", "", "playlist", "mix"):
                duration = minutes * (0.5 if "half" in (key, keys[index - 1]) else number or 1)
                count = min(max(1, round(duration / _MINUTES_PER_SONG)), MAX_TRACK_COUNT)
                token = replace(token, role=Role.COUNT, count=count)
        elif key == "half" and third_key in vocabulary.MINUTES_PER_UNIT:
            token = replace(token, role=Role.STOP_WORD)
        elif (number or is_digits) and next_key not in vocabulary.UNITS:
            is_reference = keys[index - 1] in ("these", "those", "first", "last")
            is_count = (is_leading and is_digits and len(tokens) > 1) or _precedes_plural_noun(
                tokens[index + 1 : index + 1 + _MAX_NOUN_DISTANCE]
            )
            if is_count and not is_reference:
                token = replace(token, role=Role.COUNT, count=number)
            elif is_reference or not is_digits:
                token = replace(token, role=Role.STOP_WORD)
        is_leading = is_leading and token.role in (Role.STOP_WORD, Role.CHAT)
        yield token


def _precedes_plural_noun(following: Sequence[Token]) -> bool:
    for token in following:
        if token.role is Role.NOUN:
            return token.key.endswith("s")
        if token.role in (Role.COMMA, Role.DASH, Role.OCCASION, Role.SIMILARITY, Role.CONTRAST):
            break
    return False
