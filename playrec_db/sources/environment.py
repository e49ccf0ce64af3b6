"""Settings from environment variables or a .env file. An invalid value raises PlayrecError."""

import re
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict
from yarl import URL

from playrec_db.errors import PlayrecError

ENV_FILE = Path(".env")
NO_CONTACT = "self-hosted playlist recommender"
MAX_CONTACT_LENGTH = 200

# Excludes the characters that a quoted .env value or a User-Agent comment would interpret.
_CONTACT = re.compile(r"[\w.+%-]+@[\w-]+\.[\w.-]+|https?://[\w-]+\.[\w.~:/?#@!&+,;=%-]+", re.A)


def validate_base_url(text: str) -> str:
    """Return `text` without trailing slashes; require an http(s) URL without credentials."""
    url = URL(text)
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError("the URL must begin with https:// and a host")
    if url.user:
        raise ValueError("the URL must not contain a user or password")
    return text.rstrip("/")


BaseUrl = Annotated[str, AfterValidator(validate_base_url)]


class EnvironmentSettings(BaseSettings):
    """The base class of settings that are read from `PLAYREC_*` variables."""

    model_config = SettingsConfigDict(
        env_prefix="PLAYREC_",
        env_file=ENV_FILE,
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        str_strip_whitespace=True,
        frozen=True,
    )

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            # Pydantic's own message would repeat the value, which may be a secret.
            first_error = error.errors()[0]
            name = f"PLAYREC_{first_error['loc'][0]}".upper()
            raise PlayrecError(f"Correct or unset {name}: {first_error['msg']}.") from None
        except (UnicodeError, OSError):
            raise PlayrecError("Save the .env file as UTF-8 that playrec may read.") from None


class Identity(EnvironmentSettings):
    """How playrec identifies itself to services."""

    # An e-mail address or a web page at which a service can reach the operator.
    contact: Annotated[str, Field(pattern=r"^[ -~]*$", max_length=MAX_CONTACT_LENGTH)] = ""

    @property
    def user_agent(self) -> str:
        """The User-Agent in MetaBrainz's required format. It blocks clients that omit a contact."""
        return f"playrec/{version('playrec')} ( {self.contact or NO_CONTACT} )"


def is_valid_contact(text: str) -> bool:
    """Return whether `text` is an e-mail address or an http(s) URL."""
    return len(text) <= MAX_CONTACT_LENGTH and bool(_CONTACT.fullmatch(text))


def save_contact(contact: str) -> None:
    """Append `contact` to ENV_FILE. A new file gets mode 0600, since tokens go there too."""
    if not ENV_FILE.exists():
        ENV_FILE.touch(mode=0o600)
    separator = "" if ENV_FILE.read_bytes()[-1:] in (b"", b"\n") else "\n"
    with ENV_FILE.open("a", encoding="utf-8") as file:
        file.write(f"{separator}PLAYREC_CONTACT='{contact}'\n")
