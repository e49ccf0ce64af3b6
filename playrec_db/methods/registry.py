"""Every method, by name. A file in sql/macros/methods registers itself."""

import os
from collections.abc import Mapping
from typing import TypeVar

from playrec_db.errors import PlayrecError
from playrec_db.methods.als.score import Als
from playrec_db.methods.base import Method
from playrec_db.methods.best.score import Best
from playrec_db.methods.sql import METHODS_DIRECTORY, SqlMethod

# A method's name, the path of its SQL file, its class or an instance.
MethodLike = str | os.PathLike[str] | Method | type[Method]
Registered = TypeVar("Registered", bound=MethodLike)

DEFAULT_METHOD = Best.name
METHODS: dict[str, Method] = {}


def register(method: Registered) -> Registered:
    """Register `method` under its name, replacing any other. Usable as a class decorator."""
    instance = get_method(load_method(method))
    METHODS[_normalize_name(instance.name)] = instance
    return method


def load_method(method: MethodLike) -> str | Method:
    """Instantiate `method` if it is a class or a SQL file. Never pass untrusted input."""
    if isinstance(method, os.PathLike) or (isinstance(method, str) and method.endswith(".sql")):
        return SqlMethod(method)
    if isinstance(method, type) and issubclass(method, Method) and not method.__abstractmethods__:
        method = method()
    if isinstance(method, str) or (isinstance(method, Method) and hasattr(method, "name")):
        return method
    raise PlayrecError(
        "method must be a name, a .sql file, or a subclass of Method with a `name` and `score`, "
        f"got {method!r:.60}."
    )


def get_method(method: str | Method, settings: Mapping[str, float] | None = None) -> Method:
    """Return `method`, or the method registered under that name, with `settings` applied."""
    if isinstance(method, str):
        if _normalize_name(method) not in METHODS:
            raise PlayrecError(f"There is no method '{method}': choose from {', '.join(METHODS)}.")
        method = METHODS[_normalize_name(method)]
    return method.with_settings(settings) if settings else method


def _normalize_name(name: str) -> str:
    return name.strip().lower().replace("_", "-")


for _method in (Best(), SqlMethod(METHODS_DIRECTORY / "score_knn.sql"), Als()):
    register(_method)
for _path in sorted(METHODS_DIRECTORY.glob("*.sql")):
    register(SqlMethod(_path))
