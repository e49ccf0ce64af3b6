"""The models of `best` and `als`, and the holdout on which the ranker is trained."""

import shutil
from contextlib import closing
from itertools import islice

import duckdb
import lightgbm
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playrec_db import Playlist, TrackRef, train
from playrec_db.catalog import Catalog
from playrec_db.methods.als import train as als
from playrec_db.methods.als.ivf_index import build_ivf_cells
from playrec_db.methods.als.score import Factors
from playrec_db.methods.best.candidates import Candidates, generate_candidates
from playrec_db.methods.best.holdout import sample_holdout
from playrec_db.methods.best.score import Ranker
from playrec_db.methods.best.train import QueryGroup, fit_trees
from playrec_db.methods.numeric import GroupedSum
from playrec_db.query.match import match_playlists
from playrec_db.storage.writer import NothingToWrite, write_catalog
from playrec_db.training import folds, pipeline
from playrec_db.training.folds import Folds
from playrec_db.training.settings import TrainSettings


def read_trees(catalog):
    with duckdb.connect(catalog, read_only=True) as connection:
        return connection.execute("select trees from ranker").fetchone()[0]


def test_trees_are_stored_as_lightgbm_text(demo_catalog):
    assert lightgbm.Booster(model_str=read_trees(demo_catalog)).num_trees() > 10


def test_small_catalog_uses_the_fixed_blend(featureless):
    assert featureless.sql("select trees from ranker")["trees"][0].as_py() is None
    answer = featureless.recommend(Playlist((TrackRef(title="Song 9", artists=("Band 9",)),)))
    assert len(answer.tracks) == 10
    assert not any(track.reason.startswith("popular") for track in answer.tracks)


@pytest.fixture(scope="module")
def quickly_trained(demo_catalog, tmp_path_factory):
    """The demo after a quick training, in which ALS pretrains on a sample."""
    catalog = shutil.copy(demo_catalog, tmp_path_factory.mktemp("quick") / "copy.duckdb")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(als, "_MIN_PRETRAIN_PLAYLISTS", 1000)
        train(catalog, quick=True)
    return catalog


def test_quick_training_keeps_the_trees(demo_catalog, quickly_trained):
    assert read_trees(quickly_trained) == read_trees(demo_catalog)


def test_pretrained_als_recommends_mostly_the_same_songs(demo, quickly_trained):
    seeds = range(1, 800, 80)
    with Catalog(quickly_trained) as pretrained:
        actual, expected = (
            {
                (seed, str(track))
                for seed in seeds
                for track in catalog.recommend(build_playlist([seed]), method="als")
            }
            for catalog in (pretrained, demo)
        )
    assert 0.6 * len(expected) < len(actual & expected) < len(expected)


def get_first_fold_candidates(catalog, tamper):
    """Return the candidates of the first fold; `tamper` overwrites its playlists first."""
    settings = TrainSettings(als_factors=16, practice_playlists=120)
    with write_catalog(catalog) as connection:
        interactions = pipeline.initialize_index(connection, settings)
        held_out = [
            playlist for playlist in sample_holdout(connection, 120) if playlist.owner_no % 3 == 0
        ]
        if tamper:
            for playlist in held_out:
                start, end = interactions.tracks.indptr[playlist.playlist_no :][:2]
                interactions.tracks.indices[start:end] = np.arange(end - start)
        with closing(
            Folds(connection, interactions, settings).generate_queries(print)
        ) as all_queries:
            queries = list(islice(all_queries, len(held_out)))
        raise NothingToWrite
    assert [query.playlist_no for query in queries] == [
        playlist.playlist_no for playlist in held_out
    ]
    return [query.candidates for query in queries]


def test_ranker_features_do_not_depend_on_held_out_playlists(demo_catalog, tmp_path, monkeypatch):
    """Overwriting those playlists' entries must not change one feature of their queries."""
    monkeypatch.setattr(folds, "_MIN_WARM_START_PLAYLISTS", 0)
    catalog = shutil.copy(demo_catalog, tmp_path / "copy.duckdb")
    before, after = (get_first_fold_candidates(catalog, tamper) for tamper in (False, True))
    assert sum(len(candidates.track_nos) for candidates in before) > 10_000
    for original, tampered in zip(before, after, strict=True):
        assert original.track_nos.tolist() == tampered.track_nos.tolist()
        for name, values in original.features.items():
            np.testing.assert_allclose(values, tampered.features[name], 1e-3, 1e-3, err_msg=name)


def test_playlists_of_one_owner_are_sampled_last_and_held_out_together(demo_catalog, tmp_path):
    with write_catalog(shutil.copy(demo_catalog, tmp_path / "copy.duckdb")) as connection:
        connection.execute("update playlists set owner = playlist_id // 4 where playlist_id > 23")
        pipeline.initialize_index(connection, TrainSettings())
        holdout = sample_holdout(connection, 43)
        raise NothingToWrite
    sizes = [len(playlist.owner_playlist_nos) for playlist in holdout]
    assert (sizes.count(1) >= 23, max(sizes)) == (True, 4)
    owner_nos = {playlist.playlist_no: playlist.owner_no for playlist in holdout}
    for playlist in holdout:
        siblings = playlist.owner_playlist_nos
        assert {owner_nos.get(sibling, playlist.owner_no) for sibling in siblings} == {
            playlist.owner_no
        }


def test_training_succeeds_when_every_owner_is_held_out(demo_catalog, tmp_path):
    catalog = shutil.copy(demo_catalog, tmp_path / "copy.duckdb")
    with duckdb.connect(catalog) as connection:
        connection.execute("update playlists set owner = playlist_id % 22")
    train(catalog, {"als_factors": 16, "als_iterations": 1}, ["best"])
    with Catalog(catalog) as opened:
        [ranking] = opened.rank([build_playlist([1, 2, 3])], 10, "als")
    assert ranking.filled == 0


def test_ranker_sees_the_share_of_unknown_seed_songs(demo):
    known, unknown = (
        Playlist((TrackRef(title=title, artists=("Toto",)),)) for title in ("Africa", "Not Out Yet")
    )
    known_candidates, unknown_candidates = generate_candidates(
        demo.index, match_playlists(demo.index, [known, unknown]), 40
    )
    assert (known_candidates.features["artist_only_seed_share"] == 0).all()
    assert (unknown_candidates.features["artist_only_seed_share"] == 1).all()
    assert len(known_candidates.track_nos) and len(unknown_candidates.track_nos)


@given(st.lists(st.tuples(st.integers(-1, 9), st.integers(0, 99))), st.lists(st.integers(-1, 12)))
def test_grouped_sum_equals_group_by(rows, lookups):
    keys, amounts = np.array(rows, int).reshape(-1, 2).T
    grouped = GroupedSum(keys, amounts)
    totals, minimums = grouped.look_up(
        np.array(lookups, int), grouped.totals, grouped.min(amounts), default=-5
    )
    groups = [[amount for key, amount in rows if key == lookup != -1] for lookup in lookups]
    assert totals.tolist() == [sum(group) if group else -5 for group in groups]
    assert minimums.tolist() == [min(group, default=-5) for group in groups]


def test_trees_learn_order_within_a_query_and_ignore_its_base_rate():
    rng = np.random.default_rng(0)
    groups = []
    for _ in range(300):
        base_rate, relevance = rng.uniform(0.02, 0.6), rng.random(200).astype(np.float32)
        labels = (rng.random(200) < base_rate * relevance).astype(np.float32)
        labels[np.argmax(relevance)] = 1
        features = {"base_rate": np.full(200, base_rate, np.float32), "relevance": relevance}
        groups.append(QueryGroup(features, labels, np.ones(200, np.float32), 1.0))
    trees = fit_trees(groups, 30)
    base_rate_gain, relevance_gain = lightgbm.Booster(model_str=trees).feature_importance("gain")
    assert relevance_gain > 20 * base_rate_gain

    lookups = {"base_rate": np.full(3, 0.3), "relevance": np.array([0.5, 0.9, 0.1])}
    candidates = Candidates(np.arange(3), lookups)
    assert Ranker(trees).rank(candidates, 3).track_nos.tolist() == [1, 0, 2]


def build_playlist(ids):
    return Playlist(tuple(TrackRef(f"playrec:track:{track_id}") for track_id in ids))


@given(st.lists(st.lists(st.integers(1, 800), min_size=1, max_size=30), min_size=2, max_size=8))
def test_als_results_are_independent_of_batching(demo, lists):
    batch = [*demo.rank(map(build_playlist, lists), 50, "als")]
    assert [*demo.rank([build_playlist(lists[-1])], 50, "als")] == batch[-1:]


@given(st.lists(st.integers(1, 800), min_size=1, max_size=300))
def test_folding_in_solves_the_least_squares_problem(demo, ids):
    factors, [query] = Factors.load(demo.index), match_playlists(demo.index, [build_playlist(ids)])
    vectors, confidences = [], []
    for terms, field in (factors.songs, "song_no"), (factors.artists, "artist_no"):
        numbers, counts = np.unique(
            [getattr(seed, field) for seed in query.seeds], return_counts=True
        )
        vectors += [*terms.get_vectors(numbers)]
        confidences += [*np.sqrt(counts) * terms.get_confidences(numbers)]
    vectors, confidences = np.array(vectors, float), np.array(confidences)
    gram = np.linalg.inv(demo.index.array("inverse_gram").astype(float))
    exact = np.linalg.solve(gram + (vectors.T * (confidences - 1)) @ vectors, confidences @ vectors)
    np.testing.assert_allclose(factors.fold_in(query), exact, atol=1e-4)


def test_nearest_ivf_cells_have_high_recall():
    rng = np.random.default_rng(0)
    directions = rng.normal(size=(60, 32))
    vectors = (directions[rng.integers(60, size=20_000)] + rng.normal(size=(20_000, 32)) / 2) * (
        rng.pareto(3, (20_000, 1)) + 1
    )
    cells, centroids = build_ivf_cells(vectors.astype(np.float32))
    for request in directions[:10]:
        searched = [0, *1 + np.argsort(-centroids @ request)[: len(centroids) // 8]]
        assert np.isin(cells[np.argsort(-vectors @ request)[:100]], searched).mean() >= 0.95
