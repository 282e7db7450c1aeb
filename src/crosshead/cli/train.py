"""crosshead train"""

import dataclasses
from pathlib import Path

import click

from crosshead.cli.options import threads_option
from crosshead.training.presets import PRESETS, find_preset
from crosshead.training.settings import SettingError

_LISTS = ("--train", "--valid")
_PATH = click.Path(path_type=Path)


class _TrainCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Read `--train a b`, which a shell makes of `--train *.jsonl`, as two options."""
        spread: list[str] = []
        option = ""
        for argument in args:
            if argument.startswith("-"):
                option = argument.partition("=")[0]
            elif option in _LISTS and spread[-1] != option:
                spread.append(option)
            spread.append(argument)
        return super().parse_args(ctx, spread)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Presets"):
            formatter.write_dl([(name, preset.summary) for name, preset in PRESETS.items()])


def _show_settings(ctx: click.Context, _: click.Parameter, name: str | None) -> None:
    if name:
        for key, value in dataclasses.asdict(find_preset(name).settings).items():
            click.echo(f"{key}={value}")
        ctx.exit()


def _pairs(ctx: click.Context, _: click.Parameter, items: tuple[str, ...]) -> dict[str, str]:
    for item in items:
        if "=" not in item:
            raise click.BadParameter(f"{item!r} is not KEY=VALUE")
    return dict(item.split("=", 1) for item in items)


@click.command("train", cls=_TrainCommand)
@click.option("--preset", required=True, metavar="NAME", help="One of those below.")
@click.option(
    "--train",
    "training",
    type=_PATH,
    multiple=True,
    required=True,
    metavar="PATH...",
    help="Records, documents, folders of documents, or a folder that prepare wrote.",
)
@click.option(
    "--valid",
    type=_PATH,
    multiple=True,
    metavar="PATH...",
    help="Data for choosing the best weights. [default: held aside from --train]",
)
@click.option("-o", "--output", type=_PATH, required=True, metavar="DIR", help="A new folder.")
@click.option("--from", "start", type=_PATH, metavar="DIR", help="A model to go on from.")
@click.option(
    "--minutes",
    type=click.FloatRange(0, 1e7, min_open=True),
    metavar="M",
    help="Take as many steps as fit into about this time.",
)
@click.option("--resume", is_flag=True, help="Go on from the checkpoint in the output folder.")
@click.option(
    "--set",
    "overrides",
    multiple=True,
    callback=_pairs,
    metavar="KEY=VALUE",
    help="Change a setting. May be repeated.",
)
@click.option(
    "--settings",
    callback=_show_settings,
    is_eager=True,
    expose_value=False,
    metavar="PRESET",
    help="List a preset's settings and exit.",
)
@threads_option
def command(
    preset: str,
    training: tuple[Path, ...],
    valid: tuple[Path, ...],
    output: Path,
    start: Path | None,
    minutes: float | None,
    resume: bool,
    overrides: dict[str, str],
    threads: int | None,
) -> None:
    """Train a model, or teach one a house style."""
    from crosshead.training.run import train

    try:
        train(
            preset,
            training,
            output,
            valid=valid,
            start=start,
            minutes=minutes,
            resume=resume,
            overrides=overrides,
            threads=threads,
        )
    except SettingError as error:
        raise click.UsageError(str(error), click.get_current_context()) from error
