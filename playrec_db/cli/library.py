"""`playrec library`: sync a music server's songs, and write mixes to it."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from playrec_db.cli.options import DEFAULT_DB, Db
from playrec_db.cli.output import print_result, print_status

if TYPE_CHECKING:
    from playrec_db.sources.services.music_server import MusicServer, ServerSong
    from playrec_db.sync.playlists import PlaylistSongs

app = typer.Typer(help="Use the library of a Subsonic or Jellyfin server.", no_args_is_help=True)

ServerName = Annotated[
    str | None, typer.Option("--server", help="subsonic or jellyfin, if both are configured.")
]


@app.command("sync")
def sync_library(
    db: Db = DEFAULT_DB,
    server_name: ServerName = None,
    with_playlists: Annotated[
        bool, typer.Option("--playlists", help="Also load the server's playlists, for training.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Allow the removal of more than half of the songs.")
    ] = False,
) -> None:
    """Read the server's songs, tags, play counts and stars into the catalog.

    Example: playrec library sync --playlists
    """
    import playrec_db
    from playrec_db.sources.services.music_server import run_with_server
    from playrec_db.sync.playlists import fetch_playlist_songs, load_playlists
    from playrec_db.sync.songs import store_songs

    async def fetch_library(server: "MusicServer") -> "tuple[list[ServerSong], PlaylistSongs]":
        songs = await server.fetch_songs()
        return songs, await fetch_playlist_songs(db, server, songs) if with_playlists else {}

    playrec_db.open(db).close()  # Reports a missing or untrained catalog before any request.
    songs, playlists = run_with_server(server_name, fetch_library)
    changes = store_songs(db, songs, force)
    print_result(
        f"{len(songs):,} songs: {changes.added:,} added, {changes.changed:,} changed, "
        f"{changes.removed:,} removed."
    )
    if playlists:
        print_status("Loading the playlists. Replacing earlier ones retrains the catalog.")
        summary = load_playlists(db, playlists)
        status = "loaded. Run `playrec train` to use them" if summary.changed else "unchanged"
        status = "loaded and trained" if summary.retrained else status
        print_result(f"{len(playlists):,} playlists: {status}.")
    elif with_playlists:
        print_result("The server lists no playlists, so none was loaded or removed.")
    with playrec_db.open(db) as catalog:
        coverage = catalog.library.coverage
    print_result(
        f"Coverage: {coverage.by_song:,} by song, {coverage.by_artist:,} by artist only, "
        f"{coverage.by_tags:,} by tags only."
    )


@app.command("mixes")
def write_mixes(
    db: Db = DEFAULT_DB,
    server_name: ServerName = None,
    n: Annotated[int, typer.Option("-n", min=1, max=500, help="Songs in each mix.")] = 30,
    daily_count: Annotated[int, typer.Option("--daily", min=1, max=10, help="Daily mixes.")] = 3,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the mixes, and write nothing.")
    ] = False,
) -> None:
    """Write daily mixes and a weekly discovery mix to the server.

    Example: playrec library mixes --dry-run
    """
    import playrec_db
    from playrec_db.sources.services.music_server import run_with_server
    from playrec_db.sync.mixes import build_mixes, select_favourites
    from playrec_db.sync.publishing import publish_mixes

    with playrec_db.open(db) as catalog:
        mixes = build_mixes(catalog.library, datetime.now().astimezone().date(), daily_count, n)
        if not select_favourites(catalog.library):
            print_status("No song is played or starred yet, so the seeds are random songs.")
    if not dry_run:
        run_with_server(server_name, lambda server: publish_mixes(db, server, mixes, print_result))
        return
    for mix in mixes:
        print_result(f"{mix.name} ({mix.period})")
        for song in mix.songs:
            print_result(f"  {song.artist} - {song.title}")
