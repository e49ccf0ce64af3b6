"""Text passed to the Python API reaches neither local files nor private playlists."""

from pathlib import Path

import pytest

import playrec_db
from playrec_db import Listener, PlayrecError
from tests.fakes import Song

SEED = "Miles Davis"
CALLS = {
    "recommend": lambda catalog, value: catalog.recommend(value),
    "nested seeds": lambda catalog, value: catalog.recommend([SEED, [value]]),
    "like": lambda catalog, value: catalog.mood("chill", like=value),
    "similar": lambda catalog, value: catalog.similar(value),
    "blend": lambda catalog, value: catalog.blend(SEED, value),
    "path": lambda catalog, value: catalog.path(value, "Toxic", n=3),
    "profile": lambda catalog, value: catalog.profile(value),
    "among": lambda catalog, value: catalog.recommend("Journey", among=value),
    "likes": lambda catalog, value: catalog.recommend(listener=Listener(likes=value)),
    "recommend_each": lambda catalog, value: list(catalog.recommend_each(value)),
    "rank": lambda catalog, value: [[*item.track_ids] for item in catalog.rank([value], n=3)],
}


def get_outcome(call, catalog, value):
    try:
        return repr(call(catalog, value))
    except PlayrecError as error:
        return str(error)


@pytest.mark.parametrize("file_name", ["notes.csv", "Zzqx - notes.csv"])
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_only_a_path_opens_a_file(catalog, tmp_path, monkeypatch, call, file_name):
    monkeypatch.chdir(tmp_path)
    outcome_without_file = get_outcome(call, catalog, file_name)
    Path(file_name).write_text("artist,title\nToto,Africa\n")
    assert get_outcome(call, catalog, file_name) == outcome_without_file
    assert repr(call(catalog, Path(file_name))) != outcome_without_file


def test_file_name_in_str_raises(catalog, notebook):
    Path("mine.sql").write_text("select 1")
    for call in (
        lambda: catalog.recommend("my-playlist.csv"),
        lambda: catalog.recommend(SEED, among="my-playlist.csv"),
        lambda: catalog.recommend(SEED, listener=Listener(heard="my-playlist.csv")),
        lambda: catalog.recommend(SEED, method="mine.sql"),
        lambda: catalog.rank([[SEED]], method="mine.sql"),
        lambda: catalog.recommend_each("exports"),
    ):
        with pytest.raises(PlayrecError, match=r"pathlib\.Path"):
            call()


def test_file_does_not_shadow_text_of_same_name(catalog, notebook):
    expected = catalog.recommend("Queen"), catalog.mood("party")
    for name in ("Queen", "party"):
        Path(name).write_text("artist,title\nToto,Africa\n")
    assert (catalog.recommend("Queen"), catalog.mood("party")) == expected


@pytest.mark.parametrize(
    "arguments",
    [
        ["recommend"],
        ["similar"],
        ["profile"],
        ["blend", SEED],
        ["path", "Toxic"],
        ["mood", "chill", "--like"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_cli_reads_files_and_private_playlists(
    playrec, demo_catalog, services, tmp_path, arguments
):
    (tmp_path / "mine.csv").write_text("artist,title\nToto,Africa\n")
    services.sign_in()
    link = services.spotify.add_playlist("mine", [Song("Toto", "Africa")], public=False)
    from_file = playrec(*arguments, tmp_path / "mine.csv", db=demo_catalog)
    assert (from_file.code, from_file.out) == (0, playrec(*arguments, link, db=demo_catalog).out)
    assert "There is no file" in playrec(*arguments, tmp_path / "gone.csv", db=demo_catalog).err


@pytest.mark.parametrize("service", ["spotify", "listenbrainz"])
def test_private_playlists_are_opt_in(catalog, services, service):
    services.sign_in()
    services.use_keys()
    link = getattr(services, service).add_playlist("Diary", [Song("Toto", "Africa")], public=False)
    with pytest.raises(PlayrecError) as error:
        catalog.recommend(link)
    assert "Diary" not in str(error.value)
    with playrec_db.open(catalog.file, private_playlists=True) as trusted:
        assert "Diary" in trusted.recommend(link).understood
