import duckdb
import pytest

from playrec_db.evaluation.plan import build_plan
from playrec_db.evaluation.split import split_catalog
from playrec_db.storage.attach import attach


@pytest.fixture
def run_split(two_genre_catalog, tmp_path_factory):
    def run(protocol, **options):
        connection = duckdb.connect()
        scratch = tmp_path_factory.mktemp("split") / "scratch.duckdb"
        attach(connection, two_genre_catalog, "source")
        split_catalog(connection, build_plan(protocol, **options), scratch)
        attach(connection, scratch, "scratch")
        requests = connection.sql("from requests order by request_id").to_arrow_table().to_pylist()
        return requests, read_entries(connection, "source"), read_entries(connection, "scratch")

    return run


def read_entries(connection, catalog):
    query = f"select playlist_id, list(track_id order by position) from {catalog}.playlist_tracks"
    return dict(connection.execute(f"{query} group by all").fetchall())


def test_challenge_holds_out_entire_playlists_for_ten_tasks(run_split):
    requests, source, visible = run_split("challenge")
    tested = {request["playlist_id"] for request in requests}
    assert len(tested) == 20
    assert visible == {key: tracks for key, tracks in source.items() if key not in tested}
    assert len({request["task"] for request in requests}) == 10
    for request in requests:
        task, seeds, tracks = request["task"], request["seed_ids"], source[request["playlist_id"]]
        assert len(seeds) == int("".join(filter(str.isdigit, task)) or 0)
        assert (seeds == tracks[: len(seeds)]) != ("random" in task)
        assert request["hidden_ids"] == sorted(set(tracks) - set(seeds))
        assert (request["title"] is not None) == ("title" in task)
        assert request["list_length"] == 500


def test_proportional_splits_every_playlist_64_16_20(run_split):
    requests, source, visible = run_split("proportional", playlists=30)
    validation_requests, _, validation_visible = run_split(
        "proportional", playlists=30, validation=True
    )
    assert len(requests) == 30
    assert visible == validation_visible
    assert all(abs(len(visible[key]) - 0.64 * len(set(source[key]))) <= 0.5 for key in source)
    for request, validation in zip(requests, validation_requests, strict=True):
        tracks, hidden = set(source[request["playlist_id"]]), request["hidden_ids"]
        assert request["seed_ids"] == visible[request["playlist_id"]]
        assert sorted(request["seed_ids"] + validation["hidden_ids"] + hidden) == sorted(tracks)
        assert abs(len(hidden) - 0.2 * len(tracks)) <= 0.5
        assert request["list_length"] == 15 * len(hidden)


def test_song_seed_splits_playlists_80_20_and_their_tracks_60_40(run_split):
    requests, source, visible = run_split("song-seed", playlists=5)
    assert (len(requests), len(visible)) == (5, 80)
    for request in requests:
        tracks, hidden = set(source[request["playlist_id"]]), request["hidden_ids"]
        assert request["playlist_id"] not in visible
        assert sorted(request["seed_ids"] + hidden) == sorted(tracks)
        assert request["list_length"] == len(hidden) == round(0.4 * len(tracks))


def test_split_is_determined_by_seed(run_split):
    assert (
        run_split("challenge", seed=1) == run_split("challenge", seed=1) != run_split("challenge")
    )
