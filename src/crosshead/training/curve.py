"""The learning curve, as JSON and as a picture."""

import json
import math
from collections.abc import Sequence
from html import escape
from pathlib import Path

from crosshead.training.history import History

CURVE_VERSION = 1

_WIDTH, _HEIGHT, _COLUMNS = 300, 190, 3  # of a panel; panels a row
_LEFT, _RIGHT, _TOP, _BOTTOM = 55, 285, 30, 160


def write_curve(history: History, folder: Path) -> None:
    validations = [
        {"step": milestone.step, "seconds": milestone.seconds, **milestone.validation.scores}
        for milestone in history.milestones
    ]
    curve = {
        "format_version": CURVE_VERSION,
        "best_step": history.best.step,
        "train": history.losses,
        "valid": validations,
    }
    (folder / "learning-curve.json").write_text(json.dumps(curve) + "\n", "utf-8")
    series = {"training loss": [(row["step"], row["loss"]) for row in history.losses]}
    for name in history.best.validation.scores:
        series[f"valid {name}"] = [(row["step"], row.get(name, math.nan)) for row in validations]
    (folder / "learning-curve.svg").write_text(_picture(series, history.step), "utf-8")


def _picture(series: dict[str, list[tuple[float, float]]], steps: int) -> str:
    width, height = _COLUMNS * _WIDTH, math.ceil(len(series) / _COLUMNS) * _HEIGHT
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        'font-family="sans-serif" font-size="11">',
        f'<title>Learning curve</title><rect width="{width}" height="{height}" fill="white"/>',
    ]
    for number, (name, points) in enumerate(series.items()):
        row, column = divmod(number, _COLUMNS)
        panel = _panel(name, [point for point in points if math.isfinite(point[1])], steps)
        lines.append(f'<g transform="translate({column * _WIDTH} {row * _HEIGHT})">{panel}</g>')
    return "\n".join([*lines, "</svg>\n"])


def _panel(name: str, points: Sequence[tuple[float, float]], steps: int) -> str:
    values = [value for _, value in points] or [0.0]
    low, high = min(values), max(values)
    across, up = (_RIGHT - _LEFT) / steps, (_BOTTOM - _TOP) / (high - low or 1)
    line = " ".join(f"{_LEFT + x * across:.1f},{_BOTTOM - (y - low) * up:.1f}" for x, y in points)
    return (
        f'<text x="{_LEFT}" y="{_TOP - 12}" font-weight="bold">{escape(name)}</text>'
        f'<path d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}" fill="none" stroke="#888"/>'
        f'<text x="{_LEFT - 5}" y="{_TOP + 4}" text-anchor="end">{high:.4g}</text>'
        f'<text x="{_LEFT - 5}" y="{_BOTTOM}" text-anchor="end">{low:.4g}</text>'
        f'<text x="{_RIGHT}" y="{_BOTTOM + 15}" text-anchor="end">step {steps}</text>'
        f'<polyline points="{line}" fill="none" stroke="#1f5fa8" stroke-width="1.5"/>'
    )
