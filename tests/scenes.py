"""The playlists of a small catalog: three scenes that share no song."""

import csv
import hashlib
import random

SCENES = {
    "rock": ["The Beatles", "Queen", "Earth", "Tyler", "AC/DC", "Simon & Garfunkel"],
    "rap": ["Tyler, The Creator", "Drake", "The Weeknd", "A$AP Rocky", "JAY-Z", "Nas"],
    "world": ["Beyoncé", "Sigur Rós", "宇多田ヒカル", "Кино", "MØ", "!!!"],
}
EXTRAS = {
    "rock": [
        ("The Beatles", "Help!"),
        ("The Beatles", "Help! - Remastered 2009"),
        ("The Beatles", "Help! - Live"),
        ("Queen", "Don't Stop Me Now"),
    ],
    "rap": [("Drake", "Take Care (feat. Rihanna)"), ("Nas", "=1+1"), ("Nas", "[red]Hate[/red]")],
    "world": [("宇多田ヒカル", "ガラス"), ("宇多田ヒカル", "カラス"), ("Beyoncé", "Déjà Vu")],
}


def uri(artist, title):
    return "spotify:track:" + hashlib.sha256(f"{artist}|{title}".encode()).hexdigest()[:22]


def list_songs(scene):
    plain = [(artist, f"{artist} tune {i}") for artist in SCENES[scene] for i in range(6)]
    return EXTRAS[scene] + plain


def write_playlists(path, has_metadata=True):
    generator = random.Random(0)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        columns = ["playlist_id", "playlist_name", "track_uri", "artist", "title"]
        writer.writerow(columns + ["explicit", "year", "genre"] * has_metadata)
        for scene, count in {"rock": 60, "rap": 40, "world": 20}.items():
            for number in range(count):
                for artist, title in generator.sample(list_songs(scene), 14):
                    metadata = [title.endswith(("0", "1")), 1970 + len(title), scene]
                    row = [f"{scene}{number}", f"{scene} songs", uri(artist, title), artist, title]
                    writer.writerow(row + metadata * has_metadata)
    return path
