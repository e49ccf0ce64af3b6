"""Wrote catalog.xz. It needs the playrec of commit 05a08d5 on the path, not this one."""

import lzma
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa
from playrec_db.loading.changes import changing
from playrec_db.loading.facts import add_facts

from playrec_db.loading import load
from playrec_db.training.pipeline import train

USER_OBJECTS = """
    create table my_picks as select track_id, title from tracks;
    create view my_titles as select title from track_details;
    create view my_years as select track_id, year from source_tracks where year is not null;
    create macro my_helper(word) as lower(word);
    alter table playlists add column my_note varchar default 'mine';
    update playlists set weight = 0.5 where name = 'Drive';
"""

with TemporaryDirectory() as directory:
    db, files = Path(directory, "old.duckdb"), Path(__file__).with_name("files")
    for pattern in ("1-*", "2-*", "3-*"):
        load(db, sorted(files.glob(pattern)))
    with changing(db) as connection:
        [(track_id,)] = connection.sql(
            "select track_id from tracks where title = 'Tide'"
        ).fetchall()
        facts = {"track_id": [track_id], "year": [2020], "uri": ["spotify:track:" + "9" * 22]}
        facts |= {"genres": [["folk"]], "artist_genres": [["folk"]], "isrcs": [["QZABC2600009"]]}
        add_facts(connection, "listenbrainz", pa.table(facts))
    train(db, quick=True)
    with duckdb.connect(db) as connection:
        connection.execute(USER_OBJECTS)
    Path(__file__).with_name("catalog.xz").write_bytes(lzma.compress(db.read_bytes()))
