"""ROUGE-L of headings and headlines, and whether confidence tells the better ones.

python benchmarks/titles.py --data DIR [--model DIR]
"""

import argparse
from pathlib import Path

import numpy as np

import crosshead
from crosshead.corpus.examples import Pair, read_pairs
from crosshead.evaluation.rouge import rouge_l
from crosshead.evaluation.statistics import interval


def report(model: crosshead.Model, name: str, pairs: list[Pair], style: str) -> None:
    found = model.suggest([pair.text for pair in pairs], 1, style=style)
    best = [titles[0] if titles else crosshead.Title("", 0) for titles in found]
    scores = np.array([100 * rouge_l(t.text, p.titles) for t, p in zip(best, pairs, strict=True)])
    lower, upper = np.array_split(scores[np.argsort([title.confidence for title in best])], 2)
    words = 10 if style == "headline" else 3
    first = np.mean([100 * rouge_l(" ".join(p.text.split()[:words]), p.titles) for p in pairs])
    low, high = interval(scores)
    print(
        f"| {name} | {len(pairs):,} | {scores.mean():.1f} ({low:.1f}–{high:.1f}) "
        f"| {upper.mean():.1f} | {lower.mean():.1f} | {first:.1f} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    model = crosshead.load(arguments.model)

    def pairs(name: str) -> list[Pair]:
        return list(read_pairs(arguments.data / f"{name}.jsonl.xz"))

    print("| Data | Texts | ROUGE-L (95%) | Surer half | Less sure half | First words |")
    print("|---|---|---|---|---|---|")
    for name in ("wiki/test-pairs", "docs/test-pairs", "meetings/test"):
        report(model, f"`{name}`", pairs(name), "heading")
    report(model, "`headlines/test`", pairs("headlines/test"), "headline")
    # The model is trained without Wikinews, so all of it is unseen.
    news = [p for s in ("train", "test") for p in pairs(f"headlines/{s}") if "wikinews" in p.id]
    report(model, "Wikinews, kept out of training", news, "headline")


if __name__ == "__main__":
    main()
