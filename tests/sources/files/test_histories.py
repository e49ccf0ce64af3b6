"""Listening histories, as plays for the catalog and as seeds."""

import io
import json
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from playrec_db.errors import PlayrecError
from playrec_db.sources.files import read_playlists, times
from tests.loading.builders import build_uri
from tests.sources.files.samples import (
    build_workbook,
    build_zip,
    get_rejections,
    parse_attachment,
    parse_file,
)

PLAYS = [
    ("Ana", "One, Two", datetime(2024, 3, 14, 10, 5)),
    ("Bo", "Track", datetime(2024, 3, 2, 22, 30)),
    ("Ana", "One, Two", datetime(2024, 3, 2, 22, 34)),
]
MBID = "0f0e0d0c-0b0a-4908-8706-050403020100"


def to_unix_time(time):
    return int(time.replace(tzinfo=UTC).timestamp())


def format_table(header, text_format):
    rows = (text_format.format(a=a, t=t, at=at, unix=to_unix_time(at)) for a, t, at in PLAYS)
    return "\n".join([header, *rows])


def build_records(build_record):
    return [build_record(*play) for play in PLAYS]


def build_scrobble(artist, title, time):
    date = {"uts": str(to_unix_time(time)), "#text": "?"}
    return {"artist": {"mbid": "", "#text": artist}, "name": title, "mbid": MBID, "date": date}


def build_listen(artist, title, time):
    return {
        "listened_at": to_unix_time(time),
        "track_metadata": {"artist_name": artist, "track_name": title},
    }


def build_row(artist, title, time):
    return {"artist": artist, "title": title, "played_at": time}


def build_plays_parquet(rows):
    buffer = io.BytesIO()
    parquet.write_table(pa.Table.from_pylist(rows), buffer)
    return buffer.getvalue()


def get_plays(parsed):
    pairs = [(parsed.tracks[play["track"]], play) for play in parsed.plays.to_pylist()]
    return [(track.artist, track.title, play["played_at"]) for track, play in pairs]


HISTORIES = {
    "no header": format_table("", '{a},,"{t}",{at:%d %b %Y %H:%M}'),
    "no header, spare cell": format_table("sep=,", '{a},LP,"{t}","{at:%d %b %Y, %H:%M}",'),
    "no header, time first": format_table("", '{at:%Y-%m-%d,%H:%M:%S},{a},"{t}"'),
    "uts": format_table("uts,utc_time,artist,track,track_mbid", '{unix},?,{a},"{t}",' + MBID),
    "lastfmstats": format_table("Artist;Album;AlbumId;Track;Date#me", "{a};;;{t};{unix}000"),
    "day first": format_table("when,artist,song", '{at:%d/%m/%Y %H:%M},{a},"{t}"'),
    "month first": format_table("timestamp,artist,song", '{at:%m/%d/%y %I:%M %p},{a},"{t}"'),
    "date and time": format_table("Date\tTime\tArtist\tTitle", "{at:%d.%m.%Y\t%H:%M}\t{a}\t{t}"),
    "Last.fm's pages": json.dumps(
        [build_records(build_scrobble)[:2], build_records(build_scrobble)[2:]]
    ),
    "Last.fm's replies": json.dumps([{"recenttracks": {"track": build_records(build_scrobble)}}]),
    "Last.fm's XML": format_table(
        '<?xml version="1.0"?><all>',
        "<track><artist>{a}</artist><name>{t}</name><date>{at:%d %b %Y, %H:%M}</date></track>",
    )
    + "</all>",
    "ListenBrainz's lines": "\n".join(map(json.dumps, build_records(build_listen))),
    "ListenBrainz's array": json.dumps(build_records(build_listen)),
    "ListenBrainz's reply": json.dumps({"payload": {"listens": build_records(build_listen)}}),
    "workbook": build_workbook(plays=build_records(build_row)),
    "parquet": build_plays_parquet(build_records(build_row)),
    "parquet, zoned": build_plays_parquet(
        build_records(lambda a, t, at: build_row(a, t, at.replace(tzinfo=UTC)))
    ),
    "parquet, unix": build_plays_parquet(
        build_records(lambda a, t, at: build_row(a, t, to_unix_time(at)))
    ),
}


@pytest.mark.parametrize("kind", HISTORIES)
def test_every_history_format_yields_the_same_plays(kind):
    parsed = parse_file(HISTORIES[kind])
    assert get_plays(parsed) == PLAYS
    assert [track.mbid for track in parsed.tracks] == [None, None]
    assert parsed.playlists == parsed.rejections == []
    assert not any(parsed.plays["is_end"].to_pylist())


def test_spotify_history_keeps_end_times_and_skips_but_no_private_fields():
    play = {"ts": "2024-03-14T12:05:00+02:00", "ms_played": 900, "ip_addr": "192.0.2.7"}
    song = {"master_metadata_track_name": "One", "master_metadata_album_artist_name": "Ana"}
    song |= {"spotify_track_uri": build_uri(1), "skipped": True}
    parsed = parse_file(json.dumps([play | song, play | {"episode_name": "Talk"}]))
    assert parsed.plays.to_pylist() == [
        {"listener": None, "played_at": PLAYS[0][2], "is_end": True}
        | {"ms_played": 900, "skipped": True, "track": 0}
    ]
    assert [(item.reason, item.content) for item in parsed.rejections] == [
        ("is a podcast or an audiobook", "Talk")
    ]
    short = {
        "endTime": "2024-03-14 10:05",
        "artistName": "Ana",
        "trackName": "One",
        "msPlayed": 900,
    }
    unknown = short | {"artistName": "Unknown Artist", "trackName": "Unknown Track"}
    assert parse_file(json.dumps([short, unknown])).plays.drop("skipped") == parsed.plays.drop(
        "skipped"
    )


def test_listenbrainz_history_keeps_credits_and_ids():
    credits = [{"artist_credit_name": "Ana"}, {"artist_credit_name": "Now, Now"}]
    record = build_listen("Ana feat. Now, Now", "One", PLAYS[0][2]) | {"user_name": "me"}
    record["track_metadata"]["mbid_mapping"] = {"recording_mbid": MBID, "artists": credits}
    parsed = parse_file(json.dumps(record))
    assert (parsed.tracks[0].artists, parsed.tracks[0].mbid) == (("Ana", "Now, Now"), MBID)
    assert parsed.plays["listener"].to_pylist() == ["me"]


def test_play_without_timestamp_is_rejected():
    parsed = parse_file("Cy,,Playing,\nAna,,Old,01 Jan 1970 00:00\n" + HISTORIES["no header"])
    assert get_plays(parsed) == PLAYS
    assert get_rejections(parsed) == [
        (f"line {line}", None, "has no time of play") for line in (1, 2)
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("played_at,artist,title\n01/02/2024 10:00,Ana,One", "day may come first or second"),
        ("played_at,artist,title\nyesterday,Ana,One", "has no time of play"),
        ("ms_played,artist,title\n900,Ana,One", "--map played_at"),
    ],
)
def test_history_with_unparsable_times_raises(content, message):
    with pytest.raises(PlayrecError, match=message):
        parse_file(content)


@pytest.mark.parametrize(
    "content",
    [
        "artist,title,date,time\nAna,One,1999-02-03,4:55",
        "artist,title,Added At\nAna,One,2024-03-14T10:05:00Z",
        "playlist,artist,title,timestamp\nCar,Ana,One,2024-03-14 10:05",
    ],
)
def test_other_date_columns_are_not_play_times(content):
    parsed = parse_file(content)
    assert (parsed.plays, len(parsed.playlists)) == (None, 1)


@given(
    time=st.datetimes(datetime(2002, 1, 1), datetime(2035, 1, 1)).map(
        lambda time: time.replace(microsecond=0)
    ),
    text_format=st.sampled_from(
        ["%Y-%m-%dT%H:%M:%SZ", "%Y/%m/%d %H:%M:%S", "%d.%m.%y %H:%M:%S", "%b %d, %Y at %I:%M:%S %p"]
    ),
)
def test_datetime_round_trips_through_every_format(time, text_format):
    serial = (time - datetime(1899, 12, 30)) / timedelta(days=1)
    cells = [
        time.strftime(text_format),
        str(to_unix_time(time)),
        f"{to_unix_time(time)}123",
        f"{serial:.8f}",
    ]
    assert [times.parse_datetime(cell) for cell in cells] == [time] * 4


def test_seeds_are_ranked_by_decayed_play_count_across_files():
    def format_history(*songs):
        end = datetime(2025, 6, 1, 12)
        return json.dumps(
            [
                {"endTime": str(end - timedelta(days)), "msPlayed": ms}
                | {"artistName": "Ana", "trackName": title}
                for title, count, days, ms in songs
                for _ in range(count)
            ]
        )

    files = {
        "0.json": format_history(("Years ago", 90, 1000, 99_000), ("Spring", 4, 90, 99_000)),
        "1.json": format_history(
            ("Loved", 2, 5, 99_000), ("Skipped", 50, 1, 900), ("Once", 1, 0, 99_000)
        ),
        "2.json": format_history(("LOVED", 2, 0, 99_000)),
        "feedback.jsonl": json.dumps(
            build_listen("Bo", "Hated", PLAYS[0][2]) | {"created": 1, "score": -1}
        ),
    }
    seeds = parse_attachment(build_zip(files), "my_data.zip")
    assert ([item.title for item in seeds.tracks], seeds.title) == (
        ["Loved", "Spring", "Once"],
        None,
    )


def test_history_yields_one_playlist_per_listener(tmp_path):
    rows = [build_row(*play) | {"user": user} for play, user in zip(PLAYS, (7, 8, 7), strict=True)]
    (tmp_path / "plays").write_bytes(build_plays_parquet(rows))
    seeds = [list(map(str, item.tracks)) for item in read_playlists(tmp_path / "plays")]
    assert seeds == [["Ana - One, Two"], ["Bo - Track"]]
