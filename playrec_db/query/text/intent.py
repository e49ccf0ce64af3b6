"""Parses tokens into an intent: the terms that they request and negate. It needs no catalog."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, zip_longest

from playrec_db.query.text.tokens import CONTENT_ROLES, Role, Token, join_tokens
from playrec_db.query.text.vocabulary import (
    AMBIGUOUS_GENRES,
    COMMENT_SUBJECTS,
    MOOD_TERMS,
    MoodTerm,
)

# A negation before more words than this is itself a plain word: "not ready for monday morning".
_MAX_NEGATED_WORDS = 2
_IGNORED_ROLES = {Role.STOP_WORD, Role.CHAT, Role.NOUN, Role.SIMILARITY}
_SENTENCE_ROLES = {*CONTENT_ROLES, Role.STOP_WORD, Role.CHAT}
_LINK_ROLES = {Role.CONJUNCTION, Role.OCCASION}
_BOUNDARY_ROLES = {Role.COMMA, Role.DASH, Role.CONTRAST, Role.NEGATION, *_LINK_ROLES}
_DETERMINERS = ("the", "my", "our")
_ARTIST_SUFFIXES = (
    "song",
    "songs",
    "track",
    "tracks",
    "tunes",
    "hits",
    "music",
    "playlist",
    "only",
)
_ARTIST_PREFIXES = ("by", "from", "only", "playlist of", "mix of", "best of", "hits of", "songs of")


@dataclass(frozen=True, slots=True)
class Topic:
    """A run of words outside the vocabulary, such as "rainy drive"."""

    text: str
    words: tuple[str, ...]
    # Whether it follows "like" or has a capital within a sentence, and so is probably a name.
    is_literal: bool
    # Whether it is in a conversational phrase, and describes neither music nor an occasion.
    is_incidental: bool


@dataclass(slots=True)
class IntentTerms:
    """The terms that an intent requests, or those that it negates."""

    mentions: list[Token] = field(default_factory=list)
    conditions: list[Token] = field(default_factory=list)
    years: list[Token] = field(default_factory=list)
    genres: list[str] = field(default_factory=list)
    moods: list[MoodTerm] = field(default_factory=list)
    topics: list[Topic] = field(default_factory=list)
    # The topics and moods with the words between them, for the sentence model.
    sentence: list[Token] = field(default_factory=list)


@dataclass(slots=True)
class Intent:
    included: IntentTerms = field(default_factory=IntentTerms)
    excluded: IntentTerms = field(default_factory=IntentTerms)
    track_count: int | None = None
    clean: bool = False
    # 1 for obscure songs, and -1 for famous ones.
    adventure: int = 0
    # True for "songs by Adele" and "Adele songs"; False for "Adele" and "songs like Adele".
    requests_own_songs: bool = False
    # True for "like Adele, but not her".
    excludes_own_songs: bool = False


@dataclass(slots=True)
class _Clause:
    boundary: Token | None
    tokens: list[Token] = field(default_factory=list)
    is_negated: bool = False
    is_occasion: bool = False
    follows_name: bool = False

    @property
    def is_explicit(self) -> bool:
        """Whether its words are part of the request: an occasion, or an item in a list of names."""
        is_bare = all(token.role is Role.WORD for token in self.tokens)
        return self.is_occasion or (is_bare and (self.follows_name or self.is_negated))


def parse_intent(tokens: Sequence[Token]) -> Intent:
    """Return the intent of `tokens`, which are those of one phrase."""
    intent = Intent()
    is_conversational = any(token.role is Role.CHAT for token in tokens)
    for clause in _split_clauses(tokens):
        terms = intent.excluded if clause.is_negated else intent.included
        tagged = [
            replace(token, role=Role.WORD) if _is_plain_word(clause, index) else token
            for index, token in enumerate(clause.tokens)
        ]
        intent.excludes_own_songs |= clause.is_negated and any(
            token.key in ("them", "him", "her") for token in tagged[-1:]
        )
        for token in tagged:
            _add_token(intent, terms, token, clause.is_negated)
        topics = [*_find_topics(tagged, is_conversational and not clause.is_explicit)]
        if tagged and tagged[0].key in COMMENT_SUBJECTS and all(t.is_incidental for t in topics):
            continue
        terms.topics += topics
        if any(token.role in CONTENT_ROLES for token in tagged):
            if clause.boundary and clause.boundary.role in _LINK_ROLES:
                terms.sentence.append(clause.boundary)
            terms.sentence += [token for token in tagged if token.role in _SENTENCE_ROLES]
    intent.included.sentence = _trim_sentence(intent.included.sentence)
    intent.requests_own_songs = _requests_own_songs(tokens, intent.included.mentions)
    return intent


def _trim_sentence(tokens: list[Token]) -> list[Token]:
    """Return `tokens` from the first content word to the last one or particle: "cheer me up"."""
    content = [index for index, token in enumerate(tokens) if token.role in CONTENT_ROLES]
    particles = [index for index, token in enumerate(tokens) if token.key in ("up", "out")]
    return tokens[content[0] : max(content + particles) + 1] if content else []


def _add_token(intent: Intent, terms: IntentTerms, token: Token, is_negated: bool) -> None:
    match token.role:
        case Role.MENTION:
            terms.mentions.append(token)
        case Role.CONDITION:
            terms.conditions.append(token)
        case Role.YEARS:
            terms.years.append(token)
        case Role.GENRE:
            terms.genres.append(token.key)
        case Role.MOOD:
            terms.moods.append(MOOD_TERMS[token.key])
        case Role.COUNT:
            intent.track_count = token.count
        case Role.CLEAN | Role.EXPLICIT:
            intent.clean |= is_negated == (token.role is Role.EXPLICIT)
        case Role.OBSCURE | Role.FAMOUS:
            intent.adventure = 1 if is_negated == (token.role is Role.FAMOUS) else -1


def _find_topics(tokens: Sequence[Token], is_conversational: bool) -> Iterator[Topic]:
    """Yield the topics of a clause's `tokens`. One may span stop words: "cleaning the house"."""
    runs: list[list[int]] = [[]]
    for index, token in enumerate(tokens):
        if token.role is Role.WORD:
            runs[-1].append(index)
        elif token.role is not Role.STOP_WORD:
            runs.append([])
    roles = [*(token.role for token in tokens), None]
    for run in filter(None, runs):
        is_modifier = roles[run[-1] + 1] in (Role.NOUN, Role.GENRE)
        yield Topic(
            join_tokens(tokens[run[0] : run[-1] + 1]),
            tuple(join_tokens([tokens[index]]) for index in run),
            is_literal=roles[run[0] - 1] is Role.SIMILARITY
            or (is_conversational and run[0] > 0 and tokens[run[0]].text.istitle()),
            is_incidental=is_conversational and not is_modifier,
        )


def _is_plain_word(clause: _Clause, index: int) -> bool:
    """Return whether the token at `index` has its non-musical sense: "lifting heavy weights"."""
    tokens = clause.tokens
    token, previous, following = tokens[index], tokens[:index][-1:], tokens[index + 1 :][:1]
    if any(other.role is Role.NOUN for other in following):
        return False
    has_words = any(other.role is Role.WORD for other in tokens)
    follows_word = any(other.role is Role.WORD for other in previous)
    follows_determiner = any(other.key in _DETERMINERS for other in previous)
    match token.role:
        case Role.MOOD:
            return has_words and (clause.is_occasion or follows_word or follows_determiner)
        case Role.GENRE if token.key in AMBIGUOUS_GENRES:
            return follows_determiner or clause.is_occasion or (has_words and not follows_word)
        case Role.GENRE:
            return has_words and follows_determiner
        case Role.CLEAN if token.key == "clean":
            has_object = any(other.key in (*_DETERMINERS, "up") for other in following)
            return clause.is_occasion or follows_word or has_object
    return token.role is Role.NEGATION


def _split_clauses(tokens: Sequence[Token]) -> list[_Clause]:
    """Split `tokens` at punctuation and linking words, and mark the scope of each negation."""
    clauses = [_Clause(None)]
    for token, following in zip_longest(tokens, tokens[1:]):
        if token.key == "too" and following and following.role is Role.MOOD:
            token = replace(token, role=Role.NEGATION)
        elif token.key == "no" and following and following.role is Role.CHAT:
            # An interjection, as in "no I want jazz".
            token = replace(token, role=Role.CONTRAST)
        if token.role in _BOUNDARY_ROLES:
            clauses.append(_Clause(token))
        else:
            clauses[-1].tokens.append(token)
    boundaries = [clause.boundary for clause in clauses if clause.boundary]
    for index, (previous, clause) in enumerate(pairwise(clauses)):
        boundary = boundaries[index]
        clause.follows_name = boundary.role in (Role.COMMA, Role.CONJUNCTION) and any(
            token.role is Role.MENTION for token in previous.tokens[-1:]
        )
        if boundary.role is Role.NEGATION:
            content = [token for token in clause.tokens if token.role not in _IGNORED_ROLES]
            clause.is_negated = len(content) <= _MAX_NEGATED_WORDS or content[0].role != Role.WORD
            clause.tokens[:0] = [] if clause.is_negated else [boundary]
        elif boundary.role is Role.CONJUNCTION and boundary.key != "with":
            starts_sentence = any(token.role is Role.CHAT for token in clause.tokens[:1])
            clause.is_negated = previous.is_negated and not starts_sentence
            clause.is_occasion = previous.is_occasion and not starts_sentence
        else:
            # "No rap, country or metal" negates three terms, and "no rap, chill stuff" one.
            later = [one.key for one in boundaries[index : index + 5] if one.role is not Role.COMMA]
            is_listed = boundary.role is Role.COMMA and later[:1] == ["or"]
            # "Nothing with swearing", "not for the gym".
            is_object = boundary.role in _LINK_ROLES and all(
                token.role in _IGNORED_ROLES for token in previous.tokens
            )
            has_scope = is_object or (is_listed and bool(previous.tokens))
            clause.is_negated = previous.is_negated and has_scope
            clause.is_occasion = boundary.role is Role.OCCASION
    return clauses


def _requests_own_songs(tokens: Sequence[Token], mentions: Sequence[Token]) -> bool:
    if any(token.role is Role.SIMILARITY or token.key in ("other", "type") for token in tokens):
        return False
    # "Adele's greatest hits" is "Adele hits".
    kept = [token for token in tokens if token.key not in ("s", "best", "greatest", "top")]
    return any(
        first in mentions and second.key in _ARTIST_SUFFIXES for first, second in pairwise(kept)
    ) or any(
        " ".join(other.key for other in tokens[:index][-length:]) in _ARTIST_PREFIXES
        for index, token in enumerate(tokens)
        if token in mentions
        for length in (1, 2)
    )
