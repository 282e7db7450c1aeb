"""The words, the stored pairs and the held-out pairs of a run of ABS."""

import json
import logging
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from crosshead.corpus.examples import Pair, read_pairs
from crosshead.errors import InputError
from crosshead.files import write_atomically
from crosshead.runtime.abs_words import END, SPECIALS, Vocabulary, padded, split_words
from crosshead.training.settings import Job
from crosshead.training.store import Example, TokenStore
from crosshead.training.task import Batch

_HELD_ONE_IN = 20


def titled_pairs(paths: Sequence[Path], split: str, limit: int | None = None) -> Iterator[Pair]:
    pairs = (pair for path in paths for pair in read_pairs(path, split=split))
    titled = (
        pair for pair in pairs if pair.text.strip() and pair.titles and pair.titles[0].strip()
    )
    if not (first := next(titled, None)):
        raise InputError(paths[0], "has no text with a title; give pairs, or headed documents")
    yield first
    yield from islice(titled, limit and limit - 1)


def as_batch(examples: Iterable[Example | list[np.ndarray]]) -> Batch:
    sources, titles = zip(*examples, strict=True)
    return {"source": torch.from_numpy(padded(sources)), "titles": torch.from_numpy(padded(titles))}


class AbsData:
    def __init__(self, job: Job, vocabulary: Vocabulary | None) -> None:
        self.job = job
        limit = job.settings.valid_pairs
        self._aside: set[str] = set()
        self.valid = list(titled_pairs(job.valid, "valid", limit)) if job.valid else self._hold()
        self.vocabulary = vocabulary or self._vocabulary()
        self.store = TokenStore(job.work / "pairs", 2, lambda: map(self.encode, self._training()))

    def encode(self, pair: Pair) -> Example:
        settings, encode = self.job.settings, self.vocabulary.encode
        title = encode(pair.titles[0], settings.title_words)
        return encode(pair.text, settings.source_words), [*title, END]

    def _hold(self) -> list[Pair]:
        limit = self.job.settings.valid_pairs
        first = list(titled_pairs(self.job.train, "train", limit * _HELD_ONE_IN))
        held = [p for p in first if not zlib.crc32(ascii(p.text).encode()) % _HELD_ONE_IN][:limit]
        if 0 < len(held) < len(first) / 2:
            self._aside = {pair.text for pair in held}
            return held
        message = "too few pairs to hold some aside, so validation is on the training data"
        logging.getLogger("crosshead").warning(message)
        return first[:limit]

    def _training(self) -> Iterator[Pair]:
        return (p for p in titled_pairs(self.job.train, "train") if p.text not in self._aside)

    def _vocabulary(self) -> Vocabulary:
        """The commonest words, in the order of their frequency in titles, as sampling assumes."""
        settings, path = self.job.settings, self.job.work / "words.json"
        if not path.exists():
            in_titles: Counter[str] = Counter()
            in_texts: Counter[str] = Counter()
            for pair in self._training():
                in_titles.update(split_words(pair.titles[0], settings.title_words))
                in_texts.update(split_words(pair.text, settings.source_words))
            common = [word for word, _ in (in_titles + in_texts).most_common()]
            kept = [word for word in common if word not in SPECIALS]
            kept = kept[: settings.vocabulary - len(SPECIALS)]
            kept.sort(key=lambda word: -in_titles[word])
            write_atomically(path, json.dumps([*SPECIALS, *kept]).encode())
        return Vocabulary(json.loads(path.read_bytes()))
