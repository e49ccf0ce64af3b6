"""Detection of playlist versions, and selection of the current one."""

import json
from datetime import datetime
from random import Random

import pytest

from playrec_db.loading.removal import remove_sources
from playrec_db.storage.derivation.versions import Version, resolve_versions
from tests.loading.builders import (
    build_playlist,
    build_spotify_id,
    build_titles,
    build_uri,
    format_export,
    format_mpd_slice,
)

JANUARY, JUNE = datetime(2026, 1, 1), datetime(2026, 6, 1)


def build_version(number, tracks, name="mix", changed=None, added=None):
    return Version(number, number, tracks, name, "mix", 0, False, changed or added, added)


def get_current_keys(*versions):
    decisions = resolve_versions(versions)
    return sorted(decision.version_key for decision in decisions if decision.is_current)


@pytest.mark.parametrize(
    ("later", "is_same_playlist"),
    [
        ([1, 2, 3, 4, 5, 6, 7], True),
        ([1, 2, 3, 4, *range(10, 22)], True),
        ([1, 2, 3, 4, *range(10, 90)], False),
        ([1, 2, 4], True),
        ([9, 1, 2, 4], True),
        ([4, 3, 2, 1], True),
        ([3, 4, 5, 6, 7, 8], False),
        ([1, 2, 8, 9], False),
        ([4, 9, 2, 1, 8], False),
        ([*range(10, 90), 1, 2, 3, 4], False),
        ([1], False),
    ],
)
def test_only_similar_playlists_are_versions(later, is_same_playlist):
    expected = [2] if is_same_playlist else [1, 2]
    assert get_current_keys(build_version(1, [1, 2, 3, 4]), build_version(2, later)) == expected


@pytest.mark.parametrize(
    ("lengths", "expected"),
    [((40, 3), [1, 2]), ((3, 40), [1, 2]), ((40, 12), [1, 2]), ((12, 400), [2])],
)
def test_prefix_is_version_only_if_long_and_loaded_first(lengths, expected):
    first, second = (list(range(length)) for length in lengths)
    assert get_current_keys(build_version(1, first), build_version(2, second)) == expected


def test_comparisons_grow_linearly_with_playlists_of_one_name(monkeypatch):
    comparisons = []
    get_similarity = Version.get_similarity
    monkeypatch.setattr(
        Version, "get_similarity", lambda *pair: comparisons.append(1) or get_similarity(*pair)
    )
    random = Random(0)
    lists = [random.sample(range(200), 20) for _ in range(1000)]
    edits = [tracks[1:] for tracks in lists[::10]]
    versions = [build_version(number, tracks) for number, tracks in enumerate(lists + edits)]
    assert get_current_keys(*versions) == [
        number for number in range(1100) if number % 10 or number > 999
    ]
    assert len(comparisons) < 10 * len(versions)


def test_numbered_names_are_versions_only_with_plain_name():
    first, second = (
        build_version(2, [1, 2, 3], "mix (1)"),
        build_version(3, [1, 2, 3, 4], "mix (2)"),
    )
    assert get_current_keys(first, second) == [2, 3]
    assert get_current_keys(build_version(1, [1, 2]), first, second) == [3]


@pytest.mark.parametrize(
    ("tracks", "dates", "expected_key"),
    [
        ([1, 2, 3], {}, 2),
        ([1, 2, 3], {"added": JANUARY}, 2),
        ([1, 2, 3, 9], {"added": JANUARY}, 1),
        ([1, 2, 3], {"changed": JANUARY}, 1),
    ],
    ids=["no dates", "lost its newest", "has what was since removed", "changed earlier"],
)
def test_last_loaded_is_current_unless_dated_earlier(tracks, dates, expected_key):
    assert get_current_keys(
        build_version(1, [1, 2, 3, 4], added=JUNE), build_version(2, tracks, **dates)
    ) == [expected_key]


def test_reload_and_removal_restore_versions(library):
    first, second = (
        {"a/mix.csv": format_export([1, 2, 3, 4])},
        {"b/mix (1).csv": format_export([1, 2, 3, 5])},
    )
    assert library.load(first | second).replaced_playlists == 1
    assert library.fetch_playlists() == [(1, "mix", build_titles(1, 2, 3, 5))]
    assert not library.load(first | second).changed
    assert library.load(first).replaced_playlists == 1
    assert library.fetch_playlists() == [(1, "mix", build_titles(1, 2, 3, 4))]
    remove_sources(library.db, ["mix.csv"])
    library.run_checks()
    assert library.fetch_playlists() == [(1, "mix (1)", build_titles(1, 2, 3, 5))]
    assert library.fetch_column("select title from tracks order by all") == build_titles(1, 2, 3, 5)


def test_stale_version_becomes_current_after_removal(library):
    library.load(
        {"new.json": format_mpd_slice(build_playlist(0, [1, 2, 3, 4], modified_at=2 * 86400))}
    )
    summary = library.load(
        {"old.json": format_mpd_slice(build_playlist(0, [1, 2, 3, 9], modified_at=86400))}
    )
    assert "Kept the newer export of 1 playlist." in summary.format_lines()
    assert library.fetch_playlists() == [(1, "List 0", build_titles(1, 2, 3, 4))]
    remove_sources(library.db, ["new.json"])
    assert library.fetch_playlists() == [(1, "List 0", build_titles(1, 2, 3, 9))]


def test_new_mapping_replaces_records(library):
    files = {"mix.csv": f"uri,left,right\n{build_uri(1)},Ana,One\n,Bo,Two"}
    library.load(files, mapping={"title": "left", "artist": "right"})
    summary = library.load(files, mapping={"title": "right", "artist": "left"})
    assert "Replaced the earlier reading of mix.csv." in summary.format_lines()
    assert [songs for _, _, songs in library.fetch_playlists()] == [["One", "Two"]]
    assert library.fetch_column("select name from artists order by all") == ["Ana", "Bo"]
    assert library.fetch_column(f"select track_id from tracks where uri = '{build_uri(1)}'") == [1]
    assert library.fetch_column("select count(*) from sources") == [1]


def test_different_playlists_with_same_name_stay_separate(library):
    def format_account_export(*lists):
        tracks = (
            [{"track": {"trackUri": build_uri(number)}} for number in entries] for entries in lists
        )
        return json.dumps(
            {"playlists": [{"name": "chill", "items": entries} for entries in tracks]}
        )

    library.load(
        {
            "a.json": format_account_export([1, 2, 3], [1, 2, 4]),
            "chill.csv": format_export([1, 8, 9]),
        }
    )
    library.load({"b.json": format_account_export([1, 2, 4, 5, 6], [1, 2, 3, 7])})
    assert library.fetch_rows("select playlist_id, num_tracks from playlists order by all") == [
        (1, 4),
        (2, 5),
        (3, 3),
    ]


def test_spotify_playlist_id_identifies_playlist(library):
    header = f"playlist_id,playlist_name,description,artist,title\n{build_spotify_id(1)},"
    library.load({"a.csv": f"{header}Old,Ours,A,1", "b.csv": f"{header}New,,A,2"})
    assert library.fetch_playlists() == [(1, "New", ["2"])]
    assert library.fetch_column("select description from playlists") == ["Ours"]
