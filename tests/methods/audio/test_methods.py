"""The audio methods, on a folk and metal catalog small enough to verify by hand."""

import json

import pytest

from playrec_db import Catalog
from playrec_db.sources.references import Playlist, TrackRef

ARTISTS = {"a": "Ash", "b": "Birch", "c": "Cedar", "x": "Xenon", "y": "Yttrium"}
FOLK = ["a1", "a2", "a3", "a4", "b1", "b2", "c1"]
METAL = ["x1", "x2", "x3", "y1", "y2"]
PLAYLISTS = [
    "a1 a2 a3 b1",
    "a1 a2 a3 b1 b2",
    "a1 a4 c1",
    "a1 b1 c1",
    "a1 a2 c1",
    "x1 x2 x3 y1",
    "x1 x2 y1 y2",
    "x1 x2 x3 y1 y2 b2 a1",
    "x1 x2 x3",
]


def get_song_name(title):
    return f"{ARTISTS[title[0]]} - {title}"


def build_features(energy):
    return {"energy": energy, "acousticness": 1 - energy, "valence": 0.5}


@pytest.fixture(scope="module")
def catalog(build_catalog):
    features = {get_song_name(title): build_features(0.1) for title in FOLK} | {
        get_song_name(title): build_features(0.9) for title in METAL
    }
    # A shared valence makes each pair nearest neighbours.
    for title in ("a1", "b2", "x1", "y2"):
        features[get_song_name(title)]["valence"] = 0.6
    features = {song: values | {"artist_popularity": 50} for song, values in features.items()}
    playlists = {f"mix {songs}": map(get_song_name, songs.split()) for songs in PLAYLISTS}
    path = build_catalog(
        playlists, features, track_clusters=2, playlist_clusters=2, playlist_types=2
    )
    with Catalog(path) as opened:
        yield opened


@pytest.fixture
def rank_titles(catalog):
    """A function that returns the titles that a method ranks, without the popularity fallback."""
    titles = dict(catalog.index.cursor().execute("select track_id, title from tracks").fetchall())

    def rank(method, seeds, n=20, **settings):
        if isinstance(seeds, str):
            seeds = [TrackRef.parse(get_song_name(title)) for title in seeds.split()]
        [ranking] = catalog.rank([Playlist(tuple(seeds))], n, method, settings)
        return [titles[track] for track in ranking.track_ids][: -ranking.filled or None]

    return rank


def test_content_interleaves_each_seeds_nearest_tracks(rank_titles):
    titles = rank_titles("content", "a1 x1", 6)
    folk, metal = sorted([titles[::2], titles[1::2]])
    assert (folk[0], metal[0]) == ("b2", "y2")
    assert set(folk) <= set(FOLK)
    assert set(metal) <= set(METAL)


@pytest.mark.parametrize("method", ["content", "clusters"])
def test_unknown_song_uses_its_supplied_features(rank_titles, method):
    assert set(
        rank_titles(method, [TrackRef(title="New", features=build_features(0.95))], 5)
    ) == set(METAL)


@pytest.mark.parametrize("method", ["content", "clusters", "song-seed"])
def test_unknown_song_uses_its_artists_features(rank_titles, method):
    assert set(rank_titles(method, [TrackRef.parse("Xenon - New")], 3)) < set(METAL)


def test_clusters_orders_by_cluster_seed_count_then_artist(rank_titles):
    titles = rank_titles("clusters", "y1 y2 c1")
    assert [*titles[:2]] in (["x1", "x2"], ["x2", "x1"])
    assert titles[2:] == ["x3", "a1", "a2", "a3", "a4", "b1", "b2"]


def test_clusters_prioritizes_artists_with_three_seeds(rank_titles):
    seeds = "x1 x2 y1 y2 a2 a3 a4"
    assert rank_titles("clusters", seeds)[:2] == ["a1", "x3"]
    assert rank_titles("clusters", seeds, artist_seeds=4)[:2] == ["x3", "a1"]


def test_clusters_limits_consecutive_tracks_per_artist(rank_titles):
    assert rank_titles("clusters", "c1", artist_tracks=1)[:2] == ["a1", "b1"]


def test_song_seed_ranks_by_overlap_weighted_frequency(rank_titles):
    # b2 is in two playlists, which share 3 and 1 seeds; c1 is in three, which share 2, 1 and 1.
    assert rank_titles("song-seed", "a1 a3 b1", overlap_weight=0)[2] == "b2"
    assert rank_titles("song-seed", "a1 a3 b1", overlap_weight=2)[:3] == ["a2", "b2", "c1"]


@pytest.mark.parametrize(
    ("min_pool", "pool"),
    [
        (0, {"b1": 2, "b2": 1}),
        # The overlap is relaxed to two, then to one, and only then is the metal cluster taken.
        (4, {"b1": 2, "b2": 1, "c1": 1}),
        (5, {"b1": 3, "b2": 1, "c1": 3, "a4": 1}),
        (9, {"b1": 3, "b2": 2, "c1": 3, "a4": 1} | dict.fromkeys(METAL, 1)),
    ],
)
def test_song_seed_relaxes_overlap_until_min_pool(catalog, min_pool, pool):
    sql = """with seeds as (from internal.resolve_text_seeds(?, null))
        select title, playlists
        from internal.song_seed_pool('seeds', 1, map {'min_overlap': 3, 'min_pool': ?})
        join serving.tracks using (track_no)"""
    seeds = [get_song_name(title) for title in ("a1", "a2", "a3")]
    assert dict(catalog.index.cursor().execute(sql, [seeds, min_pool]).fetchall()) == pool


def test_profile_has_type_top_artists_and_mean_features(catalog):
    loud = TrackRef(title="New", features={"energy": 0.5, "tempo": 130})
    profile = catalog.profile(
        Playlist((*(TrackRef.parse(get_song_name(t)) for t in ("b1", "a2", "a3")), loud))
    )
    assert (profile.seeds.given, profile.seeds.unknown) == (4, 1)
    assert "calm" in profile.playlist_type
    assert profile.top_artists == (("Ash", 2), ("Birch", 1))
    assert profile.features == pytest.approx({"acousticness": 0.9, "energy": 0.2, "valence": 0.5})
    assert profile.catalog_features["energy"] == pytest.approx((7 * 0.1 + 5 * 0.9) / 12)


def test_profile_of_unknown_song_has_no_features(catalog):
    profile = catalog.profile(Playlist((TrackRef.parse("Xenon - New"),)))
    assert (profile.playlist_type, profile.top_artists, profile.features) == (
        None,
        (("Xenon", 1),),
        {},
    )


def test_profile_command_prints_json(playrec, catalog):
    outcome = playrec(
        "profile", get_song_name("x1"), get_song_name("y1"), "--format", "json", db=catalog.file
    )
    rows = {(row["kind"], row["name"]): row["playlist"] for row in json.loads(outcome.out)}
    assert rows["feature", "energy"] == 0.9
    assert rows["artist", "Xenon"] == 1
    assert any(kind == "type" and "energetic" in label for kind, label in rows)
