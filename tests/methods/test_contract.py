"""The contract of every registered method."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from playrec_db import Catalog, PlayrecError
from playrec_db.methods.registry import METHODS
from playrec_db.methods.sql import SqlMethod
from playrec_db.sources.references import Playlist, TrackRef


def build_playlist(*songs, title=None):
    return Playlist(tuple(map(TrackRef.parse, songs)), title)


POP = ("Britney Spears - Toxic", "*NSYNC - Bye Bye Bye", "Toto - Africa")
UNKNOWN_TRACK = TrackRef(title="Unheard", artists=("Nobody At All",))
REQUESTS = {
    "one seed": build_playlist("Fleetwood Mac - Dreams"),
    "several": build_playlist(*POP, title="road trip"),
    "repeated": build_playlist(*POP, *POP),
    "artist only": build_playlist("Britney Spears - Not In The Catalog"),
    "features only": Playlist((TrackRef(title="Unheard", features={"energy": 0.1}),)),
    "title only": build_playlist(title="xmas"),
    "unknown": Playlist((UNKNOWN_TRACK,)),
    "empty": Playlist(),
}
# The methods that use nothing of a request, and so return no song for it.
UNSUPPORTED_METHODS = {
    "features only": ("knn", "als", "item-knn", "song-seed"),
    "title only": ("clusters", "content", "song-seed"),
}
AUDIO_METHODS = ("clusters", "content")
EMPTY_LIST_NOTE = "No song in the catalog fits this request."


@pytest.fixture(params=METHODS)
def method(request):
    return request.param


def test_list_is_full_and_excludes_seeds_and_duplicate_songs(demo, method):
    answers = demo.recommend_each(REQUESTS.values(), n=20, method=method)
    for (name, request), answer in zip(REQUESTS.items(), answers, strict=True):
        tracks = answer.tracks
        if method in UNSUPPORTED_METHODS.get(name, ()):
            assert not tracks and EMPTY_LIST_NOTE in answer.notes, name
            continue
        songs = {f"{track.artist} - {track.title}" for track in tracks}
        assert len(tracks) == len(songs) == 20, name
        assert songs.isdisjoint(map(str, request.tracks)), name
        assert max(Counter(track.artist for track in tracks).values()) <= 2, name
        assert all(track.reason for track in tracks), name


def test_ranking_is_full_and_excludes_seeds_and_duplicate_tracks(demo, method):
    for seed_ids in (range(1, 2), range(1, 26), range(1, 251)):
        request = Playlist(tuple(TrackRef(uri=f"playrec:track:{seed}") for seed in seed_ids))
        [ranking] = demo.rank([request], 500, method)
        assert len(ranking.track_ids) == len(set(ranking.track_ids) - set(seed_ids)) == 500


def test_known_seeds_need_no_popularity_fallback(demo, method):
    [ranking] = demo.rank([REQUESTS["several"]], 20, method)
    assert ranking.filled == 0


def test_results_are_deterministic_and_independent_of_batching(demo, demo_catalog, method):
    requests = [*REQUESTS.values()]
    expected = [ranking for request in requests for ranking in demo.rank([request], 100, method)]
    lists = [demo.recommend(request, method=method) for request in requests[:-2]]
    with Catalog(demo_catalog) as reopened:
        assert [*reopened.rank(requests, 100, method)] == expected
        assert [*reopened.recommend_each(requests[:-2], method=method)] == lists


def test_concurrent_results_equal_sequential_results(demo, method):
    assert demo.sql("select trees from ranker")["trees"][0].as_py()
    requests = [
        Playlist(tuple(TrackRef(f"playrec:track:{start + step}") for step in range(5)))
        for start in range(1, 400, 34)
    ]

    def get_results(request):
        return [*demo.rank([request], 200, method)], demo.recommend(request, method=method)

    expected = [*map(get_results, requests)]
    with ThreadPoolExecutor(6) as threads:
        assert [*threads.map(get_results, requests)] == expected


@pytest.mark.parametrize("name", ["unknown", "empty"])
def test_unmatched_request_falls_back_to_popularity_only_in_bulk(demo, method, name):
    [ranking] = demo.rank([REQUESTS[name]], 10, method)
    [popular] = demo.rank([Playlist()], 10, "popular")
    assert ranking.track_ids == popular.track_ids
    if method != "popular":
        with pytest.raises(PlayrecError):
            demo.recommend(REQUESTS[name], method=method)
        [answer] = demo.recommend_each([REQUESTS[name]], method=method)
        assert all("popular" in track.reason for track in answer.tracks)
        assert any("nothing to go on" in note for note in answer.notes)


def test_unknown_seed_is_ignored(demo, method):
    known = build_playlist(*POP)
    with_unknown = Playlist((UNKNOWN_TRACK, *known.tracks))
    first, second = demo.rank([known, with_unknown], 10, method)
    assert first == second


def test_catalog_without_audio_features_serves_all_but_the_audio_methods(featureless, method):
    answer = featureless.recommend(build_playlist("Band 9 - Song 9"), n=10, method=method)
    if method in AUDIO_METHODS:
        assert not answer.tracks and EMPTY_LIST_NOTE in answer.notes
    else:
        assert len({track.title for track in answer} - {"Song 9"}) == 10


@pytest.mark.parametrize("method", [name for name in METHODS if name not in AUDIO_METHODS])
def test_short_list_has_every_cooccurring_song_and_a_note(featureless, method):
    answer = featureless.recommend(build_playlist("Band 9 - Song 9"), n=100, method=method)
    titles = {track.title for track in answer}
    assert titles ^ {"Song 9"} >= {f"Song {number}" for number in range(2, 16)}
    assert f"Only {len(titles)} songs in the catalog fit this request." in answer.notes


@pytest.mark.parametrize(
    "method", [name for name in METHODS if isinstance(METHODS[name], SqlMethod)]
)
def test_sql_and_python_return_the_same_list(demo, method):
    sql = "select title from recommend(?, method := ?)"
    in_sql = demo.index.cursor().execute(sql, [POP, method]).fetchall()
    assert in_sql == [
        (track.title,) for track in demo.recommend(build_playlist(*POP), n=10, method=method).tracks
    ]
