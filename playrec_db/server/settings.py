"""The server's settings, read from the environment or a .env file."""

import os
from typing import Annotated

from pydantic import BeforeValidator, Field, IPvAnyNetwork
from pydantic_settings import NoDecode

from playrec_db.sources.services import EnvironmentSettings

MIN_TOKEN_LENGTH = 16

_COMMA_SEPARATED = BeforeValidator(lambda text: text.lower().replace(",", " ").split())


class ServerSettings(EnvironmentSettings):
    """Each field is read from `PLAYREC_` and its name in upper case."""

    http_token: Annotated[
        str | None, Field(min_length=MIN_TOKEN_LENGTH, pattern=r"^[!-~]*$", repr=False)
    ] = None
    # The addresses of clients that cannot send `http_token`.
    http_trusted_clients: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, _COMMA_SEPARATED] = Field(
        default=(), validate_default=False
    )
    # The names that the Host header of a request without a token may have, besides localhost.
    http_allowed_hosts: Annotated[tuple[str, ...], NoDecode, _COMMA_SEPARATED] = Field(
        default=(), validate_default=False
    )
    # Requests per minute, for each client address.
    http_rate_limit: Annotated[int, Field(ge=1)] = 12_000
    # The number of requests in progress, whether running or waiting.
    http_queue_size: Annotated[int, Field(ge=1)] = 64
    http_threads: Annotated[int, Field(ge=1)] = min(max(os.cpu_count() or 1, 2), 8)
