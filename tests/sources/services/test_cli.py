import json

from tests.fakes import EPISODE, Song

SONGS = [Song("Toto", "Africa"), Song("Fleetwood Mac", "Dreams")]


def test_links_and_names_give_the_same_tracks(services, playrec, demo_catalog):
    def recommend(*seeds):
        outcome = playrec(
            "recommend", *seeds, "--title", "Mix", "--format", "json", db=demo_catalog
        )
        return json.loads(outcome.out)["tracks"]

    services.sign_in()
    private = services.spotify.add_playlist("Mix", [*SONGS, EPISODE], public=False)
    expected = recommend("Toto - Africa", "Fleetwood Mac - Dreams")
    assert len(expected) == 10
    assert recommend(services.short_links.add(private)) == expected
    assert recommend(services.deezer.add_playlist("Mix", SONGS)) == expected
    assert recommend(*(song.link for song in SONGS)) == expected


def test_missing_sign_in_prints_one_line_of_advice(services, playrec, demo_catalog):
    outcome = playrec("recommend", services.spotify.add_playlist("Mix", SONGS), db=demo_catalog)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert "`playrec spotify login`" in outcome.err


def test_song_links_of_all_services_give_the_same_tracks(services, playrec, demo_catalog):
    def recommend(seed):
        outcome = playrec("recommend", seed, "--format", "json", db=demo_catalog)
        return json.loads(outcome.out)["tracks"]

    services.use_keys()
    expected = recommend("Toto - Africa")
    for link in [
        services.youtube.add_video("Toto - Africa (Official HD Video)", "TotoVEVO"),
        services.apple.add("song", "Africa", SONGS[:1]),
        services.lastfm.add_user("listener", SONGS[:1]),
        services.listenbrainz.add_user("listener", SONGS[:1]),
        "https://www.last.fm/music/Toto/_/Africa",
    ]:
        assert recommend(link) == expected
    assert len(recommend("https://www.last.fm/music/Toto")) == 10


def test_save_option_prints_and_saves_the_tracks(services, playrec, demo_catalog):
    arguments = "recommend", "Toto - Africa", "-n", 8, "--format", "json"
    unsaved = playrec(*arguments, db=demo_catalog)
    recommended = [Song(row["artist"], row["title"]) for row in json.loads(unsaved.out)["tracks"]]
    services.labs.songs = recommended[:6]
    services.use_keys()
    for _ in range(2):
        outcome = playrec(
            *arguments, "--save", "listenbrainz", "--save-as", "Mine", db=demo_catalog
        )
    [playlist] = services.listenbrainz.saved
    assert (outcome.code, outcome.out) == (0, unsaved.out)
    assert (playlist.name, playlist.public) == ("Mine", False)
    assert playlist.rows == [song.mbid for song in recommended[:6]]
    assert 'Saved 6 songs as "Mine" on ListenBrainz: https://listenbrainz.org/' in outcome.err
    assert f"Not found there: {recommended[6].artist} - {recommended[6].title}; " in outcome.err


def test_invalid_save_options_fail_before_output(playrec, demo_catalog):
    expected_advice = {
        "--save=spotify": "spotify login",
        "--save=tidal": "subsonic",
        "--public": "Add --save",
    }
    for option, advice in expected_advice.items():
        outcome = playrec("mood", "party", option, db=demo_catalog)
        assert (outcome.code, outcome.out, advice in outcome.err) == (1, "", True)
