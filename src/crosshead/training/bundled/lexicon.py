"""A heading's words as the decoder should write them, and choosing its vocabulary."""

import re
from collections import Counter

import numpy as np

from crosshead.runtime.english import NUMBERS
from crosshead.runtime.vocabulary import SPECIAL, Vocabulary
from crosshead.runtime.words import POSSESSIVE, WORD_OR_MARK, key_of, keys_in
from crosshead.training.bundled.shelf import Shelf, titles_of

_MARKS = (",", ":", "?", "(", ")", POSSESSIVE)
_NUMBERING = re.compile(
    r"^\s*(?:(?:step|part|chapter|example) \d+[.:)]|\d+(?:\.\d+)*[.)])\s+", re.I
)
_ATTRIBUTES = re.compile(r"\{[^{}]*\}\s*$")
_MID_SENTENCE = re.compile(r"(?<=[\w,] )[^\W\d_]+(?:-[^\W\d_]+)?")
_SAMPLE = 150_000  # headings from a source, which is enough to count words by
_OPENING = 600  # characters
_LOWER_SHARE = 0.2  # a word that is capitalised oftener than this allows is a name
_COMMON, _STOCK = 20_000, 1000


def target_keys(title: str) -> list[str]:
    """Without numbering, which the text cannot tell, and with only the marks that matter."""
    title = _ATTRIBUTES.sub("", _NUMBERING.sub("", title)).replace(" & ", " and ")
    keys = [key_of(m[0]) for m in WORD_OR_MARK.finditer(title) if m[1] or m[0] in _MARKS]
    while keys and keys[-1] in (",", ":"):
        keys.pop()
    return keys


def build_vocabulary(
    shelf: Shelf, size: int, earlier: Vocabulary | None
) -> tuple[Vocabulary, np.ndarray]:
    """The words that authors oftenest use in a title but not in its text, and their counts.

    An `earlier` vocabulary keeps its order, and gains this data's own words.
    """
    unsaid: Counter[str] = Counter()
    spellings: Counter[str] = Counter()
    stock: dict[str, float] = {}
    for source in shelf.train:
        headings: Counter[str] = Counter()
        for start, _ in source.articles[:: 1 + len(source.titled) // _SAMPLE]:
            article = shelf.article(start)
            for part, title in zip(article.parts, titles_of(article), strict=True):
                keys, opening = target_keys(title), part.text[:_OPENING]
                headings[" ".join(keys)] += 1
                unsaid.update(sorted(set(keys) - set(keys_in(opening))))
                spellings.update(_MID_SENTENCE.findall(opening))
        total = headings.total()
        for heading, count in headings.most_common(_STOCK):
            if heading and count >= 10:
                stock[heading] = max(stock.get(heading, 0), round(count / total, 6))

    uses: Counter[str] = Counter()
    for spelling, count in spellings.items():
        uses[spelling.lower()] += count

    def ordinary(word: str) -> bool:
        if earlier and not uses[word]:  # little data: its own headings are the only evidence
            return word.isalpha() and word not in NUMBERS
        return spellings[word] >= max(_LOWER_SHARE * uses[word], 1) and word not in NUMBERS

    words = list(earlier.words) if earlier else [*SPECIAL, *_MARKS]
    known = set(words)
    words += [w for w, n in unsaid.most_common() if n >= 3 and w not in known and ordinary(w)][
        :size
    ]
    counts = np.array([unsaid[word] + 1 for word in words], np.float32)
    counts[: len(SPECIAL)] = counts.sum() / 4
    common = [w for w, n in spellings.most_common() if w.islower() and 2 * n > uses[w]][:_COMMON]
    if earlier:
        return Vocabulary(
            words, list(dict.fromkeys(earlier.common + common)), earlier.stock
        ), counts
    return Vocabulary(words, common, stock), counts
