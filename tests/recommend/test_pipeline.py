import re
from collections import Counter
from itertools import pairwise
from statistics import mean

import pytest

from playrec_db import Catalog, Listener
from playrec_db.errors import PlayrecError
from playrec_db.loading import load
from playrec_db.sources.references import Playlist, TrackRef
from playrec_db.training.pipeline import train
from playrec_db.training.settings import TrainSettings
from tests.scenes import SCENES, list_songs, uri, write_playlists


def build_playlist(*songs):
    return Playlist(tuple(TrackRef(uri(*song)) for song in songs))


def parse_playlist(*lines):
    return Playlist(tuple(map(TrackRef.parse, lines)))


def to_references(*tracks):
    return tuple(TrackRef(title=track.title, artists=(track.artist,)) for track in tracks)


ROCK = build_playlist(("Queen", "Queen tune 0"), ("AC/DC", "AC/DC tune 0"))
RAP = build_playlist(("Drake", "Drake tune 0"), ("Nas", "Nas tune 0"))


def test_list_has_one_version_of_each_song(scenes):
    titles = [track.title for track in scenes.recommend(ROCK, n=200, per_artist=99).tracks]
    assert len([title for title in titles if title.startswith("Help!")]) == 1


@pytest.mark.parametrize("title", ["Help!", "Help! - Remastered 2009", "Help! - Live"])
def test_list_excludes_all_versions_of_seeds(scenes, title):
    answer = scenes.recommend(build_playlist(("The Beatles", title)), n=200, per_artist=99)
    other_titles = {name for _, name in list_songs("rock") if not name.startswith("Help!")}
    assert {track.title for track in answer} >= other_titles
    assert not [track for track in answer.tracks if track.title.startswith("Help!")]


@pytest.mark.parametrize("per_artist", [1, 2, 3])
def test_per_artist_caps_and_separates_artists(scenes, per_artist):
    queen = build_playlist(*[("Queen", f"Queen tune {i}") for i in range(3)])
    artists = [t.artist for t in scenes.recommend(queen, n=12, per_artist=per_artist).tracks]
    assert max(Counter(artists).values()) == per_artist
    assert all(item != following for item, following in pairwise(artists))


def test_short_list_has_note(scenes):
    answer = scenes.recommend(ROCK, n=100, method="item-knn")
    assert Counter(track.artist for track in answer) == dict.fromkeys(SCENES["rock"], 2)
    assert answer.notes == ("Only 12 songs in the catalog fit this request.",)


def test_exclude_removes_guest_credits(scenes):
    everything = {t.title for t in scenes.recommend(RAP, n=200, per_artist=99).tracks}
    rest = {
        track.title
        for track in scenes.recommend(
            RAP, n=200, per_artist=99, exclude=["jay z", "Rihanna"]
        ).tracks
    }
    assert everything - rest == {
        "Take Care (feat. Rihanna)",
        *(f"JAY-Z tune {i}" for i in range(6)),
    }


def test_heard_songs_are_not_repeated(scenes):
    shown = ()
    for _ in range(5):
        answer = scenes.recommend(ROCK, listener=Listener(heard=shown))
        shown += to_references(*answer.tracks)
    assert len(set(shown)) == 50


def test_clean_genre_and_years_filter(scenes):
    clean = scenes.recommend(RAP, n=30, clean=True, method="item-knn").tracks
    assert Counter(track.artist for track in clean) == dict.fromkeys(SCENES["rap"], 2)
    assert not [track for track in clean if track.title.endswith(("0", "1"))]
    world = scenes.recommend(RAP, genre="World").tracks
    assert {track.artist for track in world} <= set(SCENES["world"])
    assert len(world) == 10
    dated = scenes.recommend(RAP, n=4, years=(1982, 1982)).tracks
    assert [len(track.title) for track in dated] == [12] * 4


def test_constraint_on_missing_metadata_raises(tmp_path):
    db = tmp_path / "bare.duckdb"
    load(db, [write_playlists(tmp_path / "bare.csv", has_metadata=False)])
    train(db, methods=["knn"])
    with Catalog(db) as catalog:
        answer = catalog.recommend(RAP, method="knn", clean=True)
        assert answer.tracks == ()
        assert answer.notes[0] == "No song in the catalog fits this request."
        assert answer.notes[1].startswith("0 of its 116 songs are known to be clean")
        for constraint, field in ({"genre": "rap"}, "genre"), ({"years": "90s"}, "year"):
            with pytest.raises(PlayrecError, match=f"No loaded file gives any song's {field}"):
                catalog.recommend(RAP, method="knn", **constraint)


def test_minority_seed_cluster_gets_its_share(scenes):
    mixed = build_playlist(*list_songs("rock")[4:28:3], *list_songs("world")[3:15:6])
    artists = [track.artist for track in scenes.recommend(mixed).tracks]
    assert sum(artist in SCENES["world"] for artist in artists) == 2
    assert sum(artist in SCENES["rock"] for artist in artists) == 8


def test_blend_shares_are_independent_of_playlist_length(scenes):
    long = build_playlist(*list_songs("rock")[4:24])
    blend = scenes.blend([long, RAP])
    assert sum(track.artist in SCENES["rap"] for track in blend.tracks) == 5
    assert blend.likeness < 0.2 < 0.8 < scenes.blend([long, ROCK]).likeness


def test_adventure_lowers_popularity(demo):
    def get_mean_popularity(adventure):
        answer = demo.recommend(parse_playlist("Toto - Africa"), adventure=adventure)
        others = [track for track in answer if track.artist != "Toto"]
        return mean(demo.search(str(track), 1).tracks[0].score for track in others)

    assert get_mean_popularity(-1) > get_mean_popularity(0) > get_mean_popularity(1)


def test_mood_boost_shifts_audio_features(demo):
    def get_mean_energy(*mood):
        answer = demo.recommend(parse_playlist("Fleetwood Mac - Dreams"), mood=" ".join(mood))
        query = """select avg(energy) from audio_features join tracks using (track_id)
            where song_key in (select unnest(?))"""
        keys = [track.song_key for track in answer.tracks]
        return demo.index.cursor().execute(query, [keys]).fetchone()[0]

    assert get_mean_energy("energy") - 0.1 > get_mean_energy() > get_mean_energy("-energy") + 0.05


def test_likes_seed_and_dislikes_demote(scenes):
    first = scenes.recommend(ROCK).tracks[0]
    after = scenes.recommend(ROCK, listener=Listener(dislikes=to_references(first))).tracks
    assert first.title not in [track.title for track in after]
    assert after[0].artist != first.artist
    liked = scenes.recommend(listener=Listener(likes=RAP.tracks))
    assert {track.artist for track in liked.tracks} <= set(SCENES["rap"])
    assert liked.seeds.given == 0


def count_shared_playlists(catalog, song_key, title):
    query = """
        select count(*) from (
            select playlist_id from playlist_tracks join tracks using (track_id)
            group by 1 having bool_or(song_key = ?) and bool_or(title = ?)
        )"""
    return catalog.index.cursor().execute(query, [song_key, title]).fetchone()[0]


@pytest.mark.parametrize("method", ["best", "knn", "als"])
def test_reason_counts_match_playlists(scenes, method):
    for track in scenes.recommend(ROCK, n=10, method=method).tracks:
        count, title = re.fullmatch(r"in (\d+) playlists with (.*)", track.reason).groups()
        assert int(count) == count_shared_playlists(scenes, track.song_key, title)


def test_sampled_reason_count_is_lower_bound(tmp_path):
    db = tmp_path / "sampled.duckdb"
    load(db, [write_playlists(tmp_path / "sampled.csv")])
    train(db, TrainSettings(playlists_per_term=8), methods=["knn"])
    with Catalog(db) as catalog:
        for track in catalog.recommend(ROCK, n=5, method="knn").tracks:
            actual = re.fullmatch(r"in at least (\d+) playlists with (.*)", track.reason)
            assert int(actual[1]) <= count_shared_playlists(catalog, track.song_key, actual[2])


@pytest.mark.parametrize("method", ["knn", "popular"])
def test_sql_and_python_lists_are_equal(scenes, method):
    lines = [uri("Queen", "Queen tune 0"), "AC/DC - AC/DC tune 0"]
    rows = scenes.index.cursor().execute(
        "select uri, reason from recommend(?, n := 8, method := ?)", [lines, method]
    )
    assert rows.fetchall() == [
        (t.uri, t.reason) for t in scenes.recommend(ROCK, n=8, method=method).tracks
    ]


@pytest.mark.parametrize(
    ("text", "title"),
    [("beatles hel", "Help!"), ("DEJA beyonce", "Déjà Vu"), ("dont st", "Don't Stop Me Now")],
)
def test_search_matches_prefixes(scenes, text, title):
    assert scenes.search(text).tracks[0].title.startswith(title)


def test_search_returns_nothing_for_unknown_word(scenes):
    assert scenes.search("beatles zzz").tracks == ()
