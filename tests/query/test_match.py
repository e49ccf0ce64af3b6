import pytest

from playrec_db.errors import PlayrecError
from playrec_db.query.match import match_tracks
from playrec_db.query.parse import MAX_PHRASES
from playrec_db.sources.references import Playlist, TrackRef
from playrec_db.types import SeedCounts
from tests.scenes import SCENES, uri

NEW_ID = "spotify:track:" + "z" * 22


def describe_match(catalog, ref):
    """Return the match type, artist and song key of `ref`."""
    [seed] = match_tracks(catalog.index, [ref])
    cursor = catalog.index.cursor()
    artist = cursor.execute(
        "select name from serving.artists where artist_no = ?", [seed.artist_no]
    )
    artist = artist.fetchone()
    song = cursor.execute("select song_key from serving.tracks where track_no = ?", [seed.track_no])
    song = song.fetchone()
    return seed.matched_by, artist and artist[0], song and song[0].partition("|")[2]


def test_id_takes_precedence_over_name(scenes):
    ref = TrackRef(uri("Queen", "Don't Stop Me Now"), "Help!", ("The Beatles",))
    assert describe_match(scenes, ref) == ("id", "Queen", "dont stop me now")


@pytest.mark.parametrize(
    ("artists", "title", "artist", "song"),
    [
        (["queen"], "Don’t Stop Me Now - 2011 Remaster", "Queen", "dont stop me now"),
        (["Beatles"], "Help", "The Beatles", "help"),
        (["Beyonce"], "Deja Vu", "Beyoncé", "deja vu"),
        (["Drake", "Rihanna"], "Take Care", "Drake", "take care"),
        (["Rihanna", "Drake"], "Take Care", "Drake", "take care"),
        (["Drake, Rihanna"], "Take Care", "Drake", "take care"),
        (["Drake;Rihanna"], "Take Care", "Drake", "take care"),
        (["Drake & Rihanna"], "Take Care", "Drake", "take care"),
        (["Drake feat. Rihanna"], "Take Care", "Drake", "take care"),
        (["宇多田ヒカル"], "ガラス", "宇多田ヒカル", "ガラス"),
        (["宇多田ヒカル"], "カラス", "宇多田ヒカル", "カラス"),
        (["ASAP Rocky"], "A$AP Rocky tune 1", "A$AP Rocky", "asap rocky tune 1"),
    ],
)
def test_unknown_id_matches_by_name(scenes, artists, title, artist, song):
    assert describe_match(scenes, TrackRef(NEW_ID, title, tuple(artists))) == ("name", artist, song)


@pytest.mark.parametrize(
    ("cell", "artist"),
    [
        ("Tyler, The Creator", "Tyler, The Creator"),
        ("Tyler, The Creator, Kali Uchis", "Tyler, The Creator"),
        ("Kali Uchis,Tyler, The Creator", "Tyler, The Creator"),
        ("Drake, Kali Uchis", "Drake"),
        ("Simon and Garfunkel", "Simon & Garfunkel"),
        ("Jay Z", "JAY-Z"),
        ("MO", "MØ"),
        ("КИНО", "Кино"),
        ("!!!", "!!!"),
    ],
)
def test_unknown_song_matches_by_artist(scenes, cell, artist):
    assert describe_match(scenes, TrackRef(NEW_ID, "Brand New", (cell,))) == (
        "artist",
        artist,
        None,
    )


@pytest.mark.parametrize(
    "ref",
    [
        TrackRef(title="September", artists=("Earth, Wind & Fire",)),
        TrackRef(title="Go With the Flow", artists=("Queens of the Stone Age",)),
        TrackRef(title="Hello", artists=("Drake & the Drakettes",)),
        TrackRef(title="Help!", artists=("Bananarama",)),
        TrackRef(title="Help!"),
        TrackRef(title="x", artists=("???",)),
        TrackRef(title="'); drop table tracks; --", artists=("%",)),
        TrackRef(NEW_ID),
        TrackRef(),
    ],
)
def test_ambiguous_reference_matches_nothing(scenes, ref):
    assert describe_match(scenes, ref) == ("nothing", None, None)


def test_answer_counts_seeds_by_match_type(scenes):
    refs = [
        TrackRef(uri("Queen", "Queen tune 1")),
        TrackRef.parse("Queen - Queen tune 2"),
        TrackRef.parse("Queen - Unreleased"),
        TrackRef.parse("The Beatles"),
        TrackRef.parse("Nobody - Nothing"),
    ]
    assert scenes.recommend(Playlist(tuple(refs))).seeds == SeedCounts(5, 1, 1, 2, 1)


@pytest.mark.parametrize("method", ["best", "knn", "als"])
@pytest.mark.parametrize(
    "playlist", [Playlist((TrackRef.parse("Кино - Новая"),)), Playlist(title="World!")]
)
def test_artist_or_title_alone_seeds_a_list(scenes, method, playlist):
    answer = scenes.recommend(playlist, n=6, method=method)
    assert {track.artist for track in answer.tracks} <= set(SCENES["world"])
    assert not answer.notes


def test_title_naming_an_artist_seeds_that_artist(scenes):
    answer = scenes.recommend(title="sigur ros", n=6)
    assert {track.artist for track in answer.tracks} <= set(SCENES["world"])
    assert not answer.notes


def test_unmatched_seeds_raise(scenes):
    with pytest.raises(PlayrecError, match=f"Nothing in the catalog matches “{NEW_ID}”"):
        scenes.recommend(Playlist((TrackRef(NEW_ID),), "qqq"))


def test_too_many_phrases_raise(scenes):
    with pytest.raises(PlayrecError, match="at most 10,000"):
        scenes.recommend(["Queen - Queen tune 1"] * (MAX_PHRASES + 1))


def test_python_and_sql_hash_ids_equally(scenes):
    actual = scenes.sql("from recommend([?], n := 1)", [uri("Nas", "=1+1")])
    assert actual["artist"][0].as_py() in SCENES["rap"]
    assert describe_match(scenes, TrackRef(uri("Nas", "=1+1")))[:2] == ("id", "Nas")


def test_external_ids_are_sorted(scenes):
    keys = [key for key, _ in scenes.index.fetch_rows("queries/serve/external_ids")]
    assert len(keys) > 100
    assert keys == sorted(keys)
