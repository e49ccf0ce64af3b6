"""The operator's settings. Each field is an environment variable: `PLAYREC_` and its name."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    AliasChoices,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveInt,
    SecretStr,
    model_validator,
)
from pydantic_settings import NoDecode
from sqlalchemy import URL

from playrec_db.errors import PlayrecError
from playrec_db.sources.services import EnvironmentSettings

from .store.database import STORE_FILENAME, build_sqlite_url

CommaList = Annotated[list[int], NoDecode, BeforeValidator(lambda text: str(text).split(","))]


class ConfigurationError(PlayrecError):
    """The bot cannot start until the operator changes something, so a restart would not help."""


class BotSettings(EnvironmentSettings):
    """The bot's environment variables."""

    discord_token: SecretStr | None = Field(
        default=None, validation_alias=AliasChoices("PLAYREC_DISCORD_TOKEN", "DISCORD_TOKEN")
    )
    # Until a server's admins choose their own.
    prefix: str = "!"
    # Without this privileged intent, commands work by mention and by slash only.
    message_content: bool = True
    # By default, a SQLite file beside the catalog.
    memory_url: SecretStr | None = None
    # Worker threads (at least 2 are used), and the limit on running plus queued requests.
    workers: PositiveInt = 2
    queue_size: PositiveInt = 100
    # Each member may make `cooldown_requests` requests per `cooldown_seconds`.
    cooldown_requests: PositiveInt = 6
    cooldown_seconds: PositiveInt = 20
    # How many playlists the Save button keeps in the operator's Spotify account. 0 hides it.
    saved_playlists: NonNegativeInt = 0
    # By default one process runs as many shards as Discord advises.
    shard_count: PositiveInt | None = None
    shard_ids: CommaList = Field(default_factory=list, validate_default=False)

    @model_validator(mode="after")
    def _check_shards(self) -> Self:
        if not set(self.shard_ids) <= set(range(self.shard_count or 0)):
            raise ConfigurationError(
                f"PLAYREC_SHARD_COUNT is {self.shard_count or 'unset'}: set it above every id "
                f"in PLAYREC_SHARD_IDS, {self.shard_ids}."
            )
        return self

    @property
    def has_first_shard(self) -> bool:
        """Whether this process runs shard 0, and so the tasks that only one process should run."""
        return 0 in (self.shard_ids or [0])

    @property
    def token(self) -> str:
        if self.discord_token is None:
            raise ConfigurationError(
                "Set PLAYREC_DISCORD_TOKEN to the token from your application's Bot page at "
                "https://discord.com/developers/applications."
            )
        return self.discord_token.get_secret_value()

    def get_store_url(self, catalog_path: Path) -> str | URL:
        """Return PLAYREC_MEMORY_URL or, by default, a SQLite file beside `catalog_path`."""
        if self.memory_url:
            return self.memory_url.get_secret_value()
        return build_sqlite_url(catalog_path.with_name(STORE_FILENAME))
