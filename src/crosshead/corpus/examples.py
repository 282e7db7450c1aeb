"""Training and test examples from whatever holds them."""

from collections.abc import Iterator
from pathlib import Path

from crosshead.corpus.shapes import Article, Pair, Part, pairs_of
from crosshead.corpus.sources import Reading, Tally, find_sources

__all__ = ["Article", "Pair", "Part", "read_examples", "read_pairs"]


def read_examples(path: Path, split: str = "train") -> Iterator[Pair | Article]:
    """Stream anything that `prepare` reads.

    Of a folder that is divided (a prepared one, or Gigaword's), only `split` is read.
    """
    sources = find_sources([path])
    named = [source for source in sources if source.named_split]
    if len({source.named_split for source in named}) > 1:
        sources = [source for source in named if source.named_split == split]
    for source in sources:
        yield from source.read(Reading(cores=1), Tally())


def read_pairs(path: Path, split: str = "train") -> Iterator[Pair]:
    """The same as pairs: of a document, each section that has a heading and a text."""
    for example in read_examples(path, split):
        yield from pairs_of(example)
