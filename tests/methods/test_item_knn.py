"""The neighbour tables, and the lists that `item-knn` builds from them."""

import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import playrec_db
from playrec_db.methods.item_knn.cooccurrence import select_top_per_row
from tests.scenes import SCENES

SEED = "Folk 0 - Ballad 0"
THIN_EVIDENCE_NOTE = "The catalog knows little about this artist, so this list is a rough guess."


def write_csv(path, columns, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([columns.split(), *rows])
    return path


@pytest.fixture(scope="module")
def two_genres(tmp_path_factory):
    """Folk and the more popular disco share no playlist. Three short sessions join them.

    Of the folk songs, only those of Folk 1 and Folk 2 are clean. Newcomer is in no playlist.
    """
    directory = tmp_path_factory.mktemp("two_genres")
    folk = [(f"Folk {index}", f"Ballad {index}", "folk", index > 2) for index in range(1, 13)]
    disco = [(f"Disco {index}", f"Groove {index}", "disco", False) for index in range(12)]
    seed = (*SEED.split(" - "), "folk", True)
    playlists = [[seed, *(folk * 2)[start : start + 8]] for start in range(12)]
    playlists += [(disco * 2)[start % 12 :][: 6 + start // 12] for start in range(36)]
    entries = [(index, *song) for index, songs in enumerate(playlists) for song in songs]
    plays = [
        (f"listener{index}", f"2026-03-01 06:0{3 * position}:00", *song[:2])
        for index in range(3)
        for position, song in enumerate([seed, disco[0], disco[index + 1]])
    ]
    newcomer = [("Newcomer", "Debut", "folk", 0.5)]
    files = [
        write_csv(directory / "mixes.csv", "playlist_id artist title genre explicit", entries),
        write_csv(directory / "plays.csv", "user played_at artist title", plays),
        write_csv(directory / "features.csv", "artist title genre energy", newcomer),
    ]
    playrec_db.load(directory / "catalog.duckdb", files)
    playrec_db.train(directory / "catalog.duckdb", {"als_factors": 8}, quick=True)
    with playrec_db.open(directory / "catalog.duckdb") as catalog:
        yield catalog


def list_genres(answer):
    return [track.artist.split()[0].lower() for track in answer]


def test_short_sessions_do_not_outrank_playlists(two_genres):
    assert len(two_genres.sql("from playlists where kind = 'session' and num_tracks = 3")) == 3
    genres = list_genres(two_genres.similar(SEED, n=20))
    assert genres[:13] == ["folk"] * 12 + ["disco"]


@pytest.mark.parametrize("method", ["best", "item-knn"])
def test_excluded_seed_artist_gives_similar_artists(scenes, method):
    answer = scenes.recommend("Beyoncé", exclude="Beyoncé", method=method)
    assert len(answer) == 10
    assert {track.artist for track in answer} == set(SCENES["world"]) - {"Beyoncé"}


@pytest.mark.parametrize("method", ["best", "item-knn"])
def test_clean_list_is_short_and_has_no_unrelated_songs(two_genres, method):
    answer = two_genres.recommend("Folk 5 - Ballad 5", clean=True, method=method)
    assert {track.artist for track in answer} == {"Folk 1", "Folk 2"}
    assert answer.notes[0] == "Only 2 songs in the catalog fit this request."


@pytest.mark.parametrize("method", ["best", "item-knn"])
def test_artist_without_playlists_gets_songs_of_their_genre(two_genres, method):
    answer = two_genres.recommend("Newcomer - Debut", method=method)
    assert list_genres(answer) == ["folk"] * 10
    assert answer.notes == (THIN_EVIDENCE_NOTE,)
    assert two_genres.recommend(SEED, method=method).notes == ()


def test_well_known_seed_does_not_hide_an_artist_without_playlists(two_genres):
    [note] = two_genres.recommend([SEED, "Newcomer - Debut"]).notes
    assert "knows little about some of these artists" in note


@pytest.mark.parametrize("fixture_name", ["two_genres", "scenes"])
@pytest.mark.parametrize(
    ("view", "id_column", "key_column"),
    [
        ("song_similarities", "track_id", "song_key"),
        ("artist_similarities", "artist_id", "artist_id"),
    ],
)
def test_shared_playlists_is_the_exact_count(request, fixture_name, view, id_column, key_column):
    query = f"""
        with members as (
            select {id_column} as id, list(distinct playlist_id) as playlist_ids
            from (select distinct {id_column}, {key_column} from tracks) as items
            inner join (
                select {key_column}, playlist_id from playlist_tracks join tracks using (track_id)
            ) as entries using ({key_column})
            group by id
        )
        select
            shared_playlists as actual,
            coalesce(len(list_intersect(seeds.playlist_ids, others.playlist_ids)), 0) as expected
        from {view}
        left join members as seeds on {id_column} = seeds.id
        left join members as others on similar_{id_column} = others.id
    """
    counts = request.getfixturevalue(fixture_name).sql(query).to_pydict()
    assert len(set(counts["expected"])) > 3
    assert counts["actual"] == counts["expected"]


@pytest.mark.parametrize("fixture_name", ["two_genres", "scenes"])
def test_song_artist_similarities_aggregates_the_nearest_songs(request, fixture_name):
    catalog = request.getfixturevalue(fixture_name)
    expected = catalog.sql("""
        with entries as (from playlist_tracks join tracks using (track_id))
        select
            seeds.track_id,
            others.artist_id as similar_artist_id,
            max(score) as score,
            count(distinct artist_entries.playlist_id) as shared_playlists
        from song_similarities
        join tracks as seeds using (track_id)
        join tracks as others on similar_track_id = others.track_id
        join entries as song_entries on seeds.song_key = song_entries.song_key
        left join entries as artist_entries
            on song_entries.playlist_id = artist_entries.playlist_id
            and others.artist_id = artist_entries.artist_id
        where seeds.artist_id != others.artist_id
        group by all
        order by all
    """).to_pydict()
    assert len(set(expected["shared_playlists"])) > 3
    assert catalog.sql("from song_artist_similarities order by all").to_pydict() == expected


SCORES = st.floats(min_value=0, width=32) | st.sampled_from([0.0, 0.5])


@given(st.lists(st.tuples(st.lists(SCORES, max_size=8), st.integers(0, 9)), max_size=6))
def test_select_top_per_row_equals_a_stable_sort_of_each_row(scores_and_limits):
    rows, scores, expected = [], [], []
    for row, (row_scores, limit) in enumerate(scores_and_limits):
        indices = range(len(scores), len(scores) + len(row_scores))
        rows += [row] * len(row_scores)
        scores += row_scores
        expected += sorted(indices, key=scores.__getitem__, reverse=True)[:limit]
    limits = np.array([limit for _, limit in scores_and_limits], int)
    actual = select_top_per_row(np.array(rows, np.int32), np.array(scores, np.float32), limits)
    assert actual.tolist() == expected
