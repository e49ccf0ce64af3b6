import subprocess
import sys
import time
from string import ascii_letters, digits

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playrec_db.sources.services import Link, find_links, remove_links

ID = "3cEYpjA9oz9GiPac4AsH4n"
PLAYLIST = Link("Spotify", "playlist", ID)
VIDEO = "FTQbiNvZ-a_"
VIDEO_FORMS = [
    "youtu.be/{}?si=x",
    "https://m.youtube.com/watch?app=desktop&v={}&t=5s",
    "https://music.youtube.com/watch?v={}&list=RDAMVMx",
    "**https://www.youtube.com/watch?v={}**",
    "https://youtube.com/shorts/{}",
]


@pytest.fixture
def services():
    """Start no fake servers, since parsing sends no requests."""


@pytest.mark.parametrize(
    "text",
    [
        f"https://open.spotify.com/playlist/{ID}",
        f"https://open.spotify.com/playlist/{ID}/?si=a1_b&pi=u-x#top",
        f"http://play.spotify.com/user/some.one%C3%B1/playlist/{ID}",
        f"open.spotify.com/intl-pt-BR/playlist/{ID}",
        f"HTTPS://Open.Spotify.com/intl-de/embed/playlist/{ID}?utm_source=generator",
        f"spotify:playlist:{ID}",
        f"spotify:user:someone:playlist:{ID}",
        f"<https://open.spotify.com/playlist/{ID}>",
        f"||https://open.spotify.com/playlist/{ID}||",
        f"**https://open.spotify.com/playlist/{ID}**",
        f"__https://open.spotify.com/playlist/{ID}__",
        f"“https://open.spotify.com/playlist/{ID}”",
        f"[my mix](https://open.spotify.com/playlist/{ID})",
        f"like this one: https://open.spotify.com/playlist/{ID}.",
        f"https://open.spotify.com/playlist/{ID}: my favourite",
        f"聴いてhttps://open.spotify.com/playlist/{ID}。",
        f'<iframe src="https://open.spotify.com/embed/playlist/{ID}?theme=0"></iframe>',
    ],
)
def test_parses_every_spotify_link_format(text):
    assert find_links(text) == [PLAYLIST]


@pytest.mark.parametrize(
    ("text", "link"),
    [
        (f"spotify:album:{ID}", Link("Spotify", "album", ID)),
        (f"spotify:episode:{ID}", Link("Spotify", "episode", ID)),
        ("spotify:local:Toto::Africa:295", Link("Spotify", "local")),
        ("https://open.spotify.com/user/someone", Link("Spotify", "unknown")),
        (f"https://open.spotify.com/playlist/{ID[:-1]}", Link("Spotify", "unknown")),
        (f"https://open.spotify.com/playlist/{ID}x", Link("Spotify", "unknown")),
        ("spotify.link/Ab1", Link("Spotify", "short", "spotify.link/Ab1")),
        ("https://spotify.app.link/Ab1?_p=c", Link("Spotify", "short", "spotify.app.link/Ab1")),
        ("https://open.spotify.com/s/Ab1", Link("Spotify", "short", "open.spotify.com/s/Ab1")),
        ("https://spotify.link/a/../b", Link("Spotify", "unknown")),
        ("deezer.com/playlist/908622995", Link("Deezer", "playlist", "908622995")),
        ("https://www.deezer.com/fr/album/302127?utm=x", Link("Deezer", "album", "302127")),
        ("https://link.deezer.com/s/31aB", Link("Deezer", "short", "link.deezer.com/s/31aB")),
        ("https://deezer.page.link/qfom", Link("Deezer", "short", "deezer.page.link/qfom")),
        *((form.format(VIDEO), Link("YouTube", "track", VIDEO)) for form in VIDEO_FORMS),
        ("music.youtube.com/playlist?list=PLx-_1&si=a", Link("YouTube", "playlist", "PLx-_1")),
        ("https://music.youtube.com/browse/VLPLx1", Link("YouTube", "playlist", "PLx1")),
        ("https://youtube.com/embed/videoseries?list=PLx1", Link("YouTube", "playlist", "PLx1")),
        ("https://www.youtube.com/@somechannel", Link("YouTube", "unknown")),
        ("music.apple.com/gb/song/africa/185717604.", Link("Apple Music", "track", "gb/185717604")),
        (
            "https://music.apple.com/jp/album/アイドル/16?i=17",
            Link("Apple Music", "track", "jp/17"),
        ),
        ("https://music.apple.com/us/album/1989/14", Link("Apple Music", "album", "us/14")),
        ("(https://itunes.apple.com/album/id14)", Link("Apple Music", "album", "us/14")),
        ("https://www.last.fm/user/some-one/library", Link("Last.fm", "user", "some-one")),
        ("see last.fm/user/some_one, please", Link("Last.fm", "user", "some_one")),
        ("https://www.last.fm/music/%1B%00", Link("Last.fm", "unknown")),
        ("'https://listenbrainz.org/user/listener'", Link("ListenBrainz", "user", "listener")),
        ("https://www.last.fm/tag/rock", Link("Last.fm", "unknown")),
        ("listenbrainz.org/user/a%20b/stats/?range=year", Link("ListenBrainz", "user", "a b")),
        ("https://listenbrainz.org/user/%2E%2E/", Link("ListenBrainz", "unknown")),
        (f"https://notyoutube.com/watch?v={VIDEO}", Link(None, "unknown")),
        (f"https://open.spotify.com.example.test/playlist/{ID}", Link(None, "unknown")),
        (f"https://open.spotify.com@example.test/playlist/{ID}", Link(None, "unknown")),
        (f"https://example.test/open.spotify.com/playlist/{ID}", Link(None, "unknown")),
    ],
)
def test_parses_provider_kind_and_id(text, link):
    assert find_links(text) == [link]


@pytest.mark.parametrize("text", ["AC/DC - T.N.T.", "spotify: the best of", "will.i.am/Britney"])
def test_plain_text_contains_no_links(text):
    assert find_links(text) == []
    assert remove_links(text) == text


def test_removing_links_keeps_surrounding_text():
    text = f"<https://open.spotify.com/playlist/{ID}?si=1&pi=2> chill\nToto - Africa"
    assert remove_links(text).strip() == "chill\nToto - Africa"


@given(
    st.lists(st.text(ascii_letters + digits, min_size=22, max_size=22), max_size=5),
    st.sampled_from(["spotify:track:{}", "https://open.spotify.com/track/{}?si=1"]),
    st.sampled_from(["", " ", "\r\n", ",", ", ", ";", "\t"]),
)
def test_pasted_tracks_are_all_found_in_order(ids, form, separator):
    assert [link.id for link in find_links(separator.join(map(form.format, ids)))] == ids


@given(st.sampled_from(["https://", "spotify:track:", "spotify.link/", "deezer.com/"]), st.text())
def test_link_ids_contain_no_url_metacharacters(prefix, suffix):
    for link in find_links(prefix + suffix):
        assert link.id.isascii()
        assert not {*"?#%@\\ "} & {*link.id}
        assert ".." not in link.id


PREFIXES = ["", "https://", "spotify:track:", "spotify:local:", "youtu.be/", "youtube.com/watch?"]
PREFIXES += ["last.fm/music/", "music.apple.com/us/album/", "listenbrainz.org/user/", "deezer.com/"]
FRAGMENTS = [*"()/.a1_-&?%,< ", "a.", "/+", "v=", "/user/", "/intl-", "https://", "last.fm/"]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.sampled_from(PREFIXES), st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=3))
def test_finding_links_takes_linear_time(prefix, fragments):
    """At this length, a quadratic scan takes minutes."""
    unit = "".join(fragments)
    start_time = time.process_time()
    find_links(prefix + unit * (60_000 // len(unit)) + "\u00e9!")
    assert time.process_time() - start_time < 2


def test_finding_links_imports_no_client_and_no_settings():
    script = (
        "import sys; from playrec_db.sources.services import find_links;"
        "assert find_links('youtu.be/FTQbiNvZqaY')[0].provider == 'YouTube';"
        "assert not {'aiohttp', 'pydantic'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
