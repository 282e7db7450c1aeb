"""Where a text's sentences start, and how likely a new topic is at each."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from crosshead.runtime.cohesion import describe
from crosshead.runtime.folder import Graph, ModelFolder
from crosshead.runtime.lazy import once
from crosshead.runtime.pieces import Pieces
from crosshead.runtime.sentences import split_sentences

_WINDOW, _MARGIN = 256, 32  # sentences scored at once, and those read on each side of them
_RUN_ON = 100  # words without a full stop, past which the tagger finds the sentences
_SHORTEST, _LONGEST = 5, 40  # words in a sentence that the tagger finds
_TAGGED_AT_ONCE = 20_000
_LIKELY = -1.0  # the tagger's score
_TOKEN = re.compile(r"\S+")


class Boundaries:
    def __init__(self, pieces: Pieces, cues: np.ndarray, graph: Callable[[str], Graph]) -> None:
        self._pieces, self._cues = pieces, cues
        self._scorer = graph("boundaries")
        self._tagger = once(lambda: graph("sentences"))

    def sentence_starts(self, text: str) -> list[int]:
        """Of one paragraph, with or without punctuation."""
        starts = split_sentences(text)
        found = []
        for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
            found.append(start)
            if end - start > 2 * _RUN_ON:
                words = list(_TOKEN.finditer(text, start, end))
                if len(words) > _RUN_ON:
                    found += [words[i].start() for i in self._tag([word[0] for word in words])]
        return found

    def _tag(self, words: list[str]) -> list[int]:
        ids = first_pieces(words, self._pieces)
        parts = np.array_split(ids, -(-len(ids) // _TAGGED_AT_ONCE))
        scores = np.concatenate(
            [self._tagger()(cues=self._cues[p][None])["scores"][0] for p in parts]
        )
        starts, last = [], 0
        while len(words) - last > _LONGEST:
            ahead = scores[last + _SHORTEST : last + _LONGEST - _SHORTEST]
            first = (
                int(np.argmax(ahead > _LIKELY)) if ahead.max() > _LIKELY else int(ahead.argmax())
            )
            last += _SHORTEST + first + int(ahead[first : first + _SHORTEST].argmax())
            starts.append(last)
        return starts

    def score(self, sentences: Sequence[str], opens_paragraph: Sequence[bool]) -> np.ndarray:
        """The log-odds that a section starts at each sentence."""
        scores = np.empty(len(sentences), np.float32)
        for start in range(0, len(sentences), _WINDOW):
            first = max(start - _MARGIN, 0)
            read = slice(first, start + _WINDOW + _MARGIN)
            described = describe(sentences[read], opens_paragraph[read], self._pieces)
            found = self._scorer(
                cues=self._cues[described.ids][None], features=described.features[None]
            )
            scores[start : start + _WINDOW] = found["scores"][0, start - first :][:_WINDOW]
        return scores


def first_pieces(words: Sequence[str], pieces: Pieces) -> np.ndarray:
    return np.array([(pieces.of_word(word.lower()) or (0,))[0] for word in words])


def open_boundaries(folder: ModelFolder) -> Boundaries:
    cues = folder.array("cues.npy") * folder.array("cue_scales.npy")
    return Boundaries(Pieces(folder), cues, folder.graph)
