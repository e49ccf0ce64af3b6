"""Resolves Spotify's genre seeds, such as `hip-hop`, through the lexicon and the catalog's tags."""

import re
import unicodedata

import numpy as np

from playrec_db.query.constraints import ResolvedConstraints
from playrec_db.query.seeds import Query, Seed
from playrec_db.query.text.genre_index import GenreIndex
from playrec_db.query.text.genres import build_key, find_genre, get_genres
from playrec_db.query.text.intent import Intent, IntentTerms
from playrec_db.query.text.resolved_input import ResolvedInput
from playrec_db.query.text.themes import ThemeResolver, list_title_texts
from playrec_db.query.text.titles import TitleMatcher
from playrec_db.storage.index import Index
from playrec_db.storage.queries import to_json

# A tag without other terms is seeded with the most frequent artists of its most popular tracks.
_TAG_TRACK_COUNT, _TAG_ARTIST_COUNT = 250, 10
# A genre whose artists are in fewer playlists gives unrelated tracks, so it is not listed.
_MIN_PLAYLIST_COUNT = 10
# Spotify's slugs that are not a spelling in the lexicon.
_ALIASES = {"r-n-b": "r&b", "rock-n-roll": "rock and roll", "work-out": "workout"}


def list_genre_seeds(index: Index) -> tuple[str, ...]:
    """Return the slug of each genre of the lexicon, and each tag, that `index` covers well."""
    return index.get_or_load(list_genre_seeds, _load_genre_seeds)


def resolve_genre(index: Index, slug: str) -> ResolvedInput:
    """Resolve `slug` as a genre, a tag or a common playlist title. An unknown one has no terms."""
    resolved = _resolve_name(index, _ALIASES.get(slug, slug).replace("-", " "))
    tag = resolved.constraints.genre
    if resolved.query.has_terms or not tag:
        return resolved
    [track_nos] = index.fetch_columns(
        "queries/serve/fallback_tracks", constraints=to_json({"genre": tag}), depth=_TAG_TRACK_COUNT
    )
    artist_nos = index.array("artist_nos")[track_nos]
    artist_nos, counts = np.unique(artist_nos[artist_nos >= 0], return_counts=True)
    top_artist_nos = artist_nos[np.argsort(-counts, kind="stable")[:_TAG_ARTIST_COUNT]].tolist()
    seeds = tuple(Seed(artist_no=artist_no, matched_by="genre") for artist_no in top_artist_nos)
    return ResolvedInput(Query(seeds), resolved.constraints)


def _resolve_name(index: Index, name: str) -> ResolvedInput:
    titles = TitleMatcher(index, max_embeddings=0)
    if find_genre(name):
        intent = Intent(IntentTerms(genres=[build_key(name)]))
        return ThemeResolver(index, titles, intent, has_seeds=False, has_names=False).resolve(None)
    if tag := index.get_or_load(GenreIndex, GenreIndex).find_tag([name]):
        return ResolvedInput(constraints=ResolvedConstraints(genre=tag))
    title = titles.match_common(name)
    word_nos = title.word_nos if title and title.fit == "exact" else []
    return ResolvedInput(Query(tuple(Seed(word_no=word_no) for word_no in word_nos)))


def _load_genre_seeds(index: Index) -> tuple[str, ...]:
    genres, genre_index = get_genres(), index.get_or_load(GenreIndex, GenreIndex)
    tags = [tag for tag, _ in index.fetch_rows("queries/text/genre_tags")]
    names = [genre.name for genre in genres]
    names += [tag for tag in tags if not find_genre(tag) and genre_index.find_tag([tag])]
    # Two queries fill the caches, where each genre would otherwise run its own.
    genre_index.find_artists(genres)
    terms = IntentTerms(genres=[build_key(genre.name) for genre in genres])
    TitleMatcher(index, max_embeddings=0).match(list_title_texts(terms))
    slugs = {slug for name in names if (slug := _format_slug(name))}
    return tuple(
        slug
        for slug in sorted(slugs)
        if _has_evidence(index, _resolve_name(index, slug.replace("-", " ")))
    )


def _has_evidence(index: Index, genre: ResolvedInput) -> bool:
    """Return whether `genre` has a tag, a common title, or artists in enough playlists."""
    artist_nos = [number for kind, number in genre.query.terms if kind == "artist"]
    if genre.constraints.genre or not artist_nos:
        return bool(genre.constraints.genre or genre.query.has_terms)
    return bool(index.array("artist_playlists")[artist_nos].sum() >= _MIN_PLAYLIST_COUNT)


def _format_slug(name: str) -> str:
    """Return `name` in lower case, without accents, and with hyphens between its words."""
    words = re.findall(r"\w+", unicodedata.normalize("NFC", name).replace("&", " and "))
    return "-".join(map(build_key, words))
