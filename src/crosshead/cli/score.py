"""`crosshead score`."""

from pathlib import Path
from typing import Any

import click

from crosshead.cli.scoring import PATH, scoring_options, show


@click.command()
@click.argument("outputs", type=PATH, default="-")
@click.option(
    "--ref",
    "references",
    type=PATH,
    metavar="DATA",
    multiple=True,
    required=True,
    help="Records, documents, or one reference a line. Repeat it for more references to each.",
)
@click.option(
    "--source", type=PATH, metavar="FILE", help="The texts, one a line, if DATA has none."
)
@click.option(
    "--against",
    type=PATH,
    metavar="OUTPUTS",
    multiple=True,
    help="Another system, for a paired significance test. May be repeated.",
)
@click.option("--analysis", is_flag=True, help="Add scores by length and by extractive score.")
@scoring_options
@click.option("--threads", type=click.IntRange(min=1), metavar="N", help="Cores for --meaning.")
def command(
    outputs: Path,
    references: tuple[Path, ...],
    source: Path | None,
    against: tuple[Path, ...],
    analysis: bool,
    as_json: bool,
    report: Path | None,
    **options: Any,
) -> None:
    """Score any system's outputs, one a line, against references.

    \b
    crosshead score outputs.txt --ref test.jsonl --protocol gigaword
    crosshead score ours.txt --against theirs.txt --ref test.jsonl --meaning
    """
    from crosshead.evaluation.report import check_report
    from crosshead.evaluation.scoring import Scoring, score_files

    systems = (outputs, *against)
    if report:
        check_report(report, filter(None, (*systems, *references, source)))
    results = score_files(
        systems,
        references,
        Scoring(**options),
        sources=source,
        analysis=analysis or (None if report else False),
    )
    show(results, as_json, report)
