"""The shared chart style. It avoids pyplot and rcParams, so rendering is thread-safe."""

from io import BytesIO
from typing import Literal

from matplotlib.axes import Axes
from matplotlib.figure import Figure

ACCENT = "#0f7b6c"
CONTRAST = "#d9730d"
MUTED = "#b4bcc4"
TEXT_COLOR = "#33393f"
GRID = "#e8ebee"

# Inches. Narrow enough for the labels to stay legible on a phone.
WIDTH = 4.6


def create_axes(height: float = 3.0, width: float = WIDTH) -> Axes:
    """Return the styled axes of a new figure of `height` by `width` inches."""
    axes = Figure(figsize=(width, height), layout="constrained").add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(MUTED)
    axes.tick_params(which="both", color=MUTED, labelcolor=TEXT_COLOR, labelsize=9)
    axes.set_axisbelow(True)
    return axes


def add_legend(axes: Axes) -> None:
    """Add a two-column legend above `axes`."""
    axes.legend(
        loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False, fontsize=9, markerscale=2.5
    )


def render_image(axes: Axes, image_format: Literal["png", "svg"] = "svg") -> bytes:
    """Return the figure of `axes`, encoded in `image_format`."""
    buffer = BytesIO()
    figure = axes.get_figure(root=True)
    assert figure is not None
    figure.savefig(buffer, format=image_format, dpi=160)
    return buffer.getvalue()
