"""Records which playlists on a server are playrec's mixes, in a file beside the catalog."""

import hashlib
from pathlib import Path

import msgspec

from playrec_db.errors import PlayrecError
from playrec_db.sources.services.music_server import MIX_DESCRIPTION, MusicServer, ServerPlaylist
from playrec_db.storage.atomic_write import explain_write_errors


class MixRecords:
    """The period for which each mix was written to `server`, by playlist id."""

    def __init__(self, db: Path, server: MusicServer) -> None:
        account_hash = hashlib.sha256(server.account.encode()).hexdigest()[:12]
        self._path = db.with_name(f"{db.name}.mixes-{account_hash}.json")
        try:
            self.periods = msgspec.json.decode(self._path.read_bytes(), type=dict[str, str])
        except FileNotFoundError:
            self.periods = {}
        except (OSError, msgspec.DecodeError) as error:
            raise PlayrecError(f"{self._path} cannot be read ({error}): delete it.") from None

    def is_mix(self, playlist: ServerPlaylist) -> bool:
        """Return whether playrec created `playlist` as a mix."""
        return playlist.description == MIX_DESCRIPTION or playlist.playlist_id in self.periods

    def save(self) -> None:
        """Write `periods` atomically."""
        draft = self._path.with_suffix(".next")
        with explain_write_errors(self._path, "make its directory writable"):
            draft.write_bytes(msgspec.json.encode(self.periods))
            draft.replace(self._path)
