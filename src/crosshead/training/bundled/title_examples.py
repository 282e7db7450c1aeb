"""One text as the title head is shown it, with the titles to learn from it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from crosshead.corpus.examples import Article
from crosshead.runtime.passage import Passage
from crosshead.runtime.words import NEIGHBOURS, keys_in
from crosshead.training.bundled.lexicon import target_keys
from crosshead.training.bundled.verdicts import Verdict

_MOST_WRITTEN, _MOST_KEPT = 2, 2  # for one text in one step
_LONGEST_JUDGED = 8  # words; one long title would pad all the others
_SECOND_SHARE, _KEPT_SHARE = 0.6, 0.3  # what they teach, beside the editor's first choice


@dataclass(frozen=True)
class Target:
    keys: list[str]
    weight: float = 1.0


@dataclass(frozen=True)
class Example:
    passage: Passage
    targets: list[Target]
    room: int | None = None  # in characters


def neighbours_of(article: Article, place: int) -> list[set[str]]:
    near = range(max(place - NEIGHBOURS, 0), min(place + NEIGHBOURS + 1, len(article.parts)))
    return [set(keys_in(article.parts[other].text)) for other in near if other != place]


def judged_targets(
    verdict: Verdict, own: str, reaches: Callable[[str], bool], random: np.random.Generator
) -> list[Target]:
    """The editor's titles and a sample of those kept, if in reach. `own` is the author's."""
    seen: list[list[str]] = [[]]

    def fresh(titles: list[str]) -> list[list[str]]:
        known = len(seen)
        for keys in map(target_keys, titles):
            if keys not in seen and len(keys) <= _LONGEST_JUDGED and all(map(reaches, keys)):
                seen.append(keys)
        return seen[known:]

    written = fresh(verdict.written)[:_MOST_WRITTEN]
    kept = fresh(verdict.kept + [own] * verdict.author_kept)
    return [
        *(Target(keys, _SECOND_SHARE if place else 1.0) for place, keys in enumerate(written)),
        *(Target(kept[index], _KEPT_SHARE) for index in random.permutation(len(kept))[:_MOST_KEPT]),
    ]
