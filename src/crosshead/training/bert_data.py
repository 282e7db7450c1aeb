"""Pairs of text and title for the section-titles paper's models: read once, batched from disk."""

import heapq
import itertools
import json
import logging
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from crosshead.corpus.examples import Pair, read_pairs
from crosshead.errors import InputError
from crosshead.files import write_atomically
from crosshead.progress import progress_bar
from crosshead.runtime.bert_text import Speller
from crosshead.training.settings import Job
from crosshead.training.store import TokenStore, shuffled_rows

log = logging.getLogger("crosshead")

SOURCE, TITLE = range(2)  # the store's fields

_CHUNK = 1000  # pairs tokenised at once
_TOO_FEW_TO_SPLIT = 200
_HELD_ASIDE = 20  # one pair in so many
_POOL = 16  # batches that share out their examples by length
_NOTABLE_LOSS = 0.1  # of titles that the tokenizer cannot spell


class Corpus:
    def __init__(self, job: Job, speller: Speller, unknown: int) -> None:
        self._job, self._speller, self._unknown = job, speller, unknown
        self._valid_file = job.work / "valid.json"
        self.store = TokenStore(job.work / "tokens", 2, self._read)
        # The opening of each text, with its titles.
        self.valid: list[tuple[str, list[str]]] = json.loads(self._valid_file.read_bytes())

    def tokenise(self, pairs: Sequence[tuple[str, Sequence[str]]]) -> list[list[list[int]]]:
        encode = self._speller.tokenizer.encode_batch_fast
        sources = encode([self._speller.opening(text) for text, _ in pairs])
        titles = encode([self._speller.opening(t[0]) for _, t in pairs], add_special_tokens=False)
        longest = self._job.settings.title_tokens - 1  # leaves room for the end
        return [[s.ids, title.ids[:longest]] for s, title in zip(sources, titles, strict=True)]

    def rows(self, step: int) -> np.ndarray:
        """A step's examples. They are of like length, so that little is spent on padding."""
        size, seed = self._job.settings.batch_size, self._job.settings.seed
        batches = min(max(len(self.store) // (8 * size), 1), _POOL)
        pool, turn = divmod(step, batches)
        rows = shuffled_rows(len(self.store), seed, pool * batches * size, batches * size)
        rows = rows[np.argsort(self.store.lengths(rows, SOURCE), kind="stable")]
        return rows.reshape(batches, size)[np.random.default_rng(pool).permutation(batches)[turn]]

    def _read(self) -> Iterator[list[list[int]]]:
        job, wanted = self._job, self._job.settings.valid_examples
        valid = heapq.nsmallest(wanted, _titled(job.valid, "valid"), key=_hash)
        pairs = _titled(job.train, "train")
        first = list(itertools.islice(pairs, _TOO_FEW_TO_SPLIT))
        if not first:
            remedy = 'give records with "text" and "titles", or documents with headings'
            raise InputError(job.train[0], f"holds no text with a title; {remedy}")
        pairs = itertools.chain(first, pairs)
        if job.valid and not valid:
            log.warning(f"{job.valid[0]}: holds no text with a title, and is not used")
        if not valid and len(first) == _TOO_FEW_TO_SPLIT:
            pairs = _holding_aside(pairs, valid, wanted)

        count = misspelt = 0
        with progress_bar("reading examples") as progress:
            while chunk := [(p.text, p.titles) for p in itertools.islice(pairs, _CHUNK)]:
                examples = self.tokenise(chunk)
                for (_, titles), (_, pieces) in zip(chunk, examples, strict=True):
                    misspelt += self._unknown in pieces or self._loses_accents(titles[0])
                count += len(chunk)
                progress(count, None)
                yield from examples

        if not valid:
            valid = first[:wanted]
            log.warning(
                "there are too few examples to hold any aside, so the scores are on the training "
                "data and say nothing about new texts"
            )
        if misspelt > _NOTABLE_LOSS * count:
            log.warning(
                f"the encoder's tokenizer loses letters or accents of {misspelt:,} titles; try "
                "--set encoder=google-bert/bert-base-multilingual-cased"
            )
        log.info(f"read {count:,} examples to learn from, and {len(valid):,} to validate on")
        kept = [(self._speller.opening(pair.text), pair.titles) for pair in valid]
        write_atomically(self._valid_file, json.dumps(kept).encode())

    def _loses_accents(self, title: str) -> bool:
        if title.isascii():
            return False
        kept = self._speller.normalise(self._speller.opening(title)).lower()
        return any(letter.isalpha() and letter not in kept for letter in title.lower())


def _titled(paths: Iterable[Path], split: str) -> Iterator[Pair]:
    for path in paths:
        for pair in read_pairs(path, split):
            if pair.titles and pair.titles[0].strip() and pair.text.strip():
                yield pair


def _hash(pair: Pair) -> int:
    return zlib.crc32(pair.text.encode(errors="replace"))


def _holding_aside(pairs: Iterable[Pair], held: list[Pair], most: int) -> Iterator[Pair]:
    for number, pair in enumerate(pairs):
        if number % _HELD_ASIDE == _HELD_ASIDE - 1 and len(held) < most:
            held.append(pair)
        else:
            yield pair
