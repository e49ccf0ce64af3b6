import csv
import gzip
import json
import shutil
import weakref

import duckdb
import pytest

from playrec_db import Catalog
from playrec_db.loading import load
from playrec_db.sources.references import Playlist
from playrec_db.training.pipeline import train
from tests.scenes import SCENES, uri, write_playlists

SEED = "Queen - Queen tune 0"


def test_json_has_documented_fields(playrec, scenes_catalog):
    result = playrec("recommend", SEED, "Nobody - Nothing", "--format", "json", db=scenes_catalog)
    answer = json.loads(result.out)
    assert answer["seeds"] == {"given": 2, "by_id": 0, "by_name": 1, "by_artist": 0, "unknown": 1}
    assert [track["rank"] for track in answer["tracks"]] == list(range(1, 11))
    assert list(answer["tracks"][0]) == [
        *("rank", "uri", "title", "artist", "score", "reason", "track_id", "isrc", "mbid"),
        *("album", "duration_ms", "url", "among_index"),
    ]
    assert answer["unmatched"] == ["Nobody - Nothing"]
    assert SEED in answer["understood"]
    assert "Not in the catalog: Nobody - Nothing" in result.err


def test_all_formats_list_the_same_tracks(playrec, scenes_catalog):
    def get_lines(output_format):
        return playrec(
            "recommend", SEED, "--format", output_format, db=scenes_catalog
        ).out.splitlines()

    uris = get_lines("uris")
    assert [row["uri"] for row in csv.DictReader(get_lines("csv"))] == uris
    assert [link[-22:] for link in get_lines("m3u")[2::2]] == [line[-22:] for line in uris]


def test_markup_and_formulas_in_names_are_escaped(playrec, scenes_catalog):
    arguments = ("recommend", "Nas", "-n", "60", "--per-artist", "20")
    assert "[red]Hate[/red]" in playrec(*arguments, db=scenes_catalog).out
    assert ",'=1+1," in playrec(*arguments, "--format", "csv", db=scenes_catalog).out


def test_file_seed_accepts_percentage_length(playrec, scenes_catalog, tmp_path):
    seed_path = tmp_path / "mine.txt"
    seed_path.write_text("".join(f"Drake - Drake tune {i}\n" for i in range(6)))
    result = playrec("recommend", seed_path, "-n", "50%", "--format", "json", db=scenes_catalog)
    artists = [track["artist"] for track in json.loads(result.out)["tracks"]]
    assert len(artists) == 3
    assert set(artists) <= set(SCENES["rap"])


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["recommend"], "Give a song"),
        (["recommend", "Nobody - Nothing"], "check the spelling"),
        (["recommend", SEED, "--method", "knn", "--set", "artists=1000000"], "from 0 to 100"),
        (["recommend", SEED, "--exclude", "Qqqq"], "Qqqq"),
        (["train", "--set", "als_factors=1000000"], "from 1 to 2,048"),
        (["recommend", "missing.csv"], "no file missing.csv"),
        (["recommend", SEED, "--method", "magic"], "choose from best, knn"),
        (["recommend", SEED, "--method", "knn", "--set", "k=3"], "choose from neighbours"),
        (["recommend", SEED, "--method", "knn", "--set", "neighbours=0"], "neighbours"),
        (["recommend", SEED, "-n", "0"], "1 to 1,000"),
        (["recommend", SEED, "-n", "many"], "such as 20"),
        (["recommend", "--each", "some.csv"], "-o lists.csv"),
        (["similar", "Nobody - Nothing"], "check the spelling"),
        (["search", "zzz"], "try fewer"),
        (["train", "--set", "speed=11"], "als_factors"),
        (["challenge", "missing.json"], "challenge_set.json"),
    ],
)
def test_user_error_prints_one_line(playrec, scenes_catalog, arguments, expected_message):
    result = playrec(*arguments, db=scenes_catalog)
    assert (result.code, result.out) == (1, "")
    assert expected_message in result.err
    assert len(result.err.splitlines()) == 1


def test_missing_or_untrained_catalog_error_names_next_step(playrec, tmp_path):
    db = tmp_path / "new.duckdb"
    assert "playrec load" in playrec("recommend", SEED, db=db).err
    assert "playrec load" in playrec("train", db=db).err
    assert not db.exists()
    load(db, [write_playlists(tmp_path / "new.csv")])
    assert "playrec train" in playrec("recommend", SEED, db=db).err


@pytest.mark.parametrize("name", ["lists.csv", "lists.parquet"])
def test_each_writes_one_list_per_playlist(playrec, scenes_catalog, tmp_path, name):
    playlists, out = write_playlists(tmp_path / "many.csv"), tmp_path / name
    assert (
        playrec("recommend", "--each", playlists, "-o", out, "-n", 3, db=scenes_catalog).code == 0
    )
    read = duckdb.read_csv if name.endswith("csv") else duckdb.read_parquet
    rows = read(str(out)).select("playlist, playlist_title, artist").fetchall()
    assert [row[0] for row in rows] == [number for number in range(1, 121) for _ in range(3)]
    assert all(artist in SCENES[title.split()[0]] for _, title, artist in rows)


def test_output_never_overwrites_input(playrec, scenes_catalog, tmp_path):
    playlists = write_playlists(tmp_path / "many.csv")
    before = playlists.read_bytes()
    assert playrec("recommend", "--each", playlists, "-o", playlists, db=scenes_catalog).code == 1
    assert playlists.read_bytes() == before


@pytest.fixture
def challenge_path(tmp_path):
    seed = {"track_uri": uri("Queen", "Queen tune 0"), "artist_name": "Queen", "pos": 0}
    playlists = [{"pid": 7, "tracks": [seed]}, {"pid": 8, "name": "rap", "tracks": []}]
    path = tmp_path / "challenge_set.json"
    path.write_text(json.dumps({"playlists": playlists}))
    return path


def test_submission_has_500_distinct_ids_and_no_seed(playrec, challenge_path, tmp_path):
    db, more, out = tmp_path / "wide.duckdb", tmp_path / "more.csv", tmp_path / "out.csv.gz"
    rows = [f"p{i % 40},{uri('x', i) * (i % 3 > 0)},Band {i % 90},Song {i}\n" for i in range(900)]
    more.write_text("playlist_name,track_uri,artist,title\n" + "".join(rows))
    load(db, [write_playlists(tmp_path / "wide.csv"), more])
    train(db, methods=["best"])
    for method in ("best", "knn", "als", "popular"):
        assert playrec("challenge", challenge_path, "-o", out, "--method", method, db=db).code == 0
        with gzip.open(out, "rt") as file:
            team, first, second = csv.reader(file)
        assert (team[0], first[0], second[0]) == ("team_info", "7", "8")
        assert uri("Queen", "Queen tune 0") not in first
        for row in first, second:
            assert len({cell for cell in row if cell.startswith("spotify:track:")}) == 500


def test_small_catalog_writes_no_submission(playrec, scenes_catalog, challenge_path, tmp_path):
    result = playrec("challenge", challenge_path, "-o", tmp_path / "out.csv", db=scenes_catalog)
    assert "load more playlists" in result.err
    assert not (tmp_path / "out.csv").exists()


def test_open_catalog_reloads_after_training(scenes_catalog, tmp_path):
    db, more = shutil.copy(scenes_catalog, tmp_path / "live.duckdb"), tmp_path / "polka.csv"
    more.write_text("playlist_name,artist,title\npolka,Oompah Trio,Barrel\n")
    with Catalog(db) as catalog:
        load(db, [more])
        assert catalog.search("oompah").tracks == ()
        train(db)
        assert catalog.recommend(Playlist(title="polka")).tracks[0].title == "Barrel"


def test_replaced_catalog_is_freed_after_last_request(scenes_catalog, tmp_path):
    db = shutil.copy(scenes_catalog, tmp_path / "live.duckdb")
    with Catalog(db) as catalog:
        catalog.recommend("queen")
        unfinished = catalog.recommend_each([Playlist(title="rock")])
        old = weakref.ref(catalog.index)
        shutil.copy(scenes_catalog, tmp_path / "next.duckdb").replace(db)
        assert catalog.index is not old()
        assert len(next(unfinished).tracks) == 10
        del unfinished
        assert old() is None


def test_outdated_model_format_requires_training(playrec, scenes_catalog, tmp_path):
    db = shutil.copy(scenes_catalog, tmp_path / "other.duckdb")
    with duckdb.connect(db) as connection:
        connection.execute("""update models set settings = '{"shape": 0}'""")
    assert "Another version of playrec" in playrec("recommend", SEED, db=db).err
