"""The copying decoder's step in the beam search, and what it may not write.

A token below the vocabulary's size is that word. The rest are the passage's words, each by its
first place; a word that is both goes by its place.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from crosshead.runtime.english import DANGLING, FUNCTION_WORDS, NEGATIONS, REFUSALS
from crosshead.runtime.folder import Graph
from crosshead.runtime.passage import SHARES, Word
from crosshead.runtime.search import State, beam_search
from crosshead.runtime.sense import denied_roots, phrase_lengths, root, unfinished_keys
from crosshead.runtime.vocabulary import END, NO_LIMIT, UNKNOWN, Vocabulary, budget_of
from crosshead.runtime.writer import Request

if TYPE_CHECKING:
    from crosshead.runtime.choosing import Choice

_ABSENT = -1e4
_LEAST_TO_INVENT = 5  # words; a shorter text is named in its own
# What is left of a title's chance if it ends inside a name or, to meet a limit, any phrase.
_UNFINISHED, _UNFINISHED_IN_LIMIT = 0.05, 1e-4


@dataclass(frozen=True, slots=True)
class Reading:
    request: Request
    words: list[Word]
    memory: np.ndarray
    prior: np.ndarray
    start: np.ndarray
    role: np.ndarray


@dataclass(frozen=True, slots=True)
class Draft:
    keys: list[str]
    score: float
    ended: bool


def decode(
    decoder: Graph,
    vocabulary: Vocabulary,
    readings: list[Reading],
    choice: "Choice",
    width: int,
    limited: bool,
) -> list[list[Draft]]:
    """With `limited`, the decoder is told each request's `max_chars` and held to it."""
    if not readings:
        return []
    steps = _Steps(decoder, vocabulary, readings, choice, limited)
    state = {
        "state": np.stack([reading.start for reading in readings])[:, None],
        "used": np.zeros((len(readings), 1, steps.places), np.float32),
    }
    found = beam_search(
        steps,
        state,
        len(readings),
        width=width,
        max_length=choice.max_words + 1,
        end=END,
        length_penalty=choice.length_penalty,
    )
    return [
        [Draft([steps.key(row, t) for t in h.tokens], h.score, h.ended) for h in hypotheses]
        for row, hypotheses in enumerate(found)
    ]


class _Steps:
    def __init__(
        self,
        decoder: Graph,
        vocabulary: Vocabulary,
        readings: list[Reading],
        choice: "Choice",
        limited: bool,
    ) -> None:
        self.decoder, self.vocabulary, self.readings = decoder, vocabulary, readings
        self.size = len(vocabulary.words)
        # Always padded alike, so that no sum depends on the rest of the batch.
        self.places = 1 + sum(SHARES[readings[0].request.style])
        shape = len(readings), self.places
        self.memory = np.zeros((*shape, readings[0].memory.shape[1]), np.float32)
        self.prior = np.full(shape, _ABSENT, np.float32)
        self.first = np.zeros(shape, np.int64)  # each word's first place; 0 for padding
        self.ids = np.full(shape, UNKNOWN)
        self.weights = np.ones((len(readings), self.size + self.places), np.float32)
        self.weights[:, : self.size] = np.exp(-choice.invention_cost)
        free = FUNCTION_WORDS | DANGLING
        self.weights[:, [vocabulary.ids[w] for w in free if w in vocabulary.ids]] = 1
        self.weights[[len(reading.words) <= _LEAST_TO_INVENT for reading in readings]] = 0
        self.weights[:, END] = 1
        # A "not" that the text lacks turns its meaning round.
        self.weights[:, [vocabulary.ids[w] for w in NEGATIONS if w in vocabulary.ids]] = 0
        for row, reading in enumerate(readings):
            keys, firsts = [word.key for word in reading.words], {"": 0}
            self.memory[row, : len(keys)] = reading.memory
            self.prior[row, : len(keys)] = reading.prior
            self.first[row, : len(keys)] = [firsts.setdefault(k, i) for i, k in enumerate(keys)]
            self.ids[row, : len(keys)] = [vocabulary.ids.get(key, UNKNOWN) for key in keys]
            if "not" in vocabulary.ids and any(key.endswith(("n't", "cannot")) for key in keys):
                self.weights[row, vocabulary.ids["not"]] = 1
            self.weights[row, self.ids[row]] = 0
        self.weights[:, self.size :] = self.first == np.arange(self.places)
        self.weights[:, self.size] = 0
        self.same = (self.first[:, :, None] == self.first[:, None]).astype(np.float32)
        self.early_end = _UNFINISHED_IN_LIMIT if limited else _UNFINISHED
        self.by_root: list[dict[str, list[int]]] = [{} for _ in readings]
        self.unfinished = [unfinished_keys(r.words, names_only=not limited) for r in readings]
        self.lengths: list[np.ndarray] | None = None  # the room that each token needs
        if limited:
            written = np.array([len(word) for word in vocabulary.words])
            self.lengths = [
                np.concatenate([written, phrase_lengths(reading.words, unfinished)])
                for reading, unfinished in zip(readings, self.unfinished, strict=True)
            ]
        self.denied: list[list[int]] = []
        for row, reading in enumerate(readings):
            for token, word in enumerate(reading.words, self.size):
                self.by_root[row].setdefault(root(word.key), []).append(token)
            roots = denied_roots(reading.words, asserts=reading.request.style == "headline")
            self.denied.append([token for one in roots for token in self._tokens_of(row, one)])

    def _tokens_of(self, row: int, word_root: str) -> list[int]:
        return self.by_root[row].get(word_root, []) + self.vocabulary.by_root.get(word_root, [])

    def key(self, row: int, token: int) -> str:
        if token < self.size:
            return self.vocabulary.words[token]
        return self.readings[row].words[token - self.size].key

    def __call__(
        self, rows: np.ndarray, history: np.ndarray, state: State
    ) -> tuple[np.ndarray, State]:
        last = history[:, :, -1] if history.shape[2] else np.full((len(rows), 1), END)
        place = np.maximum(last - self.size, 0)
        copied = last >= self.size
        matches = self.same[rows[:, None], place] * copied[:, :, None]
        used = np.maximum(state["used"], matches)
        left = self._characters_left(rows, history)
        budget = np.full(last.shape, NO_LIMIT) if left is None else np.vectorize(budget_of)(left)
        outputs = self.decoder(
            memory=self.memory[rows],
            prior=self.prior[rows],
            state=state["state"],
            previous=np.where(copied, self.ids[rows[:, None], place], last),
            matches=matches,
            used=used,
            budget=budget,
        )
        chances, ids = outputs["chances"], self.ids[rows, None]
        written = np.take_along_axis(chances, ids, axis=2) * (ids != UNKNOWN)
        chances[:, :, self.size :] = chances[:, :, self.size :] @ self.same[rows] + written
        chances *= self.weights[rows, None]
        self._forbid(chances, rows, history, left)
        with np.errstate(divide="ignore"):
            return np.log(chances), {"state": outputs["next_state"], "used": used}

    def _characters_left(self, rows: np.ndarray, history: np.ndarray) -> np.ndarray | None:
        if self.lengths is None:
            return None
        left = np.zeros(history.shape[:2], np.int64)
        for index, row in enumerate(rows):
            for beam, tokens in enumerate(history[index].tolist()):
                spent = sum(len(self._known_key(row, token)) + 1 for token in tokens)
                left[index, beam] = (self.readings[row].request.max_chars or 0) - spent
        return left

    def _known_key(self, row: int, token: int) -> str:
        """A beam that has run out of words holds padding."""
        return self.key(row, token) if token < self.size + len(self.readings[row].words) else ""

    def _forbid(
        self, chances: np.ndarray, rows: np.ndarray, history: np.ndarray, left: np.ndarray | None
    ) -> None:
        """Repeats, a lost "not", an end where more is due, and words that do not fit."""
        for index, row in enumerate(rows):
            for beam, tokens in enumerate(history[index].tolist()):
                keys = [self._known_key(row, token) for token in tokens]
                banned = tokens[-1:] + (self.denied[row] if REFUSALS.isdisjoint(keys) else [])
                for key in keys:
                    if key not in FUNCTION_WORDS:
                        banned += self._tokens_of(row, root(key))
                if not keys or keys[-1] in DANGLING:
                    banned.append(END)
                elif keys[-1] in self.unfinished[row]:
                    chances[index, beam, END] *= self.early_end
                chances[index, beam, banned] = 0
            if left is not None and self.lengths is not None:
                lengths = self.lengths[row]
                too_long = lengths > left[index][:, None]
                too_long[:, END] = False
                chances[index, :, : len(lengths)][too_long] = 0
