"""Charts of a catalog's playlists and audio features."""

from collections.abc import Mapping, Sequence
from math import nan

from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator

from playrec_db.charts.canvas import (
    ACCENT,
    CONTRAST,
    GRID,
    MUTED,
    add_legend,
    create_axes,
    render_image,
)


def plot_lengths(lengths: Sequence[int]) -> bytes:
    """Plot a histogram of playlist `lengths`, up to the 99th percentile to exclude outliers."""
    max_length = sorted(lengths)[len(lengths) * 99 // 100]
    bin_width = max_length // 50 + 1
    axes = create_axes()
    axes.hist(
        lengths, bins=range(0, max_length + bin_width + 1, bin_width), color=ACCENT, rwidth=0.88
    )
    axes.set(xlabel="tracks", ylabel="playlists")
    axes.grid(axis="y", color=GRID)
    return render_image(axes)


def plot_variety(
    track_counts: Sequence[int], distinct_counts: Mapping[str, Sequence[int]]
) -> bytes:
    """Plot each series of `distinct_counts` against `track_counts`, with a point per playlist."""
    axes = create_axes()
    axes.axline((0, 0), slope=1, color=MUTED, linewidth=1)
    for (name, count), color in zip(distinct_counts.items(), (ACCENT, CONTRAST), strict=False):
        axes.scatter(
            track_counts, count, 7, color, alpha=0.4, linewidths=0, label=name, rasterized=True
        )
    axes.set(xlabel="tracks", ylabel="distinct in the playlist")
    add_legend(axes)
    return render_image(axes)


def plot_feature(values: Sequence[float]) -> bytes:
    """Plot a small histogram of `values`, with one bin per value for an integer feature."""
    axes = create_axes(height=1.25, width=2.1)
    if isinstance(values[0], int):
        edges = [value - 0.5 for value in range(int(min(values)), int(max(values)) + 2)]
        axes.hist(values, bins=edges, color=ACCENT, rwidth=0.8)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.set_xlim(edges[0] - 0.4, edges[-1] + 0.4)
    else:
        axes.hist(values, bins=30, color=ACCENT, histtype="stepfilled")
    axes.set_yticks([])
    axes.spines["left"].set_visible(False)
    return render_image(axes)


def plot_correlations(correlations: Mapping[tuple[str, str], float]) -> bytes:
    """Plot `correlations` as a heatmap, labelling the cells with a magnitude of 0.3 or more.

    Each key is a pair of features, in descending alphabetical order.
    """
    names = sorted({name for pair in correlations for name in pair})
    rows, columns = names[1:], names[:-1]
    cells = [[correlations.get((row, column), nan) for column in columns] for row in rows]
    axes = create_axes(height=4.4)
    colormap = LinearSegmentedColormap.from_list("signed", [CONTRAST, "#f4f5f6", ACCENT])
    axes.pcolormesh(cells, cmap=colormap, vmin=-1, vmax=1, edgecolors="white", shading="auto")
    for y, row_cells in enumerate(cells):
        for x, cell in enumerate(row_cells):
            if abs(cell) >= 0.3:
                axes.text(x + 0.5, y + 0.5, f"{cell:.1f}", ha="center", va="center", size=8)
    axes.set_xticks([index + 0.5 for index in range(len(columns))], columns, rotation=90)
    axes.set_yticks([index + 0.5 for index in range(len(rows))], rows)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return render_image(axes)
