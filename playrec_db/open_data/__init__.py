"""Builds a catalog from open data, and keeps it current."""

# The default numbers of days of listens that a download fetches and an update retains.
DEFAULT_DAYS = 7
DEFAULT_KEEP_DAYS = 14
