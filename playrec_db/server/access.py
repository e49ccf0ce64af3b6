"""Decides which requests are served: by their token, or by their address, Host and Origin."""

from hmac import compare_digest
from ipaddress import ip_address

from starlette.datastructures import Headers

from playrec_db.server.errors import ApiError
from playrec_db.server.settings import ServerSettings

# A reverse proxy adds one of these, and its own address says nothing about its client.
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")


def check_access(headers: Headers, client_address: str, settings: ServerSettings) -> None:
    """Raise ApiError unless `settings` admit a request with `headers` from `client_address`."""
    if settings.http_token and (
        "authorization" in headers or not _is_trusted(headers, client_address, settings)
    ):
        _check_token(headers.get("authorization", ""), settings.http_token)
    else:
        _check_host(headers.get("host", ""), settings)
        _check_origin(headers)


def _is_trusted(headers: Headers, client_address: str, settings: ServerSettings) -> bool:
    return not any(name in headers for name in _PROXY_HEADERS) and any(
        ip_address(client_address) in network for network in settings.http_trusted_clients
    )


def _check_token(authorization: str, expected_token: str) -> None:
    scheme, _, token = authorization.partition(" ")
    is_equal = compare_digest(token.strip().encode(), expected_token.encode())
    if not is_equal or scheme.lower() != "bearer":
        raise ApiError(
            401,
            "The token is missing or wrong: send the server's PLAYREC_HTTP_TOKEN as "
            "`Authorization: Bearer TOKEN`.",
            "Authorization",
            {"WWW-Authenticate": "Bearer"},
        )


def _check_host(host: str, settings: ServerSettings) -> None:
    """Prevent DNS rebinding, in which a web page points its own domain name at this server."""
    name = (host[1:].partition("]") if host.startswith("[") else host.partition(":"))[0].lower()
    if name == "localhost" or name in settings.http_allowed_hosts:
        return
    try:
        # With a token, the server may have any address, and a trusted client names that.
        if ip_address(name).is_loopback or settings.http_token:
            return
    except ValueError:
        pass
    raise ApiError(
        403,
        f"The Host {host!r:.60} is not allowed: use 127.0.0.1, or add the name to "
        "PLAYREC_HTTP_ALLOWED_HOSTS.",
        "Host",
    )


def _check_origin(headers: Headers) -> None:
    """Reject what a browser sends for another site's page. An <img> request has no Origin."""
    is_foreign_by_header = {
        "Origin": "origin" in headers
        and headers["origin"].partition("://")[2] != headers.get("host"),
        "Sec-Fetch-Site": headers.get("sec-fetch-site", "none") not in ("none", "same-origin"),
    }
    for name, is_foreign in is_foreign_by_header.items():
        if is_foreign:
            message = "Another site's page may not use this server: call it from a program."
            raise ApiError(403, message, name)
