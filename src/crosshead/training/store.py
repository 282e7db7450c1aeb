"""Tokenised examples on disk, so that a corpus need not fit in memory."""

import contextlib
import functools
import shutil
from array import array
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

Example = Sequence[Sequence[int]]  # the same fields in each, such as a source and a target

_FLUSHED_TOKENS = 1 << 20


class TokenStore:
    """store[i] is an example's fields, as int32 arrays."""

    def __init__(self, folder: Path, fields: int, examples: Callable[[], Iterable[Example]]):
        """Open the store in `folder`. `examples` is called only if it is not there yet."""
        if not folder.is_dir():
            _write(folder, examples())
        self.fields = fields
        self._tokens = _map(folder / "tokens", np.int32)
        self._offsets = _map(folder / "offsets", np.int64)

    def __len__(self) -> int:
        return (len(self._offsets) - 1) // self.fields

    def __getitem__(self, index: int) -> list[np.ndarray]:
        if not 0 <= index < len(self):
            raise IndexError(index)
        bounds = self._offsets[index * self.fields : (index + 1) * self.fields + 1].tolist()
        return [self._tokens[bounds[f] : bounds[f + 1]] for f in range(self.fields)]

    def lengths(self, rows: np.ndarray, field: int) -> np.ndarray:
        places = rows * self.fields + field
        return self._offsets[places + 1] - self._offsets[places]

    def counts(self, field: int, vocabulary: int) -> np.ndarray:
        """How often each token occurs in one of the fields."""
        counts = np.zeros(vocabulary, np.int64)
        stride = 10_000 * self.fields
        for first in range(0, len(self._offsets) - 1, stride):
            bounds = self._offsets[first : first + stride + 1]
            wanted = np.repeat(np.arange(len(bounds) - 1) % self.fields == field, np.diff(bounds))
            tokens = self._tokens[bounds[0] : bounds[-1]][wanted]
            counts += np.bincount(tokens, minlength=vocabulary)
        return counts


def shuffled_rows(size: int, seed: int, first: int, count: int) -> np.ndarray:
    """`count` row numbers, from place `first` of an endless series of shuffled epochs."""
    epochs, places = np.divmod(np.arange(first, first + count), size)
    rows = np.empty(count, np.int64)
    for epoch in np.unique(epochs):
        rows[epochs == epoch] = _epochs_of(size, seed)(int(epoch))[places[epochs == epoch]]
    return rows


def pad(rows: Sequence[Sequence[int] | np.ndarray], value: int, multiple: int = 1) -> np.ndarray:
    """[rows, longest] in int64, with the length rounded up to a multiple."""
    longest = -(-max(map(len, rows)) // multiple) * multiple
    padded = np.full((len(rows), longest), value, np.int64)
    for number, row in enumerate(rows):
        padded[number, : len(row)] = row
    return padded


@functools.lru_cache(maxsize=64)
def _epochs_of(size: int, seed: int) -> Callable[[int], np.ndarray]:
    """A cache for each source, so that taking turns does not shuffle them all again."""
    return functools.lru_cache(maxsize=2)(functools.partial(_shuffled, size, seed))


def _shuffled(size: int, seed: int, epoch: int) -> np.ndarray:
    rows = np.arange(size, dtype=np.uint32)
    np.random.default_rng([seed, epoch]).shuffle(rows)
    return rows


def _map(path: Path, kind: type) -> np.ndarray:
    return np.asarray(np.memmap(path, kind, "r")) if path.stat().st_size else np.empty(0, kind)


def _write(folder: Path, examples: Iterable[Example]) -> None:
    unfinished = folder.with_name(f"{folder.name}.unfinished")
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(unfinished)
    unfinished.mkdir(parents=True)
    tokens, offsets, total = array("i"), array("q", [0]), 0
    with (unfinished / "tokens").open("wb") as file, (unfinished / "offsets").open("wb") as index:
        for example in examples:
            for field in example:
                tokens.extend(field)
                total += len(field)
                offsets.append(total)
            if len(tokens) > _FLUSHED_TOKENS:
                file.write(tokens)
                index.write(offsets)
                del tokens[:], offsets[:]
        file.write(tokens)
        index.write(offsets)
    unfinished.rename(folder)
