"""The guarantees of a list, on small catalogs of edge cases."""

import csv
import re

import pytest

import playrec_db
from playrec_db import Listener, Playlist, PlayrecError, TrackRef
from tests.scenes import SCENES, list_songs, uri

SEED = "Seed - Opening"


def build_catalog(directory, playlists):
    """Each playlist is a title and its songs; each song an artist, a title and other columns."""
    rows = [
        {"playlist_id": number, "playlist": name, "uri": uri(artist, title)}
        | {"artist": artist, "title": title}
        | dict(*metadata)
        for number, (name, songs) in enumerate(playlists)
        for artist, title, *metadata in songs
    ]
    with (directory / "songs.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, [*{column: None for row in rows for column in row}])
        writer.writeheader()
        writer.writerows(rows)
    playrec_db.load(directory / "catalog.duckdb", directory / "songs.csv")
    playrec_db.train(directory / "catalog.duckdb", {"als_factors": 8}, quick=True)
    return playrec_db.open(directory / "catalog.duckdb")


SONGS = [
    ("Seed", "Opening"),
    ("Harbour Lights", "Anchor - 1998 Edit"),
    ("The Moths", "Lamplight"),
    ("Vera Stone", "Long Nights (Are Made of This)"),
    ("Ned Field and the Scarecrows", "Harvest"),
    ("Quarry", "Granite"),
    ("Quarry", "Rollin' Pile O' Stones"),
    ("Someone Else", "Granite"),
    ("Composer", 'Theme (From "One Film")'),
    ("Composer", 'Theme (From "Another Film")'),
    ("Marlo", "Alone", {"explicit": "true"}),
    ("Marlo", "Alone - Clean", {"explicit": "false"}),
    ("Marlo & Quarry", "Together"),
    ("Host", "Visit ft. Marlo"),
    ("Host", "Call (with Marlo)"),
    ("Host", "Crowd (feat. Vera Stone & Marlo)"),
    ("Other Host", "Cousin (feat. Marlo Bell)"),
    ("Other Host", "Defeat the Marlo now"),
    ("Pianist", "Wordless", {"instrumentalness": 0.97}),
    ("Loud", "Rude (Explicit)", {"instrumentalness": 0.0}),
    ("Loud", "Mumbled", {"instrumentalness": 0.95}),
    ("MÖTH", "Wings", {"artist_uri": "spotify:artist:" + "a" * 22}),
    ("Moth", "Dust", {"artist_uri": "spotify:artist:" + "b" * 22}),
    ("Renée", "Same Song", {"artist_uri": "spotify:artist:" + "c" * 22}),
    ("Renee", "Same Song", {"artist_uri": "spotify:artist:" + "d" * 22}),
    ("Renee", "Another", {"artist_uri": "spotify:artist:" + "d" * 22}),
]


@pytest.fixture(scope="module")
def edge_cases(tmp_path_factory):
    titles = ["sad songs", "songs", "Songs!", "more songs", "song book"]
    with build_catalog(
        tmp_path_factory.mktemp("edge_cases"), [(item, SONGS) for item in titles]
    ) as created:
        yield created


def list_titles(catalog, seeds=SEED, **options):
    return {track.title for track in catalog.recommend(seeds, n=99, per_artist=9, **options)}


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize(
    ("seed", "seed_title"),
    [
        ("Harbour Lights - Anchor", "Anchor - 1998 Edit"),
        ("The Moths - Lamp Light", "Lamplight"),
        ("The Moths - Lamplight (2012 - Remaster)", "Lamplight"),
        ('The Moths - Lamplight (12" Version)', "Lamplight"),
        ("Moths, The - Lamplight (Official Video)", "Lamplight"),
        ("The Moths - Lamplight (Live at the Docks)", "Lamplight"),
        ("Vera Stone - Long Nights", "Long Nights (Are Made of This)"),
        ("Ned Field - Harvest", "Harvest"),
        ("Quarry - Rolling Pile of Stones", "Rollin' Pile O' Stones"),
    ],
)
def test_list_excludes_seed_song_in_any_spelling(edge_cases, seed, seed_title, as_text):
    listed = list_titles(edge_cases, [SEED, seed if as_text else TrackRef.parse(seed)])
    assert seed_title in list_titles(edge_cases)
    assert seed_title not in listed
    in_sql = edge_cases.sql("select title from recommend(?, n := 99)", [[SEED, seed]])
    assert seed_title not in in_sql["title"].to_pylist()


def test_list_keeps_other_song_with_seed_title(edge_cases):
    assert "Granite" in list_titles(edge_cases, "Quarry - Granite")
    assert 'Theme (From "Another Film")' in list_titles(
        edge_cases, 'Composer - Theme (From "One Film")'
    )


def test_clean_keeps_only_recordings_known_clean(edge_cases):
    answer = edge_cases.recommend(SEED, clean=True)
    assert {track.title for track in answer} == {"Alone - Clean", "Wordless"}
    assert answer.notes[0] == "Only 2 songs in the catalog fit this request."
    assert "known to be clean" in answer.notes[1]


def test_exclude_removes_exactly_the_credited_tracks(edge_cases):
    excluded = list_titles(edge_cases) - list_titles(edge_cases, exclude="marlo")
    assert {title.partition(" ")[0] for title in excluded} == {
        "Alone",
        "Together",
        "Visit",
        "Call",
        "Crowd",
    }
    assert list_titles(
        edge_cases, listener=Listener(blocks=("Marlo", "Unheard Of"))
    ) == list_titles(edge_cases, exclude="marlo")


def test_exclude_separates_namesakes_and_merges_ids(edge_cases):
    assert list_titles(edge_cases) - list_titles(edge_cases, exclude="MÖTH") == {"Wings"}
    assert list_titles(edge_cases) - list_titles(edge_cases, exclude="Renée") == {
        "Same Song",
        "Another",
    }


def test_unknown_excluded_artist_raises(edge_cases):
    with pytest.raises(PlayrecError, match="Zzyzx"):
        edge_cases.recommend(SEED, exclude="Zzyzx")


def test_title_reason_counts_only_named_word(edge_cases):
    reasons = {track.reason for track in edge_cases.recommend(title="songs like mr nobody")}
    assert reasons == {"in 4 playlists with “songs” in the title"}


def test_artist_playlist_count_is_distinct(edge_cases):
    counted = edge_cases.sql("select playlists from artist_details where name = 'Host'")
    assert counted["playlists"].to_pylist() == [5]


def test_artist_playlist_count_is_per_id(tmp_path):
    item, other = (("Twin", f"Song {x}", {"artist_uri": f"spotify:artist:{x * 22}"}) for x in "ab")
    with build_catalog(tmp_path, [("a", [item, other]), ("b", [item]), ("c", [item])]) as catalog:
        counted = catalog.sql("select playlists from artist_details order by all")
    assert counted["playlists"].to_pylist() == [1, 3]


def test_training_excludes_album_playlists(tmp_path):
    album = [("Quiet Band", f"Track {n}", {"album": "Heavy Metal"}) for n in range(10)]
    metal = [(f"Loud {n}", f"Riff {n}", {"album": f"Noise {n}"}) for n in range(3)]
    with build_catalog(tmp_path, [("Heavy Metal", album), ("metal", metal)]) as catalog:
        assert {track.title[:4] for track in catalog.recommend(title="metal", n=3)} == {"Riff"}


def test_genre_outlier_ranks_last(tmp_path):
    dj = [("DJ", f"Drop {n}", {"genre": "edm"}) for n in range(8)]
    outlier, singer = ("DJ", "Hit", {"genre": "latin"}), ("Singer", "Bolero", {"genre": "latin"})
    playlists = [
        *[("club", [*dj, outlier, ("Seed", "Opening")])] * 3,
        ("fiesta", [outlier, singer]),
    ]
    with build_catalog(tmp_path, playlists) as catalog:
        for seeds in ((), SEED):
            assert [t.title for t in catalog.recommend(seeds, genre="Latin")] == ["Bolero", "Hit"]


def test_unnamed_tracks_are_listed_by_uri(tmp_path):
    uris = [uri("x", number) for number in range(6)]
    (tmp_path / "ids.csv").write_text("playlist,uri\n" + "".join(f"mix,{item}\n" for item in uris))
    playrec_db.load(tmp_path / "ids.duckdb", tmp_path / "ids.csv")
    playrec_db.train(tmp_path / "ids.duckdb")
    with playrec_db.open(tmp_path / "ids.duckdb") as catalog:
        assert {track.uri for track in catalog.recommend(uris[0])} == set(uris[1:])


def build_listener(scene, count):
    return Listener(likes=tuple(TrackRef(uri(*song)) for song in list_songs(scene)[4:][:count]))


@pytest.mark.parametrize("count", [1, 20])
@pytest.mark.parametrize("seeds", [Playlist(title="world"), "Beyoncé", "MØ - MØ tune 1"])
def test_likes_never_override_seeds(scenes, seeds, count):
    answer = scenes.recommend(seeds, listener=build_listener("rap", count))
    assert {track.artist for track in answer} <= set(SCENES["world"])


def test_likes_promote_their_artist(demo):
    def get_artist_rank(artist, listener):
        answer = demo.recommend(title="party", n=25, listener=listener)
        return next(rank for rank, track in enumerate(answer) if track.artist == artist)

    last = demo.recommend(title="party", n=25).tracks[-1]
    others = [song for song in demo.search(last.artist) if song.title != last.title]
    fan = Listener(likes=tuple(TrackRef.parse(str(song)) for song in others[-1:]))
    assert get_artist_rank(last.artist, fan) < get_artist_rank(last.artist, Listener())


def test_likeness_is_independent_of_listener(scenes):
    alike = [
        scenes.blend("Queen; Nas", listener=build_listener("rap", n)).likeness for n in (0, 1, 5)
    ]
    assert len(set(alike)) == 1


def test_mood_shuffle_varies_order_and_keeps_fit(demo):
    def get_fits(shuffle):
        answer = demo.mood("party", listener=Listener(shuffle=shuffle))
        return {track.title: int(re.match(r"\d+", track.reason)[0]) for track in answer}

    plain, monday, tuesday = get_fits(None), get_fits("monday"), get_fits("tuesday")
    assert monday == get_fits("monday")
    assert len({frozenset(item) for item in (plain, monday, tuesday)}) == 3
    assert sum(monday.values()) / 10 >= sum(plain.values()) / 10 - 3


def test_sql_mood_accepts_unicode_minus(demo):
    assert demo.sql("from mood('−energy')") == demo.sql("from mood('-energy')")


def test_among_restricts_list(scenes):
    library = [
        TrackRef.parse(name) for name in ("Nas - Nas tune 1", "Me - Demo", "Queen - Queen tune 3")
    ]
    answer = scenes.recommend("Queen - Queen tune 0", among=library)
    indexes = [track.among_index for track in answer]
    assert (indexes[0], sorted(indexes)) == (2, [0, 1, 2])


def test_path_progresses_between_its_ends(demo):
    ends = "Metallica - Enter Sandman", "Britney Spears - Toxic"
    path = demo.path(*ends, n=8)
    assert (str(path.tracks[0]), str(path.tracks[-1])) == ends
    assert len({track.song_key for track in path}) == 8
    likeness = [demo.blend(track, ends[1]).likeness for track in path.tracks[:-1]]
    assert sum(likeness[:3]) < sum(likeness[-3:])


def test_similar_artists_share_a_scene(scenes):
    assert {artist.name for artist in scenes.artists("Drake", 4)} < set(SCENES["rap"]) - {"Drake"}
