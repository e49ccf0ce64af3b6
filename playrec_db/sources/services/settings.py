"""Every service's settings in one object, read from the environment or a .env file."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pydantic import ValidationInfo, field_validator

from playrec_db.sources.environment import EnvironmentSettings, validate_base_url
from playrec_db.sources.services.protocol import CommonSettings
from playrec_db.sources.services.registry import discover_services

if TYPE_CHECKING:
    _Fields = CommonSettings
else:
    _Fields = type(
        "_Fields", tuple(service.settings for service in discover_services().values()), {}
    )


class LinkSettings(EnvironmentSettings, _Fields):
    """The union of all services' settings."""

    @field_validator("*")
    @classmethod
    def _validate_field(cls, value: Any, field: ValidationInfo) -> Any:
        name = field.field_name or ""
        if name in ("link_timeout", "link_max_tracks") and not value > 0:
            raise ValueError(f"the value must be greater than 0, got {value}")
        return validate_base_url(value) if value and name.endswith("_url") else value

    def __repr_args__(self) -> Iterable[tuple[str, Any]]:
        """Hide all values from logs and tracebacks, since they include keys and passwords."""
        return ()
