"""The chart of a playlist's mean audio features."""

from collections.abc import Mapping
from typing import Literal

from playrec_db.charts.canvas import ACCENT, GRID, MUTED, add_legend, create_axes, render_image


def plot_profile(
    features: Mapping[str, float],
    catalog_features: Mapping[str, float],
    label: str = "This playlist",
    image_format: Literal["png", "svg"] = "png",
) -> bytes:
    """Plot `features`, named `label`, beside `catalog_features`. Both range from 0 to 1."""
    names = list(features)
    rows = range(len(names))
    catalog_means = [catalog_features.get(name, 0) for name in names]
    axes = create_axes(height=0.9 + 0.28 * len(names))
    axes.barh([row - 0.17 for row in rows], list(features.values()), 0.4, color=ACCENT, label=label)
    axes.barh([row + 0.2 for row in rows], catalog_means, 0.28, color=MUTED, label="Catalog")
    axes.set_yticks(rows, [name.replace("_", " ") for name in names])
    axes.set_xlim(0, 1)
    axes.invert_yaxis()
    axes.grid(axis="x", color=GRID)
    add_legend(axes)
    return render_image(axes, image_format)
