"""Assembles the routers, middleware and error handlers into the ASGI application."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI

from playrec_db.server import instant_mix, reference, routes, spotify
from playrec_db.server.dependencies import Backend
from playrec_db.server.errors import ERROR_RESPONSES, add_error_handlers
from playrec_db.server.limits import AdmissionMiddleware
from playrec_db.server.settings import ServerSettings

ROUTERS = [
    routes.router,
    spotify.router,
    instant_mix.router,
]


def build_app(backend: Backend, settings: ServerSettings) -> FastAPI:
    """Return the application that answers from `backend`, within the limits of `settings`."""
    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(title="playrec", version=version("playrec"), docs_url=None, redoc_url=None)
    app.state.backend = backend
    for router in ROUTERS:
        app.include_router(router, responses=ERROR_RESPONSES)
    app.include_router(reference.router)
    _declare_token(app.openapi(), is_required=bool(settings.http_token))
    app.add_middleware(AdmissionMiddleware, settings)
    add_error_handlers(app)
    return app


def _declare_token(document: dict[str, Any], is_required: bool) -> None:
    """Add the bearer token, which the middleware checks, to the cached OpenAPI `document`."""
    document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    document["security"] = [{"token": []}] if is_required else []
