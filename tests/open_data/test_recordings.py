"""`enrich` on a catalog loaded from ListenBrainz dumps."""

import shutil

import pytest

from benchmarks.open_data.music import (
    get_features,
    get_genre,
    get_spotify_id,
    get_year,
    parse_song_number,
)
from playrec_db.sources.http.batching import MAX_CONSECUTIVE_FAILURES
from playrec_db.sources.http.client import HttpClient, open_session
from playrec_db.sources.listenbrainz.recordings import RecordingMetadata, fetch_metadata

METADATA_QUERY = """
    select identifier, year, genres, isrc, uri, energy
    from tracks join stored.track_identifiers using (track_id)
    left join audio_features using (track_id)
    where kind = 'musicbrainz'
"""


@pytest.fixture(scope="module")
def template_path(tmp_path_factory):
    return tmp_path_factory.mktemp("recordings") / "template.duckdb"


@pytest.fixture
def db(data_host, playrec, db, template_path):
    """A copy of a catalog with one day of listens, which the first test downloads."""
    if not template_path.exists():
        assert playrec("download", "listenbrainz", "--days", 1, db=template_path).code == 0
    db.parent.mkdir()
    shutil.copy(template_path, db)
    return db


def test_each_service_is_queried_once(data_host, playrec, db, fetch_rows):
    outcome = playrec("enrich", db=db)
    assert outcome.code == 0
    assert "CC BY-NC-SA" in outcome.err
    tracks = fetch_rows(METADATA_QUERY)
    assert len(tracks) > 100
    for mbid, year, genres, isrc, uri, energy in tracks:
        song = parse_song_number(mbid)
        is_known, on_spotify = song % 29 != 28, song % 5 != 4
        has_isrc = is_known and song % 4 != 3
        has_features = (on_spotify or has_isrc) and song % 3 != 2
        assert (year, genres) == ((get_year(song), [get_genre(song)]) if is_known else (None, None))
        assert bool(isrc) == has_isrc
        assert uri == (
            f"spotify:track:{get_spotify_id(song)}" if on_spotify or has_features else None
        )
        assert energy == (get_features(song)["energy"] if has_features else None)

    data_host.requests.clear()
    assert "Nothing to ask" in playrec("enrich", db=db).out
    assert data_host.requests == []


def test_skipped_genres_are_not_restored_from_cache(playrec, db, fetch_rows):
    counts = "select count(genres), (select count(genres) from artists), count(uri) > 0 from tracks"
    playrec("enrich", "--limit", 20, "--skip", "features", db=db)
    assert all(fetch_rows(counts)[0])
    assert playrec("sources", "remove", "listenbrainz", db=db).code == 0
    playrec("enrich", "--limit", 20, "--skip", "genres", "--skip", "features", db=db)
    assert fetch_rows(counts) == [(0, 0, True)]


def test_popular_tracks_are_fetched_first_and_set_artist_genres(playrec, db, fetch_rows):
    playrec("enrich", "--limit", 3, "--skip", "features", db=db)
    session_counts = fetch_rows(
        "select count(distinct playlist_id), any_value(year) from playlist_tracks "
        "join tracks using (track_id) join stored.track_identifiers using (track_id) "
        "where kind = 'musicbrainz' group by track_id"
    )
    dated = [sessions for sessions, year in session_counts if year]
    assert sorted(dated) == sorted(sessions for sessions, _ in session_counts)[-3:]
    assert fetch_rows("select count(genres) > 0 from artists") == [(True,)]
    assert fetch_rows("from audio_features") == []


@pytest.mark.parametrize(
    ("failing_url", "label", "expected"),
    [
        ("listenbrainz_api_url", "Genres, years and ISRCs", (False, True, True)),
        ("listenbrainz_labs_url", "Spotify ids", (True, True, True)),
        ("reccobeats_url", "Audio features", (True, True, False)),
    ],
)
def test_failed_lookup_does_not_block_others(
    services, playrec, db, fetch_rows, failing_url, label, expected
):
    services.set_environment(**{failing_url: services.files.url})
    outcome = playrec("enrich", "--limit", 20, db=db)
    assert outcome.code == 1
    assert outcome.err.splitlines()[-1].startswith(f"{label}: ")
    assert fetch_rows(
        f"select count(year) > 0, count(uri) > 0, count(energy) > 0 from ({METADATA_QUERY})"
    ) == [expected]


def test_batch_size_is_halved_until_the_service_answers(playrec, db, fetch_rows, monkeypatch):
    monkeypatch.setattr("benchmarks.open_data.server.MAX_ANSWERED_BATCH_SIZE", 30)
    monkeypatch.setattr("playrec_db.sources.http.client.READ_TIMEOUT_SECONDS", 0.3)
    assert playrec("enrich", "--skip", "spotify-ids", "--skip", "features", db=db).code == 0
    for mbid, year, *_ in fetch_rows(METADATA_QUERY):
        assert year == (
            None if parse_song_number(mbid) % 29 == 28 else get_year(parse_song_number(mbid))
        )


def test_run_after_outage_requests_only_missing_tracks(data_host, playrec, db, fetch_rows):
    command = ("enrich", "--skip", "spotify-ids", "--skip", "features")
    data_host.queue_response(503, after=1, times=MAX_CONSECUTIVE_FAILURES)
    outcome = playrec(*command, db=db)
    assert (outcome.code, "of the 100 that" in outcome.out) == (1, True)
    outcome = playrec(*command, db=db)
    assert (
        outcome.code,
        f"of the {len(fetch_rows(METADATA_QUERY)) - 100} that" in outcome.out,
    ) == (0, True)


def build_genre_tag(name, count, **fields):
    return {"tag": name, "count": count, "genre_mbid": "g", **fields}


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"recording": {"isrcs": [None]}, "release": {}, "tag": None}, RecordingMetadata()),
        (
            {"recording": {"first_release_date": ""}, "release": {"year": 1994}},
            RecordingMetadata(year=1994),
        ),
        (
            {
                "artist": {"artists": [{"artist_mbid": "lead"}, {"artist_mbid": "guest"}]},
                "tag": {
                    "recording": [{"tag": "catchy", "count": 9}, build_genre_tag("polka", -1)],
                    "release_group": [build_genre_tag("dance-pop", 2)],
                    "artist": [
                        build_genre_tag("hip hop", 40, artist_mbid="guest"),
                        build_genre_tag("pop", 4, artist_mbid="lead"),
                        build_genre_tag("k-pop", 12, artist_mbid="lead"),
                    ],
                },
            },
            RecordingMetadata(genres=["dance-pop", "k-pop"], artist_genres=["k-pop", "pop"]),
        ),
    ],
)
async def test_response_parsing_handles_nulls_guests_and_votes(services, entry, expected):
    services.files.queue_response(200, json={"id": entry})
    async with open_session() as session:
        host = HttpClient(session, "ListenBrainz", services.files.url)
        assert await fetch_metadata(host, services.files.url, ["id"]) == {"id": expected}
