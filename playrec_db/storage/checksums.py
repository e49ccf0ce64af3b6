"""Verifies every block of a DuckDB file against its stored checksum.

DuckDB verifies a block only when a query reads it, and no query reads all of an index.
"""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from playrec_db.errors import DamagedFileError

# A file has a main header and two database headers, then its blocks. Each starts with a checksum.
_HEADER_BYTES = 4096
_FIRST_BLOCK_OFFSET = 3 * _HEADER_BYTES
_WORD_BYTES = 8
_CHECKSUM_SEED = 5381
_CHECKSUM_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
# Checksum, checkpoint number, schema pointer, free list pointer, block count and block size.
_DATABASE_HEADER = struct.Struct("<8xQ8xQQQ")
# A metadata pointer holds a segment's index in its top byte, and its block's id in the others.
_SEGMENTS_PER_BLOCK = 64
_BLOCK_ID_BITS = 56
_NULL_POINTER = 2**64 - 1


def verify_blocks(path: Path) -> None:
    """Raise DamagedFileError if a header or a used block of `path` is missing or corrupt.

    Closing the file releases this process's POSIX locks on it, including DuckDB's.
    """
    with path.open("rb") as file:
        headers = [file.read(_HEADER_BYTES) for _ in range(3)]
        if not all(_has_valid_checksum(header, _HEADER_BYTES) for header in headers):
            raise DamagedFileError(path, "its header is corrupt")
        _, free_list, block_count, block_bytes = max(map(_DATABASE_HEADER.unpack_from, headers[1:]))
        corrupt_ids = {
            block_id
            for block_id in range(block_count)
            if not _has_valid_checksum(file.read(block_bytes), block_bytes)
        }
        if corrupt_ids:
            # A free block may never have been written.
            words = _read_metadata(file, free_list, block_bytes, corrupt_ids)
            corrupt_ids -= {
                block_id for _, block_id in zip(range(next(words, 0)), words, strict=False)
            }
    if corrupt_ids:
        raise DamagedFileError(
            path, f"{len(corrupt_ids):,} of its {block_count:,} blocks cannot be read"
        )


def _has_valid_checksum(block: bytes, expected_bytes: int) -> bool:
    if len(block) != expected_bytes:
        return False
    words = np.frombuffer(block, "<u8")
    checksum = int(np.bitwise_xor.reduce(words[1:] * _CHECKSUM_MULTIPLIER)) ^ _CHECKSUM_SEED
    return checksum == int(words[0])


def _read_metadata(
    file: BinaryIO, pointer: int, block_bytes: int, corrupt_ids: set[int]
) -> Iterator[int]:
    """Yield the words of the segment chain at `pointer`, up to the first of `corrupt_ids`."""
    word_count = (block_bytes - _WORD_BYTES) // _SEGMENTS_PER_BLOCK // _WORD_BYTES
    while pointer != _NULL_POINTER:
        segment_index, block_id = divmod(pointer, 1 << _BLOCK_ID_BITS)
        if block_id in corrupt_ids:
            return
        word_offset = 1 + segment_index * word_count
        file.seek(_FIRST_BLOCK_OFFSET + block_id * block_bytes + word_offset * _WORD_BYTES)
        pointer, *words = struct.unpack(f"<{word_count}Q", file.read(word_count * _WORD_BYTES))
        yield from words
