"""Which parts of the smart start pay? Trains ABS with each left out, on the Gigaword sample.

    python benchmarks/smart_start.py --data DIR --out runs/smart-start
    python benchmarks/smart_start_report.py --data DIR --out runs/smart-start

Runs on one thread and counts its CPU seconds. Each finished run is a JSON file in --out, and is
not repeated.
"""

import argparse
import json
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from crosshead.corpus.examples import read_pairs
from crosshead.files import write_atomically
from crosshead.networks.abs import Abs
from crosshead.runtime.abs_words import Vocabulary
from crosshead.training.abs import AbsTask
from crosshead.training.abs_plus import tune_weights
from crosshead.training.hardware import Hardware
from crosshead.training.history import Validation
from crosshead.training.loop import Trainer
from crosshead.training.presets.abs import PRESETS
from crosshead.training.report import Reporter
from crosshead.training.settings import Job

Changes = dict[str, Any]

GLOVE = "glove/glove.6B.50d.top75k.txt.xz"
SCALE: Changes = {"vocabulary": 10_000, "epochs": 6, "patience": 1, "decoded_pairs": 500}
LEFT_OUT: dict[str, Changes] = {
    "tables": {"start_tables": False},
    "output": {"start_w": False, "start_v": False},
    "p": {"start_p": False},
    "frequency": {"start_bias": False},
    "decay": {"attention_bias": "none"},
}
STARTS: dict[str, Changes] = {
    "random": {key: value for part in LEFT_OUT.values() for key, value in part.items()},
    "smart": {},
    **{f"no-{name}": part for name, part in LEFT_OUT.items()},
}
SCHEDULES = {"slow": 10.0, "fast": 1.5}  # epochs in which the learning rate halves
SEEDS = (0, 1, 2)
PROPOSALS: dict[str, Changes] = {
    "learned-terms": {"term_weights": "learned"},
    "never-normalised": {"normalise_epochs": 0},
    "batch-64": {"batch_size": 64},
    "slope": {"attention_bias": "slope"},
    "apart": {"apart_epochs": 2},
    "penalty": {"normalise_epochs": 0, "table_penalty": 0.01},
}
# The run that stands for each of the paper's models.
MODELS = {"rush-reimp": "rush-reimp", "samp-soft-1": "samp-soft-1", "samp-soft-2": "smart.fast.1"}


class TimedTrainer(Trainer):
    """Notes the CPU seconds spent on steps before each validation."""

    cpu = 0.0

    def step(self, step: int, steps: int) -> dict[str, float]:
        began = time.process_time()
        losses = super().step(step, steps)
        self.cpu += time.process_time() - began
        return losses

    def validate(self) -> Validation:
        validation = super().validate()
        return replace(validation, scores={**validation.scores, "seconds": self.cpu})


def plan() -> Iterator[tuple[str, str, Changes]]:
    """Each run's name, preset and changes, the most telling first."""
    for seed in SEEDS:
        for start, changes in STARTS.items():
            for schedule, epochs in SCHEDULES.items():
                varied = {**changes, "halve_epochs": epochs, "seed": seed}
                yield f"{start}.{schedule}.{seed}", "samp-soft-2", varied
        if not seed:
            yield from ((name, name, {}) for name in ("samp-soft-1", "rush-reimp"))
    yield "speed", "samp-soft-2", {}
    yield from ((name, "samp-soft-2", changes) for name, changes in PROPOSALS.items())


def build(preset: str, changes: Changes, data: Path, out: Path) -> AbsTask:
    settings = replace(PRESETS[preset].settings, vectors=str(data / GLOVE), **SCALE | changes)
    train, valid = (data / f"research-only/gigaword/{n}.jsonl.xz" for n in ("train", "valid"))
    torch.manual_seed(settings.seed)
    return AbsTask(Job(preset, settings, (train,), (valid,), None, out / "work", 1))


def timed(task: AbsTask) -> TimedTrainer:
    return TimedTrainer(task, Hardware(task.settings), task.job.work / "checkpoint")


def learn(task: AbsTask) -> dict[str, Any]:
    trainer = timed(task)
    trainer.run(Reporter())
    return {
        "epochs": [milestone.validation.scores for milestone in trainer.history.milestones],
        "slope": task.network.slope(),
        "terms": task.network.terms.tolist(),
    }


def write_tests(task: AbsTask, data: Path) -> dict[str, Any]:
    """What ABS and ABS+ write for the two test sets."""
    folder = data / "research-only"
    plain = task.decoder()
    with Hardware(task.settings).autocast():
        tuning = list(read_pairs(folder / "duc/duc2003.jsonl.xz"))
        weights = tune_weights(plain, tuning, task.settings.tuning_rounds)
        lines: dict[str, dict[str, list[str]]] = {"": {}, "+": {}}
        for protocol, name in (("gigaword", "gigaword/test"), ("duc", "duc/duc2004")):
            texts = [pair.text for pair in read_pairs(folder / f"{name}.jsonl.xz")]
            for mark, decoder in (("", plain), ("+", replace(plain, weights=weights))):
                lines[mark][protocol] = decoder.write(texts, protocol == "duc", batch=32)
    return {"weights": weights, "lines": lines}


def time_steps(data: Path, out: Path) -> dict[str, Any]:
    """CPU seconds for 1,000 pairs, at this experiment's size and at the paper's."""
    rows = []
    for words, width, pairs in ((SCALE["vocabulary"], 50, 2048), (75_000, 200, 512)):
        for samples, batch_size in ((0, 64), (0, 512), (2048, 64), (2048, 512)):
            task = build("samp-soft-2", {"samples": samples, "batch_size": batch_size}, data, out)
            task.network = Abs(replace(task.network.shape, vocabulary=words, width=width))
            known = task.data.vocabulary.words
            task.data.vocabulary = Vocabulary(known + [""] * (words - len(known)))
            trainer, steps = timed(task), pairs // batch_size
            for step in (0, 0):  # these allocate the memory and the optimiser's state
                trainer.step(step, steps)
            trainer.cpu = 0.0
            for step in range(steps):
                trainer.step(step, steps)
            seconds = 1000 * trainer.cpu / pairs
            rows.append({"words": words, "samples": samples, "batch": batch_size, "cost": seconds})
    return {"rows": rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True, help="holds glove/ and research-only/")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=40, help="start no run past this CPU time")
    options = parser.parse_args()
    data, out = options.data, options.out
    (out / "work").mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    spent = sum(json.loads(path.read_bytes())["cpu"] for path in out.glob("*.json"))
    for name, preset, changes in plan():
        if (path := out / f"{name}.json").exists():
            continue
        if spent > 60 * options.minutes:
            raise SystemExit(f"stopped before {name}; give more --minutes to go on")
        began = time.process_time()
        if name == "speed":
            result = time_steps(data, out)
        else:
            task = build(preset, changes, data, out)
            result = learn(task)
            if name in MODELS.values():
                result |= write_tests(task, data)
        result["cpu"] = time.process_time() - began
        write_atomically(path, json.dumps(result).encode())
        spent += result["cpu"]
        losses = " ".join(f"{epoch['loss']:.3f}" for epoch in result.get("epochs", ()))
        print(f"{name} ({result['cpu']:.0f} s): {losses}", flush=True)


if __name__ == "__main__":
    main()
