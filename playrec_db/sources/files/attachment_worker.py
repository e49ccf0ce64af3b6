"""The subprocess of `read_attachments`: pickled files on stdin, playlists or an error on stdout."""

import os
import pickle
import sys
from collections.abc import Sequence
from contextlib import suppress

from playrec_db.errors import PlayrecError
from playrec_db.sources.files.documents import Document
from playrec_db.sources.files.limits import (
    ATTACHMENT_CPU_SECONDS,
    ATTACHMENT_LIMITS,
    ATTACHMENT_MEMORY_BYTES,
    Usage,
)
from playrec_db.sources.files.seeds import merge_playlists, parse_playlists
from playrec_db.sources.references import Playlist

_OUT_OF_MEMORY_EXIT_CODE = 3
_NICENESS = 5


def read_files(files: Sequence[tuple[str, bytes]]) -> list[Playlist]:
    """Return one merged playlist for each name and content in `files`, under shared limits."""
    usage, playlists = Usage(), []
    for name, data in files:
        documents = Document(name, data, len(data), limits=ATTACHMENT_LIMITS).expand_archive()
        playlists.append(
            merge_playlists(parse_playlists(name, documents, usage), ATTACHMENT_LIMITS.seeds)
        )
    return playlists


def _set_resource_limits() -> None:
    if sys.platform == "win32":
        return
    import resource

    os.nice(_NICENESS)
    for resource_id, limit in (
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_CPU, ATTACHMENT_CPU_SECONDS),
        (resource.RLIMIT_DATA, ATTACHMENT_MEMORY_BYTES),
    ):
        with suppress(ValueError):  # The limit is already lower, or macOS rejects it.
            resource.setrlimit(resource_id, (limit, limit))


def main() -> None:
    """Parse the files on stdin under resource limits, and write the result to stdout."""
    _set_resource_limits()
    try:
        response = pickle.dumps(read_files(pickle.load(sys.stdin.buffer)))
    except PlayrecError as error:
        response = pickle.dumps(error)
    except MemoryError:
        os._exit(_OUT_OF_MEMORY_EXIT_CODE)
    sys.stdout.buffer.write(response)


if __name__ == "__main__":
    main()
