"""Parses the words of a follow-up that refer to the previous list, without consulting a catalog."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple


class Cue(Enum):
    """How the rest of a message relates to the previous request."""

    NONE = auto()
    ADD = auto()
    REFINE = auto()
    RESTRICT = auto()
    RESTART = auto()


class Reference(NamedTuple):
    """A track of the previous list."""

    # 1-based; -1 is the last track.
    number: int
    # An ordinal counts from the top of the latest page, where a rank is the printed number.
    is_ordinal: bool = False


@dataclass(slots=True)
class FollowUp:
    """A parsed message."""

    liked: list[Reference] = field(default_factory=list)
    disliked: list[Reference] = field(default_factory=list)
    questioned: list[Reference] = field(default_factory=list)
    # 1 or -1 by attribute of _COMPARISONS, relative to the previous list.
    directions: dict[str, int] = field(default_factory=dict)
    # The words after "less" or "too", such as "sad".
    reduced: list[str] = field(default_factory=list)
    track_count: int | None = None
    cue: Cue = Cue.NONE
    # Whether the message asks for music like an artist's, and not for the artist.
    is_similarity: bool = False
    # The clauses that are left for the text parser.
    remainder: str = ""


_ORDINALS = [
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
]  # fmt: skip
_CARDINALS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_COUNTS = {word: count for count, word in enumerate(_CARDINALS, 1)} | {"fifteen": 15, "twenty": 20}
# By attribute and direction: the comparatives, and the adjectives of which "less" asks for that.
_COMPARISONS = {
    ("year", 1): ("newer|more (?:recent|modern|current)", "old|dated"),
    ("year", -1): ("older", "new|recent|modern"),
    ("tempo", 1): ("faster|quicker|speed (?:it|things) up|pick up the pace", "slow"),
    ("tempo", -1): ("slower|slow (?:it|things) down", "fast|quick"),
    ("length", 1): ("longer (?:play)?list", "short a list"),
    ("length", -1): ("shorter (?:play)?list|fewer(?= songs| tracks)", "long a list"),
    ("duration", 1): ("longer", "short"),
    ("duration", -1): ("shorter", "long"),
}

_NOUN = r"(?:ones?|songs?|tracks?|tunes?|picks?|music|stuff)"
_LESS = r"(?:less|fewer|too|not (?:so|as|that|too)|nothing (?:so|too))"
_DEGREE = r"(?:(?:a (?:little )?bit|a little|a lot|slightly|much|way|even) )?"
_COUNT = rf"(?:\d{{1,4}}|{'|'.join(_COUNTS)})"
_ORDINAL = rf"(?:{'|'.join(_ORDINALS)}|last|\d{{1,2}}(?:st|nd|rd|th))"
_SEPARATOR = r"(?: ?[,&+] ?(?:and )?| and | or | )"
_RANK = rf"(?:# ?\d{{1,3}}|(?:number|track|song) (?:#?\d{{1,2}}|{'|'.join(_CARDINALS)}))\b"
_ANY_REFERENCE = rf"(?:{_RANK}|\d{{1,2}}\b|(?:the |that )?{_ORDINAL}\b(?: {_NOUN})?)"
# Within a sentence, a number needs a marker and an ordinal needs a noun.
_MARKED_REFERENCES = re.compile(
    rf"(?<!\w)(?:{_RANK}(?:{_SEPARATOR}(?:{_RANK}|\d{{1,2}}\b(?! more| {_NOUN})))*"
    rf"|(?:the|that) {_ORDINAL}(?:{_SEPARATOR}(?:the )?{_ORDINAL}){{0,9}} (?:one|song|track)s?\b)",
    re.IGNORECASE,
)
_REFERENCE_CLAUSE = re.compile(
    r"(?:(?:some(?:thing)? |songs? )?(?:more )?(?:songs )?(?:like|of|similar to) |more |not? "
    r"|not like |less like |without |(?:i )?(?:like|love|hate|dislike|don'?t like)d? "
    r"|(?:skip|drop|remove|explain|why(?: is)?) )?"
    rf"(?P<references>{_ANY_REFERENCE}(?:{_SEPARATOR}{_ANY_REFERENCE})*)(?: there| here)?",
    re.IGNORECASE,
)
_REFERENCE_TOKEN = re.compile(
    rf"(?P<ordinal>\b{_ORDINAL}\b)(?: one)?|\d+|\b(?:{'|'.join(_CARDINALS)})\b", re.IGNORECASE
)
_QUESTION = re.compile(r"\b(?:why(?! not| don)|explain|how come)\b", re.IGNORECASE)
_NEGATION = re.compile(
    r"\b(?:not?|without|except|less|skip|drop|remove|hated?|disliked?|rid|bad|awful|terrible|sucks"
    r"|(?:do|did|is|does)n['’]?t)\b",
    re.IGNORECASE,
)
# The verbs and verdicts around a reference, which could otherwise match titles.
_REFERENCE_WORDS = re.compile(
    rf"{_NEGATION.pattern}|\b(?:more|(?:like|love)d?|similar to|of|is|was|are|were|i|really"
    rf"|great|good|perfect|{_NOUN})\b",
    re.IGNORECASE,
)
_THIS = rf"(?:this|that|these|those|them|it|the same)(?: {_NOUN}| playlist| album)?"
_LIKE_THIS = re.compile(
    rf"\b(?:(?:some(?:thing)?|any(?:thing)?|more|{_NOUN}) ){{0,4}}"
    rf"(?<!\bi )(?:like|similar to|more of) {_THIS}(?=\s*(?:$|[,.!?;]|but\b|please\b|pls\b))",
    re.IGNORECASE,
)
_MORE_CLAUSE = re.compile(
    rf"(?:(?:add |some |a few |a couple |any |even )*(?:(?P<before>{_COUNT}) )?"
    rf"(?:more|another|next|others?|different)(?: (?P<after>{_COUNT}))?(?: more)?(?: {_NOUN})?"
    rf"(?: (?:like|of) {_THIS})?|(?:try |same )?again|keep (?:going|(?:them|['’]?em|it) coming)"
    r"|go on|continue)",
    re.IGNORECASE,
)
_MORE_COUNT = re.compile(
    rf"\b(?:another ({_COUNT})\b(?: more)?|({_COUNT}) more\b)(?: {_NOUN}\b)?", re.IGNORECASE
)
# Group n is the nth entry of _COMPARISONS.
_COMPARISON = re.compile(
    rf"\b{_DEGREE}(?:"
    + "|".join(f"((?<!no )(?:{more})|{_LESS} (?:{less}))" for more, less in _COMPARISONS.values())
    + rf")\b(?: {_NOUN}\b)?",
    re.IGNORECASE,
)
_REDUCTION = re.compile(
    rf"\b{_DEGREE}{_LESS} (?:much |many )?(?!please|pls|thank|bad\b)(\w.*)", re.IGNORECASE
)
_CLAUSE_BREAK = re.compile(
    r"((?:[;!?\n]|\.(?= |$)(?<!\bno\.)|,(?! ?(?:and )?#?\d{1,3}\b(?! more))| but\b"
    r"| and(?= (?:no|not|less|more|without|only|add|make)\b))[\s.!?]*)",
    re.IGNORECASE,
)
_COURTESY = re.compile(
    r"^(?:(?:ok(?:ay)?|and|but|please|pls|now|maybe|(?:can|could) (?:you|i|we)(?: get| have)?"
    r"|give me|gimme|show me|play|(?:how|what) about)\s+)+|(?:\s(?:please|pls|thanks)){1,4}$",
    re.IGNORECASE,
)
_ADD_VERB = r"add(?:ing)?|include|(?:throw|mix|put|sprinkle|toss) in|(?:how|what) about"
_ADD_ADVERB = r"also|too(?= ?(?:$|[.,!?\n]|please|pls))|as well|in there|plus|more(?: of)?"
_RESTART = (
    r"instead|start (?:over|again|afresh)|(?:forget|scratch) (?:that|it)|never ?mind"
    r"|(?:new|different) (?:play)?list|(?:switch|change) to"
)
_REFINE = r"make (?:it|them|this)|keep it|(?:the )?same but|^\W*but"
_RESTRICT = r"only|nothing but|^just"
_CUES = {
    Cue.RESTART: re.compile(rf"(?<!\w)(?:{_RESTART})\b", re.IGNORECASE),
    Cue.RESTRICT: re.compile(rf"(?<!\w)(?:{_RESTRICT})\b", re.IGNORECASE),
    Cue.ADD: re.compile(rf"(?<!\w)(?:{_ADD_VERB}|{_ADD_ADVERB}|^and|^with)\b", re.IGNORECASE),
    Cue.REFINE: re.compile(rf"(?<!\w)(?:{_REFINE})\b", re.IGNORECASE),
}
_CUE_WORDS = re.compile(
    rf"(?<!\w)(?:{_RESTART}|{_RESTRICT}|{_REFINE}|{_ADD_ADVERB}|^and|^with|(?P<verb>{_ADD_VERB}))\b",
    re.IGNORECASE,
)
_SIMILARITY = re.compile(
    r"\b(?:(?:more|songs?|artists?|bands?|music|something|stuff|are|sounds?) like|similar to)\b",
    re.IGNORECASE,
)
_NO_MORE = re.compile(
    r"\b(?:no more|enough(?: of)?|get rid of|remove|drop|skip|take out)(?= \w)", re.IGNORECASE
)
_PERIOD = re.compile(
    r"(?:\b(?:from|in|since|before|after) )?(?:\bthe )?(?:\b(?:early|mid|late)[ -])?"
    r"(?:['’]?\b(?:19|20)?\d0['’]?s|\b(?:fif|six|seven|eigh|nine)ties)\b"
    r"|\b(?:from|in|since|before|after) (?:19|20)\d\d\b",
    re.IGNORECASE,
)
# A private-use character stands for each protected name.
_FIRST_PLACEHOLDER = 0xE000
_PLACEHOLDER = re.compile("[\ue000-\uf8ff]")


def parse_follow_up(text: str, names: Sequence[str] = ()) -> FollowUp:
    """Parse `text`. The words of `names`, which are titles or artists in it, are never cues."""
    follow_up, originals = FollowUp(), []

    def protect_name(match: re.Match[str]) -> str:
        originals.append(match[0])
        return f"_{chr(_FIRST_PLACEHOLDER + len(originals) - 1)}_"

    def restore_names(masked: str) -> str:
        return re.sub(
            f"_?({_PLACEHOLDER.pattern})_?",
            lambda match: originals[ord(match[1]) - _FIRST_PLACEHOLDER],
            masked,
        ).strip(" ,;.\n")

    text = _PLACEHOLDER.sub("", text)
    for name in names:
        if " " in name and not _parse_control_clause(name, FollowUp()):
            text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", protect_name, text, flags=re.I)
    pieces = _CLAUSE_BREAK.split(text)
    remainder = ""
    for clause, separator in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        if not _parse_control_clause(clause, follow_up):
            rest = _parse_sentence(clause, follow_up)
            remainder += rest + separator if rest.strip() else ""
    cue = next((cue for cue, pattern in _CUES.items() if pattern.search(remainder)), Cue.NONE)
    if cue is Cue.NONE and remainder != text:
        cue = Cue.REFINE
    follow_up.cue, follow_up.is_similarity = cue, bool(_SIMILARITY.search(remainder))
    remainder = _CUE_WORDS.sub(lambda match: "add" if match["verb"] else "", remainder)
    remainder = re.sub(r" (?:but|and)\s*$", "", re.sub(" +", " ", remainder))
    follow_up.remainder = restore_names(remainder)
    follow_up.reduced = [*map(restore_names, follow_up.reduced)]
    return follow_up


def parse_references(text: str) -> list[Reference]:
    """Return the references in `text` if it has nothing else, as in `2 and #5`."""
    match = _REFERENCE_CLAUSE.fullmatch(text := text.strip(" .!"))
    return _list_references(text) if match and match["references"] == text else []


def requires_previous(text: str) -> bool:
    """Return whether `text` has a clause such as `more like #3`, which names no music."""
    return "#" in text and any(
        "#" in clause and _parse_control_clause(clause, FollowUp())
        for clause in _CLAUSE_BREAK.split(text)[::2]
    )


def remove_demonstrative(text: str) -> str | None:
    """Return `text` without its `more like this`, or None if it has no such words."""
    rest, match_count = _LIKE_THIS.subn("", text)
    return rest.strip(" ,.!?") if match_count else None


def remove_periods(text: str) -> str:
    """Return `text` without its decades and years, such as `from the 90s`."""
    return " ".join(_PERIOD.sub("", text).split())


def _parse_control_clause(clause: str, follow_up: FollowUp) -> bool:
    """Add `clause` to `follow_up` and return True, if all of it refers to the previous list."""
    clause = _COURTESY.sub("", clause.strip())
    if match := _MORE_CLAUSE.fullmatch(clause):
        if count := match["before"] or match["after"]:
            follow_up.track_count = _parse_count(count)
        return True
    if match := _REFERENCE_CLAUSE.fullmatch(clause):
        _add_references(match["references"], clause, follow_up)
        return True
    return False


def _parse_sentence(clause: str, follow_up: FollowUp) -> str:
    """Add the references, count and comparisons in `clause` to `follow_up`; return the rest."""
    if match := _MORE_COUNT.search(clause):
        follow_up.track_count = _parse_count(match[1] or match[2])
        clause = clause.replace(match[0], "more")
    for match in _COMPARISON.finditer(clause):
        attribute, direction = [*_COMPARISONS][(match.lastindex or 1) - 1]
        follow_up.directions[attribute] = direction
    clause = _COMPARISON.sub("", clause)
    if matches := [*_MARKED_REFERENCES.finditer(clause)]:
        start = 0
        for match in matches:
            # A verdict may follow the last reference, as in "#4 is bad".
            end = len(clause) if match is matches[-1] else match.end()
            _add_references(match[0], clause[start:end], follow_up)
            start = end
        return _REFERENCE_WORDS.sub("", _MARKED_REFERENCES.sub("", clause))
    if match := _REDUCTION.search(clause):
        follow_up.reduced.append(_COURTESY.sub("", match[1].strip()).removeprefix("of "))
        # The words before "too" are a complaint, as in "these are too sad".
        return "" if "too " in match[0].lower() else clause[: match.start()]
    return _NO_MORE.sub("no", _LIKE_THIS.sub("", clause))


def _add_references(references: str, clause: str, follow_up: FollowUp) -> None:
    """Add `references` to the list of `follow_up` that the other words of `clause` select."""
    if _QUESTION.search(clause):
        follow_up.questioned += _list_references(references)
    elif _NEGATION.search(clause):
        follow_up.disliked += _list_references(references)
    else:
        follow_up.liked += _list_references(references)


def _list_references(text: str) -> list[Reference]:
    return [
        Reference(_parse_ordinal(token["ordinal"]), is_ordinal=True)
        if token["ordinal"]
        else Reference(_parse_count(token[0]))
        for token in _REFERENCE_TOKEN.finditer(text)
    ]


def _parse_ordinal(word: str) -> int:
    if word[0].isdecimal():
        return int(word[:-2])
    return _ORDINALS.index(word.casefold()) + 1 if word.casefold() in _ORDINALS else -1


def _parse_count(word: str) -> int:
    return int(word) if word.isdecimal() else _COUNTS.get(word.casefold(), 0)
