"""Parsers of playlist files in every format, shared by `playrec load` and by requests' seeds."""

from playrec_db.sources.files.attachments import read_attachments
from playrec_db.sources.files.limits import MAX_ATTACHMENT_BYTES
from playrec_db.sources.files.seeds import read_merged_playlist, read_playlists

__all__ = ["MAX_ATTACHMENT_BYTES", "read_attachments", "read_merged_playlist", "read_playlists"]
