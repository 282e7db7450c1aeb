"""A model folder's config.json and its model card."""

import dataclasses
import json
import shlex
import shutil
from pathlib import Path
from typing import Any

from crosshead.runtime.folder import BUNDLED, FORMAT_VERSION, ModelFolder, checksum
from crosshead.training.history import History
from crosshead.training.presets import PRESETS
from crosshead.training.settings import Job
from crosshead.training.task import Export


def describe_model(folder: Path, job: Job, export: Export, history: History) -> None:
    """Add the config and the card to the files that a task wrote."""
    files = {
        path.name: {"size": path.stat().st_size, "crc32": checksum(path)}
        for path in sorted(folder.iterdir())
    }
    settings = {key: _portable(value) for key, value in dataclasses.asdict(job.settings).items()}
    settings |= {"steps": history.steps, "validations": history.validations}
    config = {
        "format_version": FORMAT_VERSION,
        "family": export.family,
        "postprocess": list(export.postprocess),
        "preset": job.preset,
        "settings": settings,
        **export.config,
        "files": files,
    }
    (folder / "config.json").write_text(json.dumps(config, indent=1) + "\n", "utf-8")
    (folder / "README.md").write_text(_card(job, settings, export, history), "utf-8", "replace")


def copy_model(source: Path, folder: Path) -> None:
    for name in (*ModelFolder(source).config["files"], "config.json", "README.md"):
        if name == Path(name).name and (source / name).is_file():
            shutil.copyfile(source / name, folder / name)


def _portable(value: Any) -> Any:
    """A model is passed around, and the layout of its trainer's disk should not go with it."""
    if isinstance(value, Path | str) and Path(value).is_absolute():
        return Path(value).name
    return value


def _short(path: Path) -> str:
    return "/".join(path.parts[1:][-2:]) if path.is_absolute() else path.as_posix()


def _command(job: Job, settings: dict[str, Any]) -> str:
    words = ["crosshead", "train", "--preset", job.preset, "--train", *map(_short, job.train)]
    if job.valid:
        words += ["--valid", *map(_short, job.valid)]
    if job.start and not (job.start == BUNDLED and PRESETS[job.preset].from_bundled):
        words += ["--from", _short(job.start)]
    defaults = dataclasses.asdict(PRESETS[job.preset].settings)
    for key, value in settings.items():
        if key == "steps" or (value != defaults[key] and key != "minutes"):
            text = ",".join(map(str, value)) if isinstance(value, tuple) else value
            words += ["--set", f"{key}={text}"]
    return shlex.join([*words, "-o", "MODEL"])


def _card(job: Job, settings: dict[str, Any], export: Export, history: History) -> str:
    best, first = history.best, history.milestones[0]
    shown = [first, best] if first.step == 0 and best is not first else [best]
    names = list(best.validation.scores)
    table = [["step", *names], ["---"] * (len(names) + 1)]
    for milestone in shown:
        scores = milestone.validation.scores
        table.append([str(milestone.step), *(f"{scores[n]:.4g}" for n in names)])
    held = ", ".join(f"`{_short(path)}`" for path in job.valid) or "part of the training data"
    paragraphs = [
        f"# A crosshead model: {job.preset}",
        PRESETS[job.preset].summary,
        "## Training",
        f"Learnt from {', '.join(f'`{_short(path)}`' for path in job.train)}, whose licences "
        f"apply to it. The run took {history.step:,} steps in {history.seconds / 60:.1f} minutes, "
        f"and these are the weights of step {best.step:,}. To repeat it:",
        f"```sh\n{_command(job, settings)}\n```",
        f"## Validation\n\nOn {held}:",
        "\n".join(f"| {' | '.join(row)} |" for row in table),
        "![Learning curve](learning-curve.svg)",
        export.card.strip(),
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"
