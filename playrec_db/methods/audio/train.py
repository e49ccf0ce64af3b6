"""Trains the models that use audio features. Without features, their tables stay empty."""

from collections.abc import Collection
from time import perf_counter

from duckdb import DuckDBPyConnection

from playrec_db.methods.audio.estimates import estimate_features
from playrec_db.methods.audio.settings import AudioSettings
from playrec_db.methods.interactions import Interactions
from playrec_db.query.moods import MOOD_WORDS
from playrec_db.storage.model_tables import append_rows, record_model
from playrec_db.storage.sql import read_directories, read_sql, sort_by_dependency

_AFTER_CLUSTERING = ("cluster_artists", "clustered_playlists", "minmax_vectors")


def train_audio(
    connection: DuckDBPyConnection,
    interactions: Interactions,
    settings: AudioSettings,
    needs: Collection[str],
    include_optional: bool,
) -> None:
    """Build the mood tables and the models in `needs`.

    `include_optional` adds MinMax and the report's tables.
    """
    start_time = perf_counter()
    connection.execute(read_sql("models/audio/scaled_audio"))
    connection.execute(read_sql("models/audio/estimates"))
    estimate_features(connection, interactions, settings.estimated_tracks)
    connection.execute("create index estimates_by_track on serving.estimates (track_no)")
    connection.execute(read_sql("macros/audio/mood_vectors"))
    tables = sort_by_dependency(read_directories("models/audio"))
    for name in [
        name for name in tables if name not in ("scaled_audio", "estimates", *_AFTER_CLUSTERING)
    ]:
        connection.execute(tables[name])
    words = [(word, mood.raised, mood.lowered) for word, mood in MOOD_WORDS.items()]
    append_rows(connection, "mood_words", *zip(*words, strict=True))

    cluster_models = [name for name in ("track_clusters", "playlist_clusters") if name in needs]
    if cluster_models:
        from playrec_db.methods.audio.clusters import ClusterTrainer

        ClusterTrainer(connection, interactions, settings, include_optional).train(cluster_models)
    for name in _AFTER_CLUSTERING:
        connection.execute(tables[name])
    recorded = settings.model_dump(include=set(AudioSettings.model_fields))
    for name in cluster_models + ["minmax"] * include_optional:
        record_model(connection, name, recorded, perf_counter() - start_time)
