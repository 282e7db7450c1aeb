"""Making new headings follow the case of the author's own."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from crosshead.runtime.english import FUNCTION_WORDS
from crosshead.runtime.words import is_ordinary

Case = Literal["sentence", "title"]


def case_of(headings: Sequence[str], texts: Iterable[str] = ()) -> str:
    """ "sentence", "title", "upper" or "lower", by the majority of the headings that show one.

    A word that the `texts` never have in lower case is a name, and shows nothing.
    """
    spelt = {word for text in (texts if headings else ()) for word in re.findall(r"\w+", text)}
    names = {word for word in spelt if word.lower() not in spelt}
    votes: Counter[str] = Counter()
    for heading in headings:
        words = [word for word in heading.replace("-", " ").split() if word.isalpha()]
        later = [word for word in words[1:] if word.lower() not in FUNCTION_WORDS]
        if heading.isupper() and sum(map(len, words)) > 5:
            votes["upper"] += 1
        elif any(word.islower() for word in later):
            votes["lower" if heading.islower() else "sentence"] += 1
        elif any(word.istitle() and word not in names for word in later):
            votes["title"] += 1
        elif words and words[0].istitle():
            votes.subtract(("upper", "lower"))  # one word cannot tell sentence from title case
    return max(("sentence", "title", "upper", "lower"), key=votes.__getitem__)


def apply_case(heading: str, case: str) -> str:
    """`heading` is in sentence case, with its names as the source spells them."""
    if case == "upper":
        return heading.upper()
    if case == "lower":
        first = heading.split(" ")[0]
        return heading[:1].lower() + heading[1:] if first[1:].islower() else heading
    if case != "title":
        return heading
    from titlecase import titlecase

    def keep_spelling(word: str, **_: object) -> str | None:
        core = word.strip("(),:?")
        meant = word == heading.split(" ")[0] and word.islower()  # as `kubectl` is
        return None if is_ordinary(core) and core[1:] == core[1:].lower() and not meant else word

    # The library guesses at names and acronyms too; only its first letters are wanted.
    pairs = zip(
        heading.split(" "), titlecase(heading, callback=keep_spelling).split(" "), strict=True
    )
    return " ".join(_first_letters(word, cased) for word, cased in pairs)


def _first_letters(word: str, cased: str) -> str:
    if len(word) != len(cased):
        return word
    letters = zip(f" {word}", word, cased, strict=False)
    return "".join(
        new if before in " -(" and new.isupper() else old for before, old, new in letters
    )
