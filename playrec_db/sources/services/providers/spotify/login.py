"""The operator's sign-in: Spotify's authorization code flow with PKCE, which needs no secret."""

import asyncio
import base64
import hashlib
import re
import secrets
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import cast
from urllib.parse import parse_qsl

from aiohttp import web
from yarl import URL

from playrec_db.errors import PlayrecError
from playrec_db.sources.http.client import ServiceError, open_session
from playrec_db.sources.services.providers.spotify.settings import Settings
from playrec_db.sources.services.providers.spotify.tokens import (
    SAVING_SCOPES,
    AccountsClient,
    SignIn,
    TokenFile,
)
from playrec_db.sources.services.settings import LinkSettings

TIMEOUT_MINUTES = 5
SCOPES = ("playlist-read-private", *SAVING_SCOPES)
RETRY_HINT = "run `playrec spotify login` again"


class Login:
    """One sign-in attempt: the operator opens `url`, and Spotify redirects back with a code."""

    def __init__(self, client_id: str, port: int) -> None:
        settings = cast(Settings, LinkSettings())
        self.file = TokenFile(settings.spotify_token_file)
        # Spotify rejects `localhost`.
        self.redirect_uri = f"http://127.0.0.1:{port}/callback"
        self._settings = settings
        self._port = port
        self._client_id = (
            client_id.strip() or settings.spotify_client_id or self._read_saved_client_id()
        )
        if not re.fullmatch(r"[\w-]+", self._client_id):
            raise PlayrecError(
                "Create an app at https://developer.spotify.com/dashboard with the redirect URI "
                f"{self.redirect_uri}, then run `playrec spotify login --client-id ITS_CLIENT_ID`."
            )
        self._verifier = secrets.token_urlsafe(64)
        self._state = secrets.token_urlsafe(16)

    @property
    def url(self) -> str:
        digest = hashlib.sha256(self._verifier.encode()).digest()
        query = {
            "client_id": self._client_id,
            "response_type": "code",
            "redirect_uri": self.redirect_uri,
            "scope": " ".join(SCOPES),
            "state": self._state,
            "code_challenge_method": "S256",
            "code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("="),
        }
        return str(URL(f"{self._settings.spotify_accounts_url}/authorize") % query)

    async def finish_from_address(self, address: str) -> None:
        """Complete the sign-in from `address`, the redirect URL pasted from a remote browser."""
        query = dict(parse_qsl(address.strip(" \t\r\n'\"<>").partition("?")[2].partition("#")[0]))
        if not self._is_valid_callback(query):
            raise PlayrecError(
                f"That is not this sign-in's answer; {RETRY_HINT} and paste the whole address that "
                f"begins with {self.redirect_uri}."
            )
        await self._exchange_code(query)

    async def finish_from_redirect(self, on_listening: Callable[[], None]) -> None:
        """Serve the redirect URI, call `on_listening`, and complete the sign-in on callback."""
        callbacks: asyncio.Queue[Mapping[str, str]] = asyncio.Queue()

        async def handle_callback(request: web.Request) -> web.Response:
            # Any web page can call this port, so only the expected state ends the wait.
            if not self._is_valid_callback(request.query):
                return web.Response(status=400, text="This is not the sign-in that playrec awaits.")
            callbacks.put_nowait(request.query)
            return web.Response(text="playrec has Spotify's answer. Go back to the terminal.")

        app = web.Application()
        app.router.add_get("/callback", handle_callback)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", self._port).start()
            on_listening()
            query = await asyncio.wait_for(callbacks.get(), TIMEOUT_MINUTES * 60)
        except TimeoutError:
            raise PlayrecError(
                f"No redirect arrived in {TIMEOUT_MINUTES} minutes; check that the app lists the "
                f"redirect URI {self.redirect_uri}, and {RETRY_HINT}."
            ) from None
        except OSError:
            raise PlayrecError(
                f"Port {self._port} is in use; {RETRY_HINT} with --paste or another --port."
            ) from None
        finally:
            await runner.cleanup()
        await self._exchange_code(query)

    def _is_valid_callback(self, query: Mapping[str, str]) -> bool:
        return query.get("state") == self._state and ("code" in query or "error" in query)

    async def _exchange_code(self, query: Mapping[str, str]) -> None:
        if "code" not in query:
            raise PlayrecError(
                f"Spotify was not given your consent; {RETRY_HINT} and choose Agree."
            )
        try:
            async with open_session() as session, self.file.hold_lock():
                grant = await AccountsClient(session, self._settings).request_grant(
                    grant_type="authorization_code",
                    code=query["code"],
                    redirect_uri=self.redirect_uri,
                    client_id=self._client_id,
                    code_verifier=self._verifier,
                )
                self.file.write(SignIn(self._client_id, time.time()).apply_grant(grant))
        except ServiceError as error:
            raise PlayrecError(f"{error}; {RETRY_HINT}.") from error

    def _read_saved_client_id(self) -> str:
        with suppress(ServiceError):
            if sign_in := self.file.read():
                return sign_in.client_id
        return ""
