"""Last.fm and ListenBrainz."""

import time

import pytest

from playrec_db.errors import PlayrecError
from playrec_db.sources.references import TrackRef
from playrec_db.sources.services import get_listening_services, parse_user_name
from playrec_db.sources.services.providers import lastfm, listenbrainz
from tests.fakes import Song, build_songs
from tests.sources.services.operator_reader import read_link


@pytest.fixture(autouse=True)
def api_keys(services, monkeypatch):
    services.use_keys()
    monkeypatch.setattr(lastfm._ApiClient, "interval", 0)


def get_titles(rows):
    return [row.title for row in rows]


@pytest.mark.parametrize(
    ("path", "artist", "title"),
    [
        ("music/Toto/_/Africa", "Toto", "Africa"),
        ("de/music/Toto/Toto+IV/Africa/+lyrics", "Toto", "Africa"),
        ("music/Journey/_/Don't+Stop+Believin'", "Journey", "Don't Stop Believin'"),
        ("music/Tyler,+The+Creator/_/Who+(feat.+A$AP)", "Tyler, The Creator", "Who (feat. A$AP)"),
        ("music/Florence+%252B+the+Machine", "Florence + the Machine", None),
        ("music/+noredirect/AC%2FDC/+wiki", "AC/DC", None),
        ("music/Simon+&+Garfunkel", "Simon & Garfunkel", None),
        ("user/listener/library/music/Beyoncé/_/Halo", "Beyoncé", "Halo"),
    ],
)
async def test_lastfm_music_link_is_read_without_a_request(services, read, path, artist, title):
    for text in ("https://www.last.fm/{}", "[this](https://www.last.fm/{}), please"):
        assert (await read(text.format(path))).tracks == (TrackRef(None, title, (artist,)),)
    assert services.lastfm.requests == []


async def test_reads_a_lastfm_album(services, read):
    services.lastfm.albums["Toto", "Toto IV"] = build_songs(3)
    playlist = await read("last.fm/music/Toto/Toto+IV")
    assert (playlist.title, get_titles(playlist.tracks)) == ("Toto IV", get_titles(build_songs(3)))


async def test_lastfm_period_widens_when_the_month_has_few_songs(services, read):
    rows = build_songs(300)
    busy = services.lastfm.add_user("busy", rows[:30], older=rows[30:])
    quiet = services.lastfm.add_user("quiet", rows[:1], older=rows[1:])
    assert get_titles((await read(busy)).tracks) == get_titles(rows[:30])
    assert get_titles((await read(quiet)).tracks) == get_titles(rows[:100])


async def test_lastfm_user_errors_state_the_cause(services, read):
    with pytest.raises(PlayrecError, match="privacy settings"):
        await read(services.lastfm.add_user("shy", build_songs(3), hidden=True))
    services.set_environment(lastfm_api_key=" ")
    with pytest.raises(PlayrecError, match="can set PLAYREC_LASTFM_API_KEY"):
        await read(services.lastfm.add_user("listener", build_songs(3)))


async def test_rate_limits_and_transient_failures_are_retried(services, read, monkeypatch):
    monkeypatch.setattr(lastfm, "RATE_LIMIT_DELAY_SECONDS", 0.01)
    services.lastfm.queue_response(200, json={"error": 29})
    services.lastfm.queue_response(200, json={"error": 8})
    services.listenbrainz.throttle(0)
    for service in (services.lastfm, services.listenbrainz):
        assert len((await read(service.add_user("listener", build_songs(30)))).tracks) == 30


async def test_listenbrainz_user_songs_are_ordered_by_play_count(services, read):
    once, thrice, unmapped = Song("A", "Once"), Song("B", "Thrice"), Song("C", "Demo", local=True)
    link = services.listenbrainz.add_user("Rö & co?", [once, unmapped, *[thrice] * 3, unmapped])
    playlist = await read(link.replace("?", "%3F"))
    assert [(track.title, track.mbid) for track in playlist.tracks] == [
        ("Thrice", thrice.mbid),
        ("Demo", None),
        ("Once", once.mbid),
    ]
    assert playlist.title is None


async def test_only_the_operator_reads_a_private_listenbrainz_playlist(services, read):
    public = await read(services.listenbrainz.add_playlist("Mix", build_songs(3)))
    assert (public.title, [t.mbid for t in public.tracks]) == (
        "Mix",
        [s.mbid for s in build_songs(3)],
    )
    private = services.listenbrainz.add_playlist("Diary", build_songs(3), public=False)
    with pytest.raises(PlayrecError, match="private, deleted or mistyped"):
        await read(private)
    assert read_link(private).title == "Diary"


async def test_listenbrainz_requests_respect_the_interval(services, read):
    services.set_environment(listenbrainz_interval=0.2)
    link = services.listenbrainz.add_playlist("Mix", build_songs(1))
    start = time.monotonic()
    await read(f"{link} {link} {link}")
    assert time.monotonic() - start >= 0.39


@pytest.mark.parametrize("service", get_listening_services())
async def test_play_history_is_paginated(services, reader, service):
    getattr(services, service).add_user("listener", build_songs(2300))
    played = await reader.fetch_play_history(service, "listener")
    assert (get_titles(played.tracks), played.notes) == (get_titles(build_songs(2300)), ())


@pytest.mark.parametrize("has_statistics", [True, False])
async def test_truncated_history_includes_all_time_statistics(
    services, reader, monkeypatch, has_statistics
):
    monkeypatch.setattr(listenbrainz, "MAX_PAGES", 1)
    services.listenbrainz.has_statistics = has_statistics
    services.listenbrainz.add_user("listener", [*build_songs(1000), *[Song("Toto", "Africa")] * 5])
    played = await reader.fetch_play_history("listenbrainz", "listener")
    assert ("Africa" in get_titles(played.tracks)) == has_statistics
    assert "last 1,000 listens" in played.notes[0]


@pytest.mark.parametrize("service", get_listening_services())
async def test_new_account_is_empty_and_unknown_account_raises(services, reader, service):
    link = getattr(services, service).add_user("new_one", [])
    assert (
        parse_user_name(service, f"<{link}>") == parse_user_name(service, " @new_one") == "new_one"
    )
    assert (await reader.fetch_top_songs(service, "new_one")).tracks == ()
    assert (await reader.fetch_play_history(service, "new_one")).tracks == ()
    with pytest.raises(PlayrecError, match=r"cannot find that.*\.$"):
        await reader.fetch_top_songs(service, "nobody")


@pytest.mark.parametrize("name", ["", "..", "a/../../validate-token", "a\nb", "x" * 65])
async def test_invalid_user_name_is_rejected_without_a_request(services, reader, name):
    with pytest.raises(PlayrecError, match="Give your ListenBrainz user name"):
        await reader.fetch_top_songs("ListenBrainz", name)
    assert services.listenbrainz.requests == []
