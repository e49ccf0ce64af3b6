"""Resolves the genres, years, moods and topics of an intent to seeds and constraints."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from playrec_db.query.constraints import ResolvedConstraints, find_typical_artists
from playrec_db.query.seeds import Query, Seed
from playrec_db.query.text.genre_index import GenreIndex
from playrec_db.query.text.genres import build_key, find_genre
from playrec_db.query.text.intent import Intent, IntentTerms, Topic
from playrec_db.query.text.intent_constraints import (
    build_constraints,
    get_head_coverage,
    invert_mood,
    invert_years,
)
from playrec_db.query.text.resolved_input import ResolvedInput
from playrec_db.query.text.titles import TitleMatcher
from playrec_db.query.text.tokens import Role, Token, join_tokens
from playrec_db.storage.index import Index

# The weight of a term that only qualifies others: a genre beside a name, or a topic beside either.
_BOOST_WEIGHT = 0.3
# The cosine that some theme must reach: for a sentence, for bare words, for words beside a name
# or that may be one, and for words outside the model's vocabulary.
_SENTENCE_COSINE, _WORDS_COSINE, _STRICT_COSINE, _SYNONYM_COSINE = 0.55, 0.6, 0.72, 0.82
# Below these cosines, the nearest themes are not suggested, and a list is called a rough guess.
_SUGGESTION_COSINE, _CONFIDENT_COSINE = 0.45, 0.68
# These multiples of a common title's playlist count suffice for a genre without its typical
# artists, and for an incidental topic.
_GENRE_TITLE_FACTOR, _INCIDENTAL_TITLE_FACTOR = 8, 3
_MAX_THEMES_SHOWN, _MAX_GENRE_PAIRS = 3, 50
_FIRST_DECADE, _LAST_DECADE = 1950, 2020


class ThemeResolver:
    """Accumulates the result of one `intent`.

    `has_seeds` says that it qualifies songs or artists; `has_names`, that any name is beside it.
    """

    def __init__(
        self, index: Index, titles: TitleMatcher, intent: Intent, has_seeds: bool, has_names: bool
    ) -> None:
        self._index, self._titles, self._intent = index, titles, intent
        self._coverage = get_head_coverage(index)
        self._constraints = ResolvedConstraints(**vars(build_constraints(intent, self._coverage)))
        self._has_seeds = has_seeds
        self._has_subject = bool(has_seeds or intent.included.genres or intent.included.years)
        self._is_strict = has_names or self._has_subject
        self._primary_weight = _BOOST_WEIGHT if has_seeds else 1
        self._secondary_weight = _BOOST_WEIGHT if self._has_subject else 1
        self._word_weights: dict[int, float] = {}
        self._result = ResolvedInput()

    def resolve(self, whole_text: str | None) -> ResolvedInput:
        """Return the result. `whole_text` is the phrase, if it may be a title as a whole."""
        terms = self._intent.included
        title = self._titles.match_common(whole_text) if whole_text else None
        if whole_text and title and (title.fit != "part" or not terms.moods):
            self._add_theme(title.correction or whole_text, title.word_nos, 1)
            self._constraints = replace(self._constraints, mood=())
        else:
            self._resolve_included(terms)
            self._resolve_excluded(self._intent.excluded)
        words = (Seed(word_no=no, weight=weight) for no, weight in self._word_weights.items())
        return self._result + ResolvedInput(Query(tuple(words)), self._constraints)

    def _resolve_included(self, terms: IntentTerms) -> None:
        is_mood_rare = any(not self._titles.match_common(mood.title) for mood in terms.moods)
        is_vague = len(terms.topics) > 1 or any(
            not self._titles.match_common(topic.text) for topic in terms.topics
        )
        is_sentence = (
            not self._is_strict
            and (is_vague or is_mood_rare)
            and not any(topic.is_literal or self._find_tag([topic.text]) for topic in terms.topics)
            and self._add_nearest_themes(join_tokens(terms.sentence), _list_words(terms.sentence))
        )
        self._add_moods(terms, is_mood_rare and not (is_sentence and terms.topics), is_sentence)
        for token in terms.years:
            self._add_years(token)
        for key in dict.fromkeys(terms.genres):
            self._add_genre(key, terms)
        pairs = self._titles.match_exactly(_list_genre_pairs(terms))
        self._add_words([title.word_nos[0] for title in pairs], self._primary_weight)
        for topic in [] if is_sentence else terms.topics:
            self._add_topic(topic, terms)

    def _add_moods(self, terms: IntentTerms, is_rare: bool, is_sentence: bool) -> None:
        """Apply moods by audio features. Alone, "happy" is better served by its playlists."""
        is_constraint = self._constraints.mood and self._has_subject
        for mood in terms.moods:
            titles = [] if is_constraint else self._titles.match_exactly([mood.title])
            for title in titles:
                self._add_theme("" if is_sentence else mood.title, title.word_nos)
            if not (titles or is_sentence or self._constraints.mood):
                self._report(unmatched=mood.title)
            elif self._has_subject and not self._constraints.mood:
                self._report_missing_metadata(mood.title, "audio features")
        # "No lyrics" is a requirement, however many playlists are titled "instrumental".
        is_required = any(map(invert_mood, self._intent.excluded.moods)) or (
            terms.topics and "instrumentalness" in self._constraints.mood
        )
        if terms.moods and not (self._has_subject or is_rare or is_required):
            self._constraints = replace(self._constraints, mood=())

    def _add_years(self, token: Token) -> None:
        label = join_tokens([token])
        titles = self._titles.match_exactly(_list_period_titles(token))
        # A decade's playlists would outvote a genre, so beside one the filter alone applies.
        if titles and not (self._constraints.years and self._intent.included.genres):
            word_nos = [word_no for title in titles for word_no in title.word_nos]
            self._add_theme(label, word_nos, self._primary_weight)
        if not self._constraints.years:
            self._report_missing_metadata(label, "release years")
            self._report(unmatched="" if titles else label)

    def _add_genre(self, key: str, terms: IntentTerms) -> None:
        """Use the catalog's tag, else a very common title, else typical artists and any titles."""
        genre, spellings = find_genre(key), _list_spellings(key)
        assert genre
        index = self._index.get_or_load(GenreIndex, GenreIndex)
        tag, label = self._find_tag(spellings), spellings[0]
        titles = self._titles.match_exactly(spellings[:1])
        is_frequent = titles and self._titles.match_common(label, _GENRE_TITLE_FACTOR)
        [artist_nos] = [()] if is_frequent or (tag and titles) else index.find_artists([genre])
        if not is_frequent and not (tag and titles):
            titles = self._titles.match_exactly(spellings)
        is_common = sum(title.playlist_count for title in titles) >= self._titles.common_count
        tag = tag or (None if artist_nos or is_common else index.find_tag(spellings))
        if not (tag or artist_nos or is_common):
            note = f"I don't know {label} yet: the catalog has too few of its artists."
            self._report(unmatched=label, note=note, alternatives=index.find_related(genre))
            self._result = replace(self._result, has_unknown_genre=True)
            return
        # Beside a typical artist, the single words of a title would only dilute it.
        word_nos = [no for title in titles for no in title.word_nos[: 1 if artist_nos else None]]
        self._add_theme(label, word_nos, self._primary_weight)
        self._result += ResolvedInput(Query(tuple(self._build_artist_seeds(artist_nos))))
        has_topic = not all(topic.is_incidental for topic in terms.topics)
        has_condition = terms.years or terms.moods or terms.conditions
        is_alone = not (self._has_seeds or has_condition or has_topic)
        if tag and len({*terms.genres}) == 1 and not (is_alone and is_common):
            self._constraints = replace(self._constraints, genre=tag)
        elif self._has_seeds:
            self._report(note=f"“{label}” steers the list, but was not applied as a filter.")

    def _build_artist_seeds(self, artist_nos: Sequence[int]) -> Iterator[Seed]:
        for artist_no in artist_nos:
            if self._has_seeds:
                yield Seed(artist_no=artist_no, weight=_BOOST_WEIGHT / len(artist_nos))
            else:
                yield Seed(artist_no=artist_no, matched_by="genre")

    def _add_topic(self, topic: Topic, terms: IntentTerms) -> None:
        is_incidental = topic.is_incidental and self._is_strict
        factor = _INCIDENTAL_TITLE_FACTOR if is_incidental else 1
        title = self._titles.match_common(topic.text, factor)
        if title and (title.fit == "exact" or not is_incidental):
            self._add_theme(title.correction or topic.text, title.word_nos)
        elif is_incidental:
            return
        elif not terms.genres and (tag := self._find_tag([topic.text])):
            self._constraints = replace(self._constraints, genre=tag)
        elif topic.is_literal:
            self._report(unmatched=topic.text)
        elif not (self._is_strict and self._add_nearest_themes(topic.text, topic.words)):
            self._add_topic_words(topic)

    def _add_topic_words(self, topic: Topic) -> None:
        """Use `topic` as a rare title, or else those of its words that are common titles."""
        if not self._is_strict and (titles := self._titles.match_exactly([topic.text])):
            self._add_theme(topic.text, titles[0].word_nos)
            return
        titles_by_word = {word: self._titles.match_common(word) for word in topic.words}
        for word, title in titles_by_word.items():
            if title:
                self._add_theme(title.correction or word, title.word_nos)
        unmatched = [word for word, title in titles_by_word.items() if not title]
        is_partial = any(titles_by_word.values())
        self._report(unmatched=" ".join(unmatched) if is_partial else topic.text)

    def _add_nearest_themes(self, text: str, words: Sequence[str]) -> bool:
        """Add the themes near `text`, whose content is `words`; return whether any was near."""
        if not (embeddings := self._titles.acquire_embeddings()):
            return False
        titles = self._titles.match(words)
        unknown_count = sum(not (word in titles or embeddings.has_word(word)) for word in words)
        may_be_name = 2 * unknown_count > len(words)
        match = embeddings.search(text)
        if unknown_count == len(words):
            min_cosine = _SYNONYM_COSINE
        elif may_be_name or self._is_strict:
            min_cosine = _STRICT_COSINE
        else:
            min_cosine = _SENTENCE_COSINE if len(text.split()) > len(words) else _WORDS_COSINE
        if match.mood and self._coverage.has_audio and not (may_be_name or self._constraints.mood):
            title = None if self._has_subject else self._titles.match_common(match.mood.title)
            self._add_theme(text, title.word_nos if title else (), matches=[match.mood.title])
            self._constraints = replace(self._constraints, mood=() if title else match.mood.words)
            return True
        is_suggested = match.cosine >= _SUGGESTION_COSINE and not (may_be_name or self._is_strict)
        neighbours = (
            self._titles.match(match.weights) if is_suggested or match.cosine >= min_cosine else {}
        )
        labels = [label for label in neighbours if label != text][:_MAX_THEMES_SHOWN]
        if match.cosine < min_cosine or not neighbours:
            self._report(alternatives=labels)
            return False
        for label, title in neighbours.items():
            weight = self._secondary_weight * match.weights[label] / len(title.word_nos) ** 0.5
            self._add_words(title.word_nos, weight)
        self._add_theme(text, (), matches=labels)
        if match.cosine < _CONFIDENT_COSINE:
            note = f"I don't know “{text[:80]}” well, so this list is a rough guess."
            self._report(note=note, alternatives=labels)
        return True

    def _resolve_excluded(self, terms: IntentTerms) -> None:
        """Avoid each negated term's tag and typical artists. "No classic rock" keeps other rock."""
        for key in dict.fromkeys(terms.genres):
            genre, spellings = find_genre(key), _list_spellings(key)
            assert genre
            index = self._index.get_or_load(GenreIndex, GenreIndex)
            self._avoid(spellings, index.find_tag(spellings), index.find_artists([genre])[0])
        for mood in terms.moods:
            if not (self._constraints.mood and invert_mood(mood)):
                self._avoid([mood.title])
        for token in terms.years:
            if not (self._constraints.years and invert_years(token)):
                self._avoid([join_tokens([token]), *_list_period_titles(token)])
        for topic in terms.topics:
            if not topic.is_incidental or self._titles.match_common(
                topic.text, _INCIDENTAL_TITLE_FACTOR
            ):
                self._avoid([topic.text], self._find_tag([topic.text]))

    def _avoid(
        self, spellings: Sequence[str], tag: str | None = None, artist_nos: tuple[int, ...] = ()
    ) -> None:
        label, titles = spellings[0], self._titles.match(spellings)
        titles = {text: title for text, title in titles.items() if title.fit != "part"}
        if not (titles or tag or artist_nos) and (embeddings := self._titles.acquire_embeddings()):
            match = embeddings.search(label)
            titles = self._titles.match(match.weights) if match.cosine >= _SYNONYM_COSINE else {}
        if not (titles or tag or artist_nos):
            self._result += ResolvedInput(unmatched=(label,))
            return
        if word_nos := [*{title.word_nos[0]: None for title in titles.values()}]:
            artist_nos += find_typical_artists(self._index, word_nos)
        self._constraints = self._constraints.merge(
            ResolvedConstraints(avoided_themes=(tag or label,), avoided_artist_nos=artist_nos)
        )

    def _find_tag(self, spellings: Sequence[str]) -> str | None:
        """Return the tag of `spellings`, if most of the popular tracks have tags."""
        if not self._coverage.has_genres:
            return None
        return self._index.get_or_load(GenreIndex, GenreIndex).find_tag(spellings)

    def _add_words(self, word_nos: Iterable[int], weight: float) -> None:
        for word_no in word_nos:
            self._word_weights[word_no] = max(weight, self._word_weights.get(word_no, 0))

    def _add_theme(
        self, label: str, word_nos: Iterable[int], weight: float = 0, matches: Sequence[str] = ()
    ) -> None:
        self._add_words(word_nos, weight or self._secondary_weight)
        suffix = f" (as {', '.join(matches)})" if matches else ""
        self._result += ResolvedInput(understood=(f"“{label}”{suffix}",) if label else ())

    def _report(
        self, unmatched: str = "", note: str = "", alternatives: Sequence[str] = ()
    ) -> None:
        self._result += ResolvedInput(
            Query((Seed(matched_by="nothing"),) if unmatched else ()),
            unmatched=(unmatched,) if unmatched else (),
            alternatives=tuple(alternatives),
            notes=(note,) if note else (),
        )

    def _report_missing_metadata(self, label: str, metadata: str) -> None:
        self._report(
            note=f"“{label}” was not applied as a filter: the catalog has too few {metadata}. "
            "Only playlists' titles were used."
        )


def list_title_texts(terms: IntentTerms) -> Iterator[str]:
    """Yield the texts that resolving `terms` may look up as titles."""
    yield from (mood.title for mood in terms.moods)
    yield from (text for token in terms.years for text in _list_period_titles(token))
    yield from (text for key in terms.genres for text in _list_spellings(key))
    yield from (text for topic in terms.topics for text in (topic.text, *topic.words))
    yield from _list_genre_pairs(terms)


def _list_spellings(key: str) -> list[str]:
    """Return the name and aliases of the genre with `key`, the typed spelling first."""
    genre = find_genre(key)
    spellings = [genre.name, *genre.aliases] if genre else []
    # "Rock music" is "rock".
    key = key.removesuffix("music") if find_genre(key.removesuffix("music")) is genre else key
    return sorted(spellings, key=lambda spelling: build_key(spelling) != key)


def _list_genre_pairs(terms: IntentTerms) -> list[str]:
    """Return titles such as "90s rock", from each term of `terms` and each of its genres."""
    genres = [_list_spellings(key)[0] for key in dict.fromkeys(terms.genres)]
    modifiers = [
        *(mood.title for mood in terms.moods),
        *(join_tokens([token]) for token in terms.years),
        *(topic.text for topic in terms.topics),
        *genres,
    ]
    pairs = (pair for pair in product(modifiers, genres) if pair[0] != pair[1])
    return [" ".join(pair) for pair in islice(pairs, _MAX_GENRE_PAIRS)]


def _list_period_titles(token: Token) -> list[str]:
    first, last = token.years
    earliest = max(first, min(_FIRST_DECADE, last)) // 10 * 10
    decades = range(earliest, min(last, _LAST_DECADE + 9) + 1, 10)
    titles = [title for decade in decades for title in (f"{decade % 100:02}s", f"{decade}s")]
    return [str(first), *titles] if first == last else titles


def _list_words(sentence: Sequence[Token]) -> list[str]:
    return [join_tokens([token]) for token in sentence if token.role in (Role.WORD, Role.MOOD)]
