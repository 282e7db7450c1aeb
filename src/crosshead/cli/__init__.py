"""The `crosshead` command: one thin module a subcommand, imported only when it is called."""

import importlib
import logging
import os
import sys

import click

from crosshead.errors import CrossheadError

# Each is the `command` of the module of that name.
COMMANDS = {
    "outline": "Find a document's sections and give them headings.",
    "title": "Write a title for a text, or for each line or record.",
    "embed": "Write a vector for each record or section.",
    "cluster": "Sort texts into named groups.",
    "search": "Find the sections that answer a query.",
    "prepare": "Turn dumps, folders or tables into training data.",
    "train": "Train a model, or teach one a house style.",
    "evaluate": "Score a model.",
    "score": "Score any system's outputs.",
    "serve": "Serve the outline editor and the HTTP API.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return importlib.import_module(f"crosshead.cli.{cmd_name}").command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="crosshead")
def crosshead() -> None:
    """Give any text its headings."""


class _Notices(logging.Handler):
    """Looks up sys.stderr each time, so that a progress bar can keep notices above itself."""

    def emit(self, record: logging.LogRecord) -> None:
        print(f"crosshead: {record.getMessage()}", file=sys.stderr)


def main(arguments: list[str] | None = None) -> int:
    """Run the command and return its exit status."""
    log = logging.getLogger("crosshead")
    handler = _Notices()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        with crosshead.make_context(
            "crosshead", sys.argv[1:] if arguments is None else list(arguments)
        ) as context:
            crosshead.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except CrossheadError as error:
        log.error(" ".join(str(error).splitlines()))
        return 1
    except (KeyboardInterrupt, click.Abort):
        return 130
    except BrokenPipeError:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        log.error(f"{error.filename or 'output'}: {error.strerror or error}")
        return 1
    finally:
        log.removeHandler(handler)
    return 0
