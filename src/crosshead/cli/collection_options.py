"""Options of the commands that work on many texts."""

import re
from pathlib import Path

import click

from crosshead.cli.options import Command

_ADDRESS = re.compile(r"local|auto|\w+://.+|[\w.\[\]:-]+:\d+")

files_argument = click.argument(
    "paths", nargs=-1, type=click.Path(path_type=Path, readable=False), metavar="[FILE]..."
)
space_option = click.option(
    "--space",
    type=click.Choice(["role", "topic"], case_sensitive=False),
    default="topic",
    show_default=True,
    help="Compare what texts are for, or what they are about.",
)
column_option = click.option(
    "--column", metavar="NAME", help="The field that holds a record's text. [default: text]"
)
lines_option = click.option("--lines", is_flag=True, help="Each line is a text.")


class RayCommand(click.Command):
    """A command with `--ray [ADDRESS]`, which takes the next word only if that is an address."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled = list(args)
        for place, (word, following) in enumerate(zip(args, [*args[1:], ""], strict=False)):
            if word == "--":
                break
            if word == "--ray" and not _ADDRESS.fullmatch(following):
                spelled[place] = "--ray=local"
        return super().parse_args(ctx, spelled)


def ray_option(command: Command) -> Command:
    return click.option(
        "--ray",
        metavar="[ADDRESS]",
        help="Run on Ray: the cluster at HOST:PORT or auto, or without an address a local one.",
    )(command)
