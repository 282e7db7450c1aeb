"""The bundled family: a decoder that writes a word of its own or copies one of the text's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, cast

import numpy as np

from crosshead.document import Title
from crosshead.errors import ModelError
from crosshead.runtime.choosing import Choice, choose
from crosshead.runtime.copying_steps import Draft, Reading, decode
from crosshead.runtime.encoder import Encoder
from crosshead.runtime.folder import Graph, ModelFolder
from crosshead.runtime.language import is_in_language
from crosshead.runtime.lazy import once
from crosshead.runtime.passage import read_passage
from crosshead.runtime.vocabulary import Vocabulary
from crosshead.runtime.writer import Request, Space, Style

READER_OUTPUTS = ("memory", "prior", "start", "role")
DECODER_OUTPUTS = ("chances", "next_state")
_WIDENINGS = (1, 6)  # of the beam; in a tight limit, every draft of a narrow one can end in "to"


class _Head(NamedTuple):
    reader: Graph
    decoder: Graph
    vocabulary: Vocabulary


def kept_graphs(style: str) -> dict[str, str]:
    """For the reader and the decoder, the name of the earlier copy that a style may keep."""
    return {name: f"{style}_{name}" for name in ("reader", "decoder")}


def _kept_head(
    graph: Callable[[str], Graph], vocabulary: Vocabulary, style: str, words: int
) -> _Head:
    earlier = replace(vocabulary, words=vocabulary.words[:words])
    reader, decoder = map(graph, kept_graphs(style).values())
    return _Head(reader, decoder, earlier)


class CopyingWriter:
    def __init__(
        self,
        encoder: Encoder,
        vocabulary: Vocabulary,
        graph: Callable[[str], Graph],
        styles: dict[str, dict[str, Any]],
        postprocess: Sequence[str],
        kept: Mapping[str, int] | None = None,
    ) -> None:
        """`kept` holds the styles with earlier graphs of their own, and how many words they had."""
        self._encoder, self._vocabulary, self._postprocess = encoder, vocabulary, postprocess
        self._shared = once(lambda: _Head(graph("reader"), graph("decoder"), vocabulary))
        self._kept = {
            style: once(partial(_kept_head, graph, vocabulary, style, words))
            for style, words in (kept or {}).items()
        }
        self._role_reader = once(lambda: graph("role_reader"))
        self._styles = {style: Choice(**settings) for style, settings in styles.items()}

    def reads(self, text: str) -> bool:
        return is_in_language(text, self._vocabulary.lower_case, self._vocabulary.commonest)

    def suggest(self, requests: Sequence[Request], n: int) -> list[list[Title]]:
        titles: list[list[Title]] = [[] for _ in requests]
        # A model that was taught one style writes that one.
        taught = cast(Style, next(iter(self._styles)))
        known = [r if r.style in self._styles else replace(r, style=taught) for r in requests]
        for style, choice in self._styles.items():
            rows = [row for row, request in enumerate(known) if request.style == style]
            if not rows:
                continue
            head = self._kept.get(style, self._shared)()
            readings = [self._read(known[row], head.reader) for row in rows]
            for row, found in zip(rows, self._write(head, readings, choice, n), strict=True):
                titles[row] = found
        return titles

    def _write(
        self, head: _Head, readings: list[Reading], choice: Choice, n: int
    ) -> list[list[Title]]:
        def attempt(some: list[Reading], limited: bool, widening: int = 1) -> list[list[Title]]:
            width = max(choice.width, n + 1) * widening
            found = decode(head.decoder, head.vocabulary, some, choice, width, limited)
            return [chosen(drafts, reading) for drafts, reading in zip(found, some, strict=True)]

        def chosen(drafts: list[Draft], reading: Reading) -> list[Title]:
            ranked = choose(drafts, reading, head.vocabulary, choice, self._postprocess)
            return list(islice(ranked, n if reading.request.max_chars is None else None))

        def fitting(titles: list[Title], reading: Reading) -> list[Title]:
            limit = reading.request.max_chars
            return [title for title in titles if limit is None or len(title.text) <= limit]

        titles = attempt(readings, limited=False)
        long = [i for i, found in enumerate(titles) if found[:1] != fitting(found[:1], readings[i])]
        for widening in _WIDENINGS:
            again = attempt([readings[row] for row in long], True, widening)
            for row, found in zip(long, again, strict=True):
                titles[row] = found
            long = [row for row in long if not fitting(titles[row], readings[row])]
        return [fitting(found, r)[:n] for found, r in zip(titles, readings, strict=True)]

    def _read(self, request: Request, reader: Graph) -> Reading:
        passage = read_passage(request, self._encoder.pieces)
        inputs = {name: array[None] for name, array in self._encoder.read(passage).items()}
        outputs = {name: array[0] for name, array in reader(**inputs).items()}
        return Reading(request, passage.words, **outputs)

    def embed(self, texts: Sequence[str], space: Space) -> np.ndarray:
        if space == "topic":
            return np.stack([self._encoder.topic(text) for text in texts])
        return np.stack([self._read(Request(text), self._role_reader()).role for text in texts])


def open_writer(folder: ModelFolder) -> CopyingWriter:
    if not folder.has("decoder.onnx"):
        raise ModelError(f"{folder.path}: has no title head; train one with --from this folder")

    def graph(name: str) -> Graph:
        # A finetuned model keeps the reader that it began with, so that its vectors stay put.
        shared = name == "role_reader" and not folder.has("role_reader.onnx")
        return folder.graph("reader" if shared else name)

    vocabulary = Vocabulary(**folder.json("vocabulary.json"))
    config = folder.config
    return CopyingWriter(
        Encoder(folder),
        vocabulary,
        graph,
        config["styles"],
        config["postprocess"],
        config.get("kept"),
    )
