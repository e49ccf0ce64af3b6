"""Tracks that a file spells differently from the catalog."""

import csv
import random

import pytest

from playrec_db import Catalog
from playrec_db.loading import load
from playrec_db.query.match import match_tracks
from playrec_db.sources.references import Playlist, TrackRef
from playrec_db.training.pipeline import train

BAND = ("Paper Lanterns", "Slow Orbit")
SORTED_BAND = ("The Tin Owls", "Attic")
SINGER = ("Mara Quill", "Harbour")
LEADER = ("Otis Fenn & The Ferrymen", "Low Tide")
NUMBERED = ("1,000 Kites", "String")
LONG_TITLE = ("Paper Lanterns", "Nobody Waters the Plastic Fern")
SUBTITLED = ("Dalbit", "Moon Steps (달빛 걸음)")
CYRILLIC_TITLE = ("Tikhiy Bereg", "Холодный чай")
CYRILLIC_ARTIST = ("Северный Ветер", "Маяк")
TRADITIONAL = ("Lin Haiyu", "風鈴與遠方")
JAPANESE = ("Aoi Minato", "月を数える")
WORK = ("Anton Emil Varga", "Winter Suite, Op. 12, Act II: No. 3, Waltz")
WORK_WITH_COMPOSER = ("Anton Emil Varga", "Varga: Winter Suite, Op. 12, Act 2: No. 3, Waltz")
SONGS = [
    *(BAND, SORTED_BAND, SINGER, LEADER, NUMBERED, LONG_TITLE, SUBTITLED, CYRILLIC_TITLE),
    *(CYRILLIC_ARTIST, TRADITIONAL, JAPANESE, WORK, WORK_WITH_COMPOSER),
    ("Aoi Minato", "Blue Tram"),
    ("Quill", "Inkwell"),
    ("Various Artists", "Megamix"),
    ("Paper Lanterns", "Signal (Part 2)"),
    ("Paper Lanterns", "Seasons (Spring)"),
    ("Paper Lanterns", "Seasons (Winter)"),
    ("Mara Quill", "Everything Is Fine Downstairs"),
    ("The Tin Owls", "Everything Is Fine Downstairs"),
]


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    directory = tmp_path_factory.mktemp("spellings")
    generator = random.Random(0)
    with (directory / "playlists.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["playlist_id", "artist", "title"])
        for playlist_id in range(40):
            writer.writerows((playlist_id, *song) for song in generator.sample(SONGS, 12))
    load(directory / "catalog.duckdb", [directory / "playlists.csv"])
    train(directory / "catalog.duckdb", methods="knn")
    with Catalog(directory / "catalog.duckdb") as opened:
        yield opened


def match_names(catalog, artist, title):
    """Return the catalog's artist and title for a track, with None for a part that is unmatched."""
    [seed] = match_tracks(catalog.index, [TrackRef(title=title, artists=(artist,))])
    query = """select (select name from serving.artists where artist_no = ?),
        (select title from serving.tracks where track_no = ?)"""
    return catalog.index.cursor().execute(query, [seed.artist_no, seed.song_no]).fetchone()


def list_songs(catalog, *seeds):
    playlist = Playlist(tuple(TrackRef(title=title, artists=(artist,)) for artist, title in seeds))
    answer = catalog.recommend(playlist, n=len(SONGS), per_artist=len(SONGS), method="knn")
    return {(track.artist, track.title) for track in answer.tracks}


@pytest.mark.parametrize(
    "separator",
    [" • ", "/", " / ", "\\\\", "、", "，", " | ", " · ", " × ", " + ", " y ", " feat.", "\0"],
)
def test_credit_is_split_at_separator(catalog, separator):
    artist, title = BAND
    assert match_names(catalog, f"{artist}{separator}Guest", title) == BAND
    assert match_names(catalog, f"Guest{separator}{artist}", title) == BAND


@pytest.mark.parametrize(
    ("artist", "title", "expected"),
    [
        ("Tin Owls, The", "Attic", SORTED_BAND),
        ("Quill, Mara", "Harbour", SINGER),
        ("Quill Mara", "Harbour", SINGER),
        ("M. Quill", "Harbour", SINGER),
        ("Mara Quill - Topic", "Harbour", SINGER),
        ("MaraQuillVEVO", "Mara Quill - Harbour (Official Video)", SINGER),
        ("Mara Quill", "04 - Harbour", SINGER),
        ("Otis Fenn", "Low Tide", LEADER),
        ("1000 Kites", "String", NUMBERED),
        ("Dalbit (달빛)", "Moon Steps", SUBTITLED),
        ("달빛 Dalbit", "달빛 걸음", SUBTITLED),
        ("Тихий Берег", "Холодный чай", CYRILLIC_TITLE),
        ("Tihij Bereg", "Holodnyj chaj", CYRILLIC_TITLE),
        ("Severny Veter", "Mayak", CYRILLIC_ARTIST),
        ("Lin Haiyu", "风铃与远方", TRADITIONAL),
        ("湊葵", "月を数える", JAPANESE),
        ("Various Artists", LONG_TITLE[1], LONG_TITLE),
    ],
)
def test_other_spelling_matches_song(catalog, artist, title, expected):
    assert match_names(catalog, artist, title) == expected


@pytest.mark.parametrize("artist", ["A.E. Varga", "Varga", "Anton Varga", "Lakeside Orchestra"])
def test_classical_work_matches_by_composer_or_performer(catalog, artist):
    title = "Winter Suite, op.12, Act 2, no.3 (Waltz)"
    assert match_names(catalog, artist, title) in (WORK, WORK_WITH_COMPOSER)


@pytest.mark.parametrize(
    ("artist", "title", "expected_artist"),
    [
        ("Quill, Mara", "Unreleased", "Mara Quill"),
        ("Paper Lanterns • Guest", "Unreleased", "Paper Lanterns"),
        ("Тихий Берег", "Новая", "Tikhiy Bereg"),
        ("Paper Lanterns", "Slow Orbit (Live)", "Paper Lanterns"),
        ("Paper Lanterns", "Signal", "Paper Lanterns"),
        ("Paper Lanterns", "Seasons", "Paper Lanterns"),
        ("Paper Lanterns", "Seasons (Autumn)", "Paper Lanterns"),
        ("Mara Quill", LONG_TITLE[1], "Mara Quill"),
        ("Cover Band", LONG_TITLE[1], None),
        ("Paper Lanterns Tribute", "Slow Orbit", None),
        ("Nora Quill", "Harbour", None),
        ("Mara", "Harbour", None),
        ("湊葵", "Harbour", None),
        ("Various Artists", "Harbour", None),
        ("Various Artists", "Everything Is Fine Downstairs", None),
    ],
)
def test_uncertain_spelling_matches_no_song(catalog, artist, title, expected_artist):
    assert match_names(catalog, artist, title) == (expected_artist, None)


@pytest.mark.parametrize(
    ("seed", "expected_absent"),
    [
        (("Aoi Minato", "Tsuki wo Kazoeru"), {JAPANESE}),
        (("Aoi Minato", "青い電車"), {("Aoi Minato", "Blue Tram")}),
        (("Mara Quill", "Harbor"), {SINGER}),
        (("Dalbit", "Moon Steps"), {SUBTITLED}),
        (WORK, {WORK, WORK_WITH_COMPOSER}),
        (("Mara Quill", "Unreleased"), set()),
    ],
)
def test_list_excludes_seed_in_other_spelling(catalog, seed, expected_absent):
    absent = set(SONGS) - list_songs(catalog, seed)
    assert absent - {WORK, WORK_WITH_COMPOSER} == expected_absent - {WORK, WORK_WITH_COMPOSER}
    assert absent >= expected_absent


def test_seeds_in_both_scripts_exclude_neither_script(catalog):
    seeds = ("Aoi Minato", "Unreleased"), ("Aoi Minato", "新曲")
    assert list_songs(catalog, *seeds) >= {JAPANESE, ("Aoi Minato", "Blue Tram")}


@pytest.mark.parametrize(
    ("seed", "song"),
    [("Тихий Берег - Kholodnyy chay", CYRILLIC_TITLE), ("湊葵 - 月を数える", JAPANESE)],
)
def test_sql_matches_other_spelling(catalog, seed, song):
    query = "from recommend([?], n := 30)"
    assert catalog.sql(query, [seed]) == catalog.sql(query, [" - ".join(song)])
