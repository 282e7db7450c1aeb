"""Titles from ABS, with the extractive scoring of ABS+ and the decoding that DUC asks for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crosshead.document import Title
from crosshead.runtime.abs_words import END, PAD, UNKNOWN, Vocabulary, find_words, padded
from crosshead.runtime.folder import Graph, ModelFolder
from crosshead.runtime.postprocess import postprocess
from crosshead.runtime.search import Hypothesis, State, beam_search
from crosshead.runtime.writer import Request, Space

# The weights of the log-probability and of the four indicators of `matches`.
PLAIN = (1.0, 0.0, 0.0, 0.0, 0.0)

DUC_BYTES = 75
_DUC_WORDS = 16  # 13 words fill the bytes on average, and post-processing takes some away


def matches(source: np.ndarray, before: np.ndarray) -> np.ndarray:
    """ABS+'s indicators for each source word as the next word: [items, beams, M, 4].

    `source` is [items, M] and `before` the last two words written, [items, beams, 2]. The word
    continues a unigram, a bigram or a trigram of the source, or precedes the last word there.
    """
    words = source[:, None]
    known = words > UNKNOWN
    second_last, last = (known & (words == before[:, :, [i]]) for i in (0, 1))
    found = np.zeros((*last.shape, 4), bool)
    found[..., 0] = True
    found[:, :, 1:, 1] = last[:, :, :-1]
    found[:, :, 2:, 2] = last[:, :, 1:-1] & second_last[:, :, :-2]
    found[..., 3] = last.cumsum(2) < last.sum(2, keepdims=True)
    # An indicator holds for a word if it holds at any of that word's places.
    same = (words[..., None] == words[:, :, None]) & known[..., None]
    return same @ found


@dataclass(frozen=True)
class Decoder:
    graph: Graph
    vocabulary: Vocabulary
    steps: Sequence[str]  # of post-processing
    context: int
    source_words: int
    title_words: int
    beams: int
    weights: Sequence[float] = PLAIN

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        rows = (self.vocabulary.encode(text, self.source_words) for text in texts)
        return padded([row or [UNKNOWN] for row in rows])

    def search(self, source: np.ndarray, duc: bool = False) -> list[list[Hypothesis]]:
        def step(active: np.ndarray, history: np.ndarray, state: State) -> tuple[np.ndarray, State]:
            written = np.pad(history, ((0, 0), (0, 0), (max(2, self.context), 0)))
            contexts = np.ascontiguousarray(written[:, :, -self.context :])
            scores = self.graph(source=source[active], contexts=contexts)["scores"]
            if tuple(self.weights) != PLAIN:
                scores *= self.weights[0]
                bonus = matches(source[active], written[:, :, -2:]) @ np.array(self.weights[1:])
                items, beams = np.indices(bonus.shape[:2])[..., None]
                scores[items, beams, source[active, None]] += bonus  # once for a repeated word
            scores[:, :, [PAD, UNKNOWN]] = -np.inf
            if duc or not history.shape[2]:
                scores[:, :, END] = -np.inf
            return scores, state

        length = _DUC_WORDS if duc else self.title_words
        return beam_search(step, {}, len(source), width=self.beams, max_length=length, end=END)

    def features(self, source: np.ndarray, hypothesis: Hypothesis) -> np.ndarray:
        """The log-probability and the four counts that a hypothesis's score is weighted from."""
        tokens = np.array(hypothesis.tokens)
        before = np.lib.stride_tricks.sliding_window_view(np.pad(tokens[:-1], (2, 0)), 2)
        indicators = matches(source[None], before[None])[0]  # [tokens, M, 4]
        counts = (indicators & (tokens[:, None] == source)[:, :, None]).any(1).sum(0)
        return np.array([(hypothesis.score - counts @ self.weights[1:]) / self.weights[0], *counts])

    def words(self, hypothesis: Hypothesis) -> list[str]:
        return postprocess(self.vocabulary.decode(hypothesis.tokens), self.steps)

    def line(self, hypothesis: Hypothesis, duc: bool = False) -> str:
        text = " ".join(self.words(hypothesis))
        return text.encode()[:DUC_BYTES].decode(errors="ignore").rstrip() if duc else text

    def write(self, texts: Sequence[str], duc: bool = False, batch: int = 1) -> list[str]:
        """The best line for each text. Past a `batch` of 1, rounding may depend on the batch."""
        return [
            self.line(found[0], duc) if found else ""
            for start in range(0, len(texts), batch)
            for found in self.search(self.encode(texts[start : start + batch]), duc)
        ]


class AbsWriter:
    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder

    def reads(self, text: str) -> bool:
        return True

    def suggest(self, requests: Sequence[Request], n: int) -> list[list[Title]]:
        return [self._titles(request, n) for request in requests]

    def write_for_duc(self, texts: Sequence[str]) -> list[str]:
        """Lines that are never allowed to end, cut at 75 bytes."""
        return self._decoder.write(texts, duc=True)

    def embed(self, texts: Sequence[str], space: Space) -> np.ndarray:
        """The topic is the mean of the source's vectors, and the role their first encoding."""
        decoder = self._decoder
        start = np.full((1, 1, decoder.context), PAD, np.int64)
        name = "mean" if space == "topic" else "encoded"
        rows = (decoder.graph(source=decoder.encode([text]), contexts=start) for text in texts)
        return np.array([row[name].ravel() for row in rows], np.float32)

    def _titles(self, request: Request, n: int) -> list[Title]:
        decoder = self._decoder
        spans = dict(reversed(list(find_words(request.text, decoder.source_words))))
        titles: dict[str, Title] = {}
        source = decoder.encode([request.text])
        for hypothesis in decoder.search(source)[0]:
            words = decoder.words(hypothesis)
            while request.max_chars and words and len(" ".join(words)) > request.max_chars:
                words = postprocess(words[:-1], decoder.steps)
            if text := " ".join(words):
                log_probability = min(0, decoder.features(source[0], hypothesis)[0])
                confidence = math.exp(log_probability / (len(hypothesis.tokens) + 1))
                evidence = tuple(sorted({spans[word] for word in words if word in spans}))
                titles.setdefault(text, Title(text, confidence, evidence))
        return list(titles.values())[:n]


def open_writer(folder: ModelFolder) -> AbsWriter:
    vocabulary = Vocabulary(folder.json("words.json"))
    steps, options = folder.config["postprocess"], folder.config["decoder"]
    return AbsWriter(Decoder(folder.graph("step"), vocabulary, steps, **options))
