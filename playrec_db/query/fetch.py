"""Replaces a request's files and links with the tracks that they contain."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from playrec_db.query.parse import merge_playlists
from playrec_db.types import Playlist, Request, SeedInput, TrackRef

if TYPE_CHECKING:
    from playrec_db.sources.services import LinkReader

# Returns, for each URI, whether the catalog has it.
UriChecker = Callable[[Sequence[str]], Sequence[bool]]


def read_files(request: Request) -> Request:
    """Inline the files of `request`, and its Spotify track links, which need no HTTP request."""
    return replace(request, inputs=tuple(map(_read_input_files, request.inputs)))


def needs_services(request: Request, has_uris: UriChecker) -> bool:
    """Return whether `request` has links, or untitled tracks for which `has_uris` is false."""
    return any(
        seed_input.links or _list_unknown_tracks(seed_input.playlist, has_uris)
        for seed_input in request.inputs
    )


async def read_links(
    request: Request, reader: "LinkReader", has_uris: UriChecker, allow_private: bool = False
) -> Request:
    """Inline the links of `request`, and fetch the names of the URIs that the catalog lacks.

    The inputs are read concurrently, so that the timeout of `reader` covers them together.
    """
    import asyncio

    reader.check_link_count([link for seed_input in request.inputs for link in seed_input.links])
    given = merge_playlists([seed_input.playlist for seed_input in request.inputs])
    # With its name, a track whose URI the catalog lacks may still match by song or by artist.
    unknown_tracks = await asyncio.to_thread(_list_unknown_tracks, given, has_uris)

    async def read_input(seed_input: SeedInput) -> list[Playlist]:
        links = seed_input.links
        return [await reader.read_all(links, allow_private)] if links else []

    naming_task = asyncio.create_task(reader.name_tracks(Playlist(tuple(unknown_tracks))))
    link_tasks = [asyncio.create_task(read_input(seed_input)) for seed_input in request.inputs]
    try:
        linked, named = await asyncio.gather(*link_tasks), await naming_task
    finally:
        for task in (naming_task, *link_tasks):
            task.cancel()
        await asyncio.wait((naming_task, *link_tasks))
    named_by_uri = dict(zip((track.uri for track in unknown_tracks), named.tracks, strict=True))

    def inline_links(seed_input: SeedInput, fetched: Sequence[Playlist]) -> SeedInput:
        playlist = seed_input.playlist
        tracks = tuple(named_by_uri.get(track.uri, track) for track in playlist.tracks)
        playlist = Playlist(tracks, playlist.title, (*playlist.notes, *named.notes))
        return SeedInput(seed_input.phrases, _prepend_playlists(playlist, fetched))

    return replace(request, inputs=tuple(map(inline_links, request.inputs, linked)))


def _read_input_files(seed_input: SeedInput) -> SeedInput:
    files: list[Playlist] = []
    if seed_input.paths:
        from playrec_db.sources.files import read_merged_playlist

        files += map(read_merged_playlist, seed_input.paths)
    links = seed_input.links
    # Episode links alone are an error, so the reader must see the track links beside them.
    if not any(link.kind in ("episode", "local") for link in links):
        track_links = [link for link in links if (link.provider, link.kind) == ("Spotify", "track")]
        tracks = tuple(TrackRef(f"spotify:track:{link.id}") for link in track_links)
        files.insert(0, Playlist(tracks))
        inlined = set(track_links)
        links = tuple(link for link in links if link not in inlined)
    return SeedInput(seed_input.phrases, _prepend_playlists(seed_input.playlist, files), links)


def _prepend_playlists(playlist: Playlist, others: Sequence[Playlist]) -> Playlist:
    """Merge `others` ahead of `playlist`, whose title takes precedence."""
    merged = merge_playlists([*others, playlist])
    return replace(merged, title=playlist.title or merged.title)


def _list_unknown_tracks(playlist: Playlist, has_uris: UriChecker) -> list[TrackRef]:
    untitled = {track.uri: track for track in playlist.tracks if track.uri and not track.title}
    pairs = zip(untitled.values(), has_uris([*untitled]), strict=True)
    return [track for track, is_known in pairs if not is_known]
