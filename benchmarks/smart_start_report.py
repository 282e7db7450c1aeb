"""Prints the tables of docs/papers.md from the runs of smart_start.py, and draws Figure 1."""

import argparse
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from crosshead.corpus.examples import read_pairs
from crosshead.evaluation.rouge import rouge
from crosshead.evaluation.statistics import interval

Run = dict[str, Any]

STARTS = {
    "random": "no smart start",
    "smart": "all of it",
    "no-tables": "all but E, F, G",
    "no-output": "all but V, W",
    "no-p": "all but P",
    "no-frequency": "all but frequency",
    "no-decay": "all but decay",
}
SCHEDULES = {"slow": "10", "fast": "1.5"}
TESTS = {"gigaword": "gigaword/test.jsonl.xz", "duc": "duc/duc2004.jsonl.xz"}
FIRST_WORDS = 8  # the length of Gigaword's mean title


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print()


def curve(run: Run, name: str) -> np.ndarray:
    return np.array([epoch[name] for epoch in run["epochs"]])


def arm(runs: dict[str, Run], start: str, schedule: str) -> list[Run]:
    return [run for name, run in runs.items() if name.startswith(f"{start}.{schedule}.")]


def seconds_to_reach(run: Run, loss: float) -> float:
    """At the first validation that is as good."""
    return min(curve(run, "seconds")[curve(run, "loss") <= loss], default=np.inf)


def summary(seeds: Sequence[Run], targets: Sequence[float]) -> list[str]:
    best = [run["epochs"][curve(run, "loss").argmin()] for run in seeds]

    def spread(name: str, digits: int) -> str:
        values = [epoch[name] for epoch in best]
        deviation = f" ± {np.std(values, ddof=1):.{digits}f}" if len(values) > 1 else ""
        return f"{np.mean(values):.{digits}f}{deviation}"

    per_epoch = [curve(run, "seconds")[-1] / len(run["epochs"]) for run in seeds]
    reach = np.mean([seconds_to_reach(*pair) for pair in zip(seeds, targets, strict=False)])
    return [
        spread("loss", 3),
        spread("rouge1", 1),
        f"{np.mean(per_epoch):.1f}",
        f"{np.mean([curve(run, 'loss').argmin() + 1 for run in seeds]):.1f}",
        f"{np.mean([epoch['seconds'] for epoch in best]):.0f}",
        f"{reach:.0f}" if np.isfinite(reach) else "never",
    ]


def print_training(runs: dict[str, Run]) -> None:
    columns = ["Loss", "ROUGE-1", "s/epoch", "Epochs to best", "s to best", "s to random's best"]
    targets = {s: [curve(run, "loss").min() for run in arm(runs, "random", s)] for s in SCHEDULES}
    rows = (
        [label, epochs, *summary(seeds, targets[schedule])]
        for schedule, epochs in SCHEDULES.items()
        for start, label in STARTS.items()
        if (seeds := arm(runs, start, schedule))
    )
    table(["Start", "Halved every", *columns], rows)
    single = {name: run for name, run in runs.items() if "." not in name and "epochs" in run}
    single["samp-soft-2"] = runs["smart.fast.0"]
    table(["Run", *columns], ([n, *summary([r], targets["slow"])] for n, r in single.items()))
    for schedule in SCHEDULES:
        slopes = (f"{run['slope']:.3f}" for run in arm(runs, "smart", schedule))
        print(f"Trained slopes, {schedule} schedule: {', '.join(slopes)}\n")


def print_speed(runs: dict[str, Run]) -> None:
    rows = runs["speed"]["rows"] if "speed" in runs else []
    cells = (
        [f"{r['words']:,}", str(r["samples"]), str(r["batch"]), f"{r['cost']:.2f}"] for r in rows
    )
    table(["Words", "Samples", "Batch", "s for 1,000 pairs"], cells)


def print_tests(runs: dict[str, Run], data: Path) -> None:
    pairs = {key: list(read_pairs(data / "research-only" / name)) for key, name in TESTS.items()}
    openings = [" ".join(pair.text.split()[:FIRST_WORDS]) for pair in pairs["gigaword"]]
    systems = {"first words": {"gigaword": openings, "duc": [pair.text for pair in pairs["duc"]]}}
    for name, run in runs.items():
        for mark, lines in run.get("lines", {}).items():
            systems[f"{name} as ABS+ {run['weights']}" if mark else name] = lines

    def scores(lines: list[str], protocol: str) -> str:
        both = zip(lines, pairs[protocol], strict=True)
        marks = 100 * np.array([rouge(line, pair.titles, protocol)[:3] for line, pair in both])
        low, high = interval(marks[:, 0])
        first, second, longest = marks.mean(0)
        return f"{first:.1f} ± {(high - low) / 2:.1f} / {second:.1f} / {longest:.1f}"

    rows = ([name, *(scores(lines[key], key) for key in TESTS)] for name, lines in systems.items())
    table(["Model", "Gigaword, F1", "DUC-2004, recall"], rows)


def draw(runs: dict[str, Run], path: Path) -> None:
    """Each line is the mean over the seeds, as far as all of them ran."""
    figure = Figure(figsize=(9, 5.5), layout="constrained")
    grid = figure.subplots(2, 2, sharex=True, sharey="row")
    for column, (schedule, epochs) in zip(grid.T, SCHEDULES.items(), strict=True):
        for start, label in STARTS.items():
            seeds = arm(runs, start, schedule)
            length = min(len(run["epochs"]) for run in seeds)
            seconds, *scores = (
                np.mean([curve(run, name)[:length] for run in seeds], 0)
                for name in ("seconds", "loss", "rouge1")
            )
            style = {"lw": 1} if start.startswith("no-") else {"lw": 2.5, "marker": "o", "ms": 4}
            for axes, values in zip(column, scores, strict=True):
                axes.plot(seconds, values, label=label, **style)
        column[0].set_title(f"Learning rate halved every {epochs} epochs")
        column[1].set_xlabel("CPU seconds of training")
    grid[0, 0].set_ylabel("Validation loss")
    grid[1, 0].set_ylabel("Validation ROUGE-1")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside right center")
    figure.savefig(path, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True, help="as given to smart_start.py")
    parser.add_argument("--figure", type=Path, help="[default: smart-start.png in --out]")
    options = parser.parse_args()
    runs = {path.stem: json.loads(path.read_bytes()) for path in sorted(options.out.glob("*.json"))}
    print_training(runs)
    print_speed(runs)
    print_tests(runs, options.data)
    draw(runs, options.figure or options.out / "smart-start.png")
    print(f"CPU minutes in all: {sum(run['cpu'] for run in runs.values()) / 60:.0f}")


if __name__ == "__main__":
    main()
