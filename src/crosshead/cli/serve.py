"""crosshead serve"""

from pathlib import Path

import click

import crosshead
from crosshead.cli.options import model_options
from crosshead.errors import require_extra
from crosshead.web.settings import MEGABYTE, Settings

_DEFAULTS = Settings()


@click.command("serve", context_settings={"show_default": True})
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=_DEFAULTS.port,
    metavar="N",
    help="0 takes any free port.",
)
@click.option(
    "--host",
    default=_DEFAULTS.host,
    metavar="ADDRESS",
    help="Where to listen. Any address but loopback needs a token.",
)
@click.option(
    "--token",
    envvar="CROSSHEAD_TOKEN",
    show_envvar=True,
    metavar="SECRET",
    help="What clients must send, as 'Authorization: Bearer SECRET'.",
)
@click.option(
    "--allow-host",
    "allowed_hosts",
    multiple=True,
    metavar="NAME",
    help="A name by which clients reach the server. May be repeated.",
)
@click.option(
    "--max-mb",
    type=click.IntRange(min=1),
    default=_DEFAULTS.max_bytes // MEGABYTE,
    metavar="N",
    help="The largest request, in megabytes; a larger one gets 413.",
)
@click.option(
    "--max-queue",
    type=click.IntRange(min=1),
    default=_DEFAULTS.max_queue,
    metavar="N",
    help="Requests waiting or running; one more gets 429.",
)
@model_options
def command(
    port: int,
    host: str,
    token: str | None,
    allowed_hosts: tuple[str, ...],
    max_mb: int,
    max_queue: int,
    model_folder: Path | None,
    threads: int | None,
) -> None:
    """Serve the outline editor and the HTTP API."""
    require_extra("web", "fastapi", "uvicorn", "python_multipart")
    settings = Settings(host, port, token, allowed_hosts, max_mb * MEGABYTE, max_queue)

    from crosshead.web.app import create_app
    from crosshead.web.server import listen, serve

    with listen(settings) as listener:
        model = crosshead.load(model_folder, threads=threads)
        model.title("")  # loads the weights, so that a damaged folder is reported now
        serve(create_app(model, settings), listener)
