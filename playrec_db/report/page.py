"""Renders the report's HTML template."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from playrec_db.catalog import Catalog
from playrec_db.query.moods import parse_mood
from playrec_db.report import sections
from playrec_db.storage.session import open_session


def render_page(path: Path, mood_words: Sequence[str]) -> str:
    """Return the HTML report of the catalog at `path`, with a list for `mood_words`."""
    parse_mood(mood_words)  # Raise on an unknown word; the mood section ignores errors.
    with Catalog(path) as catalog, open_session(path) as session:
        cursor = session.connection
        content = {
            "name": path.name,
            "totals": sections.fetch_rows(cursor, "totals")[0],
            "playlists": sections.build_playlists(cursor),
            "features": sections.build_features(cursor),
            "elbows": sections.build_elbows(cursor),
            "clusters": sections.fetch_rows(cursor, "clusters"),
            "forest": sections.fetch_rows(cursor, "forest"),
            "comparisons": sections.build_comparisons(cursor),
            "song_seed": sections.build_song_seed(cursor),
            "mood": sections.build_mood(catalog, mood_words),
        }
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "embedded": lambda svg: f"data:image/svg+xml;base64,{b64encode(svg).decode()}",
        "count": "{:,.0f}".format,
        "percent": "{:.1%}".format,
    }
    return templates.get_template("page.html").render(content)
