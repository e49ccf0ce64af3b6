"""Reports the measurements as Markdown tables, and as a plot of quality against time."""

import os
import platform
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib.metadata import version
from itertools import cycle
from math import isnan, nan
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.data import user_files
from benchmarks.data.dataset import Dataset
from benchmarks.measurements import read_measurements

# Measurements by key. A missing one is NaN, which propagates to derived values.
Measurements = Mapping[str, float]
Row = tuple[str, ...]

# The stage and measurement of each row.
_TIME_ROWS = {
    "`best`, 25 seeds, with constraints and reasons": "requests best 25",
    "Its 95th percentile": "requests best 25 p95",
    "`best`, 250 seeds": "requests best 250",
    "`best`, 25 seeds, two artists excluded": "requests excluding",
    "SQL `recommend`, 25 seeds": "requests sql 25",
    "SQL `recommend`, 250 seeds": "requests sql 250",
    "SQL `recommend_each`, 1,000 playlists": "batch sql seconds",
    "implicit's batch `recommend`, the same playlists": "batch implicit seconds",
    "A song typed as `title by artist`": "requests typed",
    "Mood": "requests mood",
    "Similar": "requests similar",
    "Blend of two playlists": "requests blend",
    "Path between two songs": "requests path",
    "Search": "requests search",
    "Completion": "requests completion",
    "The bot, message to reply": "bot reply",
    "HTTP, request to response": "http response",
    "Its overhead over the call in Python": "http overhead",
    "HTTP, the slowest of 20 clients' requests during a catalog swap": "http slowest",
    "`playrec --help`": "start-up help",
    "`playrec recommend`, start to finish": "start-up recommend",
    f"The same with a library of {user_files.LIBRARY_SONG_COUNT:,} songs": "start-up library",
    "`playrec load` of the slices": "load slices",
    f"`playrec load` of {user_files.EXPORT_COUNT:,} small files": "files exports",
    f"`playrec load` of {user_files.PLAY_COUNT:,} plays": "files history",
    "`playrec train --quick`": "quick models",
    "`playrec train`": "train models",
    "Load and train within 4 GB": "limited all",
    "`playrec challenge`": "challenge batch",
    "`playrec evaluate`": "evaluate run",
    "`playrec report`": "report page",
}
_BATCH_NDCG_ROWS = {
    "SQL `recommend_each`": "batch sql top-ten-ndcg",
    "implicit's batch `recommend`": "batch implicit top-ten-ndcg",
}
_SIZE_ROWS = {
    "The catalog file": "train bytes",
    "Peak memory to load": "load memory",
    "Peak memory to train": "train memory",
    "Peak memory to load and train within 4 GB": "limited memory",
    "Peak memory of the bot": "bot peak",
}
_HEADLINE = {
    "playrec's `best`": "playrec rank best",
    "playrec's `als`": "playrec rank als",
    "playrec's `knn`": "playrec rank knn",
    "implicit's ALS, tuned": "rival rival-tuned tuned",
}
_SCORES = {
    "NDCG": ("ndcg", "{:.3f}"),
    "R-precision": ("r-precision", "{:.3f}"),
    "Clicks": ("clicks", "{:.2f}"),
    "NDCG of the top ten": ("top-ten-ndcg", "{:.3f}"),
    "Hits in the top ten": ("top-ten-hits", "{:.2f}"),
}
_RESULTS_SECTION = re.compile(r"(?<=<!-- results -->\n).*(?=<!-- end of results -->)", re.DOTALL)
# The field of a Point, the axis's units per second, and the axis's label.
_TIME_AXES = [
    ("build_seconds", 1, "seconds from slices to answering"),
    ("request_seconds", 1000, "milliseconds from 25 URIs to ten"),
]


class Point(NamedTuple):
    """The quality and cost of one configuration."""

    ndcg: float
    # From the slices to a trained model, and from 25 seed URIs to ten results.
    build_seconds: float
    request_seconds: float


def read_results(directory: Path) -> dict[str, Measurements]:
    """Return the measurements in `directory` by dataset label, by size with the sample last."""
    datasets = [Dataset(shape.parent) for shape in directory.glob("*/shape.json")]
    datasets.sort(key=lambda dataset: (dataset.is_real, dataset.read("shape")["playlists"]))
    return {
        "The sample" if dataset.is_real else f"{int(dataset.directory.name):,}": defaultdict(
            lambda: nan, values
        )
        for dataset in datasets
        if (values := read_measurements(dataset))
    }


def build_playrec_points(measurements: Measurements) -> dict[str, Point]:
    """Return the point of each playrec configuration in `measurements`."""

    def build_point(stage: str, method: str, train_seconds: float) -> Point:
        ndcg, request_seconds = (
            measurements[f"playrec {stage} {method} {name}"] for name in ("ndcg", "request")
        )
        return Point(ndcg, measurements["playrec load slices"] + train_seconds, request_seconds)

    full_train_seconds = (
        measurements["playrec train features"] + measurements["playrec train models"]
    )
    return {
        "als, light": build_point("light", "als", measurements["playrec light models"]),
        "als, quick": build_point("quick", "als", measurements["playrec quick models"]),
        "best, quick": build_point("quick", "best", measurements["playrec quick models"]),
        **{
            method: build_point("rank", method, full_train_seconds)
            for method in ("als", "knn", "best")
        },
    }


def build_implicit_points(measurements: Measurements) -> dict[str, Point]:
    """Return the point of each implicit configuration in `measurements`."""

    def build_point(stage: str, name: str) -> Point:
        ndcg, train, request_seconds = (
            measurements[f"rival {stage} {name} {metric}"]
            for metric in ("ndcg", "train", "request")
        )
        return Point(ndcg, measurements["rival rival load"] + train, request_seconds)

    return {
        "ALS, light": build_point("rival-others", "light"),
        "ALS, pruned": build_point("rival", "pruned"),
        "ALS, longer": build_point("rival-others", "longer"),
        "ALS, tuned": build_point("rival-tuned", "tuned"),
        "item kNN": build_point("rival-others", "item-knn"),
    }


def format_speed_tables(directory: Path) -> str:
    """Return this machine's description, and the speed tables of the results in `directory`."""
    sizes = read_results(directory)
    libraries = ", ".join(f"{name} {version(name)}" for name in ("duckdb", "implicit"))
    machine = (
        f"{os.cpu_count()} cores ({platform.machine()}), "
        f"{_format_bytes(psutil.virtual_memory().total)}, "
        f"{platform.system()}, Python {platform.python_version()}, {libraries}.\n"
    )
    tables = [
        ("NDCG", _build_configuration_rows(sizes, "ndcg", _format_ndcg)),
        ("Time to build", _build_configuration_rows(sizes, "build_seconds", _format_seconds)),
        ("Time to rank", _build_configuration_rows(sizes, "request_seconds", _format_seconds)),
        ("Time", _build_measurement_rows(sizes, _TIME_ROWS, _format_seconds)),
        ("NDCG of the top ten", _build_measurement_rows(sizes, _BATCH_NDCG_ROWS, _format_ndcg)),
        ("Size", _build_measurement_rows(sizes, _SIZE_ROWS, _format_bytes)),
    ]
    formatted = [_format_table((title, *sizes), rows) for title, rows in tables]
    return "\n".join(filter(None, [machine, *formatted]))


def format_headline_table(directory: Path) -> str:
    """Return the table of ranking quality on the real sample in `directory`."""
    measurements = read_results(directory).get("The sample")
    rows = [
        (
            name,
            *(
                _format_number(measurements[f"{key} {score}"], template)
                for score, template in _SCORES.values()
            ),
        )
        for name, key in _HEADLINE.items()
        if measurements
    ]
    return _format_table(("On real playlists", *_SCORES), rows)


def publish_results(directory: Path, docs_directory: Path) -> None:
    """Write the results in `directory` to speed.md in `docs_directory`, and save its plot."""
    page = docs_directory / "speed.md"
    tables = f"\n{format_speed_tables(directory)}\n"
    page.write_text(_RESULTS_SECTION.sub(lambda _: tables, page.read_text("utf-8")), "utf-8")
    compared = {
        size: measurements
        for size, measurements in read_results(directory).items()
        if not isnan(measurements["rival rival load"] + measurements["playrec load slices"])
    }
    if compared:
        _plot_quality_by_time(compared, docs_directory / "images" / "speed.png")


def _build_configuration_rows(
    sizes: Mapping[str, Measurements], field: str, format_value: Callable[[float], str]
) -> Iterator[Row]:
    """Yield the `field` of each configuration's Point, where its NDCG was measured."""

    def format_cell(point: Point) -> str:
        return "" if isnan(point.ndcg) else format_value(getattr(point, field))

    for system, build_points in {
        "playrec": build_playrec_points,
        "implicit": build_implicit_points,
    }.items():
        columns = [build_points(measurements) for measurements in sizes.values()]
        for name in columns[0] if columns else ():
            yield f"{system}: {name}", *(format_cell(column[name]) for column in columns)


def _build_measurement_rows(
    sizes: Mapping[str, Measurements], rows: Mapping[str, str], format_value: Callable[[float], str]
) -> Iterator[Row]:
    """Yield each of `rows` for playrec, and then for the `--baseline` checkout."""
    for name, key in rows.items():
        for system, label in (("playrec", name), ("baseline", f"{name} (baseline)")):
            yield label, *(format_value(values[f"{system} {key}"]) for values in sizes.values())


def _format_table(header: Row, rows: Iterable[Row]) -> str:
    """Return `header` and `rows` as a Markdown table, omitting rows without a value."""
    lines = [row for row in rows if any(row[1:])]
    lines = [header, ("---",) * len(header), *lines] if lines else []
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _format_number(value: float, template: str) -> str:
    return "" if isnan(value) else template.format(value)


def _format_ndcg(ndcg: float) -> str:
    return _format_number(ndcg, "{:.3f}")


def _format_seconds(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.3g} ms"
    return _format_number(seconds, "{:.3g} s" if seconds < 100 else "{:.0f} s")


def _format_bytes(count: float) -> str:
    return f"{count / 1e6:.0f} MB" if count < 1e9 else _format_number(count / 1e9, "{:.2f} GB")


def _plot_quality_by_time(sizes: Mapping[str, Measurements], path: Path) -> None:
    """Plot NDCG against time for each system and each dataset in `sizes`, and save it to `path`."""
    # Every stage's process imports this module, and matplotlib would add to its peak memory.
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator, NullFormatter

    systems = {
        "playrec": (build_playrec_points, "#0f7b6c"),
        "implicit": (build_implicit_points, "#d9730d"),
    }
    figure = Figure(figsize=(2 + 3.2 * len(sizes), 6), layout="constrained")
    grid = figure.subplots(len(_TIME_AXES), len(sizes), sharey="col", squeeze=False)
    legend = {}
    for row, (field, scale, label) in zip(grid, _TIME_AXES, strict=True):
        for axes, (size, measurements) in zip(row, sizes.items(), strict=True):
            for system, (build_points, colour) in systems.items():
                for (name, point), marker in zip(
                    build_points(measurements).items(), cycle("vosD^*")
                ):
                    if not isnan(time := scale * getattr(point, field) + 0 * point.ndcg):
                        [legend[f"{system}: {name}"]] = axes.plot(
                            time, point.ndcg, marker, color=colour, markersize=8, alpha=0.8
                        )
            axes.set(xscale="log", xlabel=label, ylabel="NDCG", title=f"{size} playlists")
            axes.margins(0.12)
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
            axes.xaxis.set_major_formatter("{x:g}")
            axes.xaxis.set_minor_formatter(NullFormatter())
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(color="#e8ebee")
    figure.legend(legend.values(), legend, loc="outside right center", frameon=False)
    figure.savefig(path, dpi=110)
