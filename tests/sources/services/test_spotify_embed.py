import pytest

from playrec_db.errors import PlayrecError
from playrec_db.sources.references import TrackRef
from tests.fakes import EPISODE, Song, build_songs


async def test_embed_is_disabled_by_default(services, read, monkeypatch, tmp_path):
    monkeypatch.delenv("PLAYREC_SPOTIFY_EMBED")
    monkeypatch.chdir(tmp_path)
    services.sign_in()
    with pytest.raises(PlayrecError):
        await read(services.spotify.add_playlist("Hits", build_songs(3), by_spotify=True))
    assert services.embed.requests == []


async def test_embed_needs_no_account(services, read):
    services.set_environment(spotify_embed=True)
    song = Song("Tyler, The Creator", "</script> <3", guests=("Kali Uchis",))
    playlist = await read(services.spotify.add_playlist("Mix", [song, EPISODE]))
    assert playlist.title == "Mix"
    assert playlist.tracks == (TrackRef(song.uri, song.title, song.artists),)
    assert playlist.notes == ("Read from Spotify's embed page.", "1 episode was skipped.")


@pytest.mark.parametrize(("length", "may_be_truncated"), [(99, False), (100, True), (150, True)])
async def test_embed_reads_up_to_100_editorial_tracks(services, read, length, may_be_truncated):
    services.set_environment(spotify_embed=True)
    services.sign_in()
    playlist = await read(
        services.spotify.add_playlist("Hits", build_songs(length), by_spotify=True)
    )
    assert len(playlist.tracks) == min(length, 100)
    assert ("may be cut" in playlist.notes[0]) == may_be_truncated


async def test_embed_is_used_only_when_the_api_fails(services, read):
    services.set_environment(spotify_embed=True)
    services.sign_in()
    link = services.spotify.add_album("Album", build_songs(3))
    await read(link)
    assert services.embed.requests == []
    services.spotify.throttle(3600, quota=True)
    assert len((await read(link)).tracks) == 3


async def test_missing_playlist_and_unknown_format_raise_errors(services, read):
    services.set_environment(spotify_embed=True)
    link = services.spotify.add_playlist("Diary", build_songs(3), public=False)
    with pytest.raises(PlayrecError, match="private, deleted or mistyped"):
        await read(link)
    services.embed.queue_response(200, body=b"<html>A new design</html>")
    with pytest.raises(PlayrecError, match="unknown format"):
        await read(link)
