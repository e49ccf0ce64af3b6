"""Looks up the playlist titles that a request's words may be, exactly or by meaning."""

from collections.abc import Iterable
from dataclasses import dataclass

from playrec_db.query.text.intent_constraints import get_head_coverage
from playrec_db.query.text.semantic_search import ThemeEmbeddingIndex
from playrec_db.storage.index import Index
from playrec_db.storage.queries import to_json

# A title is common if this share of all playlists has it.
_COMMON_TITLE_SHARE = 1 / 2500
_MAX_CACHE_SIZE = 20_000


@dataclass(frozen=True, slots=True)
class Title:
    """A row of the macro theme_matches."""

    fit: str
    playlist_count: int
    # For an exact match, the whole title's word_no comes first.
    word_nos: list[int]
    # The correct spelling, if `fit` is "typo".
    correction: str | None


_UNCACHED = Title("", 0, [], None)


class TitleMatcher:
    """The title look-ups of one request, which may embed `max_embeddings` texts."""

    def __init__(self, index: Index, max_embeddings: int) -> None:
        self._index = index
        self._remaining_embeddings = max_embeddings
        self._cache: dict[str, Title | None] = index.get_or_load(Title, lambda _: {})
        self.common_count = max(get_head_coverage(index).playlist_count * _COMMON_TITLE_SHARE, 1)

    def match(self, texts: Iterable[str]) -> dict[str, Title]:
        """Return the title of each of `texts` that has one, in order, with at most one query."""
        titles = {text: self._cache.get(text, _UNCACHED) for text in texts}
        if missing := [text for text, title in titles.items() if title is _UNCACHED]:
            rows = self._index.fetch_rows("queries/text/theme_matches", phrases=to_json(missing))
            titles |= dict.fromkeys(missing) | {missing[no - 1]: Title(*row) for no, *row in rows}
            if len(self._cache) > _MAX_CACHE_SIZE:
                self._cache.clear()
            self._cache.update(titles)
        return {text: title for text, title in titles.items() if title}

    def match_exactly(self, texts: Iterable[str]) -> list[Title]:
        """Return the titles that equal any of `texts`, each once."""
        titles = self.match(texts).values()
        return [*{title.word_nos[0]: title for title in titles if title.fit == "exact"}.values()]

    def match_common(self, text: str, factor: float = 1) -> Title | None:
        """Return `text` as one title or two title words, if `factor` times as common as needed."""
        title = self.match([text]).get(text)
        if not title or (title.fit == "part" and len(text.split()) > 2):
            return None
        return title if title.playlist_count >= factor * self.common_count else None

    def acquire_embeddings(self) -> ThemeEmbeddingIndex | None:
        """Count one use of the sentence model, and return it; None if absent or over the limit."""
        self._remaining_embeddings -= 1
        if self._remaining_embeddings < 0:
            return None
        return self._index.get_or_load(ThemeEmbeddingIndex, ThemeEmbeddingIndex.load)
