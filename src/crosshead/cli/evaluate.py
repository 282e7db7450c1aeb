"""`crosshead evaluate`."""

from pathlib import Path
from typing import Any

import click

from crosshead.cli.options import model_options
from crosshead.cli.scoring import PATH, scoring_options, show


@click.command()
@click.argument("data", type=PATH, nargs=-1)
@click.option(
    "--against",
    type=PATH,
    metavar="DIR",
    multiple=True,
    help="Another model, for a paired significance test. May be repeated.",
)
@click.option(
    "--only",
    type=click.Choice(["titles", "clustering", "boundaries"]),
    multiple=True,
    help="Run just this test. May be repeated. [default: all that the data allows]",
)
@click.option(
    "--style",
    type=click.Choice(["heading", "headline"]),
    help="[default: headline under a --protocol, else heading]",
)
@click.option(
    "--layout",
    type=click.Choice(["joined", "paragraphs", "unpunctuated"]),
    default="joined",
    show_default=True,
    help="How documents are given to the test of boundaries.",
)
@click.option(
    "--least-cluster-size",
    "--min-cluster-size",
    type=click.IntRange(min=1),
    default=20,
    show_default=True,
    metavar="N",
    help="Cluster the sections whose title occurs this often.",
)
@click.option("--baselines/--no-baselines", default=True, help="For clustering and boundaries.")
@click.option("--encoder", metavar="NAME", help="Fetch this as the encoder before training.")
@click.option(
    "--doc2vec-train",
    "doc2vec_training",
    type=PATH,
    metavar="DATA",
    multiple=True,
    help="What Doc2Vec learns from. [default: the clustered sections]",
)
@scoring_options
@model_options
def command(
    data: tuple[Path, ...],
    against: tuple[Path, ...],
    model_folder: Path | None,
    as_json: bool,
    report: Path | None,
    **options: Any,
) -> None:
    """Score a model's titles, vectors and boundaries on texts that have their own headings.

    \b
    crosshead evaluate test.jsonl --report scores.html
    crosshead evaluate my-docs/ --model my-model --against other-model
    """
    from crosshead.evaluation.evaluating import Plan, evaluate
    from crosshead.evaluation.report import check_report

    plan = Plan(**options)
    if report:
        check_report(report, (*data, *plan.doc2vec_training))
    show(evaluate(data or [Path("-")], (model_folder, *against), plan), as_json, report)
