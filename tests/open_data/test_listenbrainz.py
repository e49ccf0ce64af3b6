import hashlib
import tarfile
import uuid
from datetime import date, datetime, timedelta
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest
from filelock import FileLock

from benchmarks.open_data.generate import write_dump
from playrec_db.open_data import listening
from playrec_db.storage.sql import run_script

DUMP_DATE = date(2026, 10, 16)
NOON = datetime(2026, 10, 15, 12)
USER = 987_654_321
SCHEMA = pa.schema(
    {
        "listened_at": pa.timestamp("ms"),
        "created": pa.timestamp("ms"),
        "user_id": pa.int64(),
        "artist_name": pa.string(),
        "artist_credit_id": pa.int64(),
        "release_name": pa.string(),
        "recording_name": pa.string(),
        "recording_mbid": pa.string(),
        "artist_credit_mbids": pa.list_(pa.string()),
    }
)


def build_mbid(name):
    return str(uuid.uuid5(uuid.NAMESPACE_DNS, name))


def build_listen(credit, title, artists=None, **fields):
    return {
        "artist_name": credit,
        "artist_credit_id": 1,
        "recording_name": title,
        "recording_mbid": build_mbid(title),
        "artist_credit_mbids": [build_mbid(name) for name in artists or [credit]],
    } | fields


def assign_times(user, listens, start=NOON, seconds=200):
    times = (start + timedelta(seconds=seconds * number) for number in range(len(listens)))
    return [
        {"user_id": user, "listened_at": time, "created": max(time, NOON)} | row
        for time, row in zip(times, listens, strict=True)
    ]


def build_listens(word, count=6):
    return [
        build_listen(f"{word} artist {number}", f"{word} song {number}") for number in range(count)
    ]


def build_table(listens):
    return pa.Table.from_pylist(listens, SCHEMA)


def list_dumps(host):
    return sorted(host.directory.glob("incremental/*/*.tar"))


def list_source_names(fetch_rows):
    return [name for (name,) in fetch_rows("select name from sources order by name")]


def test_dump_keeps_only_recent_plausible_listens(empty_data_host, playrec, db, fetch_rows):
    unmapped = {"artist_credit_id": None, "recording_mbid": build_mbid("a release's track")}
    listens = [
        *assign_times(
            USER,
            [
                *build_listens("fresh"),
                build_listen("Nobody", "unmapped", **unmapped),
                build_listen("A", " "),
            ],
        ),
        *assign_times(USER + 1, build_listens("late"), start=NOON - timedelta(days=2)),
        *assign_times(USER + 2, build_listens("imported"), start=NOON - timedelta(days=900)),
        # Past midnight, the flooding user would be under the daily limit.
        *assign_times(USER + 3, build_listens("flood", 1200), seconds=40),
    ]
    write_dump(empty_data_host.directory, 7, DUMP_DATE, build_table(listens))
    outcome = playrec("download", "listenbrainz", db=db)

    assert "CC0" in outcome.err
    assert "2026-10-15: 2 sessions from 13 listens" in outcome.out
    assert "6 of imported history, 1,200 of floods, 1 without a usable name" in outcome.out
    identified = fetch_rows(
        "select title, identifier from tracks left join stored.track_identifiers using (track_id)"
    )
    kept = [row["recording_name"] for row in build_listens("fresh") + build_listens("late")]
    assert dict(identified) == {title: build_mbid(title) for title in kept} | {"unmapped": None}
    assert fetch_rows("select distinct kind from playlists") == [("session",)]

    assert [path.name for path in db.parent.glob("downloads/*")] in ([], [".lock"])
    for (name,) in fetch_rows("select schema_name || '.' || table_name from duckdb_tables()"):
        assert str(USER)[:-1] not in str(fetch_rows(f"from {name}"))


@pytest.mark.parametrize(
    ("credit", "artists", "solo_artists"),
    [
        ("Simon & Garfunkel", ["Simon & Garfunkel"], []),
        ("Lady Gaga & Bruno Mars", ["Lady Gaga", "Bruno Mars"], []),
        ("Daft Punk feat. Pharrell & Nile Rodgers", ["Daft Punk", "Pharrell", "Nile Rodgers"], []),
        ("Earth, Wind & Fire with The Emotions", ["Earth, Wind & Fire", "The Emotions"], []),
        ("Tyler, The Creator & Kali Uchis", ["Tyler, The Creator", "Kali Uchis"], []),
        ("Lil Nas X, Jack Harlow", ["Lil Nas X", "Jack Harlow"], []),
        ("Mumford & Sons & Baaba Maal", ["Mumford & Sons", "Baaba Maal"], ["Mumford & Sons"]),
        ("Bizzle & Chase & Status", ["Bizzle", "Chase & Status"], ["Chase & Status"]),
        ("Sting avec Mylène Farmer", ["Sting", "Mylène Farmer"], ["Mylène Farmer", "Sting"]),
        ("DAOKO×米津玄師", ["DAOKO", "米津玄師"], []),
    ],
)
def test_credits_are_split_by_artist_count_and_solo_names(credit, artists, solo_artists):
    listens = [
        build_listen(credit, "song", artists),
        *(build_listen(name, "solo") for name in solo_artists),
    ]
    with duckdb.connect() as connection:
        connection.register("dumped", build_table(listens))
        connection.execute(
            "create table fresh_listens as "
            "select artist_name as credit, artist_credit_mbids as artist_mbids from dumped"
        )
        run_script(connection, "queries/open_data/split_credits")
        split = connection.sql("select artists from split_credits").fetchall()
    assert split == ([(artists,)] if len(artists) > 1 else [])


@pytest.mark.usefixtures("empty_catalog")
def test_song_limit_exempts_songs_in_catalog(empty_data_host, playrec, db, fetch_rows, monkeypatch):
    monkeypatch.setitem(listening._LIMITS, "max_songs", 6)
    write_dump(
        empty_data_host.directory,
        6,
        DUMP_DATE - timedelta(1),
        build_table(assign_times(1, build_listens("known"))),
    )
    listens = assign_times(1, build_listens("hit")) + assign_times(
        2, build_listens("hit") + build_listens("rare") * 2 + build_listens("known")
    )
    write_dump(empty_data_host.directory, 7, DUMP_DATE, build_table(listens))
    assert "12 of rare songs" in playrec("download", "listenbrainz", db=db).out
    assert fetch_rows(
        "select split_part(title, ' ', 1), count(*) from playlist_tracks "
        "join tracks using (track_id) group by all order by all"
    ) == [("hit", 12), ("known", 12)]


@pytest.mark.usefixtures("empty_catalog")
def test_stub_and_unfinished_dumps_are_skipped(data_host, playrec, db, fetch_rows):
    oldest, _, middle, _, newest, _ = list_dumps(data_host)
    Path(f"{newest}.sha256").unlink()
    assert playrec("download", "listenbrainz", "--days", 1, db=db).code == 0
    assert list_source_names(fetch_rows) == [
        f"listenbrainz-{date.fromordinal(get_dump_id(middle) // 2 - 1)}"
    ]

    middle.unlink()
    outcome = playrec("download", "listenbrainz", db=db)
    assert "has only 1 of the 7 days" in outcome.err
    assert (
        list_source_names(fetch_rows)[0]
        == f"listenbrainz-{date.fromordinal(get_dump_id(oldest) // 2 - 1)}"
    )
    assert len(list_source_names(fetch_rows)) == 2


def get_dump_id(path):
    return int(path.name.split("-")[3])


@pytest.mark.usefixtures("empty_catalog")
def test_corrupt_dump_does_not_block_others_and_is_retried(data_host, playrec, db, fetch_rows):
    corrupt_dump = list_dumps(data_host)[2]
    original_content = corrupt_dump.read_bytes()
    corrupt_dump.write_bytes(original_content[:-1] + b"x")
    outcome = playrec("download", "listenbrainz", db=db)
    assert (outcome.code, len(list_source_names(fetch_rows))) == (1, 2)
    assert "does not match its checksum" in outcome.err

    corrupt_dump.write_bytes(original_content)
    assert playrec("download", "listenbrainz", db=db).out.count("sessions") == 1
    before = db.read_bytes()
    assert "Nothing new" in playrec("download", "listenbrainz", db=db).out
    assert (len(list_source_names(fetch_rows)), db.read_bytes()) == (3, before)


@pytest.mark.usefixtures("empty_catalog")
def test_files_of_interrupted_run_are_reused_or_deleted(data_host, playrec, db, fetch_rows):
    with FileLock(f"{db}.lock"):
        assert "Another playrec" in playrec("download", "listenbrainz", "--days", 1, db=db).err
    (db.parent / "downloads" / "listenbrainz-spark-dump-1-old.tar.part").write_text("listens")
    (db.parent / "downloads" / "mine.txt").write_text("notes")
    newest = list_dumps(data_host)[4]
    newest.write_bytes(bytes(newest.stat().st_size))
    assert playrec("download", "listenbrainz", "--days", 1, db=db).code == 0
    assert [path.name for path in db.parent.glob("downloads/[!.]*")] == ["mine.txt"]


@pytest.mark.parametrize("defect", ["other columns", "no listens", "no tar"])
def test_unknown_dump_format_is_rejected(empty_data_host, playrec, db, defect):
    path = write_dump(empty_data_host.directory, 7, DUMP_DATE, pa.table({"song": ["Africa"]}))
    if defect == "no listens":
        tarfile.open(path, "w").close()
    elif defect == "no tar":
        path.write_bytes(b"something else" * 100)
    Path(f"{path}.sha256").write_text(hashlib.sha256(path.read_bytes()).hexdigest())
    outcome = playrec("download", "listenbrainz", db=db)
    assert (outcome.code, db.exists()) == (1, False)
    assert "a form unknown to playrec" in outcome.err
    assert list(db.parent.glob("downloads/[!.]*")) == []


def test_empty_listing_and_invalid_days_option_are_reported(empty_data_host, playrec, db):
    assert "lists no finished dump" in playrec("download", "listenbrainz", db=db).err
    assert "leave out --days" in playrec("download", "nowplaying", "--days", 2, db=db).err
