"""The steps that tidy a decoded title. A model folder names the ones that it uses."""

from collections.abc import Callable, Sequence

from crosshead.errors import ModelError
from crosshead.runtime.english import DANGLING, FUNCTION_WORDS

Words = list[str]

_BRACKETS = {"(": ")", "[": "]"}


def drop_repeats(words: Words) -> Words:
    """Keep the first use of each word; a function word may come again, but not at once."""
    kept: Words = []
    for word in words:
        earlier = kept[-1:] if word.lower() in FUNCTION_WORDS or not word[0].isalnum() else kept
        if all(word.lower() != other.lower() for other in earlier):
            kept.append(word)
    return kept


def drop_dangling(words: Words) -> Words:
    """ "History of the" becomes "History"."""
    end = len(words)
    while end and words[end - 1].lower() in DANGLING:
        end -= 1
    return words[:end]


def drop_open_brackets(words: Words) -> Words:
    """Stop before a bracket that lacks its partner."""
    for opening, closing in _BRACKETS.items():
        if words.count(opening) != words.count(closing):
            words = words[: words.index(opening if opening in words else closing)]
    return words


STEPS: dict[str, Callable[[Words], Words]] = {
    step.__name__: step for step in (drop_repeats, drop_dangling, drop_open_brackets)
}


def postprocess(words: Words, steps: Sequence[str]) -> Words:
    for name in steps:
        if name not in STEPS:
            raise ModelError(f"the model names an unknown step, {name!r}; upgrade crosshead")
        words = STEPS[name](words)
    return words
