"""Passages made ready for search: their words and vectors, from the cache where it has them."""

import dataclasses
import json
import math
import re
import zlib
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from crosshead.collection.bm25 import count_terms
from crosshead.collection.cache import Cache, key_of
from crosshead.collection.passages import DocumentFile, Passage, passages_of
from crosshead.collection.runners import in_batches
from crosshead.progress import Progress
from crosshead.runtime.writer import Space

if TYPE_CHECKING:
    from crosshead.model import Model

WINDOW = 520  # characters: about 90 words, which the encoder reads whole
_LONGEST_PATH = 120  # characters of headings before each window


class Entry(NamedTuple):
    terms: np.ndarray  # as bm25.count_terms gives them
    vectors: np.ndarray  # float16, a row for each window

    def pack(self) -> bytes:
        sizes = np.array([len(self.terms), len(self.vectors)], "<u4")
        return sizes.tobytes() + self.terms.tobytes() + self.vectors.astype("<f2").tobytes()

    @classmethod
    def unpack(cls, data: bytes) -> "Entry":
        terms, rows = np.frombuffer(data, "<u4", 2).tolist()
        return cls(
            np.frombuffer(data, "<u4", 2 * terms, 8).reshape(terms, 2),
            np.frombuffer(data, "<f2", offset=8 + 8 * terms).reshape(rows, -1),
        )


def windows(text: str, width: int = WINDOW) -> list[str]:
    """The whole text in pieces of about equal length, cut between words where it has any."""
    line = " ".join(text.split())
    if len(line) <= width:
        return [line]
    size = len(line) // math.ceil(len(line) / width) + 1
    return re.findall(rf"\S.{{0,{size}}}\S{{0,30}}", line)


class Indexer:
    def __init__(self, model: "Model", space: Space, cache: Cache) -> None:
        self._model, self._space, self._cache = model, space, cache
        self._maker = f"{version('crosshead')} {model.fingerprint}"

    def sections(self, file: DocumentFile) -> list[Passage]:
        """A file is parsed again only if its bytes change; a moved or copied one is not."""
        key = key_of("sections", self._maker, PurePath(file.name).suffix.lower(), file.data)
        if stored := self._cache.get([key]).get(key):
            return [
                Passage(file.source, line, text, heading, tuple(parents), *rest)
                for _, line, text, heading, parents, *rest in json.loads(zlib.decompress(stored))
            ]
        passages = passages_of(self._model, file)
        rows = json.dumps([dataclasses.astuple(passage) for passage in passages])
        self._cache.put({key: zlib.compress(rows.encode(), 1)})
        return passages

    def entries(self, passages: Sequence[Passage], progress: Progress | None = None) -> list[Entry]:
        """Each batch is stored as soon as it is done, so a stopped run goes on where it was."""
        keys = [
            key_of("entry", self._maker, self._space, _path(passage), passage.reading)
            for passage in passages
        ]
        stored = self._cache.get(keys)
        missing = {key: p for key, p in zip(keys, passages, strict=True) if key not in stored}
        done = 0
        for batch in in_batches(missing, lambda key: 8 * len(missing[key].text)):
            made = dict(zip(batch, self._make([missing[key] for key in batch]), strict=True))
            self._cache.put(made)
            stored |= made
            if progress:
                progress(done := done + len(batch), len(missing))
        return [Entry.unpack(stored[key]) for key in keys]

    def _make(self, passages: list[Passage]) -> list[bytes]:
        pieces = [self._pieces(passage) for passage in passages]
        vectors = self._model.embed([piece for some in pieces for piece in some], self._space)
        parts = np.split(vectors, np.cumsum([len(some) for some in pieces])[:-1])
        return [
            Entry(count_terms(f"{_path(passage)} {passage.heading} {passage.text}"), part).pack()
            for passage, part in zip(passages, parts, strict=True)
        ]

    def _pieces(self, passage: Passage) -> list[str]:
        if self._space == "role":  # what a text is for shows in its opening, as in training
            return [passage.reading]
        path = _path(passage)[-_LONGEST_PATH:]
        return [f"{path}: {window}" if path else window for window in windows(passage.text)]


def _path(passage: Passage) -> str:
    return ", ".join(filter(None, (*passage.parents, passage.heading)))
