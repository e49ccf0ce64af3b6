import pytest

from playrec_db.errors import PlayrecError
from tests.fakes import Song, build_songs


@pytest.mark.parametrize("host", ["spotify.link", "spotify.app.link", "open.spotify.com", "script"])
async def test_expands_spotify_short_links(services, read, host):
    services.sign_in()
    full, short = services.spotify.add_playlist("Mix", build_songs(3)), services.short_links
    link = short.add_scripted(full) if host == "script" else short.add(full, host)
    assert (await read(link)).title == "Mix"


@pytest.mark.parametrize("host", ["link.deezer.com", "deezer.page.link", "dzr.page.link"])
async def test_expands_deezer_short_links(services, read, host):
    link = services.short_links.add(services.deezer.add_playlist("Mix", build_songs(3)), host)
    assert (await read(link)).title == "Mix"


async def test_short_link_to_a_track_needs_no_account(services, read):
    song = Song("Toto", "Africa")
    assert (await read(services.short_links.add(song.link))).tracks[0].uri == song.uri


async def test_dead_or_looping_short_link_raises(services, read):
    redirect_loop = services.short_links.add("/spotify.link/Code0")
    for link in (redirect_loop, "https://spotify.link/Dead"):
        with pytest.raises(PlayrecError, match=r"leads to no playlist.*copy the full address"):
            await read(link)
