"""Music services, behind one protocol. Fetched data is used for lookups and never stored."""

from importlib import import_module
from typing import TYPE_CHECKING

from playrec_db.sources.services.link_parser import find_links, parse_user_name, remove_links
from playrec_db.sources.services.protocol import Link
from playrec_db.sources.services.registry import (
    build_song_url,
    get_listening_services,
    get_song_services,
)

if TYPE_CHECKING:
    from playrec_db.sources.environment import EnvironmentSettings
    from playrec_db.sources.http.client import get_proxy
    from playrec_db.sources.services.blocking import Destination, run_with_reader
    from playrec_db.sources.services.providers.listenbrainz import MAX_PLAYER_TRACKS
    from playrec_db.sources.services.reader import LinkReader
    from playrec_db.sources.services.settings import LinkSettings

__all__ = [
    "MAX_PLAYER_TRACKS",
    "Destination",
    "EnvironmentSettings",
    "Link",
    "LinkReader",
    "LinkSettings",
    "build_song_url",
    "find_links",
    "get_listening_services",
    "get_proxy",
    "get_song_services",
    "parse_user_name",
    "remove_links",
    "run_with_reader",
]

# The module of each name that is imported on first use, since most requests have no link.
_LAZY_EXPORTS = {
    "MAX_PLAYER_TRACKS": "services.providers.listenbrainz",
    "Destination": "services.blocking",
    "EnvironmentSettings": "environment",
    "LinkReader": "services.reader",
    "LinkSettings": "services.settings",
    "get_proxy": "http.client",
    "run_with_reader": "services.blocking",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY_EXPORTS:
        raise AttributeError(name)
    return getattr(import_module(f"playrec_db.sources.{_LAZY_EXPORTS[name]}"), name)
