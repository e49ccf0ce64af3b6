"""A temporary catalog, with helpers that load files into it and query it."""

import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from playrec_db.loading import load
from playrec_db.paths import SQL_DIRECTORY
from playrec_db.storage.catalog import CatalogFile
from playrec_db.storage.writer import write_catalog


@cache
def build_empty_catalog():
    """Return the bytes of an empty migrated catalog, which are faster to copy than to create."""
    with TemporaryDirectory() as directory:
        with write_catalog(Path(directory, "empty.duckdb"), create=True):
            pass
        return Path(directory, "empty.duckdb").read_bytes()


class Library:
    def __init__(self, directory):
        self.directory = directory
        self.db = directory / "catalog" / "playrec.duckdb"
        self.db.parent.mkdir()
        self.db.write_bytes(build_empty_catalog())

    def write_file(self, name, content):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def load(self, files, **options):
        """Load files given as {name: content}, then run the integrity checks."""
        summary = load(self.db, [self.write_file(*file) for file in files.items()], **options)
        self.run_checks()
        return summary

    def copy_from(self, catalog):
        shutil.copyfile(catalog, self.db)

    def run_checks(self):
        with CatalogFile(self.db) as catalog:
            for check in (SQL_DIRECTORY / "checks").glob("*.sql"):
                assert catalog.cursor().execute(check.read_text()).fetchall() == [], check.stem

    def fetch_rows(self, query):
        with CatalogFile(self.db) as catalog:
            return catalog.cursor().execute(query).fetchall()

    def fetch_column(self, query):
        return [value for (value,) in self.fetch_rows(query)]

    def fetch_playlists(self):
        """Return each playlist's id, name and titles."""
        return self.fetch_rows("""
            select playlist_id, name, list(title order by position)
            from playlists join playlist_tracks using (playlist_id) join tracks using (track_id)
            group by all order by playlist_id
        """)

    def get_file_state(self):
        status = self.db.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size

    def list_extra_files(self):
        names = {path.name for path in self.db.parent.iterdir()}
        return names - {"playrec.duckdb", "playrec.duckdb.lock"}


_TRACK = "concat_ws('|', tracks.uri, tracks.song_key, tracks.title)"
_SNAPSHOT_QUERIES = {
    "tracks": """
        select
            tracks.* exclude (track_id, artist_id, album_id), artists.uri, artists.name,
            albums.uri, albums.name, audio_features.* exclude (track_id)
        from (select columns(lambda name: name not like 'my_%') from tracks) as tracks
        left join artists using (artist_id)
        left join albums using (album_id)
        left join audio_features using (track_id)
        where merged_into is null and not tracks.is_retired
    """,
    "artists": "select * exclude (artist_id) from artists where not is_retired",
    "albums": """
        select albums.uri, albums.name, artists.name
        from albums left join artists using (artist_id) where not albums.is_retired
    """,
    "credits": f"""
        select {_TRACK}, position, artists.uri, artists.name
        from stored.track_credits
        join artists using (artist_id)
        join tracks using (track_id)
    """,
    "identifiers": f"""
        select {_TRACK}, kind, identifier
        from stored.track_identifiers join tracks using (track_id)
    """,
    "playlists": f"""
        select playlists.* exclude (playlist_id, source_id), sources.name, entries
        from playlists
        join sources using (source_id)
        left join (
            select playlist_id, list({_TRACK} order by position) as entries
            from playlist_tracks join tracks using (track_id) group by playlist_id
        ) using (playlist_id)
    """,
}


def take_snapshot(library):
    """Return the contents of the public tables, with names in place of ids."""
    with CatalogFile(library.db) as catalog:
        return {
            table: sorted(catalog.cursor().execute(query).fetchall(), key=repr)
            for table, query in _SNAPSHOT_QUERIES.items()
        }
