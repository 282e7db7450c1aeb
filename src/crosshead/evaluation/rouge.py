"""ROUGE-1, ROUGE-2, ROUGE-L and exact match for one output, under a named protocol."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from crosshead.evaluation.stemming import stem

_ASCII_WORD = re.compile(r"[a-z0-9]+")
_WORD_OR_MARK = re.compile(r"\w+|\S")
# Scripts that put no space between words, as Unicode's character names begin.
_UNSPACED = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")


@dataclass(frozen=True, slots=True)
class Protocol:
    """`classic` is ROUGE-1.5.5: ASCII words alone, and counts pooled over the references.

    Otherwise every script has words, and the best reference counts.
    """

    classic: bool
    measure: str = "f1"  # or "recall"
    byte_limit: int | None = None


PROTOCOLS = {
    "default": Protocol(classic=False),
    "gigaword": Protocol(classic=True),  # ROUGE-1.5.5.pl -m -n 2
    "duc": Protocol(classic=True, measure="recall", byte_limit=75),  # the same with -b 75
}


class Scores(NamedTuple):
    """Each from 0 to 1, under its name in the JSON output."""

    rouge1: float
    rouge2: float
    rougeL: float
    exact: float


class _Spacing(dict[int, str]):
    """A table for str.translate that leaves words, with white space between them."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if category == "Cf" and character != "\N{ZERO WIDTH SPACE}":
            spaced = ""  # soft hyphens, joiners and direction marks lie inside words
        elif category[0] not in "LMN":  # M, since Indic vowel signs are marks and \w misses them
            spaced = " "
        elif unicodedata.name(character, "").startswith(_UNSPACED):
            spaced = f" {character} "
        else:
            spaced = character
        self[code] = spaced
        return spaced


_SPACING = _Spacing()


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def words(text: str, protocol: Protocol = PROTOCOLS["default"]) -> list[str]:
    """The stemmed, lower-case words that ROUGE counts."""
    if protocol.classic:
        # The script reads bytes: whatever is not ASCII separates words, and counts to the limit.
        data = text.encode(errors="replace")[: protocol.byte_limit]
        return list(map(stem, _ASCII_WORD.findall(data.lower().decode("latin-1"))))
    return list(map(stem, _fold(text).translate(_SPACING).split()))


def _shared(ours: Sequence[object], theirs: Sequence[object]) -> int:
    distinct = set(ours)
    common = distinct.intersection(theirs)
    if len(distinct) == len(ours) or not common:
        return len(common)
    return (Counter(ours) & Counter(theirs)).total()


def _longest_subsequence(ours: Sequence[str], theirs: Sequence[str]) -> int:
    """Its length, by Hyyrö's method: a row of the usual table is held in one integer's bits."""
    places: dict[str, int] = {}
    for place, word in enumerate(theirs):
        places[word] = places.get(word, 0) | 1 << place
    row = full = (1 << len(theirs)) - 1
    for word in ours:
        if matches := row & places.get(word, 0):
            row = ((row + matches) | (row - matches)) & full
    return len(theirs) - row.bit_count()


def _combine(counts: list[tuple[int, int, int]], protocol: Protocol) -> float:
    """One score from each reference's (hits, size of the output, size of the reference)."""
    if protocol.classic and len(counts) > 1:
        counts = [tuple(map(sum, zip(*counts, strict=True)))]  # type: ignore[list-item]
    best = 0.0
    for hits, ours, theirs in counts:
        if hits:
            recall = protocol.measure == "recall"
            best = max(best, hits / theirs if recall else 2 * hits / (ours + theirs))
    return best


def exact_form(title: str) -> tuple[str, ...]:
    """What exact match compares: words and punctuation, whatever their case and spacing."""
    return tuple(_WORD_OR_MARK.findall(_fold(title)))


def rouge(output: str, references: Sequence[str], protocol: str = "default") -> Scores:
    """All four scores of one output. An empty one scores 0."""
    rules = PROTOCOLS[protocol]
    ours = words(output, rules)
    our_pairs = list(pairwise(ours))
    unigrams, bigrams, subsequences = [], [], []
    exact = False
    for reference in references:
        theirs = words(reference, rules)
        their_pairs = list(pairwise(theirs))
        unigrams.append((_shared(ours, theirs), len(ours), len(theirs)))
        bigrams.append((_shared(our_pairs, their_pairs), len(our_pairs), len(their_pairs)))
        subsequences.append((_longest_subsequence(ours, theirs), len(ours), len(theirs)))
        if ours == theirs or rules.classic:  # the default protocol's words rule most pairs out
            exact = exact or () != exact_form(output) == exact_form(reference)
    return Scores(
        _combine(unigrams, rules),
        _combine(bigrams, rules),
        _combine(subsequences, rules),
        float(exact),
    )


def rouge_l(output: str, references: Sequence[str]) -> float:
    """ROUGE-L F1 with stemming against the best reference, from 0 to 1."""
    return rouge(output, references).rougeL
