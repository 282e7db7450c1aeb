"""Pk through `outline` at its defaults, beside TextTiling and even cuts.

python benchmarks/boundaries.py --data DIR [--model DIR]
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

import crosshead
from crosshead.corpus.examples import read_examples
from crosshead.evaluation.baselines import even_cuts, text_tiling
from crosshead.evaluation.boundaries import LAYOUTS, score_boundaries

CASES = {
    "wiki50": ("joined", "unpunctuated"),
    "docs/test": LAYOUTS,
    "meetings/test": ("paragraphs", "unpunctuated"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    model = crosshead.load(arguments.model)

    def outline(text: str) -> list[int]:
        return [section.start for section in model.outline(text).sections]

    print("| Data | Layout | crosshead | TextTiling | Even cuts | No cuts |")
    print("|---|---|---|---|---|---|")
    for name, layouts in CASES.items():
        articles = list(read_examples(arguments.data / f"{name}.jsonl.xz"))
        size = np.mean([len(part.text) for article in articles for part in article.parts])
        systems = (outline, text_tiling, partial(even_cuts, section_size=size), lambda _: [])
        for layout in layouts:
            scores = (f"{score_boundaries(articles, s, layout).pk:.1f}" for s in systems)
            print(f"| `{name}` | {layout} | {' | '.join(scores)} |", flush=True)


if __name__ == "__main__":
    main()
