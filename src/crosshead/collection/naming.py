"""A name for each group of texts, from the titles that the model writes for its members."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import TYPE_CHECKING

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from crosshead.collection.grouping import unit
from crosshead.collection.passages import shorten
from crosshead.evaluation.rouge import words

if TYPE_CHECKING:
    from crosshead.model import Model

BLANK_NAME = "No text"
MAX_CHARS = 48

_ASKED = 5  # typical members, each of which proposes titles
_READ = 30  # members whose words are counted
_OPENING = 130  # characters of each asked member, in the digest of them all
_RIVALRY = 0.4  # how much it costs a name to fit another group too
_VOTE = 0.1  # beside the fit, which is a cosine
_WORD_COST = 0.02  # a longer name fits better merely by saying more
_WORD = re.compile(r"[^\W\d_]\w{2,23}(?![\w'’])")


def name_groups(
    model: "Model",
    texts: Sequence[str],
    groups: Sequence[Sequence[int]],
    topics: np.ndarray | None,
) -> list[str]:
    """Distinct names for groups of row numbers, each with its most typical row first.

    With the rows' `topics`, a name must fit what its group is about, and no other group.
    Without, the members' votes decide, which favours the heading that they would all go under.
    """
    samples = [
        list(dict.fromkeys(texts[row] for row in rows[:_READ] if texts[row].strip()))
        for rows in groups
    ]
    keywords = _keywords(samples)
    merits = [_votes(model, sample[:_ASKED]) for sample in samples]
    if topics is not None and groups:
        centres = unit(np.array([topics[list(rows)].sum(0) for rows in groups]))
        merits = [_fits(model, votes, centres, own) for own, votes in enumerate(merits)]

    names, taken = [""] * len(groups), set[tuple[str, ...]]()
    for own in sorted(range(len(groups)), key=lambda own: -max(merits[own].values(), default=0)):
        choices = _choices(merits[own], keywords[own], "Group" if samples[own] else BLANK_NAME)
        names[own] = next(name for name in choices if _form(name) not in taken)
        taken.add(_form(names[own]))
    return names


def _form(name: str) -> tuple[str, ...]:
    """The same for names that differ only in case, endings or word order."""
    return tuple(sorted(words(name)))


def _votes(model: "Model", asked: list[str]) -> dict[str, float]:
    """Titles for each member and for a digest of them all, with their shares of the votes."""
    if len(asked) > 1:
        asked = [" ".join(shorten(text, _OPENING).removesuffix("…") for text in asked), *asked]
    spelling: dict[tuple[str, ...], str] = {}
    votes: dict[str, float] = defaultdict(float)
    for titles in model.suggest(asked, 3, style="heading", max_chars=MAX_CHARS):
        for rank, title in enumerate(titles, 1):
            if form := _form(title.text):
                votes[spelling.setdefault(form, title.text)] += 1 / rank / len(asked)
    return votes


def _fits(
    model: "Model", votes: dict[str, float], centres: np.ndarray, own: int
) -> dict[str, float]:
    if not votes:
        return {}
    likeness = model.embed(list(votes), "topic") @ centres.T
    rival = np.delete(likeness, own, 1).max(1, initial=0)
    lengths = np.array([len(name.split()) for name in votes])
    fits = likeness[:, own] - _RIVALRY * rival - _WORD_COST * lengths
    return {name: float(fit) + _VOTE * votes[name] for name, fit in zip(votes, fits, strict=True)}


def _keywords(samples: Sequence[Sequence[str]]) -> list[list[str]]:
    """For each group, the words that many of its members have and few other groups do."""
    spellings: dict[str, str] = {}
    shares = []
    for sample in samples:
        holders: Counter[str] = Counter()
        for text in sample:
            found = {word.lower(): word for word in _WORD.findall(text[:2000])}
            holders.update(word for word in found if word not in ENGLISH_STOP_WORDS)
            # A word that is ever written in lower case is no name.
            spellings |= {low: word for low, word in found.items() if spellings.get(low) != low}
        shares.append(holders)
    spread = Counter(word for holders in shares for word in holders)
    weights = (
        Counter({word: n * math.log1p(len(samples) / spread[word]) for word, n in holders.items()})
        for holders in shares
    )
    return [[spellings[word] for word, _ in weight.most_common(4)] for weight in weights]


def _choices(merits: dict[str, float], keywords: list[str], last_resort: str) -> Iterator[str]:
    """Names from the best to the worst, without end."""
    ranked = sorted(merits, key=lambda name: -merits[name])
    if ranked:
        best = ranked[0]
        yield from (name for name in ranked if name == best or merits[name] > 0.8 * merits[best])
        fresh = (word for word in keywords if not set(_form(word)) <= set(_form(best)))
        yield from (f"{best} ({word})" for word in islice(fresh, 2))
        yield from ranked
    if keywords:  # the model names nothing in other languages
        listed = ", ".join(keywords[:2])
        yield listed[0].upper() + listed[1:] if keywords[0].islower() else listed
    if last_resort == BLANK_NAME:
        yield last_resort
    yield from (f"{last_resort} {number}" for number in count(1))
