"""Derives a catalog's public tables from the records of its sources."""
