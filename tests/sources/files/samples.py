"""Helpers that build sample files, parse them without a catalog, and inspect the result."""

import io
import zipfile

import openpyxl
import pyarrow as pa
from pyarrow import parquet

from playrec_db.sources.files.attachment_worker import read_files
from playrec_db.sources.files.detection import read_document
from playrec_db.sources.files.documents import Document
from playrec_db.sources.files.parsed_file import ParsedFile, Track


def _encode_content(content):
    return content.encode() if isinstance(content, str) else content


def parse_file(content, name="mix.csv", mapping=None, **options):
    data, parsed = _encode_content(content), ParsedFile()
    read_document(Document(name, data, len(data), **options), parsed, mapping or {})
    return parsed


def parse_attachment(content, name="mix.csv"):
    """Parse `content` as the attachment worker does, but in process."""
    return read_files([(name, _encode_content(content))])[0]


def build_track(uri=None, title=None, artist=None, **attributes):
    credited = attributes.pop("artists", (artist,) if artist else ())
    attributes = {"artists": credited, "artist_uris": (None,) * len(credited)} | attributes
    return Track(uri, title, artist, **attributes)


def get_names(parsed):
    return [(track.artist, track.title) for track in parsed.tracks]


def get_rejections(parsed):
    return [(row.place, row.field, row.reason) for row in parsed.rejections]


def build_parquet(records):
    table = pa.Table.from_pylist(records)
    buffer = io.BytesIO()
    parquet.write_table(table.set_column(3, "energy", table["energy"].cast("float32")), buffer)
    return buffer.getvalue()


def build_workbook(**sheets):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for name, records in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in [["My music"], [], list(records[0]), *(list(row.values()) for row in records)]:
            sheet.append(row)
    workbook.save(buffer)
    return buffer.getvalue()


def build_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()
