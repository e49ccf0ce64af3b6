"""Installation keeps a catalog's macros in sync with sql/, and preserves the user's objects."""

import shutil

import duckdb
import pytest

import playrec_db
from playrec_db.storage import macros
from tests.scenes import write_playlists

SMALL_SETTINGS = {
    "als_factors": 8,
    "practice_playlists": 20,
    "playlist_clusters": 4,
    "minmax_rounds": 1,
    "forest_trees": 2,
}
USER_OBJECTS = {
    "create table track_clusters as select 'user' as owner": "from track_clusters",
    "create table ranker as select 'user' as owner": "from ranker",
    "create view Track_Details as select 'user' as owner": "from track_details",
    "create table playlist_index as select 'user' as owner": "from playlist_index",
    "create table postings as select 'user' as owner": "from postings",
    "create macro pack(a, b) as 'user'": "select pack(1, 2)",
    "create or replace macro song_key(a, b) as 'user'": "select song_key(1, 2)",
    "create macro mood(a) as table select 'user'": "from mood(1)",
}


def test_training_and_loading_preserve_user_objects(tmp_path):
    db = tmp_path / "catalog.duckdb"
    playrec_db.load(db, write_playlists(tmp_path / "first.csv"))
    with duckdb.connect(db) as connection:
        connection.execute(";".join(USER_OBJECTS))
    playrec_db.train(db, SMALL_SETTINGS)
    playrec_db.load(db, write_playlists(tmp_path / "second.csv", has_metadata=False))
    playrec_db.train(db, SMALL_SETTINGS)
    with playrec_db.open(db) as catalog:
        for query in USER_OBJECTS.values():
            assert catalog.sql(query)[0].to_pylist() == ["user"], query
        [ranking] = catalog.rank([["Queen - Queen tune 1"]], 10, "clusters")
        assert len(ranking.track_ids) == 10


def test_main_schema_has_only_the_public_table_macros(demo_catalog):
    with playrec_db.open(demo_catalog) as catalog:
        names = catalog.sql("select name from about where kind = 'table macro'")["name"]
    assert names.to_pylist() == [
        "match_seeds",
        "mood",
        "recommend",
        "recommend_each",
        "search_tracks",
        "similar_artists",
        "similar_tracks",
    ]


@pytest.fixture
def edit_scorer(monkeypatch):
    def replace_text(old, new):
        definitions = macros._read_private_macros() | {
            "score_popular": macros._read_private_macros()["score_popular"].replace(old, new)
        }
        monkeypatch.setattr(macros, "_read_private_macros", lambda: definitions)
        monkeypatch.setattr(macros, "_get_macros_hash", lambda: "edited")

    return replace_text


def test_edited_scorer_takes_effect_without_training(demo_catalog, edit_scorer):
    edit_scorer("tracks.playlist_count::double", "7::double")
    with playrec_db.open(demo_catalog) as catalog:
        assert {track.score for track in catalog.recommend(method="popular")} == {7}
        in_sql = catalog.sql("select distinct score from recommend([], method := 'popular')")
        assert in_sql["score"].to_pylist() == [7]


@pytest.mark.parametrize("invalid_column", ["tracks.no_such_column as score", "1 as points"])
def test_training_rejects_a_scorer_that_does_not_bind(
    demo_catalog, tmp_path, edit_scorer, invalid_column
):
    db = shutil.copy(demo_catalog, tmp_path)
    edit_scorer("tracks.playlist_count::double as score", invalid_column)
    with pytest.raises(playrec_db.PlayrecError, match="score_popular is not valid"):
        playrec_db.train(db, methods=["popular"])


def test_write_drops_stale_private_macros(playrec, demo_catalog, tmp_path):
    db = shutil.copy(demo_catalog, tmp_path)
    with duckdb.connect(db) as connection:
        connection.execute("""
            create macro internal.dummy_scalar() as 1;
            comment on macro internal.dummy_scalar is 'From an earlier version.';
            create macro internal.dummy_table() as table select 1;
            comment on macro table internal.dummy_table is 'From an earlier version.';
            create macro internal.dummy_by_user() as 1;
            create macro internal.score_dummy(seeds, depth, settings) as table select 1;
            comment on macro table internal.score_dummy is 'A scorer of the user.';
        """)
    assert playrec("sql", "--write", "select 1", db=db).code == 0
    query = "select function_name from duckdb_functions() where function_name like '%dummy%'"
    with duckdb.connect(db, read_only=True) as connection:
        assert sorted(connection.execute(query).fetchall()) == [
            ("dummy_by_user",),
            ("score_dummy",),
        ]
