"""Our ROUGE against ROUGE-1.5.5's recorded scores, and its speed against `rouge-score`.

python benchmarks/rouge.py --data DIR
"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

from rouge_score.rouge_scorer import RougeScorer

from crosshead.evaluation.inputs import read_outputs, read_references
from crosshead.evaluation.rouge import rouge
from crosshead.evaluation.stemming import stem
from crosshead.evaluation.titles import rouge_items

TOLERANCE = 0.05
ROUNDS = 3
TEST_SETS = {"gigaword": "gigaword/test.jsonl.xz", "duc": "duc/duc2004.jsonl.xz"}


def cpu_seconds(work: Callable[[], object]) -> float:
    """The best of a few rounds, each of which starts with no stem remembered."""
    times = []
    for _ in range(ROUNDS):
        stem.cache_clear()
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def compare_speed(items: list[tuple[str, tuple[str, ...]]], protocol: str) -> None:
    peer = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    ours = cpu_seconds(lambda: [rouge(output, titles, protocol) for output, titles in items])
    theirs = cpu_seconds(lambda: [peer.score_multi(titles, output) for output, titles in items])
    rates = f"{len(items) / ours:,.0f} | {len(items) / theirs:,.0f}"
    print(f"| {protocol} | {len(items):,} | {rates} | {theirs / ours:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds research-only/")
    folder = parser.parse_args().data / "research-only"
    items: dict[str, list] = {protocol: [] for protocol in TEST_SETS}
    widest = 0.0
    print("| outputs | ROUGE-1 | ROUGE-2 | ROUGE-L | (ours / ROUGE-1.5.5's)")
    for name, expected in json.loads((folder / "rouge" / "expected.json").read_bytes()).items():
        protocol = "duc" if name.startswith("duc") else "gigaword"
        pairs = read_references([folder / TEST_SETS[protocol]])
        outputs = read_outputs(folder / "rouge" / name, pairs, folder / TEST_SETS[protocol])
        items[protocol] += zip(outputs, (pair.titles for pair in pairs), strict=True)
        scores = rouge_items(outputs, pairs, protocol)
        both = [(scores[key].mean(), value) for key, value in expected.items()]
        widest = max(widest, *(abs(ours - theirs) for ours, theirs in both))
        print(f"| {name} | {' | '.join(f'{a:.3f} / {b:.2f}' for a, b in both)} |")
    print(f"\nwidest gap: {widest:.4f}\n")
    print("| protocol | outputs | ours, a second | rouge-score | times |")
    for protocol, scored in (items | {"default": items["gigaword"]}).items():
        compare_speed(scored, protocol)
    if widest > TOLERANCE:
        sys.exit(f"the gap is over {TOLERANCE}")


if __name__ == "__main__":
    main()
