"""`crosshead outline`: sections and headings for files, folders or standard input."""

import contextlib
from pathlib import Path
from typing import Any

import click

import crosshead
from crosshead import formats
from crosshead.cli.collection_options import RayCommand, ray_option
from crosshead.cli.options import model_options
from crosshead.collection import outlines
from crosshead.collection.passages import holds_records
from crosshead.collection.runners import open_runner
from crosshead.errors import CrossheadError
from crosshead.outlining import batch
from crosshead.outlining.chunks import MAX_TOKENS
from crosshead.outlining.jobs import Request
from crosshead.outlining.result import OUTPUT_FORMATS
from crosshead.outlining.stretches import MAX_WORDS
from crosshead.outlining.tokens import token_counter

_COUNT = click.IntRange(min=1)
_EXCLUSIVE = (
    ("output", "in_place"),
    ("sections", "detail"),
    ("diff", "in_place"),
    ("check", "in_place"),
    ("check", "output"),
)
# The output formats that each option has a meaning for.
_FORMATS_FOR = {
    "in_place": ("same", "markdown"),
    "diff": ("same", "markdown"),
    "toc": ("same", "markdown"),
    "check": ("same",),
    "max_tokens": ("chunks",),
    "tokenizer": ("chunks",),
}


def _input_format(_: click.Context, __: click.Parameter, name: str | None) -> str | None:
    try:
        return formats.format_named(name) if name else None
    except CrossheadError as error:
        raise click.BadParameter(str(error)) from None


@click.command("outline", cls=RayCommand)
@click.argument(
    "paths", nargs=-1, type=click.Path(path_type=Path, readable=False), metavar="[FILE]..."
)
@click.option("-o", "--output", metavar="PATH", help="A file, or a folder for several results.")
@click.option("--in-place", is_flag=True, help="Write the headings into the files themselves.")
@click.option(
    "--from",
    "input_format",
    metavar="FORMAT",
    callback=_input_format,
    help=f"One of {', '.join(formats.FORMATS)}. [default: by name and content]",
)
@click.option(
    "--format",
    type=click.Choice(OUTPUT_FORMATS, case_sensitive=False),
    default="same",
    help="[default: same, which is Markdown for plain text and PDF, and youtube for captions]",
)
@click.option("--sections", type=_COUNT, metavar="N", help="Make this many sections.")
@click.option(
    "--detail",
    type=click.Choice(["low", "normal", "high"], case_sensitive=False),
    help="Fewer or more sections. [default: normal]",
)
@click.option(
    "--case",
    type=click.Choice(["sentence", "title"], case_sensitive=False),
    help="Of new headings. [default: as the existing ones]",
)
@click.option("--toc", is_flag=True, help="Add or refresh a Markdown table of contents.")
@click.option("--diff", is_flag=True, help="Show what --in-place would change.")
@click.option("--check", is_flag=True, help="Exit with 1 if a long stretch has no heading.")
@click.option("--max-words", type=_COUNT, metavar="N", help=f"For --check. [default: {MAX_WORDS}]")
@click.option("--max-tokens", type=_COUNT, metavar="N", help=f"In a chunk. [default: {MAX_TOKENS}]")
@click.option(
    "--tokenizer",
    metavar="NAME",
    help="For chunks: a tokenizer.json, its Hugging Face name, words or characters. "
    "[default: the bundled model's]",
)
@ray_option
@model_options
def command(
    paths: tuple[Path, ...],
    ray: str | None,
    model_folder: Path | None,
    threads: int | None,
    **options: Any,
) -> None:
    """Find a document's sections and give them headings.

    FILE is plain text, Markdown, HTML, wikitext, Word, PDF or captions, or a folder of them.
    Without one, or for -, standard input is read. JSON Lines or Parquet give an outline for each
    record's `text`.
    """
    _refuse_wrong_call(paths, options)
    output = None if (output := options.pop("output")) == "-" else output
    if options.pop("check"):
        options["max_words"] = options["max_words"] or MAX_WORDS
    request = Request(**{name: value for name, value in options.items() if value is not None})
    if request.tokenizer:
        token_counter(request.tokenizer)  # a wrong name fails once, and before any work
    if paths and all(map(holds_records, paths)) and not request.input_format:
        if output and batch.is_folder(output, ()):
            raise click.UsageError("the outlines of records make one file: give -o its name")
        with open_runner(model_folder, threads, ray) as run:
            outlines.outline_records(run, paths, Path(output) if output else None, request)
        return
    jobs = batch.find_jobs(paths, output)
    if output and not batch.is_folder(output, jobs) and not batch.fits_one_file(jobs, request):
        raise click.UsageError(f"{len(jobs)} results do not make one file: give -o a folder")
    with contextlib.ExitStack() as stack:
        output = stack.enter_context(outlines.files_output(output, request))
        if ray is None:
            model = None if request.only_checks else crosshead.load(model_folder, threads=threads)
            results = batch.run_here(model, jobs, request, output)
        else:
            run = stack.enter_context(open_runner(model_folder, threads, ray))
            results = outlines.outline_files(run, jobs, request)
        stack.callback(results.close)
        is_sound = batch.deliver(jobs, results, request, output)
    if not is_sound:
        raise click.exceptions.Exit(1)


def _refuse_wrong_call(paths: tuple[Path, ...], options: dict[str, Any]) -> None:
    def flag(name: str) -> str:
        return "--" + name.replace("_", "-")

    for one, other in _EXCLUSIVE:
        if options[one] and options[other]:
            raise click.UsageError(f"{flag(one)} and {flag(other)} cannot be used together")
    for name, allowed in _FORMATS_FOR.items():
        if options[name] and options["format"] not in allowed:
            raise click.UsageError(f"{flag(name)} needs --format {' or '.join(allowed)}")
    if options["max_words"] and not options["check"]:
        raise click.UsageError("--max-words needs --check")
    if options["in_place"] and (not paths or Path("-") in paths):
        raise click.UsageError("--in-place needs a file, not standard input")
