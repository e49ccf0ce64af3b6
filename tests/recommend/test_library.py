"""Lists from a library, in which every song can be listed and can be a seed."""

import shutil
from collections import Counter
from unittest.mock import Mock

import duckdb
import pytest

import playrec_db
from playrec_db.errors import UnknownItemError
from playrec_db.query import library as matching

# Each has an item_id, an artist, a title and a genre. The demo lacks the last seven songs.
SONGS = [
    ("puppets", "Metallica", "Enter Sandman", "Metal"),
    ("one", "Metallica", "One", "Metal"),
    ("green", "Miles Davis", "Blue in Green", "Jazz"),
    ("africa", "Toto", "Africa", "Pop"),
    ("queen", "ABBA", "Dancing Queen", "Pop"),
    ("demo", "Slipknot", "Garage Demo", None),
    ("outtake", "Miles Davis", "Studio Outtake", None),
    ("anvil", "Rust Anvil", "Slag", "Metal"),
    ("anvil2", "Rust Anvil", "Cinder", "Metal"),
    ("trio", "Lantern Trio", "Dusk", "Jazz"),
    ("tape", "Nameless Tape", "Side A", None),
    ("copy", "Rust Anvil", "Slag (Remastered)", "Metal"),
]
NAMES = [f"{artist} - {title}" for _, artist, title, _ in SONGS]


@pytest.fixture(scope="module")
def library(demo_catalog, tmp_path_factory):
    path = shutil.copy(demo_catalog, tmp_path_factory.mktemp("library"))
    with duckdb.connect(path) as connection:
        connection.executemany(
            "insert into stored.library_songs (item_id, artist, artist_item_id, title, genres) "
            "values ($1, $2, lower($2), $3, if($4::varchar is null, [], [$4]))",
            SONGS,
        )
    with playrec_db.open(path) as catalog:
        yield catalog.library


def list_ids(library, answer):
    return [library.songs[track.among_index].item_id for track in answer]


def test_coverage_counts_each_song_once(library):
    coverage = library.coverage
    assert (coverage.by_song, coverage.by_artist, coverage.by_tags) == (5, 2, 5)


@pytest.mark.parametrize("item_id", [song[0] for song in SONGS])
def test_every_song_is_a_seed_and_lists_the_others(library, item_id):
    listed = list_ids(library, library.mix([item_id], 20, per_artist=5))
    # "Slag" and its remaster are one song.
    distinct = {song[0] for song in SONGS} - {item_id, "anvil", "copy"}
    assert set(listed) - {"anvil", "copy"} == distinct
    assert len({"anvil", "copy"} & {item_id, *listed}) == 1


def test_unknown_artist_is_placed_by_tags(library):
    assert list_ids(library, library.mix(["trio"], 1)) in (["green"], ["outtake"])
    answer = library.mix(["puppets"], 3)
    assert set(list_ids(library, answer)) <= {"one", "demo", "anvil", "anvil2", "copy"}
    reasons = {track.artist: track.reason for track in answer}
    assert reasons["Slipknot"] == "chosen by its artist"
    assert reasons["Rust Anvil"] == "chosen by its tags"


def test_mix_obeys_exclusions_and_the_artist_limit(library):
    answer = library.mix(["africa"], 20, exclude_item_ids=["queen", "tape", "gone"], per_artist=1)
    assert not {"queen", "tape"} & set(list_ids(library, answer))
    assert set(Counter(track.artist for track in answer).values()) == {1}


def test_artists_paths_and_text_use_the_servers_ids(library):
    nearest = {artist.item_id for artist in library.similar_artists("metallica", 2)}
    assert nearest == {"slipknot", "rust anvil"}
    path = list_ids(library, library.path("anvil", "trio", 4))
    assert (path[0], path[-1], len(set(path))) == ("anvil", "trio", 4)
    assert list_ids(library, library.recommend("jazz", 1))[0] in ("green", "outtake", "trio")
    with pytest.raises(UnknownItemError, match="gone"):
        library.mix(["gone"])


def test_among_lists_and_takes_songs_that_the_catalog_lacks(catalog):
    answer = catalog.recommend("Rust Anvil - Slag", among=NAMES, n=3)
    assert (len(answer), str(answer[0])) == (3, "Rust Anvil - Cinder")
    answer = catalog.recommend("Metallica - One", among=NAMES, n=2)
    assert {NAMES[track.among_index] for track in answer} == {NAMES[0], NAMES[5]}


def test_filter_rejects_a_song_whose_metadata_is_unknown(catalog):
    answer = catalog.recommend("Metallica - One", among=NAMES, genre="metal")
    assert [NAMES[track.among_index] for track in answer] == [NAMES[0]]


def test_among_is_matched_once(catalog, monkeypatch):
    match_tracks = Mock(wraps=matching.match_tracks)
    monkeypatch.setattr(matching, "match_tracks", match_tracks)
    for seed in ("Toto - Africa", "Metallica - One"):
        catalog.recommend(seed, among=[*NAMES, "Nameless Tape - Side B"])
    assert match_tracks.call_count == 1


def test_prolific_artist_does_not_shorten_the_mix(catalog):
    bootlegs = [f"Metallica - Bootleg {number}" for number in range(2000)]
    assert len(catalog.recommend("Metallica - One", among=[*bootlegs, *NAMES], n=8)) == 8
