"""`crosshead prepare`."""

import json
import re
from pathlib import Path

import click

from crosshead.cli.options import threads_option


def _shares(context: click.Context, option: click.Parameter, text: str | None) -> object:
    if text is None:
        return None
    match = re.fullmatch(r"(\d{1,3})[/,:](\d{1,3})[/,:](\d{1,3})", text.replace(" ", ""))
    if match is None or sum(map(int, match.groups())) != 100:
        raise click.BadParameter("give three percentages that add up to 100, such as 90/5/5")
    return tuple(map(int, match.groups()))


@click.command("prepare")
@click.argument(
    "sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A new or empty folder, or one that `prepare` wrote.",
)
@click.option("--column", metavar="NAME", help="The field that holds the text. [default: text]")
@click.option("--target", metavar="NAME", help="The field to learn. [default: titles, or title]")
@click.option(
    "--titles",
    type=click.Path(path_type=Path),
    multiple=True,
    metavar="FILE",
    help="The titles of SOURCE's lines, line for line. Repeat it for more references.",
)
@click.option(
    "--split",
    "shares",
    callback=_shares,
    metavar="TRAIN/VALID/TEST",
    help="Percentages. [default: 80/10/10, or the split that the files' names give]",
)
@threads_option
@click.option("--json", "as_json", is_flag=True, help="Print the statistics as JSON.")
def command(
    sources: tuple[Path, ...],
    output: Path,
    column: str | None,
    target: str | None,
    titles: tuple[Path, ...],
    shares: tuple[int, int, int] | None,
    threads: int | None,
    as_json: bool,
) -> None:
    """Turn dumps, folders or tables into training data.

    A SOURCE is a MediaWiki dump, a document or a folder of them, a file of records (JSON Lines,
    JSON, CSV, TSV), or parallel text files as Gigaword and DUC come.
    """
    if titles and len(sources) > 1:
        raise click.UsageError("--titles goes with one SOURCE")

    from crosshead.corpus.preparing import prepare
    from crosshead.corpus.sources import Reading, as_files
    from crosshead.progress import progress_bar

    reading = Reading(column, target, titles, threads)
    with as_files(sources) as paths, progress_bar("Reading (MB)") as progress:
        result = prepare(paths, output, reading, shares, progress)
    statistics = result.statistics
    click.echo((json.dumps(statistics.to_dict()) if as_json else statistics.table()).encode())
    if result.cut_off:
        raise result.cut_off
