"""One page that needs nothing else: the tables, plots, and the best and worst examples."""

import base64
from collections.abc import Iterable, Iterator
from html import escape
from importlib import resources
from pathlib import Path
from string import Template

import numpy as np

from crosshead.errors import InputError, require_extra
from crosshead.evaluation.results import Results
from crosshead.evaluation.tables import LABELS, Table, tables
from crosshead.evaluation.titles import TitleScores
from crosshead.files import write_atomically
from crosshead.formats import refuse_overwriting

EXAMPLES = 10
_SOURCE_CHARACTERS = 400


def check_report(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse before the work what would fail, or destroy an input, after it."""
    require_extra("eval", "matplotlib")
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(path, "cannot be written; name a file in a folder that exists")
    refuse_overwriting(path, inputs)


def write_report(results: Results, path: Path) -> None:
    require_extra("eval", "matplotlib")
    from crosshead.evaluation.plots import plots

    figures = (
        f'<figure><img alt="{escape(plot.caption)}" '
        f'src="data:image/svg+xml;base64,{base64.b64encode(plot.svg).decode()}">'
        f"<figcaption>{escape(plot.caption)}</figcaption></figure>"
        for plot in plots(results)
    )
    examples = _examples(results.titles) if results.titles else ()
    template = resources.files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    page = Template(template).substitute(
        data=escape(results.data),
        tables="\n".join(_html(table, "numbers") for table in tables(results)),
        figures="\n".join(figures),
        examples="\n".join(_html(table, "examples") for table in examples),
    )
    write_atomically(path, page.encode(errors="replace"))  # a file's name need not be Unicode


def _examples(titles: TitleScores) -> Iterator[Table]:
    system = titles.systems[0]
    measures = [key for key in ("meaning", "rougeL") if key in system.items]
    # Ties are many, and shuffling them keeps one document from filling the list.
    shuffled = np.random.default_rng(0).permutation(len(titles.pairs))
    order = shuffled[np.argsort(-system.items[measures[0]][shuffled], kind="stable")]
    half = (len(order) + 1) // 2
    for label, chosen in (("Best", order[:half]), ("Worst", order[half:][::-1])):
        rows = [["Item", "Output", "References", *(LABELS[key] for key in measures), "Source"]]
        for item in chosen[:EXAMPLES]:
            pair = titles.pairs[item]
            scores = (f"{system.items[key][item]:.1f}" for key in measures)
            source = " ".join(pair.text[:_SOURCE_CHARACTERS].split())
            source += "…" if len(pair.text) > _SOURCE_CHARACTERS else ""
            output = system.outputs[item].strip() or "(empty)"
            rows.append([str(item + 1), output, "\n".join(pair.titles), *scores, source])
        if len(rows) > 1:
            yield Table(f"{label} examples by {LABELS[measures[0]]}", rows, ())


def _html(table: Table, kind: str) -> str:
    header, *rows = ([escape(cell) for cell in row] for row in table.rows)
    head = "".join(f'<th scope="col">{cell}</th>' if cell else "<td></td>" for cell in header)
    body = "\n".join(
        f'<tr><th scope="row">{name}</th>{"".join(f"<td>{cell}</td>" for cell in cells)}</tr>'
        for name, *cells in rows
    )
    signatures = "".join(f"<p><code>{escape(line)}</code></p>" for line in table.signatures)
    return (
        f'<section><h2>{escape(table.title)}</h2><div class="{kind}" tabindex="0">'
        f"<table><thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody></table></div>"
        f"{signatures}</section>"
    )
