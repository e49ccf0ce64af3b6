"""Finds the songs, artists and albums that a text names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from playrec_db.query.seeds import Seed
from playrec_db.query.text.candidates import Candidate, format_missing_song, rank_entities
from playrec_db.query.text.tagger.model import (
    MIN_PROBABILITY,
    Label,
    TaggedSpan,
    Tagger,
    select_segmentation,
)
from playrec_db.query.text.tagger.spans import DASH, Entity, LinkedText, link_spans
from playrec_db.storage.index import Index
from playrec_db.storage.queries import to_json
from playrec_db.types import TrackRef

# An entity with this share of the chosen one's weight is offered as an alternative.
_MIN_ALTERNATIVE_SHARE = 0.15
_MAX_ALTERNATIVES = 4
_MAX_ALBUM_SEEDS = 12
_MIN_REVERSED_WEIGHT = 0.003
# Between a title and its own artist, as in “Creep” by the band Radiohead.
_MAX_PAIR_GAP = 5
_PAIR_SEPARATORS = {"by", DASH}
_GUEST_SEPARATORS = {"x", "&", "ft", "feat", "featuring", "with", "from", "off"}
_ALBUM_WORDS = {"album", "albums", "record", "records", "lp", "ep"}


@dataclass(frozen=True, slots=True)
class Mention:
    """The name at `text[start:end]`. A title and its artist are one mention."""

    start: int
    end: int
    # An unknown name is one that the catalog lacks.
    kind: Literal["song", "artist", "album", "unknown"]
    # Such as "Toto - Africa" or "Adele (the catalog lacks “Skyfall”)"; if unknown, as typed.
    label: str
    seeds: tuple[Seed, ...] = ()
    # The tagger's probability that these words are a name.
    probability: float = 1
    # For an artist, the title that was typed with them, if the catalog lacks it.
    missing_title: str | None = None
    # Texts that name a close second choice, each to replace the mention's own.
    alternatives: tuple[str, ...] = ()

    @property
    def is_doubtful(self) -> bool:
        return self.probability <= MIN_PROBABILITY


class _Name(NamedTuple):
    """One tagged span, or a title's and an artist's, and the entities that it may mean."""

    text: LinkedText
    parts: tuple[TaggedSpan, ...]
    # The first is the chosen one. Empty for an unknown name.
    entities: Sequence[Entity] = ()
    # A title and an artist that no entity confirms, for the slower, fuzzy phrase_matches.
    typed: TrackRef | None = None


def find_mentions(
    index: Index, texts: Sequence[str], include_doubtful: bool = False
) -> list[list[Mention]]:
    """Return the names in each of `texts`, in order and without overlaps.

    With `include_doubtful`, a text without any that is as a whole some name gets that mention.
    """
    if not texts:
        return []
    tagger = Tagger.load()
    name_lists = [
        _group_spans(text, _select_spans(text, tagger.score_spans(text), include_doubtful))
        for text in link_spans(index, texts)
    ]
    names = [name for name_list in name_lists for name in name_list]
    labels = _fetch_labels(index, [entity for name in names for entity in name.entities])
    phrases = [str(name.typed) for name in names if name.typed]
    candidates = dict(zip(phrases, rank_entities(index, phrases), strict=True))

    def convert(name: _Name) -> Mention:
        mention = _convert_name(index, name, labels)
        if name.typed:
            return _refine_pair(mention, name.typed, candidates[str(name.typed)])
        return mention

    return [[*map(convert, name_list)] for name_list in name_lists]


def _select_spans(
    text: LinkedText, scored: Sequence[TaggedSpan], include_doubtful: bool
) -> list[TaggedSpan]:
    """Return the best segmentation of `text` into the spans `scored`."""
    if spans := select_segmentation(scored):
        return spans
    word_count = sum(token.is_word for token in text.tokens)
    return [
        tagged
        for tagged in scored
        if include_doubtful
        and tagged.span.word_count == word_count
        and tagged.label is not Label.UNKNOWN
    ]


def _group_spans(text: LinkedText, spans: Sequence[TaggedSpan]) -> list[_Name]:
    """Join each title of `spans` with its adjacent artist. Confirmed pairs take precedence."""
    pairs = [name for parts in pairwise(spans) if (name := _join_pair(text, *parts))]
    triples = zip(spans, spans[1:], spans[2:], strict=False)
    pairs += [name for parts in triples if (name := _join_triple(text, parts))]
    names_by_start: dict[int, _Name] = {}
    for pair in sorted(pairs, key=lambda pair: pair.typed is not None):
        if not any(part.span.start in names_by_start for part in pair.parts):
            names_by_start |= {part.span.start: pair for part in pair.parts}
    artist_nos = {one.span.select("artist")[0].number for one in spans if one.label is Label.ARTIST}
    names = (
        names_by_start.get(one.span.start)
        or _Name(text, (one,), _select_entities(text, one, artist_nos))
        for one in spans
    )
    return [name for one, name in zip(spans, names, strict=True) if name.parts[0] is one]


def _join_pair(text: LinkedText, left: TaggedSpan, right: TaggedSpan) -> _Name | None:
    """Return `left` and `right` as one name, if they are a title and an artist in either order."""
    gap = [token.form for token in text.tokens[left.span.stop : right.span.start]]
    if len(gap) > _MAX_PAIR_GAP:
        return None
    is_list = left.label is right.label is Label.ARTIST and _PAIR_SEPARATORS.isdisjoint(gap)
    if not is_list and (works := _find_works(text, left, right)):
        return _Name(text, (left, right), works[:1])
    match [form for form in gap if form not in "\"'()."]:
        case ["by"]:
            title, artist = left, right
        case [sign] if sign in (DASH, "-", ":"):
            # Many titles are also an artist's name, so an artist comes second only if well known.
            is_reversed = left.label is not Label.ARTIST and any(
                entity.weight >= _MIN_REVERSED_WEIGHT for entity in right.span.select("artist")
            )
            title, artist = (left, right) if is_reversed else (right, left)
        case [] if text.tokens[left.span.stop - 1].form.endswith("'s"):
            title, artist = right, left
        case _:
            return None
    artists = [] if artist.label is Label.UNKNOWN else artist.span.select("artist")[:1]
    typed_title, typed_artist = (_get_typed(text, [part])[2] for part in (title, artist))
    return _Name(text, (left, right), artists, TrackRef(None, typed_title, (typed_artist,)))


def _join_triple(text: LinkedText, parts: tuple[TaggedSpan, ...]) -> _Name | None:
    """Return `parts` as one name, if the middle one is a guest or an album of the others' song."""
    gaps = [
        {token.form for token in text.tokens[left.span.stop : right.span.start]} - {"."}
        for left, right in pairwise(parts)
    ]
    is_joined = any(
        first & _PAIR_SEPARATORS and second and second <= _GUEST_SEPARATORS
        for first, second in (gaps, gaps[::-1])
    )
    works = _find_works(text, parts[0], parts[-1]) if is_joined else []
    return _Name(text, parts, works[:1]) if works else None


def _find_works(text: LinkedText, left: TaggedSpan, right: TaggedSpan) -> list[Entity]:
    """Return the songs and albums that one of `left` and `right` names, by the other."""
    return [
        work
        for title, artist in ((left, right), (right, left))
        for work in _rank_works(text, title)
        if any(work.artist_no == entity.number for entity in artist.span.select("artist"))
    ]


def _rank_works(text: LinkedText, tagged: TaggedSpan) -> list[Entity]:
    """Return the songs and albums of `tagged`; albums first if `text` speaks of one."""
    works = tagged.span.select("song", "album")
    if any(token.form in _ALBUM_WORDS for token in text.tokens):
        return sorted(works, key=lambda work: work.kind != "album")
    return works


def _select_entities(text: LinkedText, tagged: TaggedSpan, artist_nos: set[int]) -> list[Entity]:
    """Return what `tagged` means, then its close alternatives. `artist_nos` are in `text` too."""
    if tagged.label is Label.UNKNOWN:
        return []
    if tagged.label is Label.ARTIST:
        chosen = tagged.span.select("artist")[0]
    else:
        chosen = max(_rank_works(text, tagged), key=lambda work: work.artist_no in artist_nos)
    close = {
        (entity.kind, entity.artist_no): entity
        for entity in reversed(tagged.span.select("song", "artist"))
        if entity.weight >= _MIN_ALTERNATIVE_SHARE * chosen.weight
        and entity.artist_no != chosen.artist_no
        # A namesake cannot be requested by its name.
        and not entity.kind == chosen.kind == "artist"
    }
    return [chosen, *sorted(close.values(), key=lambda one: -one.weight)[:_MAX_ALTERNATIVES]]


def _fetch_labels(index: Index, entities: Sequence[Entity]) -> dict[tuple[str, int], str]:
    """Return the display name of each of `entities`, by kind and number."""
    songs, albums = (
        [entity.number for entity in entities if entity.kind == kind] for kind in ("song", "album")
    )
    artists = [entity.artist_no for entity in entities if entity.kind != "song"]
    rows = []
    if songs or artists:
        rows += index.fetch_rows(
            "queries/text/entity_names", songs=to_json(songs), artists=to_json(artists)
        )
    if albums:
        rows += index.fetch_rows("queries/text/album_names", albums=to_json(albums))
    return {(kind, number): name for kind, number, name in rows}


def _get_typed(text: LinkedText, parts: Sequence[TaggedSpan]) -> tuple[int, int, str]:
    """Return the start, the end and the characters of `text` that `parts` cover."""
    start, end = text.tokens[parts[0].span.start].start, text.tokens[parts[-1].span.stop - 1].end
    return start, end, text.text[start:end]


def _convert_name(index: Index, name: _Name, labels: dict[tuple[str, int], str]) -> Mention:
    start, end, typed = _get_typed(name.text, name.parts)
    probability = max(part.probability for part in name.parts)
    mention = Mention(start, end, "unknown", typed, probability=probability)
    if not name.entities:
        return mention
    chosen, *others = name.entities
    label = labels[chosen.kind, chosen.number]
    mention = replace(
        mention,
        alternatives=tuple(
            "artists like " * (other.kind == "artist") + labels[other.kind, other.number]
            for other in others
        ),
    )
    if chosen.kind == "album":
        seeds = tuple(_list_album_seeds(index, chosen.number))
        label = f"{labels['artist', chosen.artist_no]} - {label} (album)"
        return replace(mention, kind="album", label=label, seeds=seeds)
    if chosen.kind == "artist":
        seed = Seed(artist_no=chosen.number, matched_by="artist")
        return replace(mention, kind="artist", label=label, seeds=(seed,))
    seed = Seed(chosen.number, chosen.number, chosen.artist_no, matched_by="name")
    return replace(mention, kind="song", label=label, seeds=(seed,))


def _refine_pair(mention: Mention, typed: TrackRef, candidates: Sequence[Candidate]) -> Mention:
    """Return `mention` as the song of `candidates` that fits `typed`, or with its title missing."""
    for song in candidates:
        if song.kind == "song" and song.cut == "dash":
            seed = Seed(song.song_no, song.song_no, song.artist_no, matched_by="name")
            return replace(mention, kind="song", label=str(song), seeds=(seed,))
    if mention.kind == "unknown":
        return mention
    label = format_missing_song(mention.label, typed.title)
    return replace(mention, label=label, missing_title=typed.title)


def _list_album_seeds(index: Index, album_id: int) -> Iterator[Seed]:
    """Yield a seed for each of the most popular tracks of the album `album_id`."""
    for track_no in np.flatnonzero(index.array("album_nos") == album_id)[:_MAX_ALBUM_SEEDS]:
        song_no, artist_no = (
            int(index.array(name)[track_no]) for name in ("song_nos", "artist_nos")
        )
        yield Seed(int(track_no), song_no, artist_no, matched_by="name")
