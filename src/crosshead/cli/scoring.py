"""The options and the output that `score` and `evaluate` share."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from crosshead.cli.options import Command
from crosshead.evaluation.rouge import PROTOCOLS

if TYPE_CHECKING:
    from crosshead.evaluation.results import Results

PATH = click.Path(path_type=Path)

_OPTIONS = (
    click.option(
        "--protocol",
        type=click.Choice(list(PROTOCOLS), case_sensitive=False),
        default="default",
        help="ROUGE-1.5.5's F1 (gigaword) or its recall at 75 bytes (duc). "
        "The default is F1 in any script.",
    ),
    click.option(
        "--meaning", is_flag=True, help="Add the meaning score (fetches two models once)."
    ),
    click.option(
        "--meaning-model", metavar="NAME", help="Its entailment model: Hub name or folder."
    ),
    click.option("--fluency-model", metavar="NAME", help="Its language model: Hub name or folder."),
    click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables."),
    click.option(
        "--report", type=PATH, metavar="OUT.html", help="Also write a page with plots and examples."
    ),
)


def scoring_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def show(results: "Results", as_json: bool, report: Path | None) -> None:
    from crosshead.evaluation.report import write_report
    from crosshead.evaluation.tables import to_text

    text = json.dumps(results.to_dict(), allow_nan=False) + "\n" if as_json else to_text(results)
    click.echo(text.encode(errors="replace"), nl=False)
    if report:
        write_report(results, report)
