"""What a title must keep of its text's sense: its negations, and its names and phrases whole."""

import functools
import re
from collections.abc import Sequence, Set
from itertools import pairwise

from crosshead.runtime.english import FUNCTION_WORDS, NEGATIONS
from crosshead.runtime.passage import Word

_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$")
# A heading such as "Refunds" is fair for "no refunds"; a headline that drops the "no" is not.
_OF_THINGS = frozenset({"no", "without"})
_HEDGES = frozenset({"only", "just", "necessarily", "always"})


@functools.lru_cache(maxsize=1 << 16)
def root(key: str) -> str:
    """The same for "log" and "logs", and for "cause" and "caused"."""
    return _ENDING.sub("", key)


def denied_roots(words: Sequence[Word], asserts: bool) -> set[str]:
    """Those that the text has only after a negation, as "guilty" in "found not guilty"."""
    denied: set[str] = set()
    affirmed: set[str] = set()
    negated = False
    for word in words:
        if word.key in NEGATIONS:
            negated = asserts or word.key not in _OF_THINGS
        elif word.key in _HEDGES:
            negated = False
        elif word.key not in FUNCTION_WORDS:
            (denied if negated and not word.keyword else affirmed).add(root(word.key))
            negated = False
        negated = negated and not word.closes
    return denied - affirmed


def unfinished_keys(words: Sequence[Word], names_only: bool) -> set[str]:
    """Those that always run on into another word of the same phrase, as "San" does."""
    running_on: set[str] = set()
    ending: set[str] = set()
    for word, following in pairwise([*words, Word("", "", opens=True)]):
        small = not FUNCTION_WORDS.isdisjoint((word.key, following.key))
        apart = small or word.closes or following.opens or not word.key
        named = word.text.istitle() and following.text.istitle() and not word.opens
        (running_on if not apart and (named or not names_only) else ending).add(word.key)
    return running_on - ending


def phrase_lengths(words: Sequence[Word], unfinished: Set[str]) -> list[int]:
    """The characters that each word needs, with up to two more that it runs on into."""
    lengths = []
    for place in range(len(words)):
        keys = [word.key for word in words[place : place + 3]]
        count = next((n for n, key in enumerate(keys, 1) if key not in unfinished), 3)
        lengths.append(len(" ".join(keys[:count])))
    return lengths
