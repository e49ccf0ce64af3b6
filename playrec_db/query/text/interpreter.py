"""Interprets typed phrases: masks their names and conditions, then resolves the other words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from playrec_db.query.constraints import ResolvedConstraints
from playrec_db.query.seeds import Query, Seed
from playrec_db.query.text.budget import UNITS_PER_EMBEDDING, count_affordable
from playrec_db.query.text.conditions import Condition, find_conditions
from playrec_db.query.text.intent import Intent, parse_intent
from playrec_db.query.text.mentions import Mention, find_mentions
from playrec_db.query.text.resolved_input import ResolvedInput
from playrec_db.query.text.themes import ThemeResolver, list_title_texts
from playrec_db.query.text.titles import TitleMatcher
from playrec_db.query.text.tokens import Role, Token, join_tokens, normalize_text, tokenize
from playrec_db.storage.index import Index

# Applied after NFKC normalization, which can turn one character into eighteen.
_MAX_PHRASE_LENGTH = 500
# A mention of a known name with this probability overrides a condition that it overlaps.
_CONFIDENT_PROBABILITY, _CERTAIN_PROBABILITY = 0.8, 0.9
_MIN_UNKNOWN_PROBABILITY, _MIN_DOUBTFUL_PROBABILITY = 0.5, 0.03
# Of the top artist's playlist count.
_FAMOUS_SHARE = 0.15
_TITLE_ROLES = {Role.WORD, Role.MOOD, Role.STOP_WORD, Role.CHAT}
_UNMATCHED_SEED = Seed(matched_by="nothing")


@dataclass(frozen=True, slots=True)
class _ParsedPhrase:
    text: str
    tokens: list[Token]
    intent: Intent
    # Both are keyed by their start in `text`.
    mentions: dict[int, Mention]
    conditions: dict[int, Condition]
    # The name that the whole text would be, though the tagger takes it for plain words.
    doubtful: Mention | None

    @property
    def title_text(self) -> str | None:
        """The text, if it may be one playlist title, which means what it does as `--title`."""
        roles = {token.role for token in self.tokens}
        is_title = roles <= _TITLE_ROLES and roles & {Role.WORD, Role.MOOD}
        return join_tokens(self.tokens) if is_title and not self.intent.excluded.moods else None


def interpret_phrases(
    index: Index,
    phrases: Sequence[str],
    has_seeds: bool,
    has_other_phrases: bool,
    is_mood: bool,
    budget: int,
) -> list[ResolvedInput]:
    """Interpret the leading `phrases`: as many as `budget` covers, and at least one.

    With `has_seeds` or `has_other_phrases`, themes only qualify other seeds. With `is_mood`, a
    name counts only after a cue such as "like".
    """
    texts = [normalize_text(phrase)[:_MAX_PHRASE_LENGTH] for phrase in phrases[:budget]]
    if not (texts := texts[: max(count_affordable(texts, budget), 1)]):
        return []
    parsed = [
        _parse_phrase(index, text, mentions, is_mood)
        for text, mentions in zip(texts, find_mentions(index, texts, not is_mood), strict=True)
    ]
    titles = TitleMatcher(index, max(budget // UNITS_PER_EMBEDDING, 2))
    # One query fills the cache, where each term would otherwise run its own.
    titles.match(
        text
        for phrase in parsed
        for terms in (phrase.intent.included, phrase.intent.excluded)
        for text in filter(None, [phrase.title_text, *list_title_texts(terms)])
    )
    return [
        _apply_doubtful(_resolve_phrase(index, titles, one, has_seeds or has_other_phrases), one)
        for one in parsed
    ]


def _parse_phrase(
    index: Index, text: str, mentions: Sequence[Mention], is_mood: bool
) -> _ParsedPhrase:
    if is_mood:
        cues = [token.end for token in tokenize(text) if token.role is Role.SIMILARITY]
        mentions = [mention for mention in mentions if cues and mention.start >= cues[0]]
    doubtful = next((mention for mention in mentions if mention.is_doubtful), None)
    mentions = [
        mention
        for mention in mentions
        if mention is not doubtful
        and (mention.seeds or _is_probable_name(mention, text))
        and (_is_famous(index, mention) or not _is_description(mention, mentions, text))
    ]
    confident = [
        mention
        for mention in mentions
        if mention.seeds and mention.probability >= _CONFIDENT_PROBABILITY
    ]
    conditions = [one for one in find_conditions(index, text) if not _overlaps(one, confident)]
    mentions = [mention for mention in mentions if not _overlaps(mention, conditions)]
    masks = [
        Token(role, text[span.start : span.end], span.start, span.end)
        for role, spans in ((Role.MENTION, mentions), (Role.CONDITION, conditions))
        for span in spans
    ]
    tokens = tokenize(text, masks)
    return _ParsedPhrase(
        text,
        tokens,
        parse_intent(tokens),
        {mention.start: mention for mention in mentions},
        {condition.start: condition for condition in conditions},
        doubtful,
    )


def _is_probable_name(mention: Mention, text: str) -> bool:
    """Return whether `mention`, which the catalog lacks, is a name rather than a theme."""
    # Neither context nor capitals show that a bare word is a name, so a close theme may claim it.
    is_bare = mention.label == text and text.islower()
    return (
        not is_bare
        and mention.probability >= _MIN_UNKNOWN_PROBABILITY
        and any(one.role is Role.WORD and not one.key.isdigit() for one in tokenize(mention.label))
    )


def _is_famous(index: Index, mention: Mention) -> bool:
    """Return whether `mention` is one of the most frequent artists of `index`."""
    counts = index.array("artist_playlists")
    artist_nos = _list_artist_nos([mention]) if mention.kind == "artist" else ()
    return any(counts[artist_no] >= _FAMOUS_SHARE * counts.max() for artist_no in artist_nos)


def _is_description(mention: Mention, mentions: Sequence[Mention], text: str) -> bool:
    """Return whether `mention`, one of the `mentions` of `text`, is part of a description.

    Nearly any words are some title, so an uncertain name needs a capital, a cue or another name.
    """
    typed, rest = text[mention.start : mention.end], text[: mention.start] + text[mention.end :]
    min_probability = _CONFIDENT_PROBABILITY if mention.seeds else _CERTAIN_PROBABILITY
    if mention.probability >= min_probability or len(mentions) > 1 or not typed.islower():
        return False
    other_roles = {token.role for token in tokenize(rest)}
    is_period = any(token.role is Role.YEARS for token in tokenize(typed))
    return is_period or (Role.WORD in other_roles and Role.SIMILARITY not in other_roles)


def _overlaps(span: Mention | Condition, others: Sequence[Mention | Condition]) -> bool:
    return any(span.start < other.end and other.start < span.end for other in others)


def _resolve_phrase(
    index: Index, titles: TitleMatcher, phrase: _ParsedPhrase, has_seeds: bool
) -> ResolvedInput:
    if _is_unknown_song(phrase):
        return ResolvedInput(Query((_UNMATCHED_SEED,)), unmatched=(phrase.text,))
    intent = phrase.intent
    included, excluded = (
        [phrase.mentions[token.start] for token in terms.mentions]
        for terms in (intent.included, intent.excluded)
    )
    if intent.excludes_own_songs:
        excluded += [mention for mention in included if mention.kind == "artist"]
    has_seeds = has_seeds or any(mention.seeds for mention in included)
    resolver = ThemeResolver(index, titles, intent, has_seeds, bool(phrase.mentions))
    themes = resolver.resolve(phrase.title_text)
    if themes.understood or (has_seeds and not themes.has_unknown_genre):
        # Leftover words do not count as unmatched seeds.
        seeds = (seed for seed in themes.query.seeds if seed != _UNMATCHED_SEED)
        themes = replace(themes, query=Query(tuple(seeds)))
    themes = replace(themes, alternatives=tuple(_expand_alternatives(phrase, themes)))
    parts = [
        *(_include_mention(phrase.text, mention) for mention in included),
        themes,
        *map(_exclude_mention, excluded),
        *(
            _convert_condition(phrase, token)
            for token in phrase.tokens
            if token.role is Role.CONDITION
        ),
    ]
    result = ResolvedInput(track_count=intent.track_count)
    for part in parts:
        result += replace(part, constraints=result.constraints.merge(part.constraints))
    known = [mention for mention in included if mention.seeds]
    if intent.requests_own_songs and all(m.kind == "artist" and not m.missing_title for m in known):
        constraints = replace(result.constraints, only_artist_nos=_list_artist_nos(known))
        return replace(result, constraints=constraints)
    return result


def _apply_doubtful(result: ResolvedInput, phrase: _ParsedPhrase) -> ResolvedInput:
    """Use the doubtful name of `phrase` if `result` understood none of it; else offer the name."""
    mention = phrase.doubtful
    if not mention or mention.probability < _MIN_DOUBTFUL_PROBABILITY:
        return result
    if result.unmatched and not (result.understood or result.has_unknown_genre):
        return _include_mention(phrase.text, mention)
    alternative = "artists like " * (mention.kind == "artist") + mention.label
    return replace(result, alternatives=(alternative, *result.alternatives))


def _is_unknown_song(phrase: _ParsedPhrase) -> bool:
    """Return whether `phrase` is `Artist - Title` or `Title by Artist`, and neither is known."""
    if phrase.intent.included.genres or any(one.seeds for one in phrase.mentions.values()):
        return False
    tokens = [token for token in phrase.tokens if token.text != "."]
    sides = groupby(tokens, lambda token: token.role is Role.DASH or token.key == "by")
    roles = [[token.role for token in side] for is_separator, side in sides if not is_separator]
    name_roles = (Role.WORD, Role.MENTION)
    return len(roles) == 2 and roles[0][-1] in name_roles and roles[1][0] in name_roles


def _expand_alternatives(phrase: _ParsedPhrase, themes: ResolvedInput) -> Sequence[str]:
    """Return `phrase` with each alternative of `themes` in place of its first unmatched text."""
    start = phrase.text.lower().find(themes.unmatched[0].lower()) if themes.unmatched else -1
    if start < 0 or not themes.has_unknown_genre:
        return themes.alternatives
    head, tail = phrase.text[:start], phrase.text[start + len(themes.unmatched[0]) :]
    return [f"{head}{alternative}{tail}" for alternative in themes.alternatives]


def _include_mention(text: str, mention: Mention) -> ResolvedInput:
    head, tail = text[: mention.start], text[mention.end :]
    alternatives = tuple(f"{head}{alternative}{tail}" for alternative in mention.alternatives)
    if not mention.seeds:
        return ResolvedInput(
            Query((_UNMATCHED_SEED,)), unmatched=(mention.label,), alternatives=alternatives
        )
    return ResolvedInput(
        Query(mention.seeds), understood=(mention.label,), alternatives=alternatives
    )


def _exclude_mention(mention: Mention) -> ResolvedInput:
    if not mention.seeds or mention.missing_title:
        return ResolvedInput(unmatched=(mention.missing_title or mention.label,))
    if mention.kind != "artist":
        exclusions = Query(mention.seeds).to_exclusions()
        return ResolvedInput(exclusions, understood=(f"not {mention.label}",))
    return ResolvedInput(
        constraints=ResolvedConstraints(
            exclude_artists=(mention.label,), excluded_artist_nos=_list_artist_nos([mention])
        )
    )


def _convert_condition(phrase: _ParsedPhrase, token: Token) -> ResolvedInput:
    if token in phrase.intent.excluded.conditions:
        return ResolvedInput(
            notes=(f"“{token.text}” was not applied: write it without a negation.",)
        )
    condition = phrase.conditions[token.start]
    return ResolvedInput(
        constraints=ResolvedConstraints(**vars(condition.constraints)),
        notes=(condition.note,) if condition.note else (),
    )


def _list_artist_nos(mentions: Sequence[Mention]) -> tuple[int, ...]:
    seeds = (seed for mention in mentions for seed in mention.seeds)
    return tuple(seed.artist_no for seed in seeds if seed.artist_no is not None)
