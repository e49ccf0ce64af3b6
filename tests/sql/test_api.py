"""The public macros and views that serve lists and neighbours."""

import pytest

import playrec_db
from playrec_db import PlayrecError
from tests.loading.builders import build_uri, format_export
from tests.scenes import SCENES, list_songs, uri

QUEEN, NAS = ("Queen", "Queen tune 0"), ("Nas", "Nas tune 2")
NAMES = [" - ".join(QUEEN), " - ".join(NAS)]


def fetch_rows(catalog, query, parameters=None):
    return [tuple(row.values()) for row in catalog.sql(query, parameters).to_pylist()]


def format_options(options):
    return "".join(f", {name} := ${name}" for name in options)


@pytest.fixture(scope="module")
def track_ids(scenes):
    return [scenes.search(name.replace(" - ", " "))[0].track_id for name in NAMES]


@pytest.mark.parametrize(
    ("fixture_name", "seeds", "options"),
    [
        ("scenes", NAMES, {"per_artist": 1}),
        ("scenes", NAMES, {"exclude": ["Drake", "the beatles", "queen"]}),
        ("scenes", NAMES, {"genre": "rap"}),
        ("scenes", NAMES, {"genre": "world"}),
        ("scenes", NAMES, {"years": (1980, 1982)}),
        ("scenes", NAMES, {"clean": True, "n": 24}),
        ("demo", ["Toto - Africa"], {"n": 50, "per_artist": 1}),
        ("demo", ["Toto - Africa"], {"settings": {"closeness": 0}}),
        ("demo", ["Toto - Africa"], {"mood": "chill"}),
        ("demo", ["Toto - Africa"], {"mood": "party", "exclude": ["Queen"], "genre": "rock"}),
    ],
    ids=str,
)
def test_item_knn_list_is_equal_in_sql_and_python(request, fixture_name, seeds, options):
    catalog = request.getfixturevalue(fixture_name)
    answer = catalog.recommend(seeds, method="item-knn", **options)
    query = f"select track_id, reason from recommend($seeds{format_options(options)})"
    actual = fetch_rows(catalog, query, {"seeds": seeds, **options})
    assert actual == [(track.track_id, track.reason) for track in answer]
    default = catalog.recommend(seeds, method="item-knn", n=options.get("n", 10))
    assert actual and answer.tracks != default.tracks


def test_seeds_by_id_uri_and_subquery_equal_seeds_by_name(scenes, track_ids):
    expected = fetch_rows(scenes, "from recommend(?)", [NAMES])
    assert len(expected) == 10
    uris = [uri(*QUEEN), uri(*NAS)]
    for seeds in (track_ids, uris):
        assert fetch_rows(scenes, "from recommend(?)", [seeds]) == expected
        subquery = "(select list(seed) from unnest(?) as given (seed))"
        assert fetch_rows(scenes, f"from recommend({subquery})", [seeds]) == expected


@pytest.mark.parametrize("call", ["recommend([{}], n := 3)", "similar_tracks({}, n := 3)"])
def test_lateral_call_gives_each_row_its_list(scenes, track_ids, call):
    query = f"""
        select lists.* from unnest(?) as given (seed_id), {call.format("given.seed_id")} as lists
        order by given.seed_id, lists.rank
    """
    expected = [
        row
        for track_id in sorted(track_ids)
        for row in fetch_rows(scenes, f"from {call.format('?')}", [track_id])
    ]
    assert len(expected) == 6
    assert fetch_rows(scenes, query, [track_ids]) == expected


def test_merged_id_seeds_its_target(tmp_path):
    path = tmp_path / "catalog.duckdb"
    files = {
        "names.txt": "Artist 1 - Song 1\nArtist 2 - Song 2\n",
        "uris.txt": f"{build_uri(1)}\n{build_uri(3)}\n",
        "export.csv": format_export([1, 2, 3, 4]),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    playrec_db.load(path, [tmp_path / "names.txt", tmp_path / "uris.txt"])
    playrec_db.load(path, tmp_path / "export.csv")
    playrec_db.train(path, {"als_factors": 2}, quick=True)
    with playrec_db.open(path) as catalog:
        [(merged_id, target_id)] = fetch_rows(
            catalog, "select track_id, merged_into from tracks where merged_into is not null"
        )
        expected = fetch_rows(catalog, "from recommend(?)", [[target_id]])
        assert len(expected) == 3
        assert fetch_rows(catalog, "from recommend(?)", [[merged_id]]) == expected


@pytest.mark.parametrize(("track_count", "per_artist"), [(3, 1), (10, 2)])
def test_pruning_drops_candidates_and_changes_no_list(demo, track_count, per_artist):
    prefix = """
        with _given as (
            select playlist_id::integer as request_id, position, track_id from playlist_tracks
            where playlist_id % 5 = 0 and position < 4
        ),
        _matched as (from internal.match_track_ids('_given')),
        _seeds as (from internal.complete_seeds('_matched'))
    """
    full_lists, pruned_lists = (
        fetch_rows(
            demo,
            f"""{prefix} from internal.generate_lists(
                {track_count}, 'item-knn', map(), {per_artist}, null, null, null, false, null,
                is_batch := {is_batch}
            ) order by request_id, rank""",
        )
        for is_batch in (False, True)
    )
    assert len(full_lists) > 100
    assert pruned_lists == full_lists
    [(full_count, pruned_count)] = fetch_rows(
        demo,
        f"""{prefix}, _ranked as (
            select *, rank() over (partition by request_id order by -score) as candidate_rank
            from internal.score_item_knn('_seeds', 250, map())
        )
        select (select count(*) from _ranked), count(*)
        from internal.prune_candidates('_seeds', '_ranked', {track_count})""",
    )
    assert 0 < pruned_count < full_count / 2


@pytest.mark.parametrize("options", [{}, {"genre": "rock", "exclude": ["Earth"]}], ids=str)
def test_recommend_each_equals_recommend_per_request(scenes, track_ids, options):
    requests = {"both": track_ids, "rap": track_ids[1:], "rock": track_ids[:1]}
    pairs = [(key, track_id) for key, ids in requests.items() for track_id in ids]
    rows = [{"request_id": key, "track_id": value} for key, value in [*pairs, ("unknown", -1)]]
    arguments = format_options(options)
    query = f"""
        with seeds as (select unnest($rows, recursive := true))
        from recommend_each('seeds'{arguments})
    """
    expected = [
        (key, *row)
        for key, ids in requests.items()
        for row in fetch_rows(scenes, f"from recommend($ids{arguments})", {"ids": ids, **options})
    ]
    assert len(expected) == 30
    assert fetch_rows(scenes, query, {"rows": rows, **options}) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("settings := map {'closenes': 1}", "no setting 'closenes': choose from closeness, title"),
        ("settings := map {'closeness': 11}", "closeness must be a number from 0 to 10, got 11"),
        ("settings := map {'title': -1}", "title must be a number from 0 to 100, got -1"),
        ("settings := map {'title': null}", "title must be a number from 0 to 100"),
        ("method := 'popular', settings := map {'title': 1}", "popular has no setting 'title'"),
        ("n := 0", "n must be 1 to 1,000 tracks, got 0"),
    ],
)
def test_invalid_argument_raises(scenes, track_ids, arguments, message):
    with pytest.raises(PlayrecError, match=message):
        scenes.sql(f"from recommend(?, {arguments})", [track_ids])


def test_unknown_track_id_raises(scenes):
    with pytest.raises(PlayrecError, match="Nothing in the catalog matches"):
        scenes.sql("select title from recommend([-1])")


def test_match_seeds_reports_each_seed(scenes, track_ids):
    seeds = [NAMES[0], uri(*NAS), "drake", "world", "zzqx vvkq"]
    assert fetch_rows(scenes, "from match_seeds(?)", [seeds]) == [
        (seeds[0], "song", track_ids[0], *QUEEN),
        (seeds[1], "song", track_ids[1], *NAS),
        ("drake", "artist", None, "Drake", None),
        ("world", "title words", None, None, None),
        ("zzqx vvkq", "nothing", None, None, None),
    ]
    assert fetch_rows(scenes, "from match_seeds(?)", [[-1, track_ids[0]]]) == [
        ("-1", "nothing", None, None, None),
        (str(track_ids[0]), "song", track_ids[0], *QUEEN),
    ]


def test_similar_artists_equals_python(demo):
    expected = [(artist.name, artist.similarity) for artist in demo.artists("queen", 7)]
    assert len(expected) == 7
    query = "select artist, similarity from similar_artists('queen', n := 7)"
    assert fetch_rows(demo, query) == expected
    with pytest.raises(PlayrecError, match='no artist called "Zzqx"'):
        demo.sql("from similar_artists('Zzqx')")


def test_songs_has_one_row_per_song_with_its_metadata(scenes):
    rows = fetch_rows(scenes, "select artist, title, genres, year, is_clean from songs")
    assert len(rows) == scenes.coverage.song_count < sum(map(len, map(list_songs, SCENES)))
    assert (*QUEEN, ["rock"], 1982, False) in rows
    assert (*NAS, ["rap"], 1980, True) in rows
    query = """
        select playlists, count(distinct playlist_id) from songs
        inner join tracks on song_key(songs.artist, songs.title) = tracks.song_key
        inner join playlist_tracks on tracks.track_id = playlist_tracks.track_id
        group by songs.track_id, playlists
    """
    actual, expected = zip(*fetch_rows(scenes, query), strict=True)
    assert len(actual) == len(rows) and actual == expected


def test_songs_has_measured_audio_features(demo):
    query = """
        select songs.energy = measured.energy, songs.tempo = measured.tempo
        from songs inner join audio_features as measured using (track_id)
    """
    assert set(fetch_rows(demo, query)) == {(True, True)}
