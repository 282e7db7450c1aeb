"""`crosshead title`."""

from pathlib import Path

import click

from crosshead import formats
from crosshead.cli.collection_options import RayCommand, ray_option
from crosshead.cli.options import model_options

MAX_TITLES = 20


@click.command("title", cls=RayCommand)
@click.argument("file", type=click.Path(path_type=Path, allow_dash=True), default="-")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write to this file.")
@click.option(
    "--style",
    type=click.Choice(["heading", "headline"], case_sensitive=False),
    default="heading",
    show_default=True,
    help="A section's heading, or a news headline.",
)
@click.option(
    "-n",
    "count",
    type=click.IntRange(1, MAX_TITLES),
    default=1,
    metavar="K",
    help="Give up to K titles for each text, the best first.",
)
@click.option(
    "--max-chars", type=click.IntRange(min=1), metavar="N", help="A whole phrase that fits in N."
)
@click.option("--lines", is_flag=True, help="Each line is a text.")
@click.option("--column", metavar="NAME", help="The field that holds the text. [default: text]")
@click.option(
    "--into", metavar="NAME", help="The field to write, replacing what it holds. [default: title]"
)
@click.option(
    "--from",
    "format",
    type=click.Choice(["jsonl", "json", "csv", "tsv", *formats.FORMATS], case_sensitive=False),
    metavar="FORMAT",
    help="jsonl, json, csv, tsv, or a format of `outline`. [default: by name and content]",
)
@ray_option
@model_options
def command(
    file: Path,
    output: Path | None,
    style: str,
    count: int,
    max_chars: int | None,
    lines: bool,
    column: str | None,
    into: str | None,
    format: str | None,
    ray: str | None,
    model_folder: Path | None,
    threads: int | None,
) -> None:
    """Write a title for a text, or for each line or record.

    FILE is a document in any format, or JSON Lines, a JSON array, CSV, TSV or Parquet, which come
    back with a `title` added to each record. It may be packed with gzip, bzip2 or xz. Without
    FILE, or with -, standard input is read.
    """
    if lines and (column or into or format):
        raise click.UsageError("--lines cannot go with --column, --into or --from")

    from crosshead import titling
    from crosshead.collection import parquet
    from crosshead.collection.runners import open_runner
    from crosshead.formats.slots import Placement
    from crosshead.progress import progress_bar

    path, output = (None if str(name) == "-" else name for name in (file, output))
    format = format or ("jsonl" if parquet.is_parquet(path) else None)
    placement = Placement(column, into, count)
    request = titling.Request("lines" if lines else format, style, max_chars, placement)
    with (
        open_runner(model_folder, threads, ray) as run,
        parquet.writable(output, path) as place,
        progress_bar("Titles") as progress,
    ):
        titling.title_file(parquet.readable(path), place, request, run, progress)
