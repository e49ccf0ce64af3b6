"""Finds songs and artists by name, for search, completion, exclusions and suggestions."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from typing import Any

from playrec_db.errors import NotUnderstoodError
from playrec_db.query.match import fetch_tracks, match_artists
from playrec_db.query.text.budget import OPTION_BUDGET
from playrec_db.query.text.candidates import Candidate, rank_entities
from playrec_db.query.text.tokens import normalize_text
from playrec_db.storage.index import Index
from playrec_db.storage.queries import to_json
from playrec_db.types import Track

_MAX_SEARCH_LENGTH = 200
_MATCH_COLUMNS = ("kind", "song_no", "artist_no", "weight")
_MAX_SUGGESTIONS = 3
_MIN_SUGGESTION_SIMILARITY = 0.72
# The comma-separated segments of one artist's name, as in "Crosby, Stills, Nash & Young".
_MAX_SEGMENTS_PER_NAME = 3
_MAX_SEGMENTS = 100
# An exact match outside this many top artists may be a namesake, as a "Tupac" is of 2Pac...
_TOP_ARTIST_COUNT = 2000
# ...so an inexact match with this many times its weight is included too.
_NAMESAKE_WEIGHT_RATIO = 20


@dataclass(frozen=True, slots=True)
class _Alias:
    """A row of the macro list_artist_aliases."""

    artist_no: int
    name: str
    weight: float
    is_popular: bool


def search_songs(index: Index, text: str, limit: int) -> list[Track]:
    """Return up to `limit` songs that match or contain `text`, as the macro find_songs does."""
    text = normalize_text(text[:_MAX_SEARCH_LENGTH])
    is_conclusive, matches = _match_directly(index, text, limit)
    if not is_conclusive:
        matches += map(asdict, rank_entities(index, [text])[0])
    if is_conclusive and not any(match["kind"] == "artist" for match in matches):
        # The songs are distinct and sorted, so ranking would not change them.
        track_nos = [match["song_no"] for match in matches[:limit]]
    else:
        track_nos = _rank_matches(index, matches, limit) if matches else []
    return fetch_tracks(index, track_nos) if track_nos else []


def search_artists(index: Index, text: str, limit: int) -> list[str]:
    """Return up to `limit` artists' names: the best match for `text`, then those containing it.

    The fuzzy match runs only if no popular artist has `text` as an alias or in its name.
    """
    text = normalize_text(text[:_MAX_SEARCH_LENGTH])
    [(folded, _, _, spelling)] = index.fetch_rows("queries/serve/search_text", text=text)
    aliases = _get_aliases(index, spelling)
    rows = index.fetch_rows("queries/text/complete_artist", folded=folded) if folded else []
    if any(alias.is_popular for alias in aliases) or any(
        artist_no < _TOP_ARTIST_COUNT for artist_no, _ in rows
    ):
        best_matches = [alias.name for alias in aliases[:1]]
    else:
        [candidates] = rank_entities(index, [text])
        best_matches = [str(artist) for artist in _select_artists(candidates)[:1]]
    return [*dict.fromkeys(best_matches + [name for _, name in rows])][:limit]


def resolve_artists(index: Index, names: Sequence[str]) -> dict[int, str]:
    """Return the catalog's spelling of each artist in `names`, by artist_no.

    A name may list several artists, separated by commas. An unknown one raises NotUnderstoodError.
    """
    segment_lists = [
        [segment.strip() for segment in normalize_text(name).split(",")][:_MAX_SEGMENTS]
        for name in names
    ]
    spans = [
        ", ".join(segments[start : start + length])
        for segments in segment_lists
        for start in range(len(segments))
        for length in range(1, min(_MAX_SEGMENTS_PER_NAME, len(segments) - start) + 1)
    ]
    artists_by_span = _link_artists(index, [*dict.fromkeys(filter(None, spans))])
    artists: dict[int, str] = {}
    for segments in segment_lists:
        start = 0
        while start < len(segments):
            if not segments[start]:
                start += 1
                continue
            # Take the longest span that names an artist.
            for end in range(min(start + _MAX_SEGMENTS_PER_NAME, len(segments)), start, -1):
                if (span := ", ".join(segments[start:end])) in artists_by_span:
                    break
            else:
                raise _build_unknown_artist_error(index, segments[start])
            artists |= artists_by_span[span]
            start = end
    if names and not artists:
        raise NotUnderstoodError("Give an artist's name.")
    return artists


def suggest_corrections(index: Index, text: str, songs_only: bool = False) -> tuple[str, ...]:
    """Return songs, or else artists unless `songs_only`, that resemble the unmatched `text`."""
    words = [word for word in normalize_text(text).split() if word.strip("-–—|")]
    # Each side of a dash is tried too, since the title may be right and the artist wrong.
    sides = text.split(" - ")[::-1][:2] if " - " in text else []
    for attempt in [" ".join(words), *sides]:
        if songs := search_songs(index, attempt, _MAX_SUGGESTIONS):
            return tuple(map(str, songs))
    return () if songs_only else _suggest_top_artists(index, text)


def _match_directly(index: Index, text: str, limit: int) -> tuple[bool, list[dict[str, Any]]]:
    """Return whether the matches of `text` are conclusive, and the matches, sorted.

    They are the rows of match_prefixes for `limit` or, if there are none, those of match_typos.
    """
    [(folded, words, title_spelling, artist_spelling)] = index.fetch_rows(
        "queries/serve/search_text", text=text
    )
    respelt_nos = index.get_or_load("title_spellings", _load_titles).get(title_spelling, [])
    [(songs,)] = index.fetch_rows(
        "queries/serve/search_candidates", words=to_json(words), respelt_nos=to_json(respelt_nos)
    )
    rows = index.fetch_rows(
        "queries/serve/search_prefixes",
        parsed=to_json({"folded": folded, "words": words, "respelt_nos": respelt_nos}),
        songs=songs,
        aliases=to_json(_get_aliases(index, artist_spelling)),
        max_songs=str(limit),
    )
    if rows:
        matches = [dict(zip(_MATCH_COLUMNS, columns, strict=True)) for _, *columns in rows]
        return any(is_conclusive for is_conclusive, *_ in rows), matches
    rows = index.fetch_rows(
        "queries/serve/search_typos",
        parsed=to_json(
            {"folded": folded, "title_spelling": title_spelling, "artist_spelling": artist_spelling}
        ),
        names=index.get_or_load("popular_names", _load_names).get((title_spelling or "")[:1], "[]"),
        songs=songs,
    )
    return bool(rows), [dict(zip(_MATCH_COLUMNS, row, strict=True)) for row in rows]


def _rank_matches(index: Index, matches: Sequence[dict[str, Any]], limit: int) -> list[int]:
    """Return the track_no of the top `limit` songs of `matches`, by rank_search_matches."""
    artist_songs = "[]"
    if artist_nos := [match["artist_no"] for match in matches if match["kind"] == "artist"]:
        [(artist_songs,)] = index.fetch_rows(
            "queries/serve/search_artist_songs", artist_nos=to_json(artist_nos)
        )
    rows = index.fetch_rows(
        "queries/serve/search",
        matches=to_json(matches),
        artist_songs=artist_songs,
        max_songs=str(limit),
    )
    return [track_no for (track_no,) in rows]


def _get_aliases(index: Index, spelling: str) -> list[_Alias]:
    """Return the artists with the normalized name or alias `spelling`, by descending weight."""
    return index.get_or_load("artist_aliases", _load_aliases).get(spelling, [])


def _load_aliases(index: Index) -> dict[str, list[_Alias]]:
    aliases: dict[str, list[_Alias]] = {}
    for spelling, *columns in index.fetch_rows("queries/serve/search_aliases"):
        aliases.setdefault(spelling, []).append(_Alias(*columns))
    return aliases


def _load_names(index: Index) -> dict[str, str]:
    """Return the rows of list_popular_names in `index` as JSON arrays, by first letter."""
    return dict(index.fetch_rows("queries/serve/search_names"))


def _load_titles(index: Index) -> dict[str, list[int]]:
    song_nos: dict[str, list[int]] = {}
    for spelling, song_no in index.fetch_rows("queries/serve/search_titles"):
        song_nos.setdefault(spelling, []).append(song_no)
    return song_nos


def _link_artists(index: Index, names: Sequence[str]) -> dict[str, dict[int, str]]:
    """Map each of `names` that matches, exactly or not, to its artists' spellings by artist_no."""
    artists = match_artists(index, names)
    ambiguous_names = [
        name for name in names if min(artists.get(name, [_TOP_ARTIST_COUNT])) >= _TOP_ARTIST_COUNT
    ]
    # The budget goes first to single names that the catalog lacks, and last to spans of names.
    ambiguous_names.sort(key=lambda name: (name.count(","), name in artists))
    ranked = rank_entities(index, ambiguous_names, OPTION_BUDGET)
    for name, candidates in zip(ambiguous_names, map(_select_artists, ranked), strict=True):
        exact_matches = artists.get(name, {})
        exact_weight = max(
            (artist.weight for artist in candidates if artist.artist_no in exact_matches), default=0
        )
        for best in candidates[:1]:
            dominates = best.weight > _NAMESAKE_WEIGHT_RATIO * exact_weight and best.fit != "typo"
            if best.artist_no is not None and (dominates or not exact_matches):
                artists[name] = {best.artist_no: str(best)} | exact_matches
    return artists


def _select_artists(candidates: Sequence[Candidate]) -> list[Candidate]:
    return [entity for entity in candidates if entity.kind == "artist" and not entity.rest]


def _build_unknown_artist_error(index: Index, name: str) -> NotUnderstoodError:
    suggestions = search_artists(index, name, _MAX_SUGGESTIONS) or _suggest_top_artists(index, name)
    advice = f"Did you mean {suggestions[0]}?" if suggestions else "Check the spelling."
    return NotUnderstoodError(f"The catalog has no artist called “{name[:80]}”. {advice}")


def _suggest_top_artists(index: Index, text: str) -> tuple[str, ...]:
    """Return top artists whose names resemble `text`, but too little for an automatic match."""
    names_by_key: dict[str, str] = index.get_or_load(
        "top_artists",
        lambda _: dict(index.fetch_rows("queries/text/top_artists", max_artists=_TOP_ARTIST_COUNT)),
    )
    key = text[:_MAX_SEARCH_LENGTH].lower()
    close_keys = get_close_matches(key, names_by_key, _MAX_SUGGESTIONS, _MIN_SUGGESTION_SIMILARITY)
    return tuple(names_by_key[key] for key in close_keys)
