"""The meaning score: is a title true to its source, and does it say what the reference says?"""

import math
import random
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import pairwise
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from crosshead.corpus.examples import Pair
from crosshead.errors import require_extra
from crosshead.evaluation.rouge import exact_form, words
from crosshead.evaluation.signature import signature
from crosshead.progress import Progress

if TYPE_CHECKING:
    from crosshead.networks.entailment import Verdict
    from crosshead.networks.fluency import Reading

ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"
FLUENCY_MODEL = "distilbert/distilgpt2"

_ITEMS_AT_ONCE = 64
_SHUFFLES = 4
_LABEL_WORDS = 4  # a title no longer than this may be a label, which asserts nothing
_SPLIT_CLITIC = re.compile(r" (?=(?:'s|n't)\b)")
_MASKED_DIGITS = re.compile(r"(?<![\w#])#+(?![\w#])")

Question = TypeVar("Question", bound=Hashable)
Answer = TypeVar("Answer")


class Meaning(NamedTuple):
    """Each from 0 to 1. A title that fails in one way has failed, so the score is their product."""

    support: float  # the source bears it out
    agreement: float  # it says what a reference says
    form: float  # its words are in order, and it is finished
    economy: float  # it neither rambles nor repeats itself

    @property
    def score(self) -> float:
        return math.prod(self)


def support(as_claim: "Verdict", as_label: float, vouched: float) -> float:
    """A source neither affirms nor denies "History". It may be about it, or a reference say so."""
    undecided = max(0.0, 1 - as_claim.follows - as_claim.contradicts)
    return as_claim.follows + undecided * max(0.15, as_label, 0.6 * vouched)


def agreement(from_reference: "Verdict", from_title: "Verdict") -> float:
    """1 where each follows from the other, 0.6 for a generalisation, 0.2 for another matter."""
    consistent = 1 - (from_reference.contradicts + from_title.contradicts) / 2
    return consistent * (0.2 + 0.4 * from_reference.follows + 0.4 * from_title.follows)


def form(title: "Reading", shuffles: Sequence["Reading"], size: int) -> float:
    """A title is set against its own words in other orders, so rare words cost it nothing."""
    finished = _logistic(1.5 * (title.stops + 3.5))
    if not shuffles:
        return finished
    lead = (sum(title) - fmean(map(sum, shuffles))) / size
    return finished * _logistic(3 * (lead - 0.8))


def economy(title: str, pair: Pair) -> float:
    ours = words(title)
    reference = max(len(words(reference)) for reference in pair.titles)
    allowed = max(reference, min(1.5 * reference + 2, (reference + len(words(pair.text))) / 2))
    neighbours = list(pairwise(ours))
    fresh = len(set(neighbours)) / len(neighbours) if neighbours else 1.0
    return (min(1.0, allowed / len(ours)) * fresh) ** 4


def _logistic(value: float) -> float:
    return (1 + math.tanh(value / 2)) / 2


def _natural(text: str) -> str:
    """Undo Gigaword's notation, which neither model has seen: "india 's", "<unk>", "## dead"."""
    text = _MASKED_DIGITS.sub(lambda mask: "2008" if len(mask[0]) == 4 else "12", text)
    return _SPLIT_CLITIC.sub("", " ".join(text.replace("<unk>", " ").split()))


def _orders(title: str) -> list[str]:
    """The title as the language model reads it, and then some other orders of its words."""
    parts = title.lower().rstrip(" .!?").split()
    shuffler = random.Random(0)
    others = (" ".join(shuffler.sample(parts, len(parts))) for _ in range(4 * _SHUFFLES))
    return list(dict.fromkeys([" ".join(parts), *others]))[: 1 + _SHUFFLES]


def _label_questions(title: str, pair: Pair) -> list[tuple[str, str]]:
    is_short = len(title.split()) <= _LABEL_WORDS
    return [(pair.text, f"This text is about {title.lower()}.")] if is_short else []


def _is_reference(title: str, pair: Pair) -> bool:
    return exact_form(title) in map(exact_form, pair.titles)


def _ask_once(
    ask: Callable[[list[Question]], list[Answer]], questions: Iterable[Question]
) -> dict[Question, Answer]:
    distinct = list(dict.fromkeys(questions))
    return dict(zip(distinct, ask(distinct), strict=True))


class MeaningScorer:
    """Each model is a name on the Hugging Face Hub, fetched on first use, or a folder."""

    def __init__(
        self, entailment: str | None = None, fluency: str | None = None, threads: int | None = None
    ) -> None:
        require_extra("meaning", "torch", "transformers")
        from crosshead.networks.entailment import Entailment
        from crosshead.networks.fluency import Fluency
        from crosshead.networks.hub import use_threads

        use_threads(threads)
        self._entailment = Entailment(entailment or ENTAILMENT_MODEL)
        self._fluency = Fluency(fluency or FLUENCY_MODEL)
        self.signature = signature(
            "meaning", entailment=self._entailment.name, fluency=self._fluency.name
        )

    def judge(
        self, titles: Sequence[str], pairs: Sequence[Pair], progress: Progress | None = None
    ) -> list[Meaning]:
        """The parts of each title's score. One without words gets 0."""
        items = [
            (_natural(title), Pair(pair.id, _natural(pair.text), tuple(map(_natural, pair.titles))))
            for title, pair in zip(titles, pairs, strict=True)
        ]
        results: list[Meaning] = []
        for start in range(0, len(items), _ITEMS_AT_ONCE):
            results += self._judge(items[start : start + _ITEMS_AT_ONCE])
            if progress:
                progress(len(results), len(items))
        return results

    def _judge(self, items: list[tuple[str, Pair]]) -> list[Meaning]:
        questions, phrases = [], []
        for title, pair in items:
            if words(title):
                questions += [(pair.text, title), *_label_questions(title, pair)]
            if words(title) and not _is_reference(title, pair):
                questions += [q for other in pair.titles for q in ((other, title), (title, other))]
                phrases += _orders(title)
        verdicts = _ask_once(self._entailment.judge, questions)
        readings = _ask_once(self._fluency.read, phrases)
        return [_meaning(title, pair, verdicts, readings) for title, pair in items]


def _meaning(
    title: str,
    pair: Pair,
    verdicts: dict[tuple[str, str], "Verdict"],
    readings: dict[str, "Reading"],
) -> Meaning:
    if not words(title):
        return Meaning(0.0, 0.0, 0.0, 0.0)
    as_claim = verdicts[pair.text, title]
    as_label = sum(verdicts[question].follows for question in _label_questions(title, pair))
    if _is_reference(title, pair):
        return Meaning(support(as_claim, as_label, vouched=1.0), 1.0, 1.0, 1.0)
    both_ways = [(verdicts[other, title], verdicts[title, other]) for other in pair.titles]
    own, *shuffles = (readings[phrase] for phrase in _orders(title))
    return Meaning(
        support(as_claim, as_label, vouched=max(verdict.follows for verdict, _ in both_ways)),
        max(agreement(*both) for both in both_ways),
        form(own, shuffles, len(title.split())),
        economy(title, pair),
    )
