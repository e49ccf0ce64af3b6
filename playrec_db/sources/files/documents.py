"""Reads a file's bytes or text within size limits, through gzip and zip."""

import codecs
import gzip
import io
import lzma
import re
import struct
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import IO, TextIO, cast
from zipfile import BadZipFile, ZipFile

from playrec_db.sources.files.limits import (
    EXPANSION_FLOOR_BYTES,
    FILE_LIMITS,
    MAX_EXPANSION_RATIO,
    MB,
    Limits,
    Usage,
)
from playrec_db.sources.files.parsed_file import BadFileError, UnsupportedFileError

CHUNK_BYTES = MB // 4
ZIP_MAGIC = b"PK\x03\x04"
# zipfile raises RuntimeError for a password and for an unknown compression.
_CORRUPTION_ERRORS: tuple[type[Exception], ...] = (
    *(OSError, EOFError, RuntimeError, ValueError, OverflowError),
    *(BadZipFile, zlib.error, lzma.LZMAError, struct.error),
)
# A zip with one of these members is a single document, such as a workbook.
_OFFICE_DOCUMENT_MEMBERS = {"xl/workbook.xml", "[Content_Types].xml", "mimetype"}
UTF_8 = "utf-8-sig"
REPLACEMENT_CHARACTER = "\N{REPLACEMENT CHARACTER}"
# What Excel and Notepad write. Unrestricted, chardet reads "é" as Baltic or Mac Cyrillic.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp932", "cp949", "gb18030", "big5hkscs"),
)


@dataclass
class Document:
    """One file, on disk, in memory or in a zip, gzipped or not."""

    name: str
    origin: Path | bytes
    stored_bytes: int
    member: str | None = None
    # Whether it was discovered in a directory or archive, not named by the user.
    is_discovered: bool = False
    limits: Limits = FILE_LIMITS
    # Declared by the user; None to detect it.
    encoding: str | None = None
    # Of the unpacked content; set by reading it to the end.
    unpacked_bytes: int = 0
    fingerprint: str = ""
    row_count: int = 0
    # The encoding in which some bytes are invalid, if any are; set by `scan_text`.
    violated_encoding: str | None = None
    previous_usage: Usage = field(default_factory=Usage)

    @property
    def file_name(self) -> str:
        return re.sub(r"(?i)\.gz$", "", Path(self.name).name)

    @property
    def title(self) -> str:
        """The default playlist name, derived from the file name."""
        return re.sub(r"\.\w{1,7}$", "", self.file_name).replace("_", " ").strip()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the content as a binary stream, decompressing gzip."""
        with self.translate_errors(), ExitStack() as stack:
            if self.member:
                stream = stack.enter_context(_open_archive(self.origin).open(self.member))
            else:
                stream = stack.enter_context(_open_stream(self.origin))
            is_gzip = stream.read(2) == b"\x1f\x8b"
            stream.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if is_gzip else stream

    def read_head(self) -> bytes:
        """Return the first 4,096 bytes of the content."""
        with self.open() as stream:
            return stream.read(4096)

    def read_chunks(self, max_bytes: int) -> Iterator[bytes]:
        """Yield the content, up to `max_bytes`, then set `unpacked_bytes` and `fingerprint`."""
        byte_count = checksum = 0
        with self.open() as stream:
            while chunk := stream.read(CHUNK_BYTES):
                byte_count += len(chunk)
                self.check_size(byte_count, max_bytes)
                checksum = zlib.crc32(chunk, checksum)
                yield chunk
        self.unpacked_bytes, self.fingerprint = byte_count, f"{byte_count}-{checksum:08x}"

    def scan_text(self) -> str | None:
        """Return the encoding of the first chunk that is not ASCII, or None if it is binary.

        Text is read to its end, for its size, fingerprint and validity. A binary file is not.
        """
        chunks = self.read_chunks(self.limits.unpacked_bytes)
        sample = next((chunk for chunk in chunks if not chunk.isascii() or b"\0" in chunk), b"")
        if encoding := _detect_encoding(sample, self.encoding):
            try:
                deque(codecs.iterdecode(chain([sample], chunks), encoding), maxlen=0)
            except UnicodeError:
                self.violated_encoding = encoding.removesuffix("-sig")
                deque(chunks, maxlen=0)
        return encoding

    def read_into(self, buffer: bytearray) -> bytearray:
        """Overwrite `buffer` with the entire content, and return it."""
        size = 0
        for chunk in self.read_chunks(self.limits.in_memory_bytes):
            buffer[size : size + len(chunk)] = chunk
            size += len(chunk)
        del buffer[size:]
        return buffer

    def _check_expansion(self, byte_count: int) -> None:
        if byte_count > max(EXPANSION_FLOOR_BYTES, MAX_EXPANSION_RATIO * self.stored_bytes):
            raise self.build_error(
                f"expands to over {MAX_EXPANSION_RATIO} times its compressed size: "
                "if you trust it, unpack it yourself"
            )

    def check_size(self, byte_count: int, max_bytes: int) -> None:
        """Raise BadFileError if `byte_count` exceeds `max_bytes` or another size limit."""
        self._check_expansion(byte_count)
        if byte_count > max_bytes:
            raise self._build_limit_error(f"{max_bytes // MB:,} MB")
        if self.previous_usage.unpacked_bytes + byte_count > self.limits.unpacked_bytes:
            raise self._build_limit_error(f"{self.limits.unpacked_bytes // MB:,} MB in all")

    def count_rows(self, added_count: int) -> None:
        """Add `added_count` to `row_count`, or raise BadFileError if that exceeds the row limit."""
        self.check_rows(added_count)
        self.row_count += added_count

    def check_rows(self, added_count: int) -> None:
        """Raise BadFileError if `added_count` more rows would exceed the row limit."""
        if self.previous_usage.rows + self.row_count + added_count > self.limits.rows:
            raise self._build_limit_error(f"{self.limits.rows:,} rows in all")

    def _build_limit_error(self, limit: str) -> BadFileError:
        return self.build_error(f"exceeds the limit of {limit}: split the input")

    def build_error(self, problem: str) -> BadFileError:
        """Return a BadFileError whose message is the file's name followed by `problem`."""
        return BadFileError(f"{self.name} {problem}.")

    def build_unsupported_error(self, problem: str) -> UnsupportedFileError:
        """Return an UnsupportedFileError with the file's name followed by `problem`."""
        return UnsupportedFileError(f"{self.name} {problem}.")

    def build_corruption_error(self, cause: BaseException) -> BadFileError:
        """Return the BadFileError for a corrupt file whose parser raised `cause`."""
        return self.build_error(
            f"is damaged or cut off ({str(cause)[:200] or 'it ends early'}): get a fresh copy"
        )

    def expand_archive(self) -> list["Document"]:
        """Return a document for each member of a zip archive, or else only this document."""
        try:
            with _open_stream(self.origin) as stream:
                if stream.read(4) != ZIP_MAGIC:
                    return [self]
            members = _open_archive(self.origin).infolist()
        except _CORRUPTION_ERRORS:
            return [self]  # Reading it raises the error later, where the file can be skipped.
        if any(member.filename in _OFFICE_DOCUMENT_MEMBERS for member in members):
            return [self]
        if len(members) > self.limits.archive_members:
            raise self.build_error(
                f"has over {self.limits.archive_members:,} files: split the archive"
            )
        # zipfile never returns more than a member's declared size.
        unpacked_bytes = sum(member.file_size for member in members)
        self._check_expansion(unpacked_bytes)
        return [
            replace(
                self,
                name=f"{self.name}/{member.filename}",
                member=member.filename,
                stored_bytes=member.compress_size,
                is_discovered=True,
            )
            for member in sorted(members, key=lambda member: get_natural_sort_key(member.filename))
            if member.filename[-1:] not in "/"
            and not any(map(is_hidden, member.filename.split("/")))
        ]

    @contextmanager
    def translate_errors(self, *extra_errors: type[Exception]) -> Iterator[None]:
        """Convert I/O and decompression errors, and `extra_errors`, into BadFileError."""
        try:
            yield
        except MemoryError:
            raise
        except PermissionError:
            raise self.build_error("cannot be read: check its permissions") from None
        except _CORRUPTION_ERRORS + extra_errors as error:
            if isinstance(self.origin, Path) and not self.origin.exists():
                raise self.build_unsupported_error(
                    "is a broken symbolic link: fix or remove it"
                ) from None
            raise self.build_corruption_error(error) from None


def is_hidden(name: str) -> bool:
    """Return whether `name` is a dotfile, macOS metadata or an Office lock file."""
    return name.startswith((".", "__MACOSX", "~$")) and name not in (".", "..")


def get_natural_sort_key(name: str) -> list[str]:
    """Return a sort key for `name`: 2000 precedes 10000, and `mix.csv` precedes `mix (1).csv`."""
    return [
        part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)|\.", name) if part
    ]


def _open_stream(origin: Path | bytes) -> IO[bytes]:
    return io.BytesIO(origin) if isinstance(origin, bytes) else origin.open("rb")


def _open_archive(origin: Path | bytes) -> ZipFile:
    if isinstance(origin, bytes):
        return ZipFile(io.BytesIO(origin))
    status = origin.stat()
    return _open_cached_archive(
        origin.absolute(), (status.st_ino, status.st_mtime_ns, status.st_size)
    )


@lru_cache(maxsize=1)
def _open_cached_archive(path: Path, version: tuple[int, ...]) -> ZipFile:
    """Open `path` once per `version`: reopening it for each member takes quadratic time."""
    return ZipFile(path)


def _detect_encoding(sample: bytes, declared: str | None) -> str | None:
    """Return the encoding of `sample`, or None if it is binary. `declared` replaces detection."""
    # After one invalid byte, chardet rules UTF-8 out, and would garble every other name.
    text, _ = codecs.utf_8_decode(sample, "replace")
    invalid_count = text.count(REPLACEMENT_CHARACTER) - sample.count(REPLACEMENT_CHARACTER.encode())
    valid_count = len(text) - len(text.encode("ascii", "ignore")) - invalid_count
    if "\0" not in text and invalid_count <= (0 if declared else valid_count):
        return UTF_8
    import chardet

    # chardet's models are of prose, whose words end in spaces.
    detected = chardet.detect(
        sample.replace(b",", b" "),
        max_bytes=len(sample),
        include_encodings=_ENCODINGS,
        compat_names=False,
        no_match_encoding=None,
    )["encoding"]
    return detected if "\0" in text else declared or detected


@contextmanager
def open_text(document: Document, encoding: str) -> Iterator[TextIO]:
    """Open `document` as text, with U+FFFD for each byte that is invalid in `encoding`."""
    with document.open() as stream:
        yield io.TextIOWrapper(stream, encoding, "replace")
