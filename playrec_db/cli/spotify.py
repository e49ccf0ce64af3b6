"""`playrec spotify login`: the operator's OAuth sign-in."""

import os
import sys
from typing import Annotated

import typer

from playrec_db.cli.output import print_result, print_status

app = typer.Typer(
    help="Connect playrec to Spotify.\n\nExample: playrec spotify login", no_args_is_help=True
)


@app.command()
def login(
    client_id: Annotated[
        str,
        typer.Option(
            help="Your Spotify app's id. By default the one in your settings, or the last used."
        ),
    ] = "",
    port: Annotated[
        int, typer.Option(min=1, max=65535, help="The port in the app's redirect URI.")
    ] = 8888,
    paste: Annotated[
        bool | None,
        typer.Option(
            "--paste/--listen",
            help="Paste the address that a browser ends up at, or wait for it on the port. "
            "By default, paste where this machine has no screen.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Sign in, so that playrec can read links and save lists. A sign-in lasts six months.

    First create an app at https://developer.spotify.com/dashboard with the
    redirect URI http://127.0.0.1:8888/callback. Its owner needs Premium.

    Example: playrec spotify login --client-id 0123456789abcdef0123456789abcdef
    """
    import asyncio
    import threading
    import webbrowser

    from playrec_db.sources.services.providers.spotify.login import Login

    login_flow = Login(client_id, port)

    def print_url() -> None:
        print_status(f"Open this address in a browser, and agree:\n\n{login_flow.url}\n")

    def print_and_open_url() -> None:
        print_url()
        print_status(
            f"Waiting for Spotify at {login_flow.redirect_uri}, which the app must list..."
        )
        if _has_display():
            # Opening some browsers blocks until they are closed.
            threading.Thread(target=webbrowser.open, args=[login_flow.url], daemon=True).start()

    if paste or (paste is None and not _has_display()):
        print_url()
        print_status(
            f"The browser then fails to load {login_flow.redirect_uri}. Paste its whole address:"
        )
        asyncio.run(login_flow.finish_from_address(sys.stdin.readline()))
    else:
        asyncio.run(login_flow.finish_from_redirect(print_and_open_url))
    print_result(
        f"Signed in for six months. The token is in {login_flow.file.path}, for your eyes only."
    )


def _has_display() -> bool:
    if any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"))):
        return True
    return sys.platform in ("darwin", "win32") and "SSH_CONNECTION" not in os.environ
