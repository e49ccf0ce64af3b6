"""Discovers the files that paths and glob patterns name, also in directories and zips."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from playrec_db.errors import PlayrecError
from playrec_db.sources.files.documents import Document, get_natural_sort_key, is_hidden
from playrec_db.sources.files.limits import FILE_LIMITS
from playrec_db.sources.files.parsed_file import BadFileError

# pathlib raises where os.path returns False: on a symlink loop, a long name or an unknown ~user.
# ruff: noqa: PTH110, PTH111, PTH112, PTH113, PTH118, PTH207

_CATALOG_SUFFIXES = ("", ".wal", ".lock", ".next", ".tmp")


def find_documents(
    paths: Iterable[Path | str], catalog_path: Path | None = None, encoding: str | None = None
) -> list[Document]:
    """Return a document for each file under `paths`, to be decoded as `encoding` if it is given.

    The catalog at `catalog_path` and its auxiliary files are excluded.
    """
    _check_encoding(encoding)
    visited = (
        {os.path.realpath(catalog_path) + suffix for suffix in _CATALOG_SUFFIXES}
        if catalog_path
        else set()
    )
    catalog_files = visited.copy()
    documents = []
    for match in (match for path in paths for match in _expand_pattern(os.fspath(path))):
        is_directory = os.path.isdir(match)
        for file in _walk_directory(match, visited) if is_directory else [match]:
            if os.path.realpath(file) not in catalog_files:
                documents += _build_document(file, is_directory, encoding).expand_archive()
    return documents


def _check_encoding(encoding: str | None) -> None:
    try:
        b"a".decode(encoding or "utf-8", "ignore")
    except (LookupError, ValueError):
        raise PlayrecError(
            f"There is no encoding {encoding!r}: give one such as cp1252, gbk or mac-roman."
        ) from None


def _expand_pattern(path: str) -> list[str]:
    for candidate in (path, os.path.expanduser(path)):
        if os.path.exists(candidate):
            return [candidate]
    # Windows shells leave patterns to the program.
    if "\0" not in path and (matches := glob.glob(os.path.expanduser(path), recursive=True)):
        return sorted(matches, key=get_natural_sort_key)
    raise BadFileError(f"There is no file at {_sanitize_path(path)}: check the name.")


def _walk_directory(directory: str, visited: set[str]) -> Iterator[str]:
    """Yield the files under `directory`, following symlinks but skipping `visited` directories."""
    if (real_path := os.path.realpath(directory)) in visited:
        return
    visited.add(real_path)
    try:
        names = sorted(os.listdir(directory), key=get_natural_sort_key)  # noqa: PTH208
    except OSError as error:
        raise BadFileError(
            f"{_sanitize_path(directory)} cannot be read ({error.strerror}): check its permissions."
        ) from None
    for path in (os.path.join(directory, name) for name in names if not is_hidden(name)):
        if os.path.isdir(path):
            yield from _walk_directory(path, visited)
        elif os.path.isfile(path) or not os.path.exists(path):  # Report broken symlinks too.
            yield path


def _build_document(path: str, is_discovered: bool, encoding: str | None) -> Document:
    file = Path(path)
    document = Document(
        _sanitize_path(str(file)), file, 0, is_discovered=is_discovered, encoding=encoding
    )
    if os.path.isfile(file):
        document.stored_bytes = file.stat().st_size
    elif os.path.exists(file):  # A pipe can be read only once.
        with document.translate_errors(), file.open("rb") as pipe:
            document.origin = pipe.read(FILE_LIMITS.in_memory_bytes + 1)
        document.stored_bytes = len(document.origin)
        document.check_size(document.stored_bytes, FILE_LIMITS.in_memory_bytes)
    return document


def _sanitize_path(path: str) -> str:
    """Replace the surrogates in a non-UTF-8 `path`, which can be neither stored nor printed."""
    return os.fsencode(path).decode(errors="replace")
