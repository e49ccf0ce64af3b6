"""Finds links in text and parses them, without network requests."""

import re
from collections.abc import Iterator
from dataclasses import replace

from playrec_db.errors import PlayrecError
from playrec_db.sources.services.protocol import Link, Listens, Reads, is_user_name
from playrec_db.sources.services.registry import get_service, get_services

_SCHEME = (
    r"https?://|spotify:(?=(?:playlist|album|artist|track|episode|show|audiobook|user|local):)"
)
_BARE_HOST = r"(?<![\w./@-])(?=(?:[a-z]{1,20}\.){1,3}[a-z]{2,4}/)"
_START = re.compile(rf"{_SCHEME}|{_BARE_HOST}", re.I | re.A)
_HOST = re.compile(r"[\w.-]{0,253}", re.A)
# A link is printable ASCII, and ends at a chat delimiter or at the start of the next link.
_ASCII_ADDRESS = re.compile(rf"(?:(?![<>()\[\]\"'`|,;]|{_SCHEME})[!-~])*", re.I | re.A)
# A link that contains names may also have commas, apostrophes, accents and paired brackets.
_NAME_PART = rf"(?!{_SCHEME})[^\s<>()\"`|;“”]"
_NAMED_ADDRESS = re.compile(rf"(?:{_NAME_PART}|\((?:{_NAME_PART}){{0,200}}+\))*+", re.I)
_URL_PARTS = re.compile(r"(?P<host>[^/?#]*)(?P<path>[^?#]*)\??(?P<query>[^#]*)")
# Punctuation and Markdown that may follow a link.
_TRAILING_CHARACTERS = "/.,!*~:。"


def find_links(text: str) -> list[Link]:
    """Return the links in `text`, in order. Unsupported ones raise an error only when read."""
    return [link for _, _, link in _scan_links(text)]


def remove_links(text: str) -> str:
    """Return `text` without its links and the <> around them."""
    segments, position = [], 0
    for start, end, _ in _scan_links(text):
        segments.append(text[position:start])
        position = end
    return " ".join([*segments, text[position:]]).replace("< >", " ")


def parse_user_name(service: str, text: str) -> str:
    """Return the user name on `service` from `text`, which is a name or a profile link."""
    provider = get_service(Listens, service).name
    name = text.strip().removeprefix("@")
    for link in find_links(text)[:1]:
        name = link.id if (link.provider, link.kind) == (provider, "user") else ""
    if not is_user_name(name):
        raise PlayrecError(f"Give your {provider} user name, or the link to your profile there.")
    return name


def _scan_links(text: str) -> Iterator[tuple[int, int, Link]]:
    position = 0
    while start := _START.search(text, position):
        is_uri = start[0].lower() == "spotify:"
        service = _find_service_by_host(
            "spotify.com" if is_uri else _match_at(_HOST, text, start.end())
        )
        if not start[0] and not service:
            position = start.end() + 1
            continue
        has_names = service and service.has_names_in_links
        address = _match_at(_NAMED_ADDRESS if has_names else _ASCII_ADDRESS, text, start.end())
        if text.endswith("'", 0, start.start()):
            address = address.removesuffix("'")
        position = start.end() + len(address)
        if is_uri:
            address = "open.spotify.com/" + address.replace(":", "/")
        if address:
            yield start.start(), position, replace(_parse_address(address), address=address)


def _match_at(pattern: re.Pattern[str], text: str, position: int) -> str:
    match = pattern.match(text, position)
    return match[0] if match else ""


def _find_service_by_host(host: str) -> type[Reads] | None:
    for service in get_services(Reads).values():
        if f".{host.lower()}".endswith(tuple(f".{domain}" for domain in service.domains)):
            return service
    return None


def _parse_address(address: str) -> Link:
    parts = _URL_PARTS.match(address)
    assert parts, "every part of the pattern is optional"
    host = parts["host"].lower()
    if not (service := _find_service_by_host(host)):
        return Link(None, "unknown")
    path = parts["path"] if service.has_names_in_links else parts["path"].partition("&")[0]
    target = service.parse_url(
        host, path.rstrip(_TRAILING_CHARACTERS), parts["query"].rstrip(_TRAILING_CHARACTERS)
    )
    return Link(service.name, *(target or ("unknown", "")))
