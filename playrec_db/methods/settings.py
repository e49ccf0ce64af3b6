"""The base class of the settings of training and evaluation."""

from typing import Annotated, Any

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StrictFloat,
    TypeAdapter,
    ValidationError,
    field_validator,
)

from playrec_db.errors import PlayrecError

# A limit on rows, which may be large enough to mean "all".
Count = Annotated[int, Field(ge=1, le=10**12)]

_NUMBER = TypeAdapter(StrictFloat)


class Settings(BaseModel):
    """Immutable numeric settings, each with a lower and an upper bound."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, /, **values: Any) -> None:
        """Validate `values`. Raise PlayrecError for an unknown name or an invalid value."""
        try:
            super().__init__(**values)
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            raise PlayrecError(self._format_error(name, values[name])) from None

    @field_validator("*", mode="before")
    @classmethod
    def _require_number(cls, value: object) -> float:
        """Reject a `value` that is a string or a bool, which pydantic would convert."""
        return _NUMBER.validate_python(value)

    @classmethod
    def _format_error(cls, name: str, value: object) -> str:
        schemas = cls.model_json_schema()["properties"]
        if name not in schemas:
            return f"There is no setting '{name}': choose from {', '.join(schemas)}."
        schema = schemas[name]
        kind = "a whole number" if schema["type"] == "integer" else "a number"
        return (
            f"{name} must be {kind} from {schema['minimum']:,} to {schema['maximum']:,}, "
            f"got {value!r:.40}."
        )
