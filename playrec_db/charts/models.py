"""Charts of model quality."""

from collections.abc import Mapping, Sequence

from matplotlib.ticker import MaxNLocator, PercentFormatter

from playrec_db.charts.canvas import ACCENT, CONTRAST, GRID, TEXT_COLOR, create_axes, render_image


def plot_elbow(
    cluster_counts: Sequence[int], inertias: Sequence[float], selected_count: int
) -> bytes:
    """Plot `inertias` against `cluster_counts`, with a line at `selected_count` unless it is 0."""
    axes = create_axes(height=2.6)
    axes.plot(cluster_counts, inertias, "o-", color=ACCENT, markersize=4)
    if selected_count:
        axes.axvline(selected_count, color=CONTRAST, linestyle=":")
    axes.set(xlabel="clusters (k)", ylabel="mean squared distance")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y", color=GRID)
    return render_image(axes)


def plot_method_scores(
    scores: Mapping[str, tuple[float | None, float | None]], metric: str
) -> bytes:
    """Plot a bar per method. `scores` holds each one's value of `metric` and error margin."""
    methods = list(scores)
    values, margins = ([score[index] or 0 for score in scores.values()] for index in (0, 1))
    axes = create_axes(height=0.8 + 0.3 * len(methods))
    bars = axes.barh(methods, values, 0.65, xerr=margins, color=ACCENT, ecolor=TEXT_COLOR)
    axes.bar_label(bars, fmt="%.3f", padding=4, fontsize=9, color=TEXT_COLOR)
    axes.margins(x=0.15)
    axes.invert_yaxis()
    axes.set(xlabel=metric, xlim=(0, None))
    return render_image(axes)


def plot_shares(shares: Sequence[float], label: str) -> bytes:
    """Plot a histogram of `shares`, from 0 to 1, with their mean marked and the axis `label`."""
    axes = create_axes(height=2.6)
    axes.hist(shares, bins=20, range=(0, 1), color=ACCENT, rwidth=0.9)
    axes.axvline(sum(shares) / len(shares), color=CONTRAST, linestyle=":")
    axes.set(xlabel=label, ylabel="playlists")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.grid(axis="y", color=GRID)
    return render_image(axes)
