"""Batches for the title head, read through the same int8 encoder that users run."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch

from crosshead.corpus.examples import Article
from crosshead.networks.copying import ABSENT
from crosshead.runtime.encoder import Encoder
from crosshead.runtime.passage import SHARES, Passage, read_passage
from crosshead.runtime.vocabulary import END, NO_LIMIT, UNKNOWN, Vocabulary, budget_of
from crosshead.runtime.words import join, without_punctuation
from crosshead.runtime.writer import Request, Style
from crosshead.training.bundled.lexicon import target_keys
from crosshead.training.bundled.shelf import Shelf, Source, draw, shares, titles_of
from crosshead.training.bundled.title_examples import (
    Example,
    Target,
    judged_targets,
    neighbours_of,
)
from crosshead.training.presets.copying import CopyingSettings
from crosshead.training.settings import SettingError
from crosshead.training.task import Batch

LONGEST = {"heading": 12, "headline": 24}  # words and marks
_BUDGET_SHARE = 0.3  # of the examples are told how much room their title has
_SLACK = 8  # characters


def style_of(source: Source, settings: CopyingSettings) -> Style:
    if settings.style != "auto":
        return settings.style
    return "headline" if source.long_titles else "heading"


def _turn(step: int, share: float) -> tuple[bool, int]:
    """Whether a step is one of an evenly spread share, and its number among those of its kind."""
    before = int(step * share)
    chosen = int((step + 1) * share) > before
    return chosen, before if chosen else step - before


class TitleBatches:
    """A batch holds one style, since the two differ in length, or else judged headings."""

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
            if settings.verdicts:
                raise SettingError("verdicts are on headings, and this data has only headlines")
        long = any(s.long_titles and style_of(s, settings) == "heading" for s in shelf.train)
        self.longest = LONGEST | ({"heading": LONGEST["headline"]} if long else {})

    def batch(self, step: int, rank: int, processes: int) -> Batch:
        settings = self.settings
        random = np.random.default_rng([settings.seed, step])
        judged, number = _turn(step, min(settings.judged_share, 1) * bool(len(self.shelf.judged)))
        style: Style = "heading"
        if judged:
            rows = draw([self.shelf.judged], settings.seed, number, settings.batch_size)
            examples = [self._judged(row, random) for row in rows]
        else:
            headline, number = _turn(number, self.headline_share)
            style = "headline" if headline else "heading"
            rows = draw(self.tables[style], settings.seed, number, settings.batch_size)
            short = random.random() < settings.short_share
            examples = [self._authored(row, style, short, random) for row in rows]
        examples = [e for e in examples if self._teaches(e, style)] or examples
        arrays = self._collate(examples[rank::processes] or examples[:1], style)
        role_weight = settings.role_weight * (style == "heading" and not judged)
        arrays["role_weight"] = np.array(role_weight, np.float32)
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    def _authored(
        self, row: np.ndarray, style: Style, short: bool, random: np.random.Generator
    ) -> Example:
        article, place = self.shelf.article(row[0]), row[1]
        keys = target_keys(titles_of(article)[place])
        passage = self._read(article.parts[place].text, article, place, style, short, random)
        room = len(join(keys)) + int(random.integers(_SLACK))
        return Example(passage, [Target(keys)], room if random.random() < _BUDGET_SHARE else None)

    def _judged(self, row: np.ndarray, random: np.random.Generator) -> Example:
        article, place, verdict = self.shelf.article(row[0]), row[1], self.shelf.verdict(row[2])
        part = article.parts[place]
        text = verdict.judged_text(part.text)
        passage = self._read(text, article, place, "heading", False, random)
        targets = judged_targets(verdict, part.heading, self._reach(passage), random)
        return Example(passage, targets or [Target(target_keys(verdict.written[0]))])

    def _reach(self, passage: Passage) -> Callable[[str], bool]:
        """Whether the decoder can write a word, or copy it."""
        own = {word.key for word in passage.words}
        return lambda key: key in own or key in self.vocabulary.ids

    def _read(
        self,
        text: str,
        article: Article,
        place: int,
        style: Style,
        short: bool,
        random: np.random.Generator,
    ) -> Passage:
        if random.random() < self.settings.caption_share:
            text = without_punctuation(text)
        neighbours = neighbours_of(article, place) if random.random() < 0.5 else []
        return read_passage(Request(text, style, neighbours=neighbours), self.encoder.pieces, short)

    def _teaches(self, example: Example, style: Style) -> bool:
        """A title that is mostly out of the decoder's reach only teaches it to give up."""
        keys = example.targets[0].keys
        within = sum(map(self._reach(example.passage), keys))
        return 0 < len(keys) <= min(2 * within, self.longest[style])

    def _collate(self, examples: Sequence[Example], style: Style) -> dict[str, np.ndarray]:
        with ThreadPoolExecutor(self.threads) as pool:
            inputs = list(pool.map(self.encoder.read, (e.passage for e in examples)))
        words = min(
            1 + sum(SHARES[style]), -(-max(len(e.passage.words) for e in examples) // 8) * 8
        )
        longest = max(len(target.keys) for example in examples for target in example.targets)
        count, titles = len(examples), max(len(example.targets) for example in examples)
        shape = count, titles, min(longest, self.longest[style]) + 1
        batch = {n: np.zeros((count, words, a.shape[1]), np.float32) for n, a in inputs[0].items()}
        batch |= {
            "padding": np.full((count, words), ABSENT, np.float32),
            "weights": np.zeros(shape[:2], np.float32),
            "targets": np.full(shape, END),
            "budget": np.full(shape, NO_LIMIT),
            "present": np.zeros(shape, np.float32),
            "copied_only": np.zeros(shape, np.float32),
            "places": np.zeros((*shape, words), np.float32),
        }
        for row, (example, arrays) in enumerate(zip(examples, inputs, strict=True)):
            own = np.array([word.key for word in example.passage.words])
            for name, array in arrays.items():
                batch[name][row, : len(own)] = array
            batch["padding"][row, : len(own)] = 0
            for number, target in enumerate(example.targets):
                batch["weights"][row, number] = target.weight
                self._spell_out(
                    batch, (row, number), target.keys[: shape[2] - 1], own, example.room
                )
        return batch

    def _spell_out(
        self,
        batch: dict[str, np.ndarray],
        title: tuple[int, int],
        keys: list[str],
        own: np.ndarray,
        room: int | None,
    ) -> None:
        batch["present"][title][: len(keys) + 1] = 1
        for step, key in enumerate(keys):
            places = batch["places"][title][step, : len(own)] = own == key
            target = batch["targets"][title][step] = self.vocabulary.ids.get(key, UNKNOWN)
            batch["copied_only"][title][step] = target == UNKNOWN and places.any()
        if room is not None:
            spent = np.cumsum([0, *(len(key) + 1 for key in keys)])
            batch["budget"][title][: len(spent)] = [budget_of(room - s) for s in spent]
