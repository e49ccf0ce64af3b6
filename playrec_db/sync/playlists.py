"""Loads a server's playlists as one source of the catalog."""

import csv
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from playrec_db.loading import load
from playrec_db.loading.summary import Summary
from playrec_db.sources.services.music_server import MusicServer, ServerPlaylist, ServerSong
from playrec_db.sync.mix_records import MixRecords

SOURCE_NAME = "playrec-library-playlists.csv"
_COLUMNS = ("playlist_id", "playlist_name", "title", "artist", "album")

PlaylistSongs = dict[ServerPlaylist, list[ServerSong]]


async def fetch_playlist_songs(
    db: Path, server: MusicServer, songs: Sequence[ServerSong]
) -> PlaylistSongs:
    """Fetch the playlists of `server` that have any of `songs`, except the mixes of `db`."""
    records, songs_by_id = MixRecords(db, server), {song.item_id: song for song in songs}
    playlists = {}
    for playlist in sorted(await server.fetch_playlists()):
        if not records.is_mix(playlist):
            item_ids = await server.fetch_playlist_item_ids(playlist.playlist_id)
            if entries := [songs_by_id[item_id] for item_id in item_ids if item_id in songs_by_id]:
                playlists[playlist] = entries
    return playlists


def load_playlists(db: Path, playlists: PlaylistSongs) -> Summary:
    """Load `playlists` into the catalog `db`, replacing those of an earlier sync."""
    with TemporaryDirectory() as directory:
        path = Path(directory, SOURCE_NAME)
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, quoting=csv.QUOTE_ALL)
            writer.writerow(_COLUMNS)
            writer.writerows(
                (
                    playlist.playlist_id,
                    playlist.name,
                    song.title,
                    (*song.artists, "")[0],
                    song.album,
                )
                for playlist, songs in playlists.items()
                for song in songs
            )
        return load(db, path, encoding="utf-8", replaces=[SOURCE_NAME])
