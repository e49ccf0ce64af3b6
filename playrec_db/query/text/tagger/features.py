"""The tagger's features of a span. NaN is a missing value."""

from collections.abc import Mapping, Sequence
from math import log10, nan
from statistics import fmean

from playrec_db.query.text.genres import find_genre
from playrec_db.query.text.tagger.spans import Entity, LinkedText, Span

# For each context that training saw often, the share of its spans or words that were names.
NameRates = Mapping[str, float]

_QUOTES = {'"', "'"}
_SENTENCE_STARTS = {"<start>", ".", "?", "!", ":", "]", "(", "["}


def list_contexts(forms: Sequence[str], span: Span) -> dict[str, str]:
    """Return the words around and at the ends of `span`. `forms` is from `pad_forms`."""
    start, stop = span.start + 2, span.stop + 2
    return {
        "before": f"{forms[start - 1]} [",
        "before_two": f"{forms[start - 2]} {forms[start - 1]} [",
        "after": f"] {forms[stop]}",
        "after_two": f"] {forms[stop]} {forms[stop + 1]}",
        "around": f"{forms[start - 1]} [] {forms[stop]}",
        "first": f"[ {forms[start]}",
        "last": f"{forms[stop - 1]} ]",
    }


def pad_forms(text: LinkedText) -> list[str]:
    """Return the forms of the tokens of `text`, with two markers at each end."""
    return ["<start>", "<start>", *(token.form for token in text.tokens), "<end>", "<end>"]


class SpanFeatures:
    """Computes the features of the spans of `text`."""

    def __init__(self, text: LinkedText, rates: NameRates) -> None:
        self._text, self._rates, self._forms = text, rates, pad_forms(text)
        self._words = [token for token in text.tokens if token.is_word]
        self._capital_count = sum(word.text[0].isupper() for word in self._words)
        self._names = [
            (span, names[0].weight)
            for span in text.spans
            if (names := span.select("song", "artist", "album"))
        ]
        self._artist_spans = [
            (span, {artist.number for artist in artists}, artists[0].weight)
            for span, _ in self._names
            if (artists := span.select("artist"))
        ]
        self._pairs = [
            (title_span, artist_span)
            for title_span, _ in self._names
            if (artist_nos := {work.artist_no for work in title_span.select("song", "album")})
            for artist_span, numbers, _ in self._artist_spans
            if not numbers.isdisjoint(artist_nos) and not title_span.overlaps(artist_span)
        ]

    def compute(self, span: Span) -> dict[str, float]:
        """Return the features of `span`, by name."""
        return (
            self._describe_words(span)
            | self._describe_context(span)
            | _describe_entities(span)
            | self._describe_neighbours(span)
        )

    def _describe_words(self, span: Span) -> dict[str, float]:
        tokens = self._text.tokens[span.start : span.stop]
        words = [token for token in tokens if token.is_word]
        zipfs = [word.zipf for word in words]
        rates = [self._rates.get(word.form, 1) for word in words]
        capital_count = sum(word.text[0].isupper() for word in words)
        outside_count = len(self._words) - len(words)
        return {
            "word_count": len(words),
            "letter_count": span.letter_count,
            "sign_count": len(tokens) - len(words),
            "outside_word_count": outside_count,
            "min_zipf": min(zipfs),
            "mean_zipf": fmean(zipfs),
            "first_zipf": zipfs[0],
            "last_zipf": zipfs[-1],
            "min_name_rate": min(rates),
            "mean_name_rate": fmean(rates),
            "capital_share": capital_count / len(words),
            "is_first_capital": words[0].text[0].isupper(),
            "is_last_capital": words[-1].text[0].isupper(),
            "outside_capital_share": (self._capital_count - capital_count) / (outside_count or nan),
            "is_possessive": words[-1].form.endswith("'s"),
            "is_number": words[0].text[0].isdigit(),
            "is_genre": find_genre(self._text.text[words[0].start : words[-1].end]) is not None,
        }

    def _describe_context(self, span: Span) -> dict[str, float]:
        tokens = self._text.tokens
        before, after = self._forms[span.start + 1], self._forms[span.stop + 2]
        features: dict[str, float] = {
            "is_quoted": before in _QUOTES and after in _QUOTES,
            "is_in_quotes": self._forms[: span.start + 2].count('"') % 2,
            "starts_sentence": before in _SENTENCE_STARTS,
        }
        for side, index in (("previous", span.start - 1), ("next", span.stop)):
            is_word = 0 <= index < len(tokens) and tokens[index].is_word
            features |= {
                f"{side}_zipf": tokens[index].zipf if is_word else nan,
                f"{side}_is_capital": tokens[index].text[0].isupper() if is_word else nan,
                f"{side}_name_rate": self._rates.get(tokens[index].form, 1) if is_word else nan,
            }
        contexts = list_contexts(self._forms, span)
        # A list continues as it began, so the strongest cue so far counts too.
        earlier_cues = (self._rates.get(f"{form} [", 0) for form in self._forms[2 : span.start + 2])
        return (
            features
            | {f"rate_{name}": self._rates.get(context, nan) for name, context in contexts.items()}
            | {"max_earlier_cue": max(earlier_cues, default=nan)}
        )

    def _describe_neighbours(self, span: Span) -> dict[str, float]:
        artists = self._artist_spans
        return {
            "distance_to_own_artist": _get_min_distance(
                span, [artist for title, artist in self._pairs if title is span]
            ),
            "distance_to_own_title": _get_min_distance(
                span, [title for title, artist in self._pairs if artist is span]
            ),
            "overlaps_other_pair": any(
                span.overlaps(member) and member is not span and member.word_count > 1
                for pair in self._pairs
                for member in pair
            ),
            "next_artist": _log_max([w for other, _, w in artists if other.start == span.stop + 1]),
            "previous_artist": _log_max(
                [w for other, _, w in artists if 0 <= span.start - other.stop <= 1]
            ),
            "longer_name": _log_max(
                [
                    weight
                    for other, weight in self._names
                    if other.overlaps(span) and len(other.spelling) > len(span.spelling)
                ]
            ),
            "shorter_name": _log_max(
                [
                    weight
                    for other, weight in self._names
                    if other.overlaps(span) and other.word_count == span.word_count - 1
                ]
            ),
        }


def _describe_entities(span: Span) -> dict[str, float]:
    features: dict[str, float] = {"song_count": len(span.select("song"))}
    for kind in ("artist", "song", "album", "playlist"):
        best: Entity | None = next(iter(span.select(kind)), None)
        features[f"{kind}_weight"] = log10(best.weight) if best else nan
        if kind in ("artist", "song"):
            features[f"{kind}_match"] = best.match if best else nan
            features[f"{kind}_is_partial"] = best.is_partial if best else nan
    artist, song, playlist = (features[f"{kind}_weight"] for kind in ("artist", "song", "playlist"))
    return features | {
        "artist_over_song": artist - song,
        "artist_over_playlist": artist - playlist,
        "song_over_playlist": song - playlist,
    }


def _get_min_distance(span: Span, others: Sequence[Span]) -> float:
    distances = (max(other.start - span.stop, span.start - other.stop) for other in others)
    return min(distances, default=nan)


def _log_max(weights: Sequence[float]) -> float:
    return log10(max(weights)) if weights else nan
