"""Pk through `outline` at its defaults, beside segmenters that need no training.

python benchmarks/boundaries.py --data DIR [--model DIR] [--dips]
"""

import argparse
from functools import cache, partial
from pathlib import Path

import numpy as np

import crosshead
from crosshead.corpus.examples import read_examples
from crosshead.evaluation.baselines import cosine_dips, even_cuts, text_tiling
from crosshead.evaluation.boundaries import LAYOUTS, Segmenter, score_boundaries

CASES = {
    "wiki50": ("joined", "unpunctuated"),
    "docs/test": LAYOUTS,
    "meetings/test": ("paragraphs", "unpunctuated"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--dips", action="store_true", help="add MiniLM's cosine dips; slow")
    arguments = parser.parse_args()
    model = crosshead.load(arguments.model)

    def outline(text: str) -> list[int]:
        return [section.start for section in model.outline(text).sections]

    @cache  # two layouts differ only in white space
    def vector(words: str) -> np.ndarray:
        return model.embed(words)[0]

    def embed(texts: list[str]) -> np.ndarray:
        return np.stack([vector(" ".join(text.split())) for text in texts])

    systems: dict[str, Segmenter] = {"crosshead": outline, "TextTiling": text_tiling}
    if arguments.dips:
        systems["Cosine dips"] = partial(cosine_dips, embed=embed)
    print(f"| Data | Layout | {' | '.join(systems)} | Even cuts | No cuts |")
    print("|---" * (len(systems) + 4) + "|")
    for name, layouts in CASES.items():
        articles = list(read_examples(arguments.data / f"{name}.jsonl.xz"))
        size = np.mean([len(part.text) for article in articles for part in article.parts])
        each = (*systems.values(), partial(even_cuts, section_size=size), lambda _: [])
        for layout in layouts:
            scores = (f"{score_boundaries(articles, s, layout).pk:.1f}" for s in each)
            print(f"| `{name}` | {layout} | {' | '.join(scores)} |", flush=True)


if __name__ == "__main__":
    main()
