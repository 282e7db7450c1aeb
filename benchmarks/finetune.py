"""What finetuning gains on each source of manuals, learning from half of its documents.

python benchmarks/finetune.py --data DIR [--split valid] [--source NAME]
"""

import argparse
import json
import lzma
import tempfile
import time
from pathlib import Path

import numpy as np

import crosshead
from crosshead.corpus.examples import read_pairs
from crosshead.evaluation.rouge import rouge_l
from crosshead.evaluation.statistics import interval
from crosshead.training.run import train


def measure(documents: list[str], folder: Path) -> str:
    taught, held, tuned = (folder / name for name in ("a.jsonl", "b.jsonl", "model"))
    taught.write_text("".join(documents[::2]), "utf-8")
    held.write_text("".join(documents[1::2]), "utf-8")
    began = time.monotonic()
    train("finetune", [taught], tuned)
    seconds, pairs = time.monotonic() - began, list(read_pairs(held))

    def scores(model: Path | None) -> np.ndarray:
        titles = crosshead.load(model).title([pair.text for pair in pairs])
        return np.array([100 * rouge_l(t, p.titles) for t, p in zip(titles, pairs, strict=True)])

    before, after = scores(None), scores(tuned)
    low, high = interval(after - before)
    return (
        f"{len(list(read_pairs(taught)))} | {seconds:.0f} | {before.mean():.1f} "
        f"| {after.mean():.1f} | {np.mean(after - before):+.1f} ({low:+.1f} to {high:+.1f})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", default="test")
    parser.add_argument("--source", help="how its ids begin; by default, each in turn")
    arguments = parser.parse_args()
    sources: dict[str, list[str]] = {}
    with lzma.open(arguments.data / f"docs/{arguments.split}.jsonl.xz", "rt") as file:
        for line in file:
            sources.setdefault(json.loads(line)["id"].split("/")[0], []).append(line)
    print(f"| Source | Headings taught | Seconds | Before | After | Gain (95%) |\n{'|---' * 6}|")
    for source in [arguments.source] if arguments.source else sorted(sources):
        with tempfile.TemporaryDirectory() as folder:
            print(f"| {source} | {measure(sources[source], Path(folder))} |", flush=True)


if __name__ == "__main__":
    main()
