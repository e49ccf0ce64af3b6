"""After any sequence of changes, the catalog equals a fresh load of the remaining sources."""

import json
import os
import shutil
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import mkdtemp

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from playrec_db.loading import load
from playrec_db.loading.metadata import add_metadata
from playrec_db.loading.plays import add_plays, retire_sources
from playrec_db.loading.removal import remove_sources
from playrec_db.storage.writer import write_catalog
from tests.loading.builders import build_playlist, build_uri, format_mpd_slice
from tests.loading.library import Library, take_snapshot

START = datetime(2026, 3, 1, 6)
ISRCS = [f"QZABC260000{number}" for number in range(3)]
MBIDS = [f"00000000-0000-4000-8000-{number:012d}" for number in range(6)]

song_numbers = st.integers(0, 5)
song_lists = st.lists(song_numbers, min_size=3, max_size=6, unique=True)


def format_row(number, spelling, has_uri, isrc, mbid, energy, album):
    artist, title = f"Artist {number % 7}", f"Song {number}"
    artist, title = [
        (artist, title),
        (artist.upper(), f"{title} - 2011 Remaster"),
        (f"{artist} & Artist 1", title),
        (f"{artist};Guest", f"Lied {number}"),
    ][spelling]
    track_uri = build_uri(number + 10 * (spelling == 1)) if has_uri else ""
    return f'{track_uri},"{artist}",{title},{isrc},{mbid},{energy},{album}\n'


def format_table(rows):
    return "uri,artist,title,isrc,mbid,energy,album,playlist\n" + "".join(
        f"{row[:-1]},Mix\n" for row in rows
    )


def list_plays(runs):
    return [
        (START + timedelta(days=day, minutes=4 * index), number)
        for day, numbers in runs.items()
        for index, number in enumerate(numbers)
    ]


def format_history(runs):
    return json.dumps(
        [
            {
                "endTime": f"{time:%Y-%m-%d %H:%M}",
                "artistName": f"Artist {number}",
                "trackName": f"Song {number}",
                "msPlayed": 170_000,
            }
            for time, number in list_plays(runs)
        ]
    )


rows = st.builds(
    format_row,
    song_numbers,
    st.integers(0, 3),
    st.booleans(),
    st.sampled_from(["", "", *ISRCS]),
    st.sampled_from(["", "", *MBIDS[:3]]),
    st.sampled_from(["", "0.1", "0.9"]),
    st.sampled_from(["", "Album 1", "Other"]),
)
runs = st.dictionaries(
    st.integers(0, 4), st.sampled_from([(0, 1, 2, 3), (0, 1, 2), (5, 4, 2)]), min_size=1
)
files = st.one_of(
    st.tuples(st.just("table.csv"), st.lists(rows, min_size=2, max_size=6).map(format_table)),
    st.tuples(
        st.just("Mix.txt"),
        song_lists.map(lambda numbers: "".join(f"Artist {n} - Song {n}\n" for n in numbers)),
    ),
    st.tuples(
        st.just("slice.json"),
        st.builds(
            lambda *fields: format_mpd_slice(build_playlist(0, *fields)), song_lists, st.booleans()
        ),
    ),
    st.tuples(st.just("StreamingHistory0.json"), runs.map(format_history)),
)


def add_public_plays(connection, name, day_runs):
    plays = [
        {
            "listener": 1,
            "played_at": time,
            "artists": [f"Artist {number}"],
            "title": f"Tune {number}" if number % 2 else f"Song {number}",
            "mbid": MBIDS[number],
        }
        for time, number in list_plays(day_runs)
    ]
    add_plays(connection, name, connection.from_arrow(pa.Table.from_pylist(plays)))


class CatalogMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.directory = Path(mkdtemp())
        self.library = self.create_library("changed")
        # By source_id: a file's path, or a function that adds the source to a connection.
        self.sources = {}
        self.saved_ids = {}
        self.step_count = 0

    def create_library(self, name):
        (self.directory / name).mkdir()
        return Library(self.directory / name)

    def record_source(self, source):
        for source_id in self.library.fetch_column("select source_id from sources"):
            self.sources.setdefault(source_id, source)

    def check_saved_ids(self, removed_id=None):
        """Check that each id still has a row, unless only `removed_id` had its track."""
        self.library.run_checks()
        known_ids = set(self.library.fetch_column("select track_id from tracks"))
        assert [
            track_id
            for track_id, source_ids in self.saved_ids.items()
            if track_id not in known_ids and not (removed_id and source_ids <= {removed_id})
        ] == []
        self.saved_ids = {
            track_id: set(source_ids or ())
            for track_id, source_ids in self.library.fetch_rows(SOURCES_BY_TRACK)
        }

    @initialize(first=files, second=files)
    def create_user_objects(self, first, second):
        with write_catalog(self.library.db) as connection:
            connection.execute(USER_OBJECTS)
        for file in (first, second):
            self.load_file(file)

    @rule(file=files)
    def load_file(self, file):
        self.step_count += 1
        path = self.library.write_file(f"{self.step_count}/{file[0]}", file[1])
        load(self.library.db, path)
        self.record_source(path)
        self.check_saved_ids()

    @rule(day_runs=runs)
    def add_day(self, day_runs):
        self.step_count += 1
        name = f"day-{self.step_count}"
        with write_catalog(self.library.db) as connection:
            add_public_plays(connection, name, day_runs)
        self.record_source(lambda connection: add_public_plays(connection, name, day_runs))
        self.check_saved_ids()

    @rule(number=song_numbers, has_uri=st.booleans())
    def enrich(self, number, has_uri):
        reply = {"lookup": "all", "year": 2000 + number, "genres": ["folk"], "isrcs": ISRCS[:1]}
        replies = [
            reply | {"identifier": mbid, "uri": build_uri(index + number) if has_uri else None}
            for index, mbid in enumerate(MBIDS[:2])
        ]
        with write_catalog(self.library.db) as connection:
            add_metadata(connection, "service", pa.Table.from_pylist(replies))
        self.record_source(None)
        self.check_saved_ids()

    @precondition(lambda self: self.sources)
    @rule(data=st.data())
    def remove_or_retire(self, data):
        source_id = data.draw(st.sampled_from(sorted(self.sources)))
        if callable(self.sources.pop(source_id)):
            [name] = self.library.fetch_column(
                f"select name from sources where source_id = {source_id}"
            )
            with write_catalog(self.library.db) as connection:
                retire_sources(connection, [name])
            self.check_saved_ids()
        else:
            remove_sources(self.library.db, [str(source_id)])
            self.check_saved_ids(source_id)

    def teardown(self):
        if self.sources:
            assert take_snapshot(self.library) == take_snapshot(self.build_fresh_library())
            assert self.library.fetch_rows("select my_macro(note) from my_view") == [("MINE",)]
            assert self.library.fetch_rows("select my_rating from tracks limit 0") == []
        shutil.rmtree(self.directory)

    def build_fresh_library(self):
        fresh = self.create_library("fresh")
        replies = "select lookup, identifier, uri, year, genres, isrcs from stored.service_facts"
        paths = []
        for source_id in self.library.fetch_column(
            "select source_id from sources order by load_order"
        ):
            if isinstance(source := self.sources[source_id], Path):
                paths.append(source)
            elif source:
                if paths:
                    load(fresh.db, paths)
                paths = []
                with write_catalog(fresh.db) as connection:
                    source(connection)
        if paths:
            load(fresh.db, paths)
        if None in self.sources.values():
            names = ["lookup", "identifier", "uri", "year", "genres", "isrcs"]
            stored = [
                dict(zip(names, row, strict=True)) for row in self.library.fetch_rows(replies)
            ]
            if stored:
                with write_catalog(fresh.db) as connection:
                    add_metadata(connection, "service", pa.Table.from_pylist(stored))
        return fresh


USER_OBJECTS = """
    create table my_notes as select 'mine' as note;
    create view my_view as from my_notes;
    create macro my_macro(words) as upper(words);
    alter table tracks add column my_rating integer;
"""
SOURCES_BY_TRACK = """
    with named as (
        select source_id, unnest(mention_ids) as mention_id from stored.source_playlists
        union
        select source_id, mention_id from stored.source_facts
    ),
    by_track as (
        select coalesce(merged_into, track_id) as target_id, list(distinct source_id) as source_ids
        from named join stored.mentions using (mention_id) join tracks using (track_id)
        where is_active group by all
    )
    select track_id, source_ids
    from tracks left join by_track on coalesce(merged_into, track_id) = target_id
"""


@pytest.fixture
def single_thread():
    """Override the autouse fixture: the result must not depend on thread scheduling."""


def test_catalog_equals_fresh_load_of_remaining_sources():
    run_state_machine_as_test(
        CatalogMachine,
        settings=settings(
            max_examples=int(os.environ.get("PLAYREC_TEST_SEQUENCES", 2)),
            stateful_step_count=6,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
