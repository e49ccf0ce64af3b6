"""playrec: a playlist recommender that lives in one DuckDB file.

playrec_db.load("playrec.duckdb", "exports/")
playrec_db.train("playrec.duckdb")
with playrec_db.open("playrec.duckdb") as catalog:
    catalog.recommend("africa by toto")
"""

from importlib import import_module
from typing import TYPE_CHECKING

from playrec_db.errors import NotUnderstoodError, PlayrecError

if TYPE_CHECKING:
    from playrec_db.catalog import Catalog, open
    from playrec_db.evaluation.evaluate import evaluate
    from playrec_db.loading.pipeline import load
    from playrec_db.methods.base import Method, Scores, Setting
    from playrec_db.methods.registry import register
    from playrec_db.methods.sql import SqlMethod
    from playrec_db.open_data.coverage import shortcomings
    from playrec_db.open_data.jobs import download, enrich, setup, update
    from playrec_db.query.seeds import Query
    from playrec_db.sources.references import Playlist, TrackRef
    from playrec_db.storage.index import Index
    from playrec_db.training.pipeline import train
    from playrec_db.types import Answer, Context, Listener, Profile, Track

__all__ = [
    "Answer",
    "Catalog",
    "Context",
    "Index",
    "Listener",
    "Method",
    "NotUnderstoodError",
    "Playlist",
    "PlayrecError",
    "Profile",
    "Query",
    "Scores",
    "Setting",
    "SqlMethod",
    "Track",
    "TrackRef",
    "download",
    "enrich",
    "evaluate",
    "load",
    "open",
    "register",
    "setup",
    "shortcomings",
    "train",
    "update",
]

# Imported on first use, so that `playrec --help` does not wait for DuckDB and NumPy.
_NAMES_BY_MODULE = {
    "catalog": ("Catalog", "open"),
    "evaluation.evaluate": ("evaluate",),
    "loading.pipeline": ("load",),
    "methods.base": ("Method", "Scores", "Setting"),
    "methods.registry": ("register",),
    "methods.sql": ("SqlMethod",),
    "open_data.coverage": ("shortcomings",),
    "open_data.jobs": ("download", "enrich", "setup", "update"),
    "query.seeds": ("Query",),
    "storage.index": ("Index",),
    "training.pipeline": ("train",),
    "types": ("Answer", "Context", "Listener", "Playlist", "Profile", "Track", "TrackRef"),
}


def __getattr__(name: str) -> object:
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
