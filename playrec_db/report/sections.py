"""Builds the template context of each report section. A section without data is empty."""

from collections.abc import Sequence
from statistics import mean, median
from typing import Any

from duckdb import DuckDBPyConnection

from playrec_db.catalog import Catalog
from playrec_db.charts.catalog import plot_correlations, plot_feature, plot_lengths, plot_variety
from playrec_db.charts.models import plot_elbow, plot_method_scores, plot_shares
from playrec_db.charts.profile import plot_profile
from playrec_db.errors import PlayrecError
from playrec_db.evaluation.runs import read_run
from playrec_db.storage.sql import read_sql
from playrec_db.types import Playlist, TrackRef

Section = dict[str, Any]

_MOOD_TRACK_COUNT = 20


def fetch_rows(cursor: DuckDBPyConnection, name: str) -> list[dict[str, Any]]:
    """Return the rows of the report query `name`, run on `cursor`."""
    return list(cursor.sql(read_sql(f"queries/report/{name}")).to_arrow_table().to_pylist())


def build_playlists(cursor: DuckDBPyConnection) -> Section:
    """Return the statistics and charts of playlist length and variety, read from `cursor`."""
    lengths = _fetch_columns(cursor, "lengths")["length"]
    variety = _fetch_columns(cursor, "variety")
    counts = {name: variety[name] for name in ("artists", "albums") if any(variety[name])}
    return {
        "median": median(lengths),
        "longest": max(lengths),
        "lengths_chart": plot_lengths(lengths),
        "counted": list(counts),
        "variety_chart": counts and plot_variety(variety["tracks"], counts),
    }


def build_features(cursor: DuckDBPyConnection) -> Section:
    """Return the histograms and correlations of the audio features, read from `cursor`."""
    charts = {
        name.replace("_", " "): plot_feature(non_null)
        for name, values in _fetch_columns(cursor, "features").items()
        if (non_null := [value for value in values if value is not None])
    }
    if not charts:
        return {}
    pairs = fetch_rows(cursor, "correlations")
    correlations = {(pair["feature"], pair["other"]): pair["correlation"] for pair in pairs}
    return {
        "charts": charts,
        "correlation_chart": pairs and plot_correlations(correlations),
    }


def build_elbows(cursor: DuckDBPyConnection) -> Section:
    """Return the elbow chart of each clustering model, read from `cursor`."""
    return {
        curve["model"]: plot_elbow(curve["counts"], curve["inertias"], curve["chosen"])
        for curve in fetch_rows(cursor, "elbow")
    }


def build_comparisons(cursor: DuckDBPyConnection) -> list[Section]:
    """Return the chart and tables of each reported evaluation run, read from `cursor`."""
    return [run_row | _build_comparison(cursor, run_row) for run_row in fetch_rows(cursor, "runs")]


def build_song_seed(cursor: DuckDBPyConnection) -> Section:
    """Return the means and histograms of the song-seed evaluation, read from `cursor`."""
    scores = _fetch_columns(cursor, "song_seed")
    if not scores["accuracy"]:
        return {}
    return {name: mean(values) for name, values in scores.items()} | {
        "playlists": len(scores["accuracy"]),
        "accuracy_chart": plot_shares(scores["accuracy"], "accuracy"),
        "possible_chart": plot_shares(scores["possible_accuracy"], "possible accuracy"),
    }


def build_mood(catalog: Catalog, words: Sequence[str]) -> Section:
    """Return the list that `catalog` gives for the mood `words`, and its profile chart."""
    try:
        tracks = catalog.mood(words, n=_MOOD_TRACK_COUNT).tracks
    except PlayrecError:  # The catalog lacks these features.
        return {}
    seeds = tuple(TrackRef(track.uri, track.title, (track.artist,)) for track in tracks)
    profile = catalog.profile(Playlist(seeds))
    return {
        "words": " ".join(words),
        "tracks": tracks,
        "chart": plot_profile(profile.features, profile.catalog_features, "The list", "svg"),
    }


def _build_comparison(cursor: DuckDBPyConnection, run_row: Section) -> Section:
    run = read_run(cursor, run_row["run_id"], run_row["protocol"])
    overall, headline = run.get_overall(), run.protocol.primary_metric
    scores = {result.method: result.estimates[headline] for result in overall.results}
    return {
        "headline": headline,
        "chart": plot_method_scores(scores, headline),
        "overall": overall.format_table(),
        "by_task": overall != run and run.format_table(),
    }


def _fetch_columns(cursor: DuckDBPyConnection, name: str) -> dict[str, list[Any]]:
    return dict(cursor.sql(read_sql(f"queries/report/{name}")).to_arrow_table().to_pydict())
