"""`crosshead embed`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from crosshead.cli import collection_options as options
from crosshead.cli.options import model_options

if TYPE_CHECKING:
    from crosshead.runtime.writer import Space


@click.command("embed", cls=options.RayCommand)
@options.files_argument
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path, readable=False),
    metavar="OUT",
    help="A .npy array; or .jsonl, .parquet or - for each row with its `embedding`.",
)
@options.space_option
@options.column_option
@options.lines_option
@options.ray_option
@model_options
def command(
    paths: tuple[Path, ...],
    output: Path,
    space: "Space",
    column: str | None,
    lines: bool,
    ray: str | None,
    model_folder: Path | None,
    threads: int | None,
) -> None:
    """Write a float32 unit vector for each record or section, in order.

    FILE is JSON Lines, a JSON array, CSV, TSV or Parquet, a document in any format of `outline`,
    or a folder of documents. Without FILE, or with -, standard input is read.
    """
    from crosshead.collection.passages import read_inputs
    from crosshead.collection.runners import open_runner
    from crosshead.collection.vectors import embed_to_file
    from crosshead.formats import refuse_overwriting
    from crosshead.progress import progress_bar

    refuse_overwriting(output, paths)
    inputs = read_inputs(paths or [Path("-")], column, lines=lines)
    with open_runner(model_folder, threads, ray) as run, progress_bar("Vectors") as progress:
        only = paths[0] if len(paths) == 1 else None
        embed_to_file(inputs, None if str(output) == "-" else output, space, run, progress, only)
