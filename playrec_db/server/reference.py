"""The page /docs, which renders the OpenAPI document without scripts or external files."""

from pathlib import Path

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

router = APIRouter(include_in_schema=False)


@router.get("/docs")
async def get_reference_page(request: Request) -> HTMLResponse:
    from jinja2 import Template

    source = Path(__file__).with_suffix(".html").read_text("utf-8")
    return HTMLResponse(Template(source, autoescape=True).render(request.app.openapi()))
