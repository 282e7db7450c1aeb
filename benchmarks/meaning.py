"""How often the meaning score, and ROUGE, put a right title above a wrong one.

    python benchmarks/meaning.py [--split tuning] [--model NAME] [--data DIR]

With --data it also scores the six examples of the smart-initialization paper, whose sources are
in Gigaword's test set and so cannot be kept here.
"""

import argparse
import json
import time
from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import fmean

from crosshead.corpus.examples import Pair, read_pairs
from crosshead.evaluation.meaning import MeaningScorer
from crosshead.evaluation.rouge import rouge
from crosshead.evaluation.statistics import interval

PAIRS = Path(__file__).parent / "data" / "meaning-pairs.jsonl"
MEASURES = ("meaning", "ROUGE-1", "ROUGE-2", "ROUGE-L")

# Table 5 of the paper: words that find each source, and the outputs of the three systems of
# its Table 4 (Rush et al., samp-soft-1, samp-soft-2).
PAPER_EXAMPLES = {
    "detained iranian-american academic": (
        "detained iranian-american academic released from prison after hefty bail",
        "detained academic released on bail",
        "iran frees detained scholar",
    ),
    "its mediterranean neighbors gathered": (
        "mediterranean neighbors gather under heavy security for unprecedented conference",
        "eu mediterranean ministers gather for unprecedented conference",
        "eu ministers meet on security",
    ),
    "school collapse in a haitian": (
        "death toll in haiti school to ## dead students",
        "death toll rises to school in haiti",
        "death toll rises to # in haiti",
    ),
    "stephen smith sunday congratulated": (
        "australian foreign minister congratulates smith new zealand as leader.",
        "australian fm congratulates new zealand 's new zealand congratulates new zealand 's",
        "australian foreign minister congratulates new nz pm",
    ),
    "two drunken south african fans": (
        "south african fans racist abuse at rugby sevens tournament",
        "south african fans hurl firebombs at rugby world cup",
        "s. african rugby fans racist",
    ),
    "kingmakers in the last two": (
        "christian conservatives in the last two us presidential elections",
        "conservative christian conservatives win in presidential elections",
        "christian right to vote in new hampshire",
    ),
}


def measure(scorer: MeaningScorer, items: list[tuple[str, Pair]]) -> dict[tuple, tuple]:
    """The four measures of each (title, pair)."""
    meanings = scorer.judge([title for title, _ in items], [pair for _, pair in items])
    return {
        (title, pair): (meaning.score, *rouge(title, pair.titles)[:3])
        for (title, pair), meaning in zip(items, meanings, strict=True)
    }


def rank_pairs(scorer: MeaningScorer, split: str) -> None:
    records = [json.loads(line) for line in PAIRS.read_text(encoding="utf-8").splitlines()]
    cases = {
        Pair(str(number), record["text"], tuple(record["titles"])): record
        for number, record in enumerate(records)
        if record["split"] == split
    }
    items = [
        (title, pair)
        for pair, record in cases.items()
        for title in (*record["right"].values(), *record["wrong"].values())
    ]
    began = time.process_time()
    scores = measure(scorer, items)
    print(f"{len(items) / (time.process_time() - began):.1f} titles a CPU second\n")

    wins, by_source = defaultdict(list), defaultdict(list)
    for pair, record in cases.items():
        for (kind, right), (fault, wrong) in product(
            record["right"].items(), record["wrong"].items()
        ):
            won = [a > b for a, b in zip(scores[right, pair], scores[wrong, pair], strict=True)]
            for group in (f"wrong: {fault}", f"right: {kind}", "all"):
                wins[group].append(won)
            by_source[pair].append(won[0])
    print(f"| {split} | pairs | {' | '.join(MEASURES)} |")
    for group, rows in sorted(wins.items()):
        shares = (f"{100 * fmean(column):.1f}" for column in zip(*rows, strict=True))
        print(f"| {group} | {len(rows)} | {' | '.join(shares)} |")
    low, high = interval([100 * fmean(won) for won in by_source.values()])
    print(f"\nmeaning, 95% interval over sources: {low:.1f} to {high:.1f}")


def score_paper_examples(scorer: MeaningScorer, data: Path) -> None:
    test_set = list(read_pairs(data / "research-only" / "gigaword" / "test.jsonl.xz"))
    items = [
        (title, next(pair for pair in test_set if words in pair.text))
        for words, titles in PAPER_EXAMPLES.items()
        for title in titles
    ]
    print("\n| output | meaning | ROUGE-1 |")
    for (title, _), (meaning, rouge1, *_) in measure(scorer, items).items():
        print(f"| {title} | {100 * meaning:.1f} | {100 * rouge1:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["tuning", "held-out"], default="held-out")
    parser.add_argument("--model", help="another entailment model")
    parser.add_argument("--data", type=Path, help="the folder that holds research-only/")
    arguments = parser.parse_args()
    scorer = MeaningScorer(arguments.model)
    print(scorer.signature)
    rank_pairs(scorer, arguments.split)
    if arguments.data:
        score_paper_examples(scorer, arguments.data)


if __name__ == "__main__":
    main()
