"""Resource limits for files and attachments, which docs/loading.md documents."""

from dataclasses import dataclass

MB = 1 << 20

# Playlists compress 4 to 10 times. The ratio is not checked below the floor.
MAX_EXPANSION_RATIO = 100
EXPANSION_FLOOR_BYTES = 32 * MB

MAX_COLUMNS = 500


@dataclass(frozen=True)
class Limits:
    """Maximum sizes and counts of the input."""

    unpacked_bytes: int
    # For JSON, XML, Parquet and workbooks, which are not streamed.
    in_memory_bytes: int
    archive_members: int
    rows: int
    # In a workbook.
    cells: int
    # A longer playlist is sampled when it serves as seeds.
    seeds: int


@dataclass
class Usage:
    """The bytes and rows that the previous files of a request have consumed."""

    unpacked_bytes: int = 0
    rows: int = 0


# For each file.
FILE_LIMITS = Limits(
    unpacked_bytes=16384 * MB,
    in_memory_bytes=1024 * MB,
    archive_members=100_000,
    rows=100_000_000,
    cells=50_000_000,
    seeds=10_000,
)
# For all the attachments of one request together.
ATTACHMENT_LIMITS = Limits(
    unpacked_bytes=128 * MB,
    in_memory_bytes=32 * MB,
    archive_members=500,
    rows=200_000,
    cells=2_000_000,
    seeds=2_000,
)
MAX_ATTACHMENT_BYTES = 8 * MB
ATTACHMENT_MEMORY_BYTES = 512 * MB
ATTACHMENT_CPU_SECONDS = 10
# Wall-clock time, which exceeds CPU time under load.
ATTACHMENT_TIMEOUT_SECONDS = 30
