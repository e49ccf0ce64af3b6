"""Discovers the services in providers/, and looks them up by capability and name."""

import pkgutil
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TypeVar, cast

from playrec_db.errors import PlayrecError
from playrec_db.sources.services import providers
from playrec_db.sources.services.protocol import LinksSongs, Listens, Service, Song, normalize_name

S = TypeVar("S", bound=Service)


@cache
def discover_services() -> dict[str, type[Service]]:
    """Import the modules in providers/, and return their service classes by module name."""
    modules = {
        module_info.name: import_module(f"{providers.__name__}.{module_info.name}")
        for module_info in pkgutil.iter_modules(providers.__path__)
    }
    return {
        key: member
        for key, module in modules.items()
        for member in vars(module).values()
        if isinstance(member, type)
        and issubclass(member, Service)
        and member.__module__ == module.__name__
    }


def get_services(capability: Callable[..., S]) -> dict[str, type[S]]:
    """Return the services that implement `capability`, such as Saves, by key."""
    return {
        key: cast(type[S], service)
        for key, service in discover_services().items()
        if issubclass(service, cast(type, capability))
    }


def get_service(capability: Callable[..., S], name: str) -> type[S]:
    """Return the service that implements `capability` and whose key or name is `name`."""
    services = get_services(capability)
    for key, service in services.items():
        if normalize_name(name) in (key, normalize_name(service.name)):
            return service
    raise PlayrecError(f"service must be one of {', '.join(services)}; got {name!r}.")


def get_song_services() -> dict[str, str]:
    """Return the display names of the services that implement LinksSongs, by key."""
    return {key: service.get_player_name() for key, service in get_services(LinksSongs).items()}


def build_song_url(service: str, song: Song) -> str:
    """Return the URL that plays or searches for `song` on `service`."""
    return get_service(LinksSongs, service).build_song_url(song)


def get_listening_services() -> dict[str, str]:
    """Return the display names of the services that implement Listens, by key."""
    return {key: service.name for key, service in get_services(Listens).items()}
