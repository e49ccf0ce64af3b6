"""Fake external services on loopback, with the pagination and errors of the real ones."""

from tests.fakes.music import EPISODE, UNAVAILABLE, Song, build_songs, build_spotify_id
from tests.fakes.services import Services, run_fake_services

__all__ = [
    "EPISODE",
    "UNAVAILABLE",
    "Services",
    "Song",
    "build_songs",
    "build_spotify_id",
    "run_fake_services",
]
