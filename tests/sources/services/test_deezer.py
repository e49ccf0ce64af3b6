import pytest

from playrec_db.errors import PlayrecError
from playrec_db.sources.references import TrackRef
from playrec_db.sources.services.providers import deezer
from tests.fakes import UNAVAILABLE, Song, build_songs


@pytest.mark.parametrize("kind", ["playlist", "album", "artist", "track"])
async def test_reads_each_kind_without_configuration(services, read, kind):
    link = services.deezer.add(kind, "Toto", [Song("Toto", "Africa", isrc="USSM19801941")])
    playlist = await read(link)
    assert playlist.tracks == (TrackRef(None, "Africa", ("Toto",), "USSM19801941"),)
    assert playlist.title == (None if kind == "track" else "Toto")


async def test_pagination_continues_past_short_and_empty_pages(services, read):
    rows = build_songs(130)
    link = services.deezer.add_playlist("Mix", rows[:10] + [UNAVAILABLE] * 200 + rows[10:])
    assert [track.title for track in (await read(link)).tracks] == [row.title for row in rows]


async def test_long_playlist_is_truncated_with_a_note(services, read):
    services.set_environment(link_max_tracks=150)
    playlist = await read(services.deezer.add_playlist("Mix", build_songs(400)))
    assert playlist.notes == ("Only the first 150 of 400 tracks were read.",)


async def test_error_codes_in_http_200_responses_are_handled(services, read, monkeypatch):
    monkeypatch.setattr(deezer, "QUOTA_WINDOW_SECONDS", 0.01)
    private = services.deezer.add_playlist("Diary", build_songs(3), public=False)
    for link in (private, "https://www.deezer.com/playlist/1"):
        with pytest.raises(PlayrecError, match="private, deleted or mistyped; instead"):
            await read(link)

    link = services.deezer.add_playlist("Mix", build_songs(3))
    services.deezer.throttle(after=1)
    assert len((await read(link)).tracks) == 3
    services.deezer.throttle(times=3)
    with pytest.raises(PlayrecError, match="Deezer is limiting requests"):
        await read(link)


async def test_busy_error_is_retried(services, read):
    busy = {"error": {"type": "Exception", "message": "Service busy", "code": 700}}
    link = services.deezer.add_playlist("Mix", build_songs(3))
    services.deezer.queue_response(200, times=2, json=busy)
    assert len((await read(link)).tracks) == 3
    services.deezer.queue_response(200, times=3, json=busy)
    with pytest.raises(PlayrecError, match="code 700"):
        await read(link)


async def test_retired_short_link_error_advises_sharing_again(read):
    with pytest.raises(PlayrecError, match="share it from Deezer again"):
        await read("https://deezer.page.link/Dead")
