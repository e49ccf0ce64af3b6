import pytest

from playrec_db.errors import PlayrecError
from playrec_db.sources.services import LinkReader, LinkSettings, find_links
from playrec_db.sources.services.providers.youtube import parse_video_title
from tests.fakes import UNAVAILABLE, build_songs

RHAPSODY = "Queen - Bohemian Rhapsody"
REAPER = "Blue Öyster Cult - (Don't Fear) The Reaper"


@pytest.mark.parametrize(
    ("title", "channel", "song"),
    [
        ("Toto - Africa (Official HD Video)", "TotoVEVO", "Toto - Africa"),
        ("a-ha - Take On Me (Official Video) [4K]", "a-ha", "a-ha - Take On Me"),
        ("Help! - Remastered 2009", "The Beatles - Topic", "The Beatles - Help! - Remastered 2009"),
        ("Queen – Bohemian Rhapsody (Official Video Remastered)", "Queen Official", RHAPSODY),
        ("Bohemian Rhapsody - Queen", "Queen Official", RHAPSODY),
        ("Bohemian Rhapsody", "Queen Official", RHAPSODY),
        ('Queen - "Bohemian Rhapsody" | Live Aid', "Someone", RHAPSODY),
        ("Queen - Bohemian Rhapsody Lyrics", "Someone", RHAPSODY),
        ("NewJeans 'Super Shy' Official MV", "HYBE LABELS", "NewJeans - Super Shy"),
        ("YOASOBI「アイドル」 Official Music Video", "Ayase", "YOASOBI - アイドル"),
        ("Don't Stop Believin'", "Journey", "Journey - Don't Stop Believin'"),
        ("Lana Del Rey - Video Games", "LanaDelReyVEVO", "Lana Del Rey - Video Games"),
        ("Blue Öyster Cult - (Don't Fear) The Reaper (Audio)", "x", REAPER),
        ("Drake - Take Care (Video) ft. Rihanna", "x", "Drake - Take Care (feat. Rihanna)"),
        ("BTS (방탄소년단) 'Dynamite' Official MV", "HYBE LABELS", "BTS - Dynamite"),
        ("BLACKPINK - ‘Pink Venom’ M/V", "BLACKPINK", "BLACKPINK - Pink Venom"),
        ("[MV] IU(아이유) _ Celebrity", "1theK", "IU - Celebrity"),
        ("Love Story", "TaylorSwiftVEVO", "Taylor Swift - Love Story"),
        ("Metallica: One (Official Music Video)", "Metallica", "Metallica - One"),
        ("Africa", "Release - Topic", "Africa"),
    ],
)
def test_parses_artist_and_title_from_a_video(title, channel, song):
    track = parse_video_title(title, channel)
    assert (*track.artists, track.title) == tuple(song.split(" - ", 1))


async def test_video_needs_no_key(services, read):
    link = services.youtube.add_video("Toto - Africa (Official HD Video)", "TotoVEVO")
    assert list(map(str, (await read(link)).tracks)) == ["Toto - Africa"]
    with pytest.raises(PlayrecError, match="private, deleted or mistyped"):
        await read("https://youtu.be/aaaaaaaaaaa")


async def test_missing_api_key_error_names_the_variable(services, read):
    unembeddable = services.youtube.add_video("Toto - Africa", "Toto", embeddable=False)
    playlist = services.youtube.add_playlist("Mix", build_songs(1))
    for link in (unembeddable, playlist):
        with pytest.raises(PlayrecError, match="can set PLAYREC_YOUTUBE_API_KEY"):
            await read(link)
    services.use_keys()
    assert len((await read(f"{unembeddable} {playlist}")).tracks) == 2


async def test_playlist_is_read_in_order_without_its_deleted_videos(services, read):
    services.use_keys()
    playlist = await read(services.youtube.add_playlist("Mix", [UNAVAILABLE, *build_songs(120)]))
    assert [(*t.artists, t.title) for t in playlist.tracks] == [
        (song.artist, song.title) for song in build_songs(120)
    ]
    assert (playlist.title, playlist.notes) == ("Mix", ("1 unavailable video was skipped.",))


async def test_long_playlist_is_truncated_and_mix_reads_one_page(services, read):
    services.use_keys()
    services.set_environment(link_max_tracks=70)
    truncated = await read(services.youtube.add_playlist("All", build_songs(400)))
    assert truncated.notes == ("Only the first 70 of 400 tracks were read.",)
    assert (
        len((await read(services.youtube.add_playlist("Mix", build_songs(25), key="RDx"))).tracks)
        == 25
    )


async def test_editorial_playlist_is_read_in_full(services, read):
    services.use_keys()
    link = services.youtube.add_playlist("Hits", build_songs(120), key="RDCLAK5uy_abc")
    assert len((await read(link)).tracks) == 120


async def test_exhausted_quota_is_cached_and_does_not_block_videos(services):
    services.use_keys()
    services.youtube.has_quota = False
    links = (
        services.youtube.add_playlist("Mix", build_songs(3)),
        services.youtube.add_video("A - B", "C"),
    )
    playlist, video = find_links(" ".join(links))
    async with LinkReader(LinkSettings()) as reader:
        for _ in range(2):
            with pytest.raises(PlayrecError, match="YouTube quota is used up"):
                await reader.read(playlist)
        assert len(services.youtube.requests) == 1
        assert (await reader.read(video)).tracks
