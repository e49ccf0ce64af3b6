"""Parsing is invariant to encoding, CSV dialect and the notation of values."""

import csv
import io
from contextlib import suppress

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from playrec_db.errors import PlayrecError
from playrec_db.export.playlists import escape_formula
from playrec_db.sources.files import values
from playrec_db.sources.files.discovery import find_documents
from playrec_db.sources.files.names import split_artists
from tests.loading.builders import build_playlist, format_export, format_mpd_slice
from tests.sources.files.samples import parse_attachment, parse_file

NAMES = st.sampled_from(["NA", "311", "Null", "1979", "nan", "=LOVE", "+44", "Déjà Vu"]) | st.text(
    "abcXYZ019 ,;\"'|-\\\né愛🔥", min_size=1, max_size=12
).map(str.strip).filter(lambda name: name and not name.startswith("'"))
ROWS = st.lists(st.tuples(NAMES, NAMES, st.floats(0, 1)), min_size=1, max_size=8)


@given(
    rows=ROWS,
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    line_ending=st.sampled_from(["\n", "\r\n"]),
    format_header=st.sampled_from([str, str.upper, str.title, " {} ".format]),
    preamble=st.sampled_from(["", "My playlists, 2024\n\n", "sep=;\n", "\n\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    decimal=st.sampled_from(".,"),
)
def test_table_round_trips_through_every_dialect_and_encoding(
    rows, separator, encoding, line_ending, format_header, preamble, quoting, decimal
):
    # The next test covers the excluded rows: each of their lines may look like a complete row.
    texts = [name + title for name, title, _ in rows]
    assume(not any("\n" in text and text.count(separator) >= 3 for text in texts))
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=line_ending, quoting=quoting)
    writer.writerow(map(format_header, ["playlist_name", "track name", "artist_name", "energy"]))
    for name, title, energy in rows:
        cells = [name, escape_formula(title), "Ana", repr(energy).replace(".", decimal)]
        writer.writerows([cells, ["", "", "", ""], []])
    parsed = parse_file((preamble + text.getvalue()).encode(encoding))
    actual = [
        (parsed_playlist.name, parsed.tracks[number].title, parsed.tracks[number].energy)
        for parsed_playlist in parsed.playlists
        for number in parsed_playlist.entries
    ]
    assert sorted(actual) == sorted(rows)
    assert parsed.rejections == []


@pytest.mark.xfail(strict=True, reason="Recovery from unbalanced quotes splits the cell")
def test_quoted_cell_may_span_lines_that_each_look_like_a_row():
    parsed = parse_file('playlist,title,artist,energy\nMix,One,Ana,0\n",,,\n0",Two,Ana,0\n')
    assert [parsed_playlist.name for parsed_playlist in parsed.playlists] == ["Mix", ",,,\n0"]


@given(st.lists(st.text('ab",\\ ', max_size=12).filter(lambda line: line.strip('", ')), max_size=9))
def test_row_with_arbitrary_quotes_is_parsed_or_rejected(lines):
    parsed = parse_file("artist,title\nAna,One\n" + "\n".join(lines))
    merged_line_count = sum(row.content.count("\n") for row in parsed.rejections) + sum(
        f"{track.artist}{track.title}".count("\n") for track in parsed.tracks
    )
    assert len(parsed.tracks) + len(parsed.rejections) <= len(lines) + 1
    if not merged_line_count and all(line.count('"') % 2 == 0 for line in lines):
        assert len(parsed.tracks) + len(parsed.rejections) == len(lines) + 1


@given(
    valid_text=st.sampled_from(
        [
            format_export([1, 2]),
            format_mpd_slice(build_playlist(1, [1])),
            '{"artist":"A","title":"B"}\n' * 2,
            "A - B\n",
        ]
    ),
    offset=st.integers(0, 400),
    length=st.integers(0, 20),
    noise=st.binary(max_size=6),
)
def test_corrupted_text_file_yields_tracks_or_playrec_error(valid_text, offset, length, noise):
    data = valid_text.encode()
    with suppress(PlayrecError):
        assert parse_attachment(data[:offset] + noise + data[offset + length :], "file")


@pytest.mark.parametrize(
    ("artist", "title", "encoding"),
    [
        ("Beyoncé", "Déjà Vu", "cp1252"),
        ("Кино", "Группа крови на рукаве", "cp1251"),
        ("Paweł", "Żółć gęślą", "cp1250"),
        ("林小雨", "我们的夏天", "gbk"),
        ("さくら", "夜のうた", "cp932"),
        ("Björk", "Jóga", "utf-16-be"),
        ("Björk", "Suë Döbî-Baçvöré", "utf-8"),
        ("Björk", "Vaga 👨‍🔬 ✅", "utf-8"),
    ],
)
def test_encoding_is_detected(artist, title, encoding):
    [track] = parse_file(f"artist,title\n{artist},{title}\n".encode(encoding)).tracks
    assert (track.artist, track.title) == (artist, title)


def test_encoding_is_reported_and_can_be_overridden():
    table = "artist,title\nBeyoncé,Halo\n"
    western = table + "Beyoncé,Déjà Vu\n"
    assert (parse_file(western).encoding, parse_file(western.encode("cp1252")).encoding) == (
        None,
        "cp1252",
    )
    assert parse_file(table.encode("cp1252")).tracks[0].artist == "Beyoncé"
    for data in (table.encode("mac-roman"), table.encode()):
        assert parse_file(data, encoding="mac-roman").tracks[0].artist == "Beyoncé"
    with pytest.raises(PlayrecError, match="is not ascii"):
        parse_file(table.encode("cp1252"), encoding="ascii")
    with pytest.raises(PlayrecError, match="no encoding 'zip'"):
        find_documents([], encoding="zip")


def test_cyrillic_encoding_is_detected_among_ascii_rows():
    table = "artist,title\n" + "The Night Shift,All I Ever Wanted\n" * 35
    table += "Снежная улица,Белая ночь\n" * 15
    assert parse_file(table.encode("cp1251")).tracks[-1].title == "Белая ночь"


def test_names_are_normalized_to_nfc():
    parsed = parse_file("playlist,artist,title\nCafé,Ana,One\nCafe\u0301,Zoe\u0308,Two\n")
    assert [parsed_playlist.name for parsed_playlist in parsed.playlists] == ["Café"]
    assert parsed.tracks[1].artist == "Zoë"


@pytest.mark.parametrize(
    ("last_row", "field", "titles"),
    [("Ana,One,Música", "genres", ["Jóga", "One"]), ("Beyoncé,Halo,Pop", None, ["Jóga"])],
)
def test_invalid_byte_rejects_only_its_value_or_row(last_row, field, titles):
    parsed = parse_file("artist,title,genre\nBjörk,Jóga,Pop\n".encode() + last_row.encode("cp1252"))
    assert [track.title for track in parsed.tracks] == titles
    assert [(row.place, row.field) for row in parsed.rejections] == [("line 3", field)]
    assert "is not utf-8" in parsed.rejections[0].reason


def test_encoding_is_detected_beyond_the_first_chunk():
    text = "artist,title\n" + f"Ana,{'One ' * 200}\n" * 700 + "Beyoncé,Déjà Vu\n"
    assert parse_file(text.encode("cp1252")).tracks[-1].artist == "Beyoncé"


@pytest.mark.parametrize(
    ("parse_value", "cells", "expected"),
    [
        (
            values.parse_time_signature,
            ["3", "3.0", "3/4", "03-Apr", "04-Mar", "2019-03-04 00:00:00"],
            3,
        ),
        (values.parse_time_signature, ["4/4", "04-Apr"], 4),
        (values.parse_time_signature, ["0", "0/4", "NA"], None),
        (values.parse_key, ["10", "10,0", "A#", "Bb", "a♯/b♭", "Bbm", "A# minor", "3A", "6B"], 10),
        (
            values.parse_year,
            ["1999", "1999.0", "1999-11", "02/11/1999", "19991102", "2 Nov 1999", "36466"],
            1999,
        ),
        (values.parse_duration, ["185000", "185.000", "185,000", "185000.0", "3:05"], 185_000),
        (
            values.parse_duration,
            ["0:03:05", "03:05:00", "185s", "185000 ms", "１８５０００"],
            185_000,
        ),
        (
            values.parse_genres,
            ["Rock, hip hop", "['rock', 'hip hop']", "hip hop;rock"],
            ("hip hop", "rock"),
        ),
    ],
)
def test_equivalent_notations_parse_to_the_same_value(parse_value, cells, expected):
    assert [parse_value(cell) for cell in cells] == [expected] * len(cells)


@pytest.mark.parametrize(
    ("cell", "is_list", "id_count", "artists"),
    [
        ("10,000 Maniacs", True, 0, ["10,000 Maniacs"]),
        ("Now, Now", True, 1, ["Now, Now"]),
        ("Now, Now", False, 0, ["Now, Now"]),
        ("Now, Now,Ana", True, 0, ["Now, Now", "Ana"]),
        ("Now\\, Now, Ana", True, 2, ["Now, Now", "Ana"]),
        ("Ana, The Bos", True, 0, ["Ana", "The Bos"]),
        ("Tyler, The Creator, Kali Uchis", True, 0, ["Tyler, The Creator", "Kali Uchis"]),
        ("Earth, Wind & Fire, Ana", True, 0, ["Earth, Wind & Fire", "Ana"]),
        ("Hank Williams, Jr.", True, 0, ["Hank Williams, Jr."]),
    ],
)
def test_artists_are_split_only_at_separating_commas(cell, is_list, id_count, artists):
    assert list(split_artists(cell, is_list, id_count)[0]) == artists
