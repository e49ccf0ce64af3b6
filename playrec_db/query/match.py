"""Matches the tracks of files and links strictly: by id, else by name, else by artist."""

import hashlib
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from playrec_db.query.seeds import Query, Seed
from playrec_db.query.steps import fetch_relations
from playrec_db.storage.index import Index, IntArray
from playrec_db.storage.queries import to_json
from playrec_db.types import Playlist, Track, TrackRef

# A URI with this prefix names a track by its track_id.
TRACK_ID_PREFIX = "playrec:track:"
NO_MATCH = -1
_MAX_NAME_LENGTH = 500
_MISSED_COLUMNS = ("position", "name", "credit", "has_artist", "title_key")


def match_playlists(index: Index, playlists: Sequence[Playlist]) -> list[Query]:
    """Return a query for each of `playlists`: a seed for each track, then its title's terms."""
    tracks = [track for playlist in playlists for track in playlist.tracks]
    track_seeds = iter(match_tracks(index, tracks))
    title_seeds = match_titles(index, [playlist.title for playlist in playlists])
    return [
        Query((*(next(track_seeds) for _ in playlist.tracks), *title_terms))
        for playlist, title_terms in zip(playlists, title_seeds, strict=True)
    ]


def match_tracks(index: Index, tracks: Sequence[TrackRef]) -> list[Seed]:
    """Return a seed for each of `tracks`."""
    song_nos, artist_nos = index.array("song_nos"), index.array("artist_nos")
    seeds = [
        Seed(matched_by="nothing", features=dict(track.features))
        if track_no == NO_MATCH
        else Seed(
            track_no,
            int(song_nos[track_no]),
            None if artist_nos[track_no] == NO_MATCH else int(artist_nos[track_no]),
            matched_by="id",
            features=dict(track.features),
        )
        for track, track_no in zip(tracks, _match_ids(index, tracks).tolist(), strict=True)
    ]
    # A matched track without an artist came from a file of audio features, so its name may be a
    # better match than its id.
    references = [
        {
            "position": position,
            "name": _truncate(track.title),
            "artists": [*map(_truncate, track.artists)],
        }
        for position, track in enumerate(tracks)
        if seeds[position].artist_no is None and (track.title or track.artists)
    ]
    for position, seed in _match_names(index, references).items():
        if seed.song_no is not None or seeds[position].track_no is None:
            seeds[position] = msgspec.structs.replace(seed, features=seeds[position].features)
    return seeds


def match_titles(index: Index, titles: Sequence[str | None]) -> list[list[Seed]]:
    """Return the terms of each of `titles`: its words by word_no, then the artists it names."""
    seeds: list[list[Seed]] = [[] for _ in titles]
    if any(titles):
        truncated = to_json([*map(_truncate, titles)])
        rows = index.fetch_rows("queries/serve/title_seeds", titles=truncated)
        rows.sort(key=lambda row: (True, row[2]) if row[1] is None else (False, row[1]))
        for title_no, word_no, artist_no in rows:
            seeds[title_no - 1].append(Seed(word_no=word_no, artist_no=artist_no))
    return seeds


def match_artists(index: Index, names: Sequence[str]) -> dict[str, dict[int, str]]:
    """Map each of `names` that the catalog has to its artists' spellings, by artist_no."""
    artists: dict[str, dict[int, str]] = {}
    if names:
        truncated = to_json([*map(_truncate, names)])
        for name, artist_no, spelling in index.fetch_rows(
            "queries/serve/match_artists", names=truncated
        ):
            artists.setdefault(name, {})[artist_no] = spelling
    return artists


def match_external_ids(index: Index, identifiers: Sequence[str]) -> IntArray:
    """Return the track_no of each Spotify URI, ISRC or MBID in `identifiers`, or NO_MATCH."""
    keys, track_nos = index.get_or_load("external_ids", _load_external_ids)
    hashes = np.array([_hash_identifier(identifier) for identifier in identifiers], np.int64)
    if not len(keys):
        return np.full(len(hashes), NO_MATCH)
    positions = np.searchsorted(keys, hashes).clip(max=len(keys) - 1)
    return np.where(keys[positions] == hashes, track_nos[positions], NO_MATCH)


def fetch_tracks(index: Index, track_nos: Sequence[int]) -> list[Track]:
    """Return the track of each of `track_nos`, with its playlist count as its score."""
    rows = index.fetch_rows("queries/serve/tracks", track_nos=to_json(track_nos))
    tracks = {track_no: Track(*columns) for track_no, *columns in rows}
    return [tracks[track_no] for track_no in track_nos]


def _match_ids(index: Index, tracks: Sequence[TrackRef]) -> IntArray:
    """Return the track_no that each of `tracks` has by its identifiers, or NO_MATCH."""
    matches = np.full(len(tracks), NO_MATCH)
    external_ids = []
    for position, track in enumerate(tracks):
        if track.uri and track.uri.startswith(TRACK_ID_PREFIX):
            track_id = int(track.uri.removeprefix(TRACK_ID_PREFIX))
            track_nos = index.array("track_nos")
            matches[position] = track_nos[track_id] if track_id < len(track_nos) else NO_MATCH
        else:
            # In ascending order of precedence.
            external_ids += [(position, key) for key in (track.isrc, track.mbid, track.uri) if key]
    if external_ids:
        positions, identifiers = zip(*external_ids, strict=True)
        for position, track_no in zip(
            positions, match_external_ids(index, identifiers), strict=True
        ):
            if track_no != NO_MATCH:
                matches[position] = track_no
    return matches


def _match_names(index: Index, references: Sequence[object]) -> dict[int, Seed]:
    """Return a seed for the position of each of `references`.

    The fuzzy match does not run if the exact match finds every song.
    """
    if not references:
        return {}
    rows = index.fetch_rows("queries/serve/match_keys", refs=to_json(references))
    song_keys = to_json([*{key for key, *_ in rows}])
    exact_matches = {
        key: columns for key, *columns in index.fetch_rows("queries/serve/match", keys=song_keys)
    }
    missed = [
        dict(zip(_MISSED_COLUMNS, columns, strict=True))
        for key, *columns in rows
        if key not in exact_matches
    ]
    fuzzy_rows = _match_spellings(index, to_json(missed)) if missed else []
    fuzzy_matches = {position: columns for position, *columns in fuzzy_rows}
    seeds = {}
    for key, position, _, _, has_artist, title_key in rows:
        song_no, artist_no, *keys = exact_matches.get(key) or fuzzy_matches[position]
        base_key, artist_key = keys if song_no is None else (None, None)
        seeds[position] = Seed(
            song_no,
            song_no,
            artist_no,
            matched_by="nothing" if artist_no is None else "artist" if song_no is None else "name",
            base_key=base_key,
            artist_key=artist_key,
            title_key=title_key if has_artist else None,
        )
    return seeds


def _match_spellings(index: Index, refs: str) -> list[tuple[Any, ...]]:
    """Return the rows of the macro match_by_spelling for the JSON `refs`, computed in steps."""
    names = fetch_relations(index, "queries/serve/match_forms", refs=refs)
    credited = fetch_relations(index, "queries/serve/match_credits", **names)
    parsed = fetch_relations(
        index, "queries/serve/match_parse_forms", forms=names["forms"], **credited
    )
    candidates = fetch_relations(index, "queries/serve/match_titles", **parsed)
    return index.fetch_rows(
        "queries/serve/match_spelling",
        refs=refs,
        credit_matches=credited["credit_matches"],
        **parsed,
        **candidates,
    )


def _load_external_ids(index: Index) -> tuple[IntArray, IntArray]:
    keys, track_nos = index.fetch_columns("queries/serve/external_ids")
    return keys, track_nos


def _hash_identifier(identifier: str) -> int:
    """Return the hash of `identifier` that the macro hash_key computes."""
    digest = hashlib.md5(identifier.encode(errors="replace"), usedforsecurity=False).digest()
    return int.from_bytes(digest, "little") >> 65


def _truncate(name: str | None) -> str | None:
    """Return `name` within the length limit, and without surrogates."""
    return name and name[:_MAX_NAME_LENGTH].encode(errors="replace").decode()
