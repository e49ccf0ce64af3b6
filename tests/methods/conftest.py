import csv

import pytest

from playrec_db import Catalog
from playrec_db.loading import load
from playrec_db.storage.catalog import CatalogFile
from playrec_db.training.pipeline import train


@pytest.fixture(scope="session")
def build_catalog(tmp_path_factory):
    """A function that trains a catalog from `playlists` of `Artist - Title`, and `features`."""

    def build(playlists, features, methods=None, **settings):
        directory = tmp_path_factory.mktemp("catalog")
        rows = [
            {"playlist_id": number, "playlist_name": name}
            | dict(zip(("artist_name", "track_name"), song.split(" - "), strict=True))
            | features.get(song, {})
            for number, (name, songs) in enumerate(playlists.items())
            for song in songs
        ]
        with (directory / "songs.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, [*{column: None for row in rows for column in row}])
            writer.writeheader()
            writer.writerows(rows)
        load(directory / "catalog.duckdb", [directory / "songs.csv"])
        train(directory / "catalog.duckdb", settings, methods)
        return directory / "catalog.duckdb"

    return build


@pytest.fixture(scope="session")
def featureless(build_catalog):
    songs = [f"Band {number} - Song {number}" for number in range(30)]
    playlists = {f"mix {start}": songs[start : start + 8] for start in range(0, 24, 2)}
    with Catalog(build_catalog(playlists, features={})) as catalog:
        yield catalog


@pytest.fixture
def fetch_rows():
    def fetch(path, sql, *values):
        with CatalogFile(path) as catalog:
            return catalog.cursor().execute(sql, values).fetchall()

    return fetch
