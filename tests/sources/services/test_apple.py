import pytest

from playrec_db.errors import PlayrecError
from tests.fakes import Song, build_songs


@pytest.mark.parametrize(
    ("kind", "count", "title"), [("song", 1, None), ("album", 60, "IV"), ("artist", 10, "IV")]
)
async def test_reads_each_kind_from_the_country_store(services, read, kind, count, title):
    rows = build_songs(1 if kind == "song" else 60)
    playlist = await read(services.apple.add(kind, "IV", rows, country="jp"))
    assert [track.title for track in playlist.tracks] == [song.title for song in rows[:count]]
    assert playlist.title == title


async def test_album_link_with_song_id_reads_the_song(services, read):
    album = services.apple.add("album", "Toto IV", build_songs(10))
    services.apple.add("song", "Africa", [Song("Toto", "Africa")], key="185717604")
    assert list(map(str, (await read(f"{album}?i=185717604&ls")).tracks)) == ["Toto - Africa"]


async def test_errors_state_the_cause(services, read):
    with pytest.raises(PlayrecError, match="Export Playlist"):
        await read("https://music.apple.com/us/playlist/mix/pl.u-8aAVZAqsxvl2e")
    with pytest.raises(PlayrecError, match="private, deleted or mistyped"):
        await read("https://music.apple.com/us/album/gone/1")
    services.apple.queue_response(403)
    with pytest.raises(PlayrecError, match="limiting requests for about 1 min"):
        await read(services.apple.add("album", "IV", build_songs(1)))
