"""From the beam's drafts to titles: tidied, ranked, spelt, and given a confidence."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from crosshead.document import Title
from crosshead.runtime.copying_steps import Draft, Reading
from crosshead.runtime.english import FUNCTION_WORDS
from crosshead.runtime.postprocess import postprocess
from crosshead.runtime.spelling import spell
from crosshead.runtime.vocabulary import Vocabulary
from crosshead.runtime.words import join

_STOCK_SHARE = 2e-4  # a heading more frequent than this begins to look like a stock one


@dataclass(frozen=True, slots=True)
class Choice:
    """How one style is decoded. A model's config holds one for each."""

    max_words: int
    width: int = 4
    length_penalty: float = 0.5
    invention_cost: float = 0.0  # for each word that the text lacks
    stock_cost: float = 0.0  # for a heading that many texts have
    consensus: float = 2.0  # how far agreement with the other drafts counts


def choose(
    drafts: list[Draft],
    reading: Reading,
    vocabulary: Vocabulary,
    choice: Choice,
    steps: Sequence[str],
) -> Iterator[Title]:
    """The best first. Each is spelt only when it is asked for."""
    merits: dict[tuple[str, ...], float] = {}
    sureness: dict[tuple[str, ...], float] = {}
    for draft in [draft for draft in drafts if draft.ended] or drafts:
        keys = tuple(postprocess(draft.keys, steps))
        if keys in merits or not any(_tells(key) for key in keys):
            continue
        share = vocabulary.stock.get(" ".join(keys), 0)
        merits[keys] = draft.score / (len(draft.keys) + 1) ** choice.length_penalty
        merits[keys] -= choice.stock_cost * math.log1p(share / _STOCK_SHARE)
        sureness[keys] = math.exp(draft.score / (len(draft.keys) + 1))

    total = sum(map(math.exp, merits.values())) or 1
    agreement = {
        keys: sum(_overlap(keys, other) * math.exp(merit) for other, merit in merits.items())
        / total
        for keys in merits
    }
    ranked = sorted(
        merits, key=lambda keys: -merits[keys] - choice.consensus * math.log(agreement[keys] + 1e-9)
    )
    for keys in ranked:
        words, evidence = spell(keys, reading.words, reading.request.text, vocabulary.lower_case)
        yield Title(join(words), round(sureness[keys], 3), evidence)


def _tells(key: str) -> bool:
    return key not in FUNCTION_WORDS and any(character.isalpha() for character in key)


def _overlap(ours: Sequence[str], theirs: Sequence[str]) -> float:
    shared = {key[:5] for key in ours} & {key[:5] for key in theirs}
    return 2 * len(shared) / (len(ours) + len(theirs))
