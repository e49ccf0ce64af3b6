"""The inverted index, and the memory that building and querying it take."""

import shutil
from pathlib import Path

import duckdb

from playrec_db import Catalog
from playrec_db.storage.writer import NothingToWrite, write_catalog
from playrec_db.training import index
from playrec_db.training.pipeline import train_models
from playrec_db.training.settings import TrainSettings


def build_terms(catalog):
    with write_catalog(Path(catalog)) as connection:
        train_models(connection, TrainSettings(playlists_per_term=40), ["knn"])
        terms = connection.sql("from serving.terms order by term_no").fetchall()
        raise NothingToWrite
    return terms


def test_index_is_independent_of_block_size(demo_catalog, tmp_path, monkeypatch):
    catalog = shutil.copy(demo_catalog, tmp_path / "copy.duckdb")
    expected = build_terms(catalog)
    monkeypatch.setattr(index, "ENTRIES_PER_BLOCK", 5000)
    assert expected
    assert build_terms(catalog) == expected


def test_thousands_of_seeds_fit_in_300_megabytes(demo_catalog):
    config = {"memory_limit": "300MB", "temp_directory": "", "threads": 1}
    with duckdb.connect(config=config) as connection:
        connection.execute(f"attach '{demo_catalog}' as demo (read_only); use demo")
        names = connection.sql("select artist || ' - ' || title from track_details limit 20")
        seeds = [name for (name,) in names.fetchall()] * 500
        rows = connection.execute("from recommend(?, n := 300)", [seeds]).fetchall()
    assert len(rows) == 300


def test_sql_accepts_seeds_from_a_subquery(demo_catalog):
    with Catalog(demo_catalog) as demo:
        constant = demo.sql("from recommend(['africa by toto'])")
        assert demo.sql("from recommend((select ['africa by toto']))") == constant
