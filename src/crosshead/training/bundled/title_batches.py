"""Batches for the title head, read through the same int8 encoder that users run."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import torch

from crosshead.networks.copying import ABSENT
from crosshead.runtime.encoder import Encoder
from crosshead.runtime.passage import SHARES, Passage, read_passage
from crosshead.runtime.vocabulary import END, NO_LIMIT, UNKNOWN, Vocabulary, budget_of
from crosshead.runtime.words import NEIGHBOURS, join, keys_in, without_punctuation
from crosshead.runtime.writer import Request, Style
from crosshead.training.bundled.lexicon import target_keys
from crosshead.training.bundled.shelf import Shelf, Source, draw, shares, titles_of
from crosshead.training.presets.copying import CopyingSettings
from crosshead.training.task import Batch

LONGEST = {"heading": 12, "headline": 24}  # words and marks
_BUDGET_SHARE = 0.3  # of the examples are told how much room their title has
_SLACK = 8  # characters


@dataclass(frozen=True)
class _Example:
    passage: Passage
    keys: list[str]
    room: int | None


def style_of(source: Source, settings: CopyingSettings) -> Style:
    if settings.style != "auto":
        return settings.style
    return "headline" if source.long_titles else "heading"


class TitleBatches:
    """A batch holds one style, since the two differ in length."""

    def __init__(
        self,
        shelf: Shelf,
        encoder: Encoder,
        vocabulary: Vocabulary,
        settings: CopyingSettings,
        threads: int,
    ) -> None:
        self.shelf, self.encoder, self.vocabulary = shelf, encoder, vocabulary
        self.settings, self.threads = settings, threads
        self.tables: dict[Style, list[np.ndarray]] = {}
        self.headline_share = 0.0
        weights = shares([len(source.titled) for source in shelf.train])
        for source, share in zip(shelf.train, weights, strict=True):
            style = style_of(source, settings)
            self.tables.setdefault(style, []).append(source.titled)
            self.headline_share += share * (style == "headline")
        if "heading" not in self.tables:
            self.headline_share = 1.0
        long = any(s.long_titles and style_of(s, settings) == "heading" for s in shelf.train)
        self.longest = LONGEST | ({"heading": LONGEST["headline"]} if long else {})

    def batch(self, step: int, rank: int, processes: int) -> Batch:
        headlines = int(step * self.headline_share)
        style: Style = (
            "headline" if int((step + 1) * self.headline_share) > headlines else "heading"
        )
        number = headlines if style == "headline" else step - headlines
        rows = draw(self.tables[style], self.settings.seed, number, self.settings.batch_size)
        random = np.random.default_rng([self.settings.seed, step])
        short = random.random() < self.settings.short_share
        examples = [self._example(start, place, style, short, random) for start, place in rows]
        examples = [e for e in examples if self._teaches(e, style)] or examples
        return self._collate(examples[rank::processes] or examples[:1], style)

    def _example(
        self, start: int, place: int, style: Style, short: bool, random: np.random.Generator
    ) -> _Example:
        article = self.shelf.article(start)
        text, keys = article.parts[place].text, target_keys(titles_of(article)[place])
        if random.random() < self.settings.caption_share:
            text = without_punctuation(text)
        near = range(max(place - NEIGHBOURS, 0), min(place + NEIGHBOURS + 1, len(article.parts)))
        others = (
            [article.parts[i].text for i in near if i != place] if random.random() < 0.5 else []
        )
        request = Request(text, style, neighbours=[set(keys_in(other)) for other in others])
        room = len(join(keys)) + int(random.integers(_SLACK))
        limited = random.random() < _BUDGET_SHARE
        passage = read_passage(request, self.encoder.pieces, short)
        return _Example(passage, keys, room if limited else None)

    def _teaches(self, example: _Example, style: Style) -> bool:
        """A title that is mostly out of the decoder's reach only teaches it to give up."""
        own = {word.key for word in example.passage.words}
        within = sum(key in own or key in self.vocabulary.ids for key in example.keys)
        return 0 < len(example.keys) <= min(2 * within, self.longest[style])

    def _collate(self, examples: Sequence[_Example], style: Style) -> Batch:
        with ThreadPoolExecutor(self.threads) as pool:
            inputs = list(pool.map(self.encoder.read, (e.passage for e in examples)))
        words = min(
            1 + sum(SHARES[style]), -(-max(len(e.passage.words) for e in examples) // 8) * 8
        )
        steps = min(max(len(example.keys) for example in examples), self.longest[style]) + 1
        count = len(examples)
        batch = {n: np.zeros((count, words, a.shape[1]), np.float32) for n, a in inputs[0].items()}
        batch |= {
            "padding": np.full((count, words), ABSENT, np.float32),
            "targets": np.full((count, steps), END),
            "budget": np.full((count, steps), NO_LIMIT),
            "present": np.zeros((count, steps), np.float32),
            "copied_only": np.zeros((count, steps), np.float32),
            "places": np.zeros((count, steps, words), np.float32),
        }
        for row, (example, arrays) in enumerate(zip(examples, inputs, strict=True)):
            own = np.array([word.key for word in example.passage.words])
            for name, array in arrays.items():
                batch[name][row, : len(own)] = array
            batch["padding"][row, : len(own)] = 0
            keys = example.keys[: steps - 1]
            batch["present"][row, : len(keys) + 1] = 1
            for step, key in enumerate(keys):
                places = batch["places"][row, step, : len(own)] = own == key
                target = batch["targets"][row, step] = self.vocabulary.ids.get(key, UNKNOWN)
                batch["copied_only"][row, step] = target == UNKNOWN and places.any()
            if example.room is not None:
                spent = np.cumsum([0, *(len(key) + 1 for key in keys)])
                batch["budget"][row, : len(spent)] = [budget_of(example.room - s) for s in spent]
        role_weight = self.settings.role_weight * (style == "heading")
        batch["role_weight"] = np.array(role_weight, np.float32)
        return {name: torch.from_numpy(array) for name, array in batch.items()}
