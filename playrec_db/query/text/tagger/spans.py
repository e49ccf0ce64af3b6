"""Proposes the spans of a text that may be names, and links them to the catalog."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cache
from itertools import accumulate
from math import log10
from typing import Literal

from playrec_db.storage.queries import Queries, to_json

MAX_SPAN_WORDS = 10
# A longer span is proposed only if the catalog has its spelling.
_MAX_UNLINKED_WORDS = 6
# A span is checked for typos if it has a word below this Zipf frequency, or is a whole text.
_MAX_TYPO_ZIPF = 3.5
_LETTERS = r"""[^\s"“”„«»‘’'`.,;:!?()\[\]{}<>/\\|&+*~_=、–—-]+"""
_TOKEN = re.compile(rf"(?P<word>{_LETTERS}(?:['’.!]{_LETTERS})*)|(?<=\s)-(?=\s)|\S")
# The punctuation that a name may contain without the catalog's confirmation.
_INNER_PUNCTUATION = {"-", "&", "'", "+"}
_CANONICAL_SIGNS = str.maketrans(dict.fromkeys("“”„«»", '"') | dict.fromkeys("‘’`", "'"))
DASH = "—"


class Match(IntEnum):
    EXACT = 0
    # With another article, "and" or numeral: "beatles" or "nine to five".
    RESPELT = 1
    POSSESSIVE = 2
    TYPO = 3


_MATCH_WEIGHTS = {Match.EXACT: 1, Match.RESPELT: 0.2, Match.POSSESSIVE: 0.5, Match.TYPO: 0.04}


@dataclass(frozen=True, slots=True)
class Token:
    """A word or a punctuation sign at `start` to `end` of a text."""

    text: str
    start: int
    end: int
    is_word: bool
    # In lower case, with one form of each quotation mark, and DASH for any dash between spaces.
    form: str
    # The word's frequency in English: log10 of its count per billion words, or 0 if it is rare.
    zipf: float


@dataclass(frozen=True, slots=True)
class Entity:
    """An entry of serving.names, and how a span matches it."""

    kind: Literal["song", "artist", "album", "playlist"]
    number: int
    artist_no: int
    # Whether the span is only a part of the name, as a surname or a title without its subtitle is.
    is_partial: bool
    letter_count: int
    share: float
    recent_share: float
    match: Match = Match.EXACT

    @property
    def weight(self) -> float:
        """The popularity, discounted for an inexact match."""
        discount = (0.25 if self.is_partial else 1) * _MATCH_WEIGHTS[self.match]
        return (self.share + 2 * self.recent_share + 1e-6) * discount


@dataclass(slots=True, eq=False)
class Span:
    """The tokens from `start` up to `stop`, and the entities that have their spelling."""

    start: int
    stop: int
    spelling: str
    word_count: int
    letter_count: int
    # In descending order of weight.
    entities: list[Entity] = field(default_factory=list)

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.stop and other.start < self.stop

    def select(self, *kinds: str) -> list[Entity]:
        """Return the entities that are of one of `kinds`."""
        return [entity for entity in self.entities if entity.kind in kinds]


@dataclass(frozen=True, slots=True)
class LinkedText:
    text: str
    tokens: list[Token]
    spans: list[Span]


def link_spans(queries: Queries, texts: Sequence[str]) -> list[LinkedText]:
    """Return each of `texts` with its candidate spans, which three queries link for all."""
    token_lists = [split_tokens(text) for text in texts]
    words = {token.text for tokens in token_lists for token in tokens}
    rows = queries.fetch_rows("queries/text/spell_words", words=to_json([*words]))
    spellings = {word: spelling for word, _, spelling in rows}
    letter_counts = {word: len(folded.replace(" ", "")) for word, folded, _ in rows}
    linked = [
        LinkedText(text, tokens, [*_propose_spans(tokens, spellings, letter_counts)])
        for text, tokens in zip(texts, token_lists, strict=True)
    ]
    corrections = _fetch_corrections(queries, linked)
    spans = [span for text in linked for span in text.spans]
    entities = _fetch_entities(
        queries,
        {
            spelling
            for span in spans
            for spelling in (span.spelling, span.spelling.removesuffix("s"))
        }.union(*corrections.values()),
    )
    for span in spans:
        span.entities = sorted(
            _match_entities(span, entities, corrections), key=lambda one: -one.weight
        )
    return [
        replace(text, spans=[span for span in text.spans if span.entities or _is_plain(text, span)])
        for text in linked
    ]


def split_tokens(text: str) -> list[Token]:
    """Split `text` into words and punctuation signs."""
    frequencies, tokens = _load_frequencies(), []
    for match in _TOKEN.finditer(text):
        form = match[0].lower().translate(_CANONICAL_SIGNS)
        if form in "–—|" or text[match.start() - 1 : match.end() + 1] == " - ":
            form = DASH
        # The word list has no possessives.
        frequency = frequencies.get(form) or frequencies.get(form.removesuffix("'s"))
        zipf = log10(frequency) + 9 if frequency else 0
        tokens.append(Token(match[0], *match.span(), bool(match["word"]), form, zipf))
    return tokens


@cache
def _load_frequencies() -> dict[str, float]:
    # Slow to import, and only typed text needs it.
    from wordfreq import get_frequency_dict

    return get_frequency_dict("en", "small")


def _propose_spans(
    tokens: Sequence[Token], spellings: dict[str, str], letter_counts: dict[str, int]
) -> Iterator[Span]:
    """Yield each run of `tokens` from a word to a word. Only "the" may pad its spelling."""
    words = [(index, spellings[token.text]) for index, token in enumerate(tokens) if token.is_word]
    offsets = [0, *accumulate(letter_counts[token.text] for token in tokens)]
    for position, (start, first_spelling) in enumerate(words):
        if first_spelling or tokens[start].form == "the":
            spelling = ""
            for word_count, (last, suffix) in enumerate(words[position:][:MAX_SPAN_WORDS], 1):
                spelling += suffix
                if suffix:
                    letter_count = offsets[last + 1] - offsets[start]
                    yield Span(start, last + 1, spelling, word_count, letter_count)


def _is_plain(text: LinkedText, span: Span) -> bool:
    """Return whether `span` of `text` could be a name that the catalog lacks."""
    return span.word_count <= _MAX_UNLINKED_WORDS and all(
        token.is_word or token.form in _INNER_PUNCTUATION
        for token in text.tokens[span.start : span.stop]
    )


def _fetch_corrections(queries: Queries, texts: Sequence[LinkedText]) -> dict[str, list[str]]:
    """Return the popular names within a typo of each span of `texts` that may have one."""
    suspects = {
        span.spelling
        for text in texts
        for span in text.spans
        if _is_plain(text, span)
        and (
            span.stop - span.start == len(text.tokens)
            or any(
                token.is_word and token.zipf < _MAX_TYPO_ZIPF
                for token in text.tokens[span.start : span.stop]
            )
        )
    }
    corrections = defaultdict(list)
    if suspects:
        rows = queries.fetch_rows("queries/text/correct_spellings", spellings=to_json([*suspects]))
        for spelling, correction in sorted(rows):
            corrections[spelling].append(correction)
    return corrections


def _fetch_entities(queries: Queries, spellings: set[str]) -> dict[str, list[Entity]]:
    rows = queries.fetch_rows("queries/text/link_spellings", spellings=to_json([*spellings]))
    return {
        spelling: [Entity(*[*entry.values()][1:]) for entry in entries]
        for spelling, entries in rows
    }


def _match_entities(
    span: Span, entities: dict[str, list[Entity]], corrections: dict[str, list[str]]
) -> Iterator[Entity]:
    spelling = span.spelling
    for entity in entities.get(spelling, ()):
        is_exact = entity.is_partial or entity.letter_count == span.letter_count
        yield entity if is_exact else replace(entity, match=Match.RESPELT)
    if spelling.endswith("s"):
        for entity in entities.get(spelling[:-1], ()):
            if entity.kind == "artist":
                yield replace(entity, match=Match.POSSESSIVE)
    for correction in corrections.get(spelling, ()):
        for entity in entities.get(correction, ()):
            if entity.kind in ("song", "artist", "playlist"):
                yield replace(entity, match=Match.TYPO)
