"""Access tokens for Spotify's Web API: the operator's sign-in, or the app's own credentials."""

import asyncio
import base64
import os
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec
from platformdirs import user_config_path

from playrec_db.sources.http.client import HttpClient, ServiceError, Session
from playrec_db.sources.services.providers.spotify.settings import Settings

# A sign-in expires six months after consent, however often it is refreshed.
SIGN_IN_LIFETIME_SECONDS = 182 * 24 * 3600
EXPIRY_MARGIN_SECONDS = 60
# To create private and public playlists. The second also removes those that the bot saved.
SAVING_SCOPES = ("playlist-modify-private", "playlist-modify-public")
LOGIN_ADVICE = "the operator can run `playrec spotify login`"


class InvalidGrantError(ServiceError):
    """The code or refresh token is already used, revoked or expired."""


class Grant(msgspec.Struct):
    """A response from the token endpoint."""

    access_token: str
    expires_in: int = 3600
    refresh_token: str = ""
    scope: str = ""

    @property
    def renew_at(self) -> float:
        return time.time() + self.expires_in - EXPIRY_MARGIN_SECONDS


class _ErrorBody(msgspec.Struct):
    error: str


class AccountsClient(HttpClient):
    """A client for Spotify's token endpoint."""

    def __init__(self, session: Session, settings: Settings) -> None:
        super().__init__(session, "Spotify", settings.spotify_accounts_url)
        self._url = f"{settings.spotify_accounts_url}/api/token"

    async def request_grant(self, headers: dict[str, str] | None = None, **form: str) -> Grant:
        """Post `form` with `headers` to the token endpoint, and return the grant."""
        response = await self.fetch(self._url, headers=headers, form=form)
        if response.status == 200:
            return self.decode_json(response.body, Grant)
        if response.status in (400, 401):
            error = self.decode_json(response.body, _ErrorBody).error
            if error == "invalid_grant":
                raise InvalidGrantError("Spotify did not accept the sign-in")
            if error == "invalid_client":
                raise ServiceError("Spotify does not accept the app's client id or secret")
        raise self.build_status_error(response.status)


class SignIn(msgspec.Struct, frozen=True):
    """The token file's content. An expired sign-in has no tokens, but keeps `client_id`."""

    client_id: str
    signed_in_at: float
    refresh_token: str = ""
    access_token: str = ""
    renew_at: float = 0
    scope: str = ""

    def apply_grant(self, grant: Grant) -> "SignIn":
        """Return a copy with the tokens of `grant`."""
        return msgspec.structs.replace(
            self,
            refresh_token=grant.refresh_token or self.refresh_token,
            access_token=grant.access_token,
            renew_at=grant.renew_at,
            scope=grant.scope or self.scope,
        )


class TokenFile:
    """The file that stores the sign-in, at `configured_path` or the default path."""

    def __init__(self, configured_path: Path | None) -> None:
        path = configured_path or user_config_path("playrec") / "spotify-token.json"
        self.path = Path(os.path.expanduser(path))  # noqa: PTH111 - Path's raises on "~x"

    def read(self) -> SignIn | None:
        """Return the stored sign-in, or None if the file does not exist."""
        try:
            return msgspec.json.decode(self.path.read_bytes(), type=SignIn)
        except FileNotFoundError:
            return None
        except (OSError, ValueError, msgspec.DecodeError) as error:
            raise ServiceError(
                f"The saved Spotify sign-in is unreadable ({LOGIN_ADVICE})"
            ) from error

    def write(self, sign_in: SignIn) -> None:
        """Replace the file atomically with `sign_in`."""
        # mkstemp makes a file that only its owner can read, before there is a secret in it.
        descriptor, temporary_path = tempfile.mkstemp(dir=self.path.parent, prefix=self.path.name)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(msgspec.json.encode(sign_in))
                file.flush()
                os.fsync(descriptor)
            Path(temporary_path).replace(self.path)
        finally:
            Path(temporary_path).unlink(missing_ok=True)

    @asynccontextmanager
    async def hold_lock(self) -> AsyncIterator[None]:
        """Lock the file across processes, since a refresh token is single-use."""
        from filelock import AsyncFileLock

        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            async with AsyncFileLock(f"{self.path}.lock", timeout=60, run_in_executor=False):
                yield
        except OSError as error:
            raise ServiceError(
                "The Spotify sign-in cannot be saved "
                "(PLAYREC_SPOTIFY_TOKEN_FILE must be in a writable directory)"
            ) from error


class UserTokens:
    """The operator's tokens. The file is read per request, so a new sign-in needs no restart."""

    def __init__(self, accounts: AccountsClient, settings: Settings) -> None:
        self.file = TokenFile(settings.spotify_token_file)
        self._accounts = accounts
        self._renewal: asyncio.Task[None] | None = None

    @property
    def is_configured(self) -> bool:
        return os.path.exists(self.file.path)  # noqa: PTH110 - Path.exists raises on EACCES

    async def get_token(self, rejected_token: str | None = None) -> str:
        """Return an access token, renewing it if it has expired or equals `rejected_token`."""
        sign_in = self._read_sign_in()
        if sign_in.access_token != rejected_token and time.time() < sign_in.renew_at:
            return sign_in.access_token
        if self._renewal is None or self._renewal.done():
            self._renewal = asyncio.create_task(self._renew_sign_in(sign_in))
        # Shielded, so that cancelling a request cannot lose the new refresh token.
        await asyncio.shield(self._renewal)
        return self._read_sign_in().access_token

    async def wait_for_renewal(self) -> None:
        """Wait until a pending renewal has been written to the file."""
        if self._renewal:
            await asyncio.gather(self._renewal, return_exceptions=True)

    def _read_sign_in(self) -> SignIn:
        sign_in = self.file.read()
        if sign_in is None:
            raise ServiceError(f"playrec is not signed in to Spotify ({LOGIN_ADVICE})")
        if not sign_in.refresh_token:
            raise ServiceError(
                f"The Spotify sign-in has ended, as each does in 6 months ({LOGIN_ADVICE})"
            )
        return sign_in

    async def _renew_sign_in(self, stale: SignIn) -> None:
        async with self.file.hold_lock():
            if self.file.read() != stale:
                return
            try:
                grant = await self._accounts.request_grant(
                    grant_type="refresh_token",
                    refresh_token=stale.refresh_token,
                    client_id=stale.client_id,
                )
            except InvalidGrantError:
                self.file.write(SignIn(stale.client_id, stale.signed_in_at))
            else:
                self.file.write(stale.apply_grant(grant))


class AppTokens:
    """Client credentials. Spotify documents them for albums, artists and tracks only."""

    def __init__(self, accounts: AccountsClient, settings: Settings) -> None:
        secret = settings.spotify_client_secret
        self.is_configured = bool(settings.spotify_client_id and secret)
        self._basic_credentials = base64.b64encode(
            f"{settings.spotify_client_id}:{secret}".encode()
        ).decode()
        self._accounts = accounts
        self._lock = asyncio.Lock()
        self._token, self._renew_at = "", 0.0

    async def get_token(self, rejected_token: str | None = None) -> str:
        """Return an access token, renewing it if it has expired or equals `rejected_token`."""
        async with self._lock:
            if self._token == rejected_token or time.time() >= self._renew_at:
                grant = await self._accounts.request_grant(
                    {"Authorization": f"Basic {self._basic_credentials}"},
                    grant_type="client_credentials",
                )
                self._token, self._renew_at = grant.access_token, grant.renew_at
            return self._token
