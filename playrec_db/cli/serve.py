"""`playrec serve`."""

from typing import Annotated

import typer

from playrec_db.cli.options import DEFAULT_DB, Db


def serve(
    host: Annotated[
        str,
        typer.Option(help="The address to listen on. All but loopback need PLAYREC_HTTP_TOKEN."),
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
    db: Db = DEFAULT_DB,
) -> None:
    """Answer HTTP requests until stopped. The page /docs lists the routes.

    Example: playrec serve --port 8000
    """
    from playrec_db.server.run import run_server

    run_server(db, host, port)
