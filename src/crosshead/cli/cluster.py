"""`crosshead cluster`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from crosshead.cli import collection_options as options
from crosshead.cli.options import model_options
from crosshead.errors import require_extra
from crosshead.formats import refuse_overwriting

if TYPE_CHECKING:
    from crosshead.runtime.writer import Space


@click.command("cluster")
@options.files_argument
@click.option(
    "-k",
    "count",
    type=click.IntRange(min=1),
    metavar="N",
    help="Make this many groups. [default: as many as the texts form]",
)
@options.space_option
@click.option("--json", "as_json", is_flag=True, help="Print the groups as one JSON object.")
@click.option(
    "--report",
    type=click.Path(path_type=Path, readable=False),
    metavar="OUT.html",
    help="Also write an offline page with a map of the groups.",
)
@options.column_option
@options.lines_option
@model_options
def command(
    paths: tuple[Path, ...],
    count: int | None,
    space: "Space",
    as_json: bool,
    report: Path | None,
    column: str | None,
    lines: bool,
    model_folder: Path | None,
    threads: int | None,
) -> None:
    """Sort records or sections into named groups.

    FILE is anything that `embed` reads. Rows are numbered from 0, through all the files.
    """
    require_extra("cluster", "sklearn", "scipy")
    from crosshead import load
    from crosshead.collection import clustering, listing, passages
    from crosshead.files import write_atomically
    from crosshead.progress import progress_bar

    if report:
        refuse_overwriting(report, paths)
    model = load(model_folder, threads=threads)
    inputs = passages.read_inputs(paths or [Path("-")], column, lines=lines)
    rows = clustering.gather(model, inputs)
    with progress_bar("Vectors") as progress:
        texts = [row.reading for row in rows]
        found = clustering.cluster(model, texts, count, space=space, progress=progress)
    if report:
        from crosshead.collection.report import render_report

        page = render_report(found.clusters, rows, found.vectors)
        write_atomically(report, page.encode(errors="replace"))
    if as_json:
        click.echo(json.dumps({"clusters": [group.to_dict() for group in found.clusters]}))
    else:
        click.echo(listing.list_clusters(found.clusters, rows), nl=False)
