"""Words as Rush et al. prepared Gigaword: Treebank tokens in lower case, with # for each digit."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

PAD, END, UNKNOWN = range(3)  # PAD also fills the context before a title's first word
SPECIALS = ("<s>", "</s>", "<unk>")

_SHORTENED = (
    "corp|inc|ltd|co|bros|mr|mrs|ms|dr|st|jr|sr|sen|rep|gov|gen|lt|col|sgt|rev|prof|vs"
    "|jan|feb|aug|sept|oct|nov|dec|calif|fla|no(?=[.]\\s[#\\d])"
)
_CLITIC = r"(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b"
_LETTER = rf"(?:(?!{_CLITIC})[\w#\u0300-\u036f])"
_TOKEN = re.compile(
    rf"""<unk> | -[lr][rsc]b- | {_CLITIC} | (?:[a-z]\.){{2,8}}(?![\w-]) | (?:{_SHORTENED})\.
    | {_LETTER}+ (?: (?: (?!{_CLITIC})[-.&'’] | (?<=[\d#])[,:](?=[\d#]) ) {_LETTER}+ )*
    | `` | '' | -- | \.\.\. | \S""".replace("#", "\\#"),
    re.IGNORECASE | re.VERBOSE,
)
_SPELLINGS = str.maketrans({"’": "'", "“": "``", "”": "''"} | dict.fromkeys("0123456789", "#"))
_BRACKETS = {"(": "-lrb-", ")": "-rrb-", "[": "-lsb-", "]": "-rsb-", "{": "-lcb-", "}": "-rcb-"}


def find_words(text: str, limit: int) -> Iterator[tuple[str, tuple[int, int]]]:
    """The first words of a text, each with its span. The text may be plain or prepared."""
    for match in islice(_TOKEN.finditer(text), limit):
        word = SPECIALS[UNKNOWN] if match[0] == "UNK" else match[0].lower().translate(_SPELLINGS)
        yield _BRACKETS.get(word, word), match.span()


def split_words(text: str, limit: int) -> list[str]:
    return [word for word, _ in find_words(text, limit)]


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._numbers = {word: number for number, word in enumerate(words)}

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, text: str, limit: int) -> list[int]:
        return [self._numbers.get(word, UNKNOWN) for word in split_words(text, limit)]

    def decode(self, numbers: Iterable[int]) -> list[str]:
        return [self.words[number] for number in numbers]


def padded(rows: Sequence[Sequence[int] | np.ndarray]) -> np.ndarray:
    matrix = np.full((len(rows), max(1, *map(len, rows))), PAD, np.int64)
    for target, row in zip(matrix, rows, strict=True):
        target[: len(row)] = row
    return matrix
