"""`crosshead search`."""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING

import click

from crosshead.cli import collection_options as options
from crosshead.cli.options import model_options

if TYPE_CHECKING:
    from crosshead.runtime.writer import Space


@click.command("search")
@click.argument("arguments", nargs=-1, metavar="QUERY [PATH]...")
@click.option(
    "--like",
    type=click.Path(path_type=Path, readable=False),
    metavar="FILE[:LINE]",
    help="In place of QUERY: find sections like this file, or like its section at LINE.",
)
@options.space_option
@click.option(
    "-n",
    "--top",
    type=click.IntRange(min=1),
    default=10,
    show_default=True,
    metavar="N",
    help="How many sections to show.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each section.")
@click.option(
    "--cache",
    type=click.Path(path_type=Path, readable=False),
    metavar="FILE",
    envvar="CROSSHEAD_CACHE",
    show_envvar=True,
    help="Where vectors are kept. [default: ~/.cache/crosshead/search.sqlite]",
)
@click.option("--no-cache", is_flag=True, help="Neither read nor write a cache.")
@options.column_option
@model_options
def command(
    arguments: tuple[str, ...],
    like: Path | None,
    space: "Space",
    top: int,
    as_json: bool,
    cache: Path | None,
    no_cache: bool,
    column: str | None,
    model_folder: Path | None,
    threads: int | None,
) -> None:
    """Find the sections that answer a query, by their words and their meaning.

    PATH is a document in any format of `outline`, a folder of them, or a file of records.
    Without PATH, or with -, standard input is read.
    """
    if like is None and not arguments:
        raise click.UsageError("give a QUERY, or --like FILE")

    from crosshead import load
    from crosshead.collection.cache import default_path
    from crosshead.collection.listing import list_hits
    from crosshead.collection.search import Searcher
    from crosshead.progress import progress_bar

    paths = [Path(name) for name in (arguments if like else arguments[1:]) or ["-"]]
    cache = None if no_cache else cache or default_path()
    with progress_bar("Indexing") as progress:
        model = load(model_folder, threads=threads)
        searcher = Searcher(model, space, top, cache, column, progress)
        found = searcher.search_like(like, paths) if like else searcher.search(arguments[0], paths)
    if as_json:
        click.echo("".join(json.dumps(hit.to_dict()) + "\n" for hit in found.hits), nl=False)
    else:
        click.echo(list_hits(found.hits), nl=False)
    for failure in found.failures:
        logging.getLogger("crosshead").error(" ".join(str(failure).splitlines()))
    if found.failures:
        raise click.exceptions.Exit(1)
