"""The report's charts, each an SVG image in a data URL, where no text can become markup."""

import base64
import io
import math
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

# Okabe and Ito's palette, which people with colour blindness can tell apart.
COLORS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#1c2430", "#b8ad1f")
_GREY = "#8b95a3"
_MAP_LABELS = 30
_LABEL_BOX = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5}
_STYLE: Any = {
    "svg.fonttype": "none",  # The browser draws the letters, so every script works.
    "text.parse_math": False,
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _GREY,
    "axes.grid": True,
    "grid.color": "#e9ecf1",
    "xtick.color": "#566173",
    "ytick.color": "#566173",
}


def curves(history: Sequence[dict[str, float]]) -> dict[str, str]:
    """A chart of each loss and quality figure by epoch; TensorBoard has the rest."""
    names = dict.fromkeys(name for epoch in history for name in epoch)
    charts = {}
    for name in names:
        points = [(e["epoch"], e[name]) for e in history if math.isfinite(e.get(name, math.nan))]
        if len(points) > 1 and any(word in name for word in ("loss", "accuracy", "mrr")):
            with _axes(3.2, 2.0, margins=(0.18, 0.2)) as axes:
                axes.plot(*zip(*points, strict=True), "o-", color=COLORS[0], markersize=3)
                axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
                axes.locator_params("y", nbins=4)
                axes.set_xlabel("epoch")
                charts[name] = _url(axes)
    return charts


def calibration(bins: Sequence[dict[str, float]]) -> str:
    """Accuracy against confidence, with intervals. A calibrated model lies on the diagonal."""
    with _axes(4.0, 3.5, margins=(0.17, 0.14)) as axes:
        axes.plot([0, 1], [0, 1], "--", color=_GREY, linewidth=1)
        x, y, low, high = (
            [figures[key] for figures in bins]
            for key in ("confidence", "accuracy", "accuracy_low", "accuracy_high")
        )
        axes.vlines(x, low, high, color=COLORS[4])
        axes.plot(x, y, "o-", color=COLORS[0], markersize=4)
        axes.set(xlim=(0, 1.02), ylim=(0, 1.02))
        axes.set(xlabel="probability given to the first answer", ylabel="share that is right")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
        return _url(axes)


def type_colors(points: Sequence[dict[str, Any]]) -> dict[str, str]:
    """A colour for each type on the map, largest first."""
    sizes = Counter(point["type"] for point in points if point["type"])
    return dict(zip((name for name, _ in sizes.most_common()), COLORS, strict=False))


def answer_map(points: Sequence[dict[str, Any]]) -> str:
    """The t-SNE points by type, with the commonest answers named where there is room."""
    colors = type_colors(points)
    x, y = ([point[key] for point in points] for key in "xy")
    with _axes(6.0, 4.8, margins=(0.02, 0.02)) as axes:
        fills = [colors.get(point["type"], _GREY) for point in points]
        axes.scatter(x, y, c=fills, s=16, alpha=0.75, linewidths=0)
        axes.set_axis_off()
        axes.margins(0.1, 0.05)
        room_x, room_y = (max(x) - min(x)) / 3.5, (max(y) - min(y)) / 16
        named: list[tuple[float, float]] = []
        for point in points:
            place = point["x"], point["y"]
            is_free = all(
                abs(place[0] - a) > room_x or abs(place[1] - b) > room_y for a, b in named
            )
            if is_free and len(named) < _MAP_LABELS:
                named.append(place)
                # XML forbids control characters, and one of them would blank the whole image.
                label = "".join(filter(str.isprintable, point["name"][:22]))
                axes.annotate(
                    label, place, (0, 5), textcoords="offset points", ha="center", bbox=_LABEL_BOX
                )
        return _url(axes)


@contextmanager
def _axes(width: float, height: float, margins: tuple[float, float]) -> Iterator[Axes]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        left, bottom = margins
        yield Figure(figsize=(width, height)).add_axes((left, bottom, 0.95 - left, 0.96 - bottom))


def _url(axes: Any) -> str:
    svg = io.BytesIO()
    axes.figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
