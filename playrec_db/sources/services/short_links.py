"""Resolves short links by following redirects. The target link itself is not fetched."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from yarl import URL

from playrec_db.sources.http.client import MAX_REDIRECTS, HttpClient, ServiceError, Session
from playrec_db.sources.services.link_parser import find_links
from playrec_db.sources.services.protocol import CommonSettings, Link

_CODE = re.compile(r"(?:/s)?/[\w-]{1,64}", re.A)


class ShortLinkClient(HttpClient):
    """A client for the short link `hosts` of the service `name`."""

    def __init__(
        self, session: Session, name: str, hosts: Sequence[str], settings: CommonSettings
    ) -> None:
        self._base_urls = {host: settings.short_link_url.replace("{host}", host) for host in hosts}
        super().__init__(session, name, *self._base_urls.values())

    @staticmethod
    def parse_url(host: str, path: str) -> tuple[str, str] | None:
        """Return the kind and id of the short link with `host` and `path`, if it is valid."""
        return ("short", host + path) if _CODE.fullmatch(path) else None

    async def expand_link(self, link: Link) -> Link:
        """Follow `link` until a response contains a full link of the same service."""
        host, path = link.id.split("/", 1)
        url = URL(f"{self._base_urls[host]}/{path}")
        for _ in range(MAX_REDIRECTS + 1):
            response = await self.fetch(url, follow_redirects=False)
            location = response.headers.get("Location")
            # Deezer puts the full link in a query; spotify.app.link puts it in a script.
            page = response.body.decode(errors="replace") if response.status == 200 else ""
            for target in find_links(unquote(location or page).replace("\\/", "/")):
                if target.provider == link.provider and target.kind not in ("short", "unknown"):
                    return target
            if not location:
                break
            url = self.resolve_url(url, location)
        raise ServiceError("That short link leads to no playlist, album, artist or track")
