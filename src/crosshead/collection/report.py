"""One offline page for a clustering: a map to click through, without any script."""

import math
from collections.abc import Sequence
from html import escape
from importlib import resources
from string import Template

import numpy as np

from crosshead.collection.clustering import Cluster
from crosshead.collection.layout import Bubble, lay_out
from crosshead.collection.passages import Passage, shorten

MEMBERS_SHOWN = 100
TEXT_SHOWN = 600  # characters

_GOLDEN_ANGLE = 137.508  # degrees of hue, so that groups of similar rank differ most


def render_report(
    clusters: Sequence[Cluster], passages: Sequence[Passage], vectors: np.ndarray
) -> str:
    shown = [cluster.ranked[:MEMBERS_SHOWN] for cluster in clusters]
    bubbles = lay_out([vectors[list(rows)] for rows in shown], [c.size for c in clusters])
    numbers = range(len(clusters))
    template = resources.files(__package__).joinpath("report.html").read_text("utf-8")
    return Template(template).substitute(
        summary=f"{_counted(len(passages), 'text')} in {_counted(len(clusters), 'group')}",
        view=_view_box(bubbles),
        chosen="\n".join(
            f"body:has(#g{n}:target, #g{n} :target) #b{n} {{ --on: 1 }}" for n in numbers
        ),
        bubbles="\n".join(_bubble(n, clusters[n], bubbles[n], passages) for n in numbers),
        index="\n".join(_index_entry(n, clusters[n]) for n in numbers),
        groups="\n".join(_group(n, clusters, passages) for n in numbers),
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _hue(number: int) -> str:
    return f'style="--hue:{(250 + number * _GOLDEN_ANGLE) % 360:.0f}"'


def _view_box(bubbles: Sequence[Bubble]) -> str:
    if not bubbles:
        return "0 0 1 1"
    low = np.min([b.centre - b.radius for b in bubbles], 0) - 10
    high = np.max([b.centre + b.radius for b in bubbles], 0) + 10
    return " ".join(f"{value:.0f}" for value in (*low, *(high - low)))


def _bubble(number: int, cluster: Cluster, bubble: Bubble, passages: Sequence[Passage]) -> str:
    (x, y), radius, name = bubble.centre, bubble.radius, escape(cluster.name)
    dot = min(7, 0.3 * radius / math.sqrt(len(bubble.points) + 4))
    dots = "".join(
        f'<a href="#r{row}" tabindex="-1"><circle cx="{px:.1f}" cy="{py:.1f}" r="{dot:.1f}">'
        f"<title>{escape(shorten(passages[row].reading, 100))}</title></circle></a>"
        for row, (px, py) in zip(cluster.ranked, bubble.points, strict=False)
    )
    return (
        f'<g id="b{number}" {_hue(number)}><a href="#g{number}">'
        f'<circle class="area" cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}"/>'
        f"<title>{name} ({cluster.size:,})</title></a>{dots}{_label(cluster.name, bubble)}</g>"
    )


def _label(name: str, bubble: Bubble) -> str:
    """The name on one line or two, as large as fits across the bubble."""
    words = name.split()
    splits = [(" ".join(words[:i]), " ".join(words[i:])) for i in range(1, len(words))]
    lines = min(splits, key=lambda two: max(map(len, two))) if len(name) > 10 and splits else [name]
    size = min(26, 0.5 * bubble.radius, 2.9 * bubble.radius / max(map(len, lines)))
    x, y = bubble.centre
    return "".join(
        f'<text x="{x:.1f}" y="{y + size * 1.1 * (row - (len(lines) - 1) / 2):.1f}" '
        f'font-size="{size:.1f}">{escape(line)}</text>'
        for row, line in enumerate(lines)
    )


def _index_entry(number: int, cluster: Cluster) -> str:
    return (
        f'<li {_hue(number)}><a href="#g{number}"><span>{escape(cluster.name)}</span>'
        f"<small>{cluster.size:,}</small></a></li>"
    )


def _group(number: int, clusters: Sequence[Cluster], passages: Sequence[Passage]) -> str:
    cluster = clusters[number]
    members = "\n".join(
        f'<li id="r{row}"><small>Row {row} · {escape(passages[row].place)}</small>'
        + (f"<h3>{escape(passages[row].heading)}</h3>" if passages[row].heading else "")
        + f"<p>{escape(shorten(passages[row].text, TEXT_SHOWN))}</p></li>"
        for row in cluster.ranked[:MEMBERS_SHOWN]
    )
    order = "the most typical first"
    if cluster.size > MEMBERS_SHOWN:
        order = f"of which these are the {MEMBERS_SHOWN} most typical"
    return (
        f'<section id="g{number}" {_hue(number)}><nav><a href="#all">All groups</a>'
        f'<a href="#g{(number - 1) % len(clusters)}">Previous</a>'
        f'<a href="#g{(number + 1) % len(clusters)}">Next</a></nav>'
        f"<h2>{escape(cluster.name)}</h2><p>{_counted(cluster.size, 'text')}, {order}</p>"
        f"<ol>{members}</ol></section>"
    )
