"""Describes a set of seeds: its playlist type, top artists and mean audio features."""

from playrec_db.errors import PlayrecError
from playrec_db.query.constraints import ResolvedConstraints
from playrec_db.query.match import match_tracks
from playrec_db.query.resolve import build_not_understood_error, format_names, resolve_input
from playrec_db.query.seeds import Query, serialize_seeds
from playrec_db.storage.index import Index
from playrec_db.types import Listener, Profile, Request


def build_profile(index: Index, request: Request, listener: Listener) -> Profile:
    """Describe the seeds of `request` or, if it has none, the likes of `listener`."""
    [seed_input] = request.inputs
    resolved = resolve_input(index, request.kind, seed_input, ResolvedConstraints())
    query, understood = resolved.query, format_names(resolved.understood)
    if resolved.unmatched and not resolved.understood:
        raise build_not_understood_error(index, resolved)
    if not query.seeds and listener.likes:
        query, understood = Query(tuple(match_tracks(index, listener.likes))), "your likes"
    if not query.given:
        raise PlayrecError("A profile needs songs: name some, or give a playlist's link or file.")
    [(playlist_type, artists, means)] = index.fetch_rows(
        "queries/serve/profile", seeds=serialize_seeds([query])
    )
    return Profile(
        seeds=query.counts,
        playlist_type=playlist_type,
        top_artists=tuple(artists),
        features={feature: seed_mean for feature, seed_mean, _ in means},
        catalog_features={feature: catalog_mean for feature, _, catalog_mean in means},
        understood=understood,
        unmatched=resolved.unmatched,
        notes=seed_input.playlist.notes,
    )
