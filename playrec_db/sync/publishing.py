"""Writes mixes to a server, replacing only playrec's own playlists."""

from collections.abc import Callable, Sequence
from pathlib import Path

from playrec_db.sources.services.music_server import MusicServer
from playrec_db.sync.mix_records import MixRecords
from playrec_db.sync.mixes import Mix


async def publish_mixes(
    db: Path, server: MusicServer, mixes: Sequence[Mix], report: Callable[[str], object]
) -> None:
    """Write `mixes` to `server`, record them beside `db`, and call `report` for each."""
    records = MixRecords(db, server)
    records.save()  # Fails before any playlist exists that could not be recorded.
    ids_by_name = {
        playlist.name: playlist.playlist_id
        for playlist in await server.fetch_playlists()
        if playlist.is_owned and records.is_mix(playlist)
    }
    for mix in mixes:
        previous_id = ids_by_name.get(mix.name)
        if mix.is_fixed and records.periods.get(previous_id or "") == mix.period:
            report(f"Kept {mix.name}, which was written for {mix.period}.")
            continue
        item_ids = [song.item_id for song in mix.songs]
        playlist_id = await server.write_mix(mix.name, item_ids, previous_id)
        records.periods.pop(previous_id or "", None)
        records.periods[playlist_id] = mix.period
        records.save()
        report(f"{'Replaced' if previous_id else 'Created'} {mix.name}: {len(item_ids)} songs.")
