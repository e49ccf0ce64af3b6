"""Without leakage, changing the hidden entries changes no model."""

import shutil

import duckdb
import pytest

from playrec_db.evaluation import evaluate as module
from playrec_db.evaluation.plan import build_plan
from playrec_db.evaluation.split import split_catalog
from playrec_db.storage.attach import attach
from playrec_db.storage.catalog import CatalogFile
from playrec_db.storage.writer import write_catalog

# Changes all data about a hidden entry: its playlist's totals, and any track unique to it.
TAMPER_SQL = """
    create temp table hidden_only as
    select track_id from playlist_tracks group by track_id
    having bool_and((playlist_id, track_id) in (select (playlist_id, track_id) from hidden));
    update tracks set title = 'Leak', popularity = 99 where track_id in (from hidden_only);
    update audio_features set energy = 1 where track_id in (from hidden_only);
    update playlists
    set num_tracks = 999, num_albums = 999, num_artists = 999, num_edits = 999, duration_ms = 999
    where playlist_id in (select playlist_id from hidden);
    update playlist_tracks set position = position + 1000
    where (playlist_id, track_id) in (select (playlist_id, track_id) from hidden);
"""


def read_tables(path):
    with CatalogFile(path) as catalog:
        cursor = catalog.cursor()
        names = cursor.execute("select schema_name || '.' || table_name from duckdb_tables()")
        return {
            name: cursor.execute(f"from {name} order by all").fetchall()
            for (name,) in names.fetchall()
        }


def run_split(path, plan, scratch):
    with duckdb.connect() as connection:
        attach(connection, path, "source")
        split_catalog(connection, plan, scratch)
        hidden = connection.sql("select playlist_id, unnest(hidden_ids) track_id from requests")
        return hidden.to_arrow_table()


@pytest.mark.parametrize("protocol", ["challenge", "proportional", "song-seed"])
def test_training_catalog_is_independent_of_hidden_entries(two_genre_catalog, tmp_path, protocol):
    plan = build_plan(protocol)
    hidden = run_split(two_genre_catalog, plan, tmp_path / "original.duckdb")
    tampered = shutil.copy(two_genre_catalog, tmp_path / "source.duckdb")
    with write_catalog(tampered) as connection:
        connection.register("hidden", hidden)
        connection.execute(TAMPER_SQL)
        assert connection.execute("from hidden_only").fetchall()
    run_split(tampered, plan, tmp_path / "tampered.duckdb")

    original = read_tables(tmp_path / "original.duckdb")
    assert original == read_tables(tmp_path / "tampered.duckdb")
    seen = {
        (playlist_id, track_id) for playlist_id, _, track_id in original["main.playlist_tracks"]
    }
    assert seen and seen.isdisjoint(zip(*hidden.to_pydict().values(), strict=True))


def test_models_are_trained_only_on_the_scratch_catalog(two_genre_catalog, tmp_path, monkeypatch):
    plan = build_plan("proportional", ["popular"])
    run_split(two_genre_catalog, plan, tmp_path / "expected.duckdb")
    expected = read_tables(tmp_path / "expected.duckdb")
    snapshots = []

    class SpyCatalog(module.Catalog):
        def __init__(self, path):
            snapshots.append(read_tables(path))
            super().__init__(path)

    monkeypatch.setattr(module, "Catalog", SpyCatalog)
    catalog = shutil.copy(two_genre_catalog, tmp_path / "catalog.duckdb")
    module.evaluate(catalog, "popular", protocol="proportional")

    [trained] = snapshots
    assert trained["main.models"]
    changed = {name for name, rows in expected.items() if trained[name] != rows}
    assert changed == {"main.models", "internal.installed"}
