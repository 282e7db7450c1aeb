"""The steps that tidy a decoded title. A model folder names the ones that it uses."""

from collections.abc import Callable, Sequence

from crosshead.errors import ModelError
from crosshead.runtime.english import DANGLING, FUNCTION_WORDS

Words = list[str]

_BRACKETS = {"(": ")", "[": "]"}
_LINKS = frozenset(
    """a an the and or but nor as than that if when while because whether of to for with from by at
    in on into onto upon between among amid during via per about against without within toward
    towards under over through after before despite since until""".split()  # noqa: SIM905
)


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


def drop_repeated_phrases(words: Words) -> Words:
    """ "The sky was blue was blue" loses its echo; a word that returns later stays."""
    kept: Words = []
    for word in words:
        kept.append(word)
        for size in range(1, len(kept) // 2 + 1):
            if kept[-size:] == kept[-2 * size : -size]:
                del kept[-size:]
                break
    return kept


def drop_dangling_links(words: Words) -> Words:
    """As `drop_dangling`, but of prepositions, articles and conjunctions alone."""
    end = len(words)
    while end and words[end - 1].lower() in _LINKS:
        end -= 1
    return words[:end]


def drop_open_brackets(words: Words) -> Words:
    """Stop before a bracket that lacks its partner."""
    for opening, closing in _BRACKETS.items():
        if words.count(opening) != words.count(closing):
            words = words[: words.index(opening if opening in words else closing)]
    return words


STEPS: dict[str, Callable[[Words], Words]] = {
    step.__name__: step
    for step in (
        drop_repeats,
        drop_dangling,
        drop_open_brackets,
        drop_repeated_phrases,
        drop_dangling_links,
    )
}


def postprocess(words: Words, steps: Sequence[str]) -> Words:
    for name in steps:
        if name not in STEPS:
            raise ModelError(f"the model names an unknown step, {name!r}; upgrade crosshead")
        words = STEPS[name](words)
    return words
