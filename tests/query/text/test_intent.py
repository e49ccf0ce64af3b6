"""The lists that intents get, without the sentence model."""

import pytest

import playrec_db
from playrec_db import PlayrecError
from playrec_db.query.constraints import ResolvedConstraints
from playrec_db.query.text.phrases import ResolvedInput, resolve_phrases


def list_genres(catalog, answer):
    expected = [track.track_id for track in answer.tracks]
    query = "select distinct unnest(genres) as genre from tracks where list_contains(?, track_id)"
    return set(catalog.sql(query, [expected])["genre"].to_pylist())


def get_mean_feature(catalog, answer, feature):
    expected = [track.track_id for track in answer.tracks]
    query = f"select avg({feature}) as level from audio_features where list_contains(?, track_id)"
    return catalog.sql(query, [expected])["level"][0].as_py()


@pytest.mark.parametrize(
    ("plain", "text", "genre"),
    [
        ("road trip", "road trip, no country", "country"),
        ("party", "party without rap", "hip hop"),
        ("summer", "summer songs but not reggae", "reggae"),
    ],
)
def test_what_is_ruled_out_is_gone(catalog, plain, text, genre):
    assert genre in list_genres(catalog, catalog.recommend(plain, n=40))
    answer = catalog.recommend(text, n=40)
    assert len(answer.tracks) == 40
    assert genre not in list_genres(catalog, answer)


def test_a_song_that_is_ruled_out_is_gone(catalog):
    [first, *_] = catalog.recommend("disco").tracks
    assert first not in catalog.recommend(f"disco but not {first.title} by {first.artist}").tracks


def test_songs_by_an_artist_are_theirs_alone(catalog):
    assert {track.artist for track in catalog.recommend("songs by queen").tracks} == {"Queen"}
    assert len({track.artist for track in catalog.recommend("songs like queen").tracks}) > 4


def test_mood_reorders_seeded_list(catalog):
    plain, softer = (catalog.recommend(text) for text in ("queen", "like queen but softer"))
    assert (
        get_mean_feature(catalog, softer, "energy")
        < get_mean_feature(catalog, plain, "energy") - 0.1
    )


def test_chat_words_change_no_list(catalog):
    padded = catalog.recommend("hey could you play some really good reggae for me please")
    assert padded.tracks == catalog.recommend("reggae").tracks


@pytest.mark.parametrize(
    "text", ["Yes I do", "Any songs like this?", "Those were spot on, thanks!"]
)
def test_chat_words_alone_resolve_to_nothing(catalog, text):
    assert resolve_phrases(catalog.index, [text], ResolvedConstraints()) == ResolvedInput()


def test_incidental_words_are_neither_themes_nor_unmatched(catalog):
    answer = catalog.recommend("Great choices, thanks! My plumber said I would enjoy some reggae.")
    assert (answer.understood, answer.unmatched) == ("“reggae”", ())


def test_decade_that_cannot_filter_is_reported(catalog):
    [note] = catalog.recommend("sad 90s rock").notes
    assert "“90s” was not applied" in note


def test_condition_is_masked_and_merged(catalog):
    resolved = resolve_phrases(catalog.index, ["rock with energy>0.8"], ResolvedConstraints())
    assert (resolved.understood, resolved.unmatched) == (("“rock”",), ())
    assert resolved.constraints.features == (("energy", 0.8, None),)


def test_an_option_overrides_the_words(catalog):
    assert len(catalog.recommend("20 songs like queen", n=3).tracks) == 3


def test_a_length_out_of_bounds_is_refused(catalog):
    with pytest.raises(PlayrecError, match="1 to 1,000"):
        catalog.recommend("5000 songs like queen")


@pytest.mark.parametrize(
    ("words", "understood"),
    [
        ("party -tempo", "mood party -tempo"),
        ("study", "“study”"),
        ("angry", "mood energy loudness -valence"),
        ("rainy day -tempo", "“rainy day” · mood -tempo"),
    ],
)
def test_mood_accepts_free_text(catalog, words, understood):
    assert catalog.mood(words).understood == understood


def test_a_mood_names_no_song(catalog):
    with pytest.raises(PlayrecError, match="not a feature or a mood"):
        catalog.mood("wonderwall")


def test_a_mood_on_top_of_seeds_may_be_a_theme(catalog):
    assert catalog.mood("wedding", like="abba").understood == "ABBA, “wedding”"


def test_years_and_clean_lyrics_filter_where_the_catalog_knows_them(tmp_path):
    rows = [
        f"mix {playlist},Band {song % 20},Song {song},{1970 + song},{song % 2 == 0}"
        for playlist in range(12)
        for song in range(playlist, playlist + 40)
    ]
    table, path = tmp_path / "lists.csv", tmp_path / "own.duckdb"
    table.write_text("\n".join(["playlist,artist,title,year,explicit", *rows]))
    playrec_db.load(path, table)
    playrec_db.train(path, quick=True)
    with playrec_db.open(path) as own:
        answer = own.recommend("5 clean songs from the 90s")
    assert answer.understood.endswith("from 1990 to 1999 · clean")
    assert {track.title for track in answer.tracks} == {f"Song {song}" for song in range(21, 30, 2)}


def test_a_song_of_a_negated_genre_is_gone_wherever_people_file_it(tmp_path):
    rows = [f"party,{owner},Band {song},Song {song},pop" for owner in "ab" for song in range(12)]
    rows += [f"party,{owner},Guest,Verse,gangsta rap" for owner in "abc"]
    rows += [f"rap,d,Crew {song},Bars {song},rap" for song in range(12)]
    table, path = tmp_path / "lists.csv", tmp_path / "own.duckdb"
    table.write_text("\n".join(["playlist,owner,artist,title,genre", *rows]))
    playrec_db.load(path, table)
    playrec_db.train(path, quick=True)
    with playrec_db.open(path) as own:
        assert "Guest" in {track.artist for track in own.recommend("party", n=13).tracks}
        assert {track.artist[:4] for track in own.recommend("party, no rap", n=13).tracks} == {
            "Band"
        }
