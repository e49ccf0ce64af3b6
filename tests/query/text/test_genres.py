"""The genre lexicon, and the lists that its genres get from a catalog without tags."""

from collections import Counter

import pytest

import playrec_db
from playrec_db.errors import NotUnderstoodError
from playrec_db.query.text.genres import build_key, find_genre, get_genres

GRUNGE = find_genre("grunge")
# The catalog's artist of the first name is a namesake, who is in the playlists of jazz.
NAMESAKE, *GRUNGE_ARTISTS = GRUNGE.artists[:6]
JAZZ_ARTISTS = find_genre("bebop").artists[:5]


def test_names_and_aliases_are_unique():
    keys = Counter(
        key for genre in get_genres() for key in {*map(build_key, (genre.name, *genre.aliases))}
    )
    assert len(get_genres()) > 600
    assert [key for key, count in keys.items() if count > 1 or not key] == []


def test_parents_exist_and_form_no_cycle():
    parents = {genre.name: genre.parent for genre in get_genres()}
    for name in parents:
        path = [name]
        while parent := parents[path[-1]]:
            assert parent in parents, path
            assert parent not in path, path
            path.append(parent)


def test_every_genre_has_distinct_artists():
    for genre in get_genres():
        assert len({*genre.artists}) == len(genre.artists) >= 2, genre.name


@pytest.mark.parametrize("text", ["Drum & Bass", "drum-and-bass", "DRÚMANDBASS", "dnb"])
def test_lookup_ignores_spelling(text):
    assert find_genre(text) is find_genre("drum and bass") is not None


@pytest.fixture(scope="module")
def untagged_catalog(tmp_path_factory):
    scenes = [GRUNGE_ARTISTS, [NAMESAKE, *JAZZ_ARTISTS], [f"Band {n}" for n in range(8)]]
    rows = [
        f'mix {scene_no} {playlist},"{artist}",Tune {scene_no} {artist_no} {song}'
        for scene_no, artists in enumerate(scenes)
        for playlist in range(12)
        for artist_no, artist in enumerate(artists)
        for song in range(4)
        if (playlist + artist_no + song) % 3
    ]
    directory = tmp_path_factory.mktemp("untagged")
    table, path = directory / "lists.csv", directory / "own.duckdb"
    table.write_text("\n".join(["playlist,artist,title", *rows]), encoding="utf-8")
    playrec_db.load(path, table)
    playrec_db.train(path, quick=True)
    with playrec_db.open(path) as opened:
        yield opened


def test_typical_artists_seed_list_without_namesake(untagged_catalog):
    answer = untagged_catalog.recommend("grunge", n=8)
    assert (answer.understood, answer.seeds.given, len(answer.tracks)) == ("“grunge”", 0, 8)
    assert {track.artist for track in answer.tracks} <= {*GRUNGE_ARTISTS}


def test_negated_genre_excludes_typical_artists(untagged_catalog):
    answer = untagged_catalog.recommend("anything but grunge", n=40)
    assert answer.tracks
    assert not {track.artist for track in answer.tracks} & {*GRUNGE_ARTISTS}


def test_unknown_genre_offers_relatives_that_work(untagged_catalog):
    with pytest.raises(NotUnderstoodError, match="I don't know post-grunge yet") as error:
        untagged_catalog.recommend("post-grunge")
    assert error.value.alternatives
    assert all(untagged_catalog.recommend(text).tracks for text in error.value.alternatives)


def test_unknown_genre_beside_known_one_is_reported(untagged_catalog):
    answer = untagged_catalog.recommend("grunge and amapiano", n=5)
    assert (answer.understood, answer.unmatched) == ("“grunge”", ("amapiano",))
    assert "I don't know amapiano yet" in answer.notes[0]


def test_catalog_tags_override_lexicon(catalog):
    answer = catalog.recommend("sad alt rock")
    assert "genre alternative rock" in answer.understood
