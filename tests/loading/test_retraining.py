"""Changes that drop the models of a trained catalog retrain it."""

import json

import pytest

import playrec_db
from playrec_db.errors import PlayrecError
from playrec_db.loading.removal import remove_sources
from tests.loading.builders import build_titles, build_uri, format_export


def get_recommended_titles(catalog):
    return sorted(track.title for track in catalog.recommend("Artist 1 - Song 1").tracks)


def test_removal_retrains_with_previous_settings_and_requires_a_playlist(library):
    library.load({"a.csv": format_export([1, 2, 3]), "b.csv": format_export([1, 4, 5])})
    playrec_db.train(library.db, {"playlists_per_term": 77}, quick=True)
    remove_sources(library.db, ["b.csv"])
    with playrec_db.open(library.db) as catalog:
        assert get_recommended_titles(catalog) == build_titles(2, 3)
    [settings] = library.fetch_column("select settings from models where name = 'playlist_index'")
    assert json.loads(settings)["playlists_per_term"] == 77
    file_state = library.get_file_state()
    with pytest.raises(PlayrecError, match="no playlists to answer from"):
        remove_sources(library.db, ["a.csv"])
    assert library.get_file_state() == file_state


def test_real_playlists_replace_demo_and_retrain(library, demo_catalog):
    library.copy_from(demo_catalog)
    assert not library.load({"features.csv": f"id,energy\n{build_uri(1)},0.5"}).removed_demo
    with playrec_db.open(library.db) as catalog:
        assert catalog.recommend("Toto - Africa").tracks
    summary = library.load({"mix.csv": format_export([1, 2])})
    assert summary.removed_demo and summary.retrained
    assert library.fetch_column("select name from artists order by name") == [
        "Artist 1",
        "Artist 2",
    ]
    with playrec_db.open(library.db) as catalog:
        assert get_recommended_titles(catalog) == build_titles(2)
    file_state = library.get_file_state()
    with pytest.raises(PlayrecError, match="holds real data"):
        library.load({"demo.txt": "A - 1"}, demo=True)
    assert library.get_file_state() == file_state
