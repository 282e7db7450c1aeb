"""The report's figures, as SVG."""

import io
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from crosshead.evaluation.analysis import PLOTTED_LENGTH, Band
from crosshead.evaluation.results import Results
from crosshead.evaluation.tables import analyses_of

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "crosshead",  # the same results give the same file
    "text.parse_math": False,  # a file's name may hold dollar signs
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
    "figure.figsize": (6.4, 3.8),
}
_MARKERS = "osD^vP"
_LONGEST_NAME = 32


@dataclass(frozen=True, slots=True)
class Plot:
    caption: str
    svg: bytes


def plots(results: Results) -> list[Plot]:
    with matplotlib.rc_context(_STYLE):
        return [Plot(caption, _svg(axes)) for caption, axes in _drawings(results)]


def _drawings(results: Results) -> Iterator[tuple[str, Axes]]:
    if results.titles:
        tenths = {
            system.name: np.histogram(system.items["rougeL"], 10, (0, 100))[0].tolist()
            for system in results.titles.systems
        }
        bands = [f"{low}-{low + 10}" for low in range(0, 100, 10)]
        yield "How ROUGE-L is spread over the items", _bars(bands, tenths, "ROUGE-L", "Items")
    if results.titles and (analyses := analyses_of(results.titles)):
        first = next(iter(analyses.values()))
        bands = [band.band for band in first.by_length]
        means = {name: _means(analysis.by_length) for name, analysis in analyses.items()}
        yield "ROUGE-L by the reference's length", _bars(bands, means, "Word pieces", "ROUGE-L")
        if any(band.count for band in first.by_extractive_score):
            caption = f"ROUGE-L by extractive score, for references of {PLOTTED_LENGTH} pieces"
            yield caption, _curves({n: _means(a.by_extractive_score) for n, a in analyses.items()})
    if results.clustering:
        scores = {name: row.v_measure for name, row in results.clustering.scores.items()}
        yield "Clustering by title; higher is better", _ranking(scores, "V-measure")
    if results.boundaries:
        scores = {name: row.pk for name, row in results.boundaries.scores.items()}
        yield "Boundaries; lower is better", _ranking(scores, "Pk")


def _means(bands: list[Band]) -> list[float]:
    return [band.scores.get("rougeL", math.nan) for band in bands]


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"…{name[1 - _LONGEST_NAME :]}"


def _bars(bands: Sequence[str], series: Mapping[str, Sequence[float]], x: str, y: str) -> Axes:
    axes = Figure().subplots()
    width = 0.8 / len(series)
    places = np.arange(len(bands))
    bars = [
        axes.bar(places - 0.4 + width * (number + 0.5), values, width)
        for number, values in enumerate(series.values())
    ]
    axes.set_xticks(places, bands, fontsize="small")
    axes.set(xlabel=x, ylabel=y, xlim=(-0.5, len(bands) - 0.5))
    axes.legend(bars, list(map(_short, series)))
    return axes


def _curves(series: Mapping[str, Sequence[float]]) -> Axes:
    axes = Figure().subplots()
    middles = np.arange(10) / 10 + 0.05
    lines = []
    for number, values in enumerate(map(np.array, series.values())):
        known = ~np.isnan(values)
        lines += axes.plot(middles[known], values[known], marker=_MARKERS[number % len(_MARKERS)])
    axes.set(xlabel="Extractive score", ylabel="ROUGE-L", xlim=(0, 1), ylim=(0, None))
    axes.legend(lines, list(map(_short, series)))
    return axes


def _ranking(scores: Mapping[str, float], measure: str) -> Axes:
    axes = Figure().subplots()
    bars = axes.barh(
        range(len(scores)), list(scores.values()), tick_label=list(map(_short, scores))
    )
    axes.bar_label(bars, fmt="%.3g", padding=3)
    axes.invert_yaxis()
    axes.set(xlabel=measure)
    return axes


def _svg(axes: Axes) -> bytes:
    file = io.BytesIO()
    cast(Figure, axes.figure).savefig(file, format="svg", metadata={"Date": None})
    return file.getvalue()
