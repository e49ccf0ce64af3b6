"""Wrote catalog.xz. It needs the playrec of commit 8963376 on the path, not this one."""

import csv
import lzma
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from playrec_db.loading import load
from playrec_db.training.pipeline import train

SONGS = [(f"Artist {number % 8}", f"Song {number}") for number in range(24)] + [
    ("Artist 1 & Artist 2", "Duet"),
    ("Artist 3", "Visit (feat. Artist 4 & Guest)"),
    ("Artist 5", "Rude (Explicit)"),
    ("Artist 6", "ＷＩＤＥ"),
]
PLAYLISTS = {f"mix {start}": range(start, len(SONGS), 3) for start in range(9)}
PLAYLISTS["an album"] = range(0, 24, 8)
HEADER = ["playlist", "uri", "artist", "title", "album", "isrc", "explicit", "energy"]
USER_OBJECTS = """
    create table my_picks as select track_id, title from tracks where track_id <= 3;
    create table track_credits as select 'mine' as note;
    create view my_titles as select title from track_details;
    create or replace macro pack(word) as upper(word);
    create macro my_helper(word) as lower(word);
    comment on macro my_helper is 'Internal: but mine.';
"""


def generate_rows():
    for name, numbers in PLAYLISTS.items():
        for number in numbers:
            artist, title = SONGS[number]
            uri, isrc = f"spotify:track:a{number:021d}", f"QZABC26{number:05d}"
            explicit = "true" if number == 1 else ""
            yield name, uri, artist, title, f"By {artist}", isrc, explicit, number / 30


with TemporaryDirectory() as directory:
    db, music, edit = (Path(directory, name) for name in ("old.duckdb", "music.csv", "edit.csv"))
    with music.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([HEADER, *generate_rows()])
    edit.write_text("artist,title,explicit\nArtist 1,Song 1 (Clean),false\n")
    load(db, [music, edit])
    train(db)
    with duckdb.connect(db) as connection:
        connection.execute(USER_OBJECTS)
    Path(__file__).with_name("catalog.xz").write_bytes(lzma.compress(db.read_bytes()))
