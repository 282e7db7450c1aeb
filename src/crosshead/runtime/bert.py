"""Titles and CLS states from the section-titles paper's models."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from crosshead.document import Title
from crosshead.runtime.bert_text import Speller
from crosshead.runtime.english import FUNCTION_WORDS
from crosshead.runtime.folder import Graph, ModelFolder
from crosshead.runtime.postprocess import drop_dangling, postprocess
from crosshead.runtime.search import Hypothesis, State, beam_search
from crosshead.runtime.writer import Request, Space

BEGIN, END, UNKNOWN = range(3)  # their places in every vocabulary of titles
ABSENT = -1e4  # added to the attention scores of padding; half precision can hold it

_BATCH = 16
_WIDEST = 32  # beams, however many titles are asked for
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Decoding:
    source_tokens: int
    title_tokens: int  # with the end
    beams: int
    length_penalty: float


def search(
    step_graph: Graph, state: np.ndarray, context: Mapping[str, np.ndarray], decoding: Decoding
) -> list[list[Hypothesis]]:
    """Decode a batch from its first states. `context` is what attention reads, if there is any."""
    unfinished = dict(context)

    def step(active: np.ndarray, history: np.ndarray, cached: State) -> tuple[np.ndarray, State]:
        for name, rows in context.items():
            if len(unfinished[name]) != len(active):
                unfinished[name] = rows[active]
        first = not history.shape[2]
        pieces = np.full(history.shape[:2], BEGIN, np.int64) if first else history[:, :, -1].copy()
        result = step_graph(pieces=pieces, state=cached["state"], **unfinished)
        result["scores"][:, :, [BEGIN, UNKNOWN, END] if first else [BEGIN, UNKNOWN]] = -np.inf
        return result["scores"], {"state": result["next_state"]}

    return beam_search(
        step,
        {"state": state[:, None]},
        len(state),
        width=decoding.beams,
        max_length=decoding.title_tokens,
        end=END,
        length_penalty=decoding.length_penalty,
    )


class BertWriter:
    def __init__(self, folder: ModelFolder) -> None:
        self._decoding = Decoding(**folder.config["decoding"])
        self._steps = folder.config["postprocess"]
        self._speller = Speller(folder.tokenizer(), self._decoding.source_tokens)
        self._vocabulary = folder.json("vocabulary.json")
        self._encode, self._step = folder.graph("encode"), folder.graph("step")

    def reads(self, text: str) -> bool:
        return True  # the language is the encoder's and the training data's, and is not recorded

    def suggest(self, requests: Sequence[Request], n: int) -> list[list[Title]]:
        titles = []
        for first in range(0, len(requests), _BATCH):
            batch = requests[first : first + _BATCH]
            found = self._search([request.text for request in batch], min(n, _WIDEST))
            titles += [self._titles(*each)[:n] for each in zip(batch, found, strict=True)]
        return titles

    def embed(self, texts: Sequence[str], space: Space) -> np.ndarray:
        """The CLS state in either space: these models have no other vector."""
        return np.array([self._encoded(text)["cls"][0] for text in texts], np.float32)

    def _encoded(self, text: str) -> dict[str, np.ndarray]:
        return self._encode(source=np.array([self._speller.source(text)], np.int64))

    def _search(self, texts: Sequence[str], n: int) -> list[list[Hypothesis]]:
        decoding = Decoding(**{**vars(self._decoding), "beams": max(self._decoding.beams, n)})
        encoded = [self._encoded(text) for text in texts]
        context = {}
        if "memory" in encoded[0]:
            # Always to the full length, so that sums are rounded alike in any batch.
            *shape, _, width = encoded[0]["memory"].shape[1:]
            memory = np.zeros((len(texts), *shape, decoding.source_tokens, width), np.float32)
            padding = np.full((len(texts), decoding.source_tokens), ABSENT, np.float32)
            for row, each in enumerate(encoded):
                length = each["memory"].shape[-2]
                memory[row, ..., :length, :], padding[row, :length] = each["memory"][0], 0
            context = {"memory": memory, "padding": padding}
        states = np.concatenate([each["state"] for each in encoded])
        return search(self._step, states, context, decoding)

    def _titles(self, request: Request, hypotheses: Sequence[Hypothesis]) -> list[Title]:
        words_read = list(_WORD.finditer(self._speller.opening(request.text)))
        if not words_read:
            return []
        spans = {word[0].lower(): word.span() for word in reversed(words_read)}
        whole: dict[str, Title] = {}
        shortened: dict[str, Title] = {}
        for hypothesis in hypotheses:
            pieces = [self._vocabulary[token] for token in hypothesis.tokens]
            words = postprocess(self._speller.spell(pieces, request.text).split(), self._steps)
            kind = whole
            while request.max_chars and len(" ".join(words)) > request.max_chars:
                words, kind = drop_dangling(words[:-1]), shortened
            if text := " ".join(words):
                used = set(_WORD.findall(text.lower())) - FUNCTION_WORDS
                evidence = tuple(sorted(spans[word] for word in used if word in spans))
                confidence = math.exp(hypothesis.score / (len(hypothesis.tokens) + 1))
                kind.setdefault(text, Title(text, confidence, evidence))
        return [*whole.values(), *(title for text, title in shortened.items() if text not in whole)]


def open_writer(folder: ModelFolder) -> BertWriter:
    return BertWriter(folder)
