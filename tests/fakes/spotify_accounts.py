"""accounts.spotify.com: PKCE, single-use refresh tokens, and client credentials."""

import base64
import hashlib
import secrets

from aiohttp import web
from yarl import URL

from tests.fakes.server import FakeServer


def build_error(error):
    return web.json_response({"error": error, "error_description": "Refused"}, status=400)


class FakeAccounts(FakeServer):
    client_id = "0123456789abcdef0123456789abcdef"
    client_secret = "the-client-secret"

    def __init__(self):
        super().__init__()
        self.grants_consent = True
        self.rotates_refresh_tokens = True
        self.access_tokens = {}  # Token to "user" or "app". Clear it to expire all tokens.
        self.refresh_tokens = set()  # Clear it to expire the sign-in.
        self.scope = "playlist-read-private playlist-modify-private playlist-modify-public"
        self._codes = {}

    def build_routes(self):
        return [
            web.get("/authorize", self._authorize),
            web.post("/api/token", self._exchange_token),
        ]

    def issue_token(self, principal, refresh=False):
        grant = {"access_token": f"access-{secrets.token_hex()}", "expires_in": 3600}
        self.access_tokens[grant["access_token"]] = principal
        if refresh:
            grant["refresh_token"] = f"refresh-{secrets.token_hex()}"
            self.refresh_tokens.add(grant["refresh_token"])
        return {**grant, "scope": self.scope, "token_type": "Bearer"}

    async def _authorize(self, request):
        query = request.query
        redirect_url = URL(query["redirect_uri"])
        parameters = query["client_id"], query["response_type"], query["code_challenge_method"]
        if parameters != (self.client_id, "code", "S256") or redirect_url.host != "127.0.0.1":
            return web.Response(status=400, text="INVALID_CLIENT")
        code = secrets.token_urlsafe()
        self.scope = query["scope"]
        self._codes[code] = query["code_challenge"], query["redirect_uri"]
        outcome = {"code": code} if self.grants_consent else {"error": "access_denied"}
        location = redirect_url % {**outcome, "state": query["state"]}
        return web.Response(status=302, headers={"Location": str(location)})

    async def _exchange_token(self, request):
        form = await request.post()
        if form["grant_type"] == "client_credentials":
            basic = base64.b64encode(f"{self.client_id}:{self.client_secret}".encode()).decode()
            if request.headers.get("Authorization") != f"Basic {basic}":
                return build_error("invalid_client")
            return web.json_response(self.issue_token("app"))
        if form.get("client_id") != self.client_id:
            return build_error("invalid_client")
        if form["grant_type"] == "refresh_token":
            if form["refresh_token"] not in self.refresh_tokens:
                return build_error("invalid_grant")
            if self.rotates_refresh_tokens:
                self.refresh_tokens.remove(form["refresh_token"])
            return web.json_response(self.issue_token("user", refresh=self.rotates_refresh_tokens))
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
        is_valid_verifier = 43 <= len(form["code_verifier"]) <= 128
        if self._codes.pop(form["code"], None) != (challenge, form["redirect_uri"]):
            return build_error("invalid_grant")
        if not is_valid_verifier:
            return build_error("invalid_request")
        return web.json_response(self.issue_token("user", refresh=True))
