"""Loads files into a catalog: reads them, stages their rows, and merges those."""

from playrec_db.loading.pipeline import load
from playrec_db.loading.summary import Summary

__all__ = ["Summary", "load"]
