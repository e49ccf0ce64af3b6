"""XML and JSON of no known schema."""

import json

import pytest

from playrec_db.errors import PlayrecError
from tests.sources.files.samples import get_names, get_rejections, parse_file
from tests.sources.files.test_inference import NAMES, SONGS, TIMES, format_rows, get_playlists

TITLES = [title for _, title in NAMES]
RECORDS = [{"title": title, "artist": artist} for artist, title in NAMES]


@pytest.mark.parametrize(
    "content",
    [
        format_rows(
            '<?wpl version="1.0"?><smil><head><title>Car</title></head><body><seq>',
            '<media src="..\\{artist}\\{album}\\{artist} - {title}.mp3"/>',
        )
        + "</seq></body></smil>",
        format_rows(
            "<Item><LocalTitle>Car</LocalTitle><Items>",
            "<Entry><Path>/music/{artist}/{album}/0{n} - {title}.flac</Path></Entry>",
        )
        + "</Items></Item>",
        format_rows('<reply><playlist name="Car">', '<entry title="{title}" artist="{artist}"/>')
        + "</playlist></reply>",
        format_rows(
            '<?xml version="1.0"?><NML><HEAD PROGRAM="x"></HEAD><COLLECTION>',
            '<ENTRY TITLE="{title}" ARTIST="{artist}"><ALBUM TITLE="{album}"/>'
            '<LOCATION DIR="/:Music/:" FILE="{n}.mp3" VOLUME="C:"/></ENTRY>',
        )
        + format_rows(
            '</COLLECTION><PLAYLISTS><NODE NAME="Car"><PLAYLIST>',
            '<ENTRY><PRIMARYKEY TYPE="TRACK" KEY="C:/:Music/:{n}.mp3"/></ENTRY>',
        )
        + "</PLAYLIST></NODE></PLAYLISTS></NML>",
        json.dumps({"reply": {"list": {"name": "Car", "entry": RECORDS}}}),
        json.dumps({"name": "Car", "rows": [{"attributes": record} for record in RECORDS]}),
        json.dumps({"playlists": [{"name": "Car", "tracks": RECORDS}]}),
        json.dumps({"playlists": [{"name": "Car", "items": RECORDS}]}),
        json.dumps([{"name": "Car", "tracks": RECORDS}]),
    ],
    ids=range(9),
)
def test_largest_repeated_element_is_the_playlist(content):
    parsed = parse_file(content)
    assert (get_names(parsed), parsed.rejections) == (NAMES, [])
    assert get_playlists(parsed) == [("Car", TITLES)]


def test_each_named_container_is_a_playlist():
    lists = [{"name": "Car", "songs": RECORDS[:3]}, {"name": "Gym", "songs": RECORDS[3:]}]
    assert get_playlists(parse_file(json.dumps(lists))) == [
        ("Car", TITLES[:3]),
        ("Gym", TITLES[3:]),
    ]


def test_names_are_taken_from_primary_aliases():
    def build_entity(name):
        return {"aliases": [{"alias": "Other"}, {"alias": name, "is_primary": True}]}

    listens = [
        {"listened_at": str(time), "track": build_entity(title), "artists": [build_entity(artist)]}
        for (artist, title, _), time in zip(SONGS, TIMES, strict=True)
    ]
    parsed = parse_file(json.dumps({"listens": listens}))
    assert (get_names(parsed), parsed.plays["played_at"].to_pylist()) == (NAMES, TIMES)


@pytest.mark.parametrize("title_format", ["Watched {}", "Vous avez regardé {}", "{} angesehen"])
def test_watch_history_gives_songs_and_no_other_videos(title_format):
    videos = [(f"{artist} - Topic", title) for artist, title in NAMES] + [("Cooks", "Soup - Fast")]
    records = [
        {"title": title_format.format(title), "subtitles": [{"name": channel}], "time": str(time)}
        for (channel, title), time in zip(videos, TIMES * 2, strict=False)
    ]
    parsed = parse_file(json.dumps(records))
    assert (get_names(parsed), len(parsed.plays)) == (NAMES, 4)
    assert get_rejections(parsed) == [("item 5", None, "is a video that names no artist")]


@pytest.mark.parametrize(
    "value",
    [
        {"tracks": [], "bannedTracks": RECORDS},
        {"savedAlbums": RECORDS},
        {"pages": [{"title": f"{title} - Search", "time": str(TIMES[0])} for title in TITLES]},
    ],
)
def test_arrays_of_other_entities_are_rejected(value):
    with pytest.raises(PlayrecError, match="holds no playlists"):
        parse_file(json.dumps(value))


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"rows": [{"kuka": artist, "nimi": title} for artist, title in NAMES]}),
        format_rows("<rows>", '<row kuka="{artist}" nimi="{title}"/>') + "</rows>",
    ],
    ids=["json", "xml"],
)
def test_unknown_keys_raise_unless_mapped(content):
    with pytest.raises(PlayrecError, match="--map artist="):
        parse_file(content)
    assert get_names(parse_file(content, mapping={"artist": "kuka", "title": "nimi"})) == NAMES
