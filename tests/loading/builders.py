"""Builds synthetic tracks and playlists in the formats that `load` reads."""

import json


def build_spotify_id(number):
    return f"a{number:021d}"


def build_uri(number, kind="track"):
    return f"spotify:{kind}:{build_spotify_id(number)}"


def build_titles(*numbers):
    return [f"Song {number}" for number in numbers]


def build_entry(number, full=True):
    reduced = {
        "artist_name": f"Artist {number % 7}",
        "track_uri": build_uri(number),
        "track_name": f"Song {number}",
    }
    details = {
        "artist_uri": build_uri(number % 7, "artist"),
        "album_uri": build_uri(number % 14, "album"),
        "album_name": f"Album {number % 14}",
        "duration_ms": 180_000 + number,
    }
    return reduced | details if full else reduced


def build_playlist(pid, numbers, full=True, **fields):
    tracks = [
        build_entry(number, full) | ({"pos": position} if full else {})
        for position, number in enumerate(numbers)
    ]
    return {"name": f"List {pid}", "pid": pid, "tracks": tracks} | fields


def format_mpd_slice(*playlists):
    return json.dumps({"info": {"version": "v1"}, "playlists": playlists}, indent=1)


def format_export(numbers, added="2024-01-01T00:00:00Z"):
    rows = (
        f"{build_uri(number)},Song {number},Artist {number % 7},{added}\n" for number in numbers
    )
    return "Track URI,Track Name,Artist Name(s),Added At\n" + "".join(rows)
