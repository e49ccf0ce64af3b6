"""The server's process: its socket, its catalog and its shutdown."""

import logging
import signal
import socket
from contextlib import closing, suppress
from ipaddress import ip_address
from pathlib import Path

import uvicorn

from playrec_db.catalog import Catalog
from playrec_db.errors import PlayrecError
from playrec_db.server.app import build_app
from playrec_db.server.dependencies import Backend
from playrec_db.server.settings import MIN_TOKEN_LENGTH, ServerSettings

log = logging.getLogger(__name__)

SHUTDOWN_TIMEOUT_SECONDS = 30


def run_server(catalog_path: Path, host: str, port: int) -> None:
    """Serve `catalog_path` on `host` and `port`, until SIGTERM or Ctrl-C."""
    settings = ServerSettings()
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger(__package__).setLevel(logging.INFO)
    # uvicorn drains the requests, then raises the signal again for this handler.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        _open_socket(host, port, has_token=bool(settings.http_token)) as listener,
        Catalog(catalog_path) as catalog,
        closing(Backend(catalog, settings.http_threads)) as backend,
    ):
        config = uvicorn.Config(
            build_app(backend, settings),
            log_config=None,
            # A query string holds what a user typed.
            access_log=False,
            # The client's address grants access, so no header may override it.
            proxy_headers=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=SHUTDOWN_TIMEOUT_SECONDS,
        )
        address, port = listener.getsockname()[:2]
        log.info("Listening on http://%s:%d", f"[{address}]" if ":" in address else address, port)
        uvicorn.Server(config).run([listener])
    log.info("Stopped.")


def _open_socket(host: str, port: int, has_token: bool) -> socket.socket:
    """Listen on `host` and `port`. Unless `has_token`, `host` must be a loopback address."""
    try:
        # IPv4 first, since `localhost` has an address of each family.
        family, _, protocol, _, address = min(
            socket.getaddrinfo(host, port, proto=socket.IPPROTO_TCP)
        )
        if not has_token and not ip_address(address[0]).is_loopback:
            raise PlayrecError(
                f"Other machines can reach --host {host}: set PLAYREC_HTTP_TOKEN to a secret of at "
                f"least {MIN_TOKEN_LENGTH} characters, or leave out --host."
            )
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise PlayrecError(
            f"Cannot listen on {host!r}, port {port} ({error}): choose another --host or --port."
        ) from None
    # asyncio sets TCP_NODELAY only if the protocol is explicit. Without it, replies wait 40 ms.
    return socket.socket(family, socket.SOCK_STREAM, protocol, listener.detach())
