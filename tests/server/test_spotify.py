"""The real spotipy, with only its prefix changed, against the real server process."""

import csv
import hashlib
import random
from contextlib import ExitStack
from statistics import mean

import pytest
import spotipy

import playrec_db
from tests.docs.pages import read_code_blocks
from tests.fakes import run_fake_services
from tests.server.process import TIMEOUT_SECONDS, start_server

pytestmark = pytest.mark.filterwarnings("ignore:You're using:DeprecationWarning")

TOKEN = "a-token-for-these-tests"
# The last is a tag that the lexicon lacks.
GENRES = ("rock", "hip hop", "harbour songs")
ARTIST_COUNT, SONG_COUNT = 12, 10
# In each genre, this artist has no Spotify id, and neither has each artist's song of this number...
NUMBER_WITHOUT_ID = 1
# ...and this song has no audio features.
NUMBER_WITHOUT_FEATURES = 2
UNKNOWN_ID = "0" * 22


def build_id(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:22]


def build_song(genre, artist, song):
    """Return the row of a song. Its energy, tempo, key and duration rise with `song`."""
    row = {
        "artist": f"{genre} band {artist}",
        "title": f"{genre} tune {artist}x{song}",
        "album": f"{genre} album {artist}",
        "album_uri": f"spotify:album:{build_id('album', genre, artist)}",
        "genre": genre,
        "year": 1990 + artist,
        "duration_ms": 120_000 + 20_000 * song,
    }
    if artist != NUMBER_WITHOUT_ID:
        row["artist_uri"] = f"spotify:artist:{build_id(genre, artist)}"
    if song != NUMBER_WITHOUT_ID:
        row["track_uri"] = f"spotify:track:{build_id(genre, artist, song)}"
    if song != NUMBER_WITHOUT_FEATURES:
        level = 0.2 + 0.3 * GENRES.index(genre)
        row |= dict.fromkeys(["acousticness", "danceability", "valence", "speechiness"], level)
        row |= {"energy": (song + 0.5) / 10, "tempo": 80 + 10 * song, "key": song, "mode": 1}
        row |= {"loudness": -20 + song, "liveness": 0.1, "instrumentalness": 0.1}
    return row


SONGS = [
    build_song(genre, artist, song)
    for genre in GENRES
    for artist in range(ARTIST_COUNT)
    for song in range(SONG_COUNT)
]
SONGS_BY_URI = {song["track_uri"]: song for song in SONGS if "track_uri" in song}
SEED_ID, SEED_ARTIST_ID = build_id("rock", 0, 0), build_id("hip hop", 0)


@pytest.fixture(scope="module")
def spotify_server(tmp_path_factory):
    directory, generator = tmp_path_factory.mktemp("spotify"), random.Random(0)
    with (directory / "playlists.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, ["playlist_id", "playlist_name", *SONGS[0]])
        writer.writeheader()
        for number in range(120):
            genre = GENRES[number % len(GENRES)]
            name = "road trip" if genre == "rock" else "mine"
            songs = generator.sample([song for song in SONGS if song["genre"] == genre], 25)
            writer.writerows({"playlist_id": number, "playlist_name": name} | one for one in songs)
    with ExitStack() as stack:
        with run_fake_services(directory):
            catalog_path = directory / "spotify.duckdb"
            playrec_db.load(catalog_path, [directory / "playlists.csv"])
            playrec_db.train(catalog_path)
            settings = {"http_token": TOKEN, "http_trusted_clients": "127.0.0.1"}
            running = stack.enter_context(start_server(catalog_path, directory, **settings))
        yield running


@pytest.fixture(autouse=True)
def bypass_proxies(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def build_client(server, token):
    """Without an auth manager, spotipy contacts only its prefix."""
    client = spotipy.Spotify(auth=token, requests_timeout=TIMEOUT_SECONDS)
    client.prefix = f"{server.url}/v1/"
    return client


@pytest.fixture
def spotify(spotify_server):
    return build_client(spotify_server, TOKEN)


def list_songs(recommendations):
    return [SONGS_BY_URI[track["uri"]] for track in recommendations["tracks"]]


def test_recommended_tracks_have_spotify_fields(spotify):
    result = spotify.recommendations(seed_tracks=[f"spotify:track:{SEED_ID}"], country="SE")
    assert len({track["id"] for track in result["tracks"]} - {SEED_ID}) == 20
    for track, song in zip(result["tracks"], list_songs(result), strict=True):
        assert song["genre"] == "rock"
        assert track["uri"] == f"spotify:track:{track['id']}"
        assert track["external_urls"] == {
            "spotify": f"https://open.spotify.com/track/{track['id']}"
        }
        assert (track["name"], track["duration_ms"]) == (song["title"], song["duration_ms"])
        [artist], album = track["artists"], track["album"]
        assert (artist["name"], artist["uri"]) == (song["artist"], song.get("artist_uri"))
        assert (album["name"], album["uri"]) == (song["album"], song["album_uri"])
        assert album["release_date"] == str(song["year"]) and 0 <= track["popularity"] <= 100
    [seed] = result["seeds"]
    assert (seed["id"], seed["type"]) == (SEED_ID, "TRACK") and seed["afterFilteringSize"] >= 20


def test_each_seed_gets_a_share(spotify):
    result = spotify.recommendations([SEED_ARTIST_ID], ["harbour-songs"], [SEED_ID], limit=12)
    assert sorted(song["genre"] for song in list_songs(result)) == sorted(4 * GENRES)
    assert [seed["type"] for seed in result["seeds"]] == ["ARTIST", "TRACK", "GENRE"]


def test_every_listed_genre_gives_its_tracks(spotify):
    slugs = spotify.recommendation_genre_seeds()["genres"]
    assert {"rock", "hip-hop", "harbour-songs"} <= {*slugs} and "polka" not in slugs
    expected_genres = {"rock": "rock", "hip-hop": "hip hop", "harbour-songs": "harbour songs"}
    for slug in slugs:
        songs = list_songs(spotify.recommendations(seed_genres=[slug], limit=5))
        assert [song["genre"] for song in songs] == 5 * [expected_genres[slug]]


def test_common_playlist_title_is_a_genre_seed(spotify):
    songs = list_songs(spotify.recommendations(seed_genres=["road-trip"], limit=5))
    assert [song["genre"] for song in songs] == 5 * ["rock"]


def test_ranges_hold(spotify):
    result = spotify.recommendations(
        seed_tracks=[SEED_ID], min_energy=0.5, max_duration_ms=240_000, max_tempo=999, limit=10
    )
    assert len(result["tracks"]) == 10
    assert {song["duration_ms"] for song in list_songs(result)} == {220_000, 240_000}
    assert result["seeds"][0]["afterFilteringSize"] < result["seeds"][0]["initialPoolSize"]


@pytest.mark.parametrize(
    ("attribute", "target", "tolerance"),
    [
        ("energy", 0.05, 0.15),
        ("energy", 0.95, 0.15),
        ("tempo", 170, 15),
        ("duration_ms", 120_000, 30_000),
        ("key", 7, 1),
    ],
)
def test_target_moves_list_within_the_seeds_genre(spotify, attribute, target, tolerance):
    def compute_deviation(**attributes):
        songs = list_songs(spotify.recommendations(seed_tracks=[SEED_ID], limit=10, **attributes))
        assert [song["genre"] for song in songs] == 10 * ["rock"]
        return mean(abs(song[attribute] - target) for song in songs if attribute in song)

    assert compute_deviation(**{f"target_{attribute}": target}) < tolerance < compute_deviation()


def test_unknown_seeds_and_targets_are_reported(spotify):
    result = spotify.recommendations([UNKNOWN_ID], ["polka"], [SEED_ID], target_time_signature=3)
    assert len(result["tracks"]) == 20
    assert [seed["initialPoolSize"] > 0 for seed in result["seeds"]] == [False, True, False]
    seed_note, target_note = result["notes"]
    assert UNKNOWN_ID in seed_note and "polka" in seed_note and "time_signature" in target_note


@pytest.mark.parametrize(
    ("arguments", "expected_text"),
    [
        ({"seed_tracks": []}, "from 1 to 5"),
        ({"seed_genres": 5 * ["rock"]}, "got 6"),
        ({"seed_tracks": [UNKNOWN_ID]}, UNKNOWN_ID),
        ({"seed_artists": ["short"]}, "seed_artists has an invalid id, 'short'"),
        ({"limit": 101}, "limit"),
        ({"target_energy": 2}, "target_energy"),
        ({"max_tempo": "nan"}, "max_tempo"),
        ({"min_energy": 0.9, "max_energy": 0.1}, "range of energy is empty"),
        ({"min_time_signature": 3}, "any song's time_signature"),
    ],
)
def test_invalid_request_raises_spotify_exception(spotify, arguments, expected_text):
    with pytest.raises(spotipy.SpotifyException) as raised:
        spotify.recommendations(**{"seed_tracks": [SEED_ID]} | arguments)
    assert raised.value.http_status == 400
    assert expected_text in raised.value.msg.partition("\n")[2]


def test_audio_features_keep_order_and_mark_estimates(spotify):
    estimated_id = build_id("rock", 0, NUMBER_WITHOUT_FEATURES)
    measured, unknown, estimated = spotify.audio_features([SEED_ID, UNKNOWN_ID, estimated_id])
    song = SONGS_BY_URI[measured["uri"]]
    for name in ("energy", "tempo", "key", "mode", "loudness", "valence", "duration_ms"):
        assert measured[name] == song[name]
    assert (measured["id"], measured["is_estimated"], unknown) == (SEED_ID, False, None)
    assert estimated["is_estimated"] and "valence" in estimated["estimated_features"]
    assert estimated["valence"] == pytest.approx(song["valence"], abs=0.15)
    assert (estimated["key"], estimated["mode"], estimated["duration_ms"]) == (-1, 1, 160_000)


def test_audio_feature_routes_agree_and_limit_ids(spotify, spotify_server):
    def get_response(path, **parameters):
        headers = {"Authorization": f"Bearer {TOKEN}"}
        return spotify_server.get(f"/v1/audio-features{path}", headers, **parameters)

    [expected] = spotify.audio_features(SEED_ID)
    assert get_response(f"/{SEED_ID}").json() == expected
    assert get_response("", ids=f",{SEED_ID}").json() == {"audio_features": [None, expected]}
    assert get_response(f"/{UNKNOWN_ID}").status_code == 404
    assert get_response("/short").status_code == 400
    assert get_response("", ids=",".join(101 * [SEED_ID])).json()["error"]["field"] == "ids"


def test_related_artists_omit_those_without_an_id(spotify):
    artists = spotify.artist_related_artists(SEED_ARTIST_ID)["artists"]
    assert {(artist["id"], artist["name"], *artist["genres"]) for artist in artists} == {
        (build_id("hip hop", number), f"hip hop band {number}", "hip hop")
        for number in range(1, ARTIST_COUNT)
        if number != NUMBER_WITHOUT_ID
    }
    with pytest.raises(spotipy.SpotifyException, match="no artist") as raised:
        spotify.artist_related_artists(UNKNOWN_ID)
    assert raised.value.http_status == 404


def test_wrong_token_raises_spotify_exception(spotify_server):
    with pytest.raises(spotipy.SpotifyException, match="PLAYREC_HTTP_TOKEN") as raised:
        build_client(spotify_server, "another-token").recommendation_genre_seeds()
    assert raised.value.http_status == 401


def test_catalog_without_spotify_ids_is_reported(server):
    with pytest.raises(spotipy.SpotifyException, match="No track in the catalog has a Spotify id"):
        build_client(server, None).recommendations(seed_genres=["rock"])


def test_documented_example_runs_without_a_token(spotify_server, capsys):
    example = read_code_blocks("docs/spotify-api.md", "python")[0]
    assert example.count("http://127.0.0.1:8000") == 1
    exec(example.replace("http://127.0.0.1:8000", spotify_server.url), {})
    assert capsys.readouterr().out.count("\n") == 5
