"""The JSON form of every error, and the status of each exception."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from playrec_db.errors import NotUnderstoodError, PlayrecError, StorageError

log = logging.getLogger(__name__)

_STORAGE_RETRY_SECONDS = 30


class ErrorDetail(BaseModel):
    status: int
    message: str = Field(description="The cause, and the next step.")
    field: str | None = Field(description="The field, parameter or header at fault, if any.")
    alternatives: list[str] = Field(description="Texts that would be understood.")


class ErrorBody(BaseModel):
    """An error. It extends the shape of Spotify's errors, so that their clients can read it."""

    error: ErrorDetail


ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": ErrorBody, "description": "The request is invalid, or was refused."},
    "503": {"model": ErrorBody, "description": "The queue is full, or the catalog is unreadable."},
}


class ApiError(Exception):
    """An error that is sent with the HTTP `status`, and names the `field` at fault."""

    def __init__(
        self,
        status: int,
        message: str,
        field: str | None = None,
        headers: Mapping[str, str] | None = None,
        alternatives: tuple[str, ...] = (),
    ) -> None:
        super().__init__(message)
        self.status, self.field, self.headers = status, field, headers
        self.alternatives = alternatives

    def to_response(self) -> JSONResponse:
        detail = ErrorDetail(
            status=self.status,
            message=str(self),
            field=self.field,
            alternatives=[*self.alternatives],
        )
        return JSONResponse(ErrorBody(error=detail).model_dump(), self.status, self.headers)


def convert_error(error: Exception, field: str | None = None) -> ApiError:
    """Return the ApiError for `error`. A PlayrecError is attributed to `field`."""
    match error:
        case ApiError():
            return error
        case RequestValidationError():
            return _convert_validation_error(error.errors())
        case HTTPException():
            message = f"{error.detail}: /docs lists the routes and their methods."
            return ApiError(error.status_code, message, headers=error.headers)
        case StorageError():
            # Its message holds local paths, so only the log gets it.
            log.error("%s", error)
            return build_unreadable_error()
        case NotUnderstoodError():
            return ApiError(422, str(error), field, alternatives=error.alternatives)
        case PlayrecError():
            return ApiError(400, str(error), field)
    return ApiError(500, "The request failed on an internal error: see the server's log.")


def build_unreadable_error() -> ApiError:
    message = "The catalog cannot be read: see the server's log."
    return ApiError(503, message, headers={"Retry-After": str(_STORAGE_RETRY_SECONDS)})


def add_error_handlers(app: FastAPI) -> None:
    """Make `app` answer every exception with an ErrorBody."""

    async def handle_error(_: Request, error: Exception) -> JSONResponse:
        return convert_error(error).to_response()

    for error_type in (ApiError, RequestValidationError, HTTPException, PlayrecError, Exception):
        app.add_exception_handler(error_type, handle_error)


def _convert_validation_error(errors: Sequence[Mapping[str, Any]]) -> ApiError:
    """Describe one field of pydantic's `errors`, each with a `loc` such as ("body", "seeds", 0)."""
    # A misspelt field explains a missing one, so it comes first.
    first = min(errors, key=lambda error: error["type"] != "extra_forbidden")
    field = str(first["loc"][:2][-1])[:60]
    if first["type"] == "missing":
        return ApiError(400, f"{field} is required.", field)
    if first["type"] == "extra_forbidden":
        return ApiError(400, f"There is no field '{field}': /docs lists the fields.", field)
    # A union has an error for each member. The member that the input's type matches is deepest.
    error = max(
        (error for error in errors if error["loc"][:2] == first["loc"][:2]),
        key=lambda error: (len(error["loc"]), not error["type"].endswith("_type")),
    )
    reason = error["msg"].removeprefix("Value error, ").rstrip(".")
    return ApiError(400, f"{field} is invalid: {reason}, got {error['input']!r:.60}.", field)
