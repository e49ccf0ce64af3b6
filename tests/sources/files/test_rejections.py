"""Every row or value that a reader drops is recorded as a rejection."""

from datetime import datetime

from tests.sources.files.samples import get_names, get_rejections, parse_file


def test_invalid_position_date_or_count_rejects_only_the_value():
    parsed = parse_file(
        "playlist,artist,title,position,added at,followers\n"
        "Mix,Ana,One,first,yesterday,many\nMix,Ana,Two,,NA,\nMix,Ana,Three,3,2024-05-06,\n"
    )
    assert len(parsed.playlists[0].entries) == 3
    assert [(row.place, row.field, row.content) for row in parsed.rejections] == [
        ("line 2", "followers", "many"),
        ("line 2", "position", "first"),
        ("line 2", "added_at", "yesterday"),
    ]


def test_invalid_play_length_or_skip_flag_rejects_only_the_value():
    parsed = parse_file(
        "artist,title,played_at,ms_played,skipped\n"
        "Ana,One,2024-05-06 10:00,9000,\nAna,Two,2024-05-06 10:05,long,maybe\n"
    )
    assert parsed.plays["ms_played"].to_pylist() == [9000, None]
    assert get_rejections(parsed) == [
        ("line 3", "ms_played", "not a number"),
        ("line 3", "skipped", "neither true nor false"),
    ]


def test_album_row_with_barcode_as_isrc_is_rejected():
    parsed = parse_file(
        "Track name,Artist name,Playlist name,Type,ISRC\n"
        "One,Ana,Songs,Favorite,SEABC2400001\nDebut,Ana,Albums,Album,602500000001\n"
    )
    assert get_names(parsed) == [("Ana", "One")]
    assert get_rejections(parsed) == [("line 3", None, "is an album or an artist, not a track")]


def test_bracketed_number_and_vinyl_side_are_stripped_from_artist():
    parsed = parse_file("(01) Ana - One.mp3\n[2] Ana - Two.mp3\nB1. Ana - Three.mp3\n", "mix.m3u")
    assert get_names(parsed) == [("Ana", "One"), ("Ana", "Two"), ("Ana", "Three")]


def test_slashed_date_is_parsed_only_if_unambiguous():
    for cell, day in {"16/05/2024": 16, "05/16/2024": 16, "05/06/2024": None}.items():
        parsed = parse_file(f"artist,title,added at\nAna,One,{cell}\n")
        assert parsed.playlists[0].last_added_at == (day and datetime(2024, 5, day))
        assert len(parsed.rejections) == (day is None)
