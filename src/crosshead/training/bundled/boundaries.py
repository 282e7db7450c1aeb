"""The boundary head: its batches, validation and export."""

from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import torch

from crosshead.corpus.examples import Article
from crosshead.evaluation.boundaries import score_boundaries
from crosshead.networks.boundaries import CUE_WIDTH, BoundaryNetwork
from crosshead.runtime.boundaries import Boundaries, first_pieces
from crosshead.runtime.cohesion import FEATURES, PIECES_READ, describe
from crosshead.runtime.dividing import THRESHOLDS, ranked_cuts
from crosshead.runtime.folder import ModelFolder
from crosshead.runtime.pieces import Pieces
from crosshead.training.bundled.layouts import Layout, disguise, lay_out, medley
from crosshead.training.bundled.shelf import Shelf, shares
from crosshead.training.graphs import as_graph, export_graph, quantise_rows, read_weights
from crosshead.training.history import Validation
from crosshead.training.settings import Job
from crosshead.training.task import Batch

_ROW, _TAGGED_ROW = 128, 128  # sentences; words
_MEDLEY_SHARE = 0.12
_VALID_DOCUMENTS = 100


class BoundaryHead:
    def __init__(self, job: Job, base: ModelFolder, shelf: Shelf) -> None:
        self.settings, self.shelf, self.pieces = job.settings, shelf, Pieces(base)
        embeddings = torch.from_numpy(self.pieces.embed(np.arange(self.pieces.count)))
        self.network = BoundaryNetwork(embeddings, FEATURES)
        if base.has("boundaries.onnx"):
            cues = base.array("cues.npy") * base.array("cue_scales.npy")
            self.network.cues.data = torch.from_numpy(cues / 4)
            self.network.scorer.load_state_dict(read_weights(base.file("boundaries.onnx")))
            self.network.tagger.load_state_dict(read_weights(base.file("sentences.onnx")))
        tables = [source.articles[source.articles[:, 1] > 1] for source in shelf.train]
        self.tables = [table for table in tables if len(table)]
        self.shares = shares([int(table[:, 1].sum()) for table in self.tables])

    def _article(self, random: np.random.Generator) -> Article:
        table = self.tables[random.choice(len(self.tables), p=self.shares)]
        return self.shelf.article(table[random.integers(len(table)), 0])

    def _layout(self, random: np.random.Generator) -> Layout:
        if random.random() < _MEDLEY_SHARE:
            return lay_out(medley([self._article(random) for _ in range(6)], random), random, _ROW)
        return lay_out(self._article(random), random, _ROW)

    def batch(self, step: int, steps: int, rank: int, processes: int) -> Batch:
        rows = range(self.settings.boundary_rows)
        made = [self._row(step, row) for row in rows[rank::processes] or rows[:1]]
        return {name: torch.from_numpy(np.stack([row[name] for row in made])) for name in made[0]}

    def _row(self, step: int, row: int) -> dict[str, np.ndarray]:
        """Texts one after another; a feature marks where each begins."""
        random = np.random.default_rng([self.settings.seed, step, row])
        layouts: list[Layout] = []
        while (room := _ROW - sum(len(layout.sentences) for layout in layouts)) > 0:
            plain = self._layout(random)
            layouts.append(disguise(plain, random).first(room))
        described = [describe(one.sentences, one.opens_paragraph, self.pieces) for one in layouts]
        words, starts = plain.unpunctuated(random, _TAGGED_ROW)
        return {
            "ids": np.concatenate([one.ids for one in described]),
            "measures": np.concatenate([one.features for one in described]),
            "cuts": np.concatenate([one.cuts for one in layouts]).astype(np.float32),
            "counted": np.concatenate([one.counted for one in layouts]).astype(np.float32),
            "words": np.resize(first_pieces(words, self.pieces), _TAGGED_ROW),
            "starts": np.resize(np.array(starts, np.float32), _TAGGED_ROW),
        }

    def validate(self) -> Validation:
        modules = {"boundaries": self.network.scorer, "sentences": self.network.tagger}
        cues = self.network.table().float().cpu().numpy()
        boundaries = Boundaries(self.pieces, cues, lambda name: as_graph(modules[name], ["scores"]))

        def cuts(text: str) -> list[int]:
            starts = boundaries.sentence_starts(text)
            sentences = [text[a:b] for a, b in zip(starts, [*starts[1:], len(text)], strict=True)]
            scores = boundaries.score(sentences, [False] * len(sentences))
            before = np.cumsum([len(sentence.split()) for sentence in sentences])
            ranked = ranked_cuts(scores[1:], before[:-1], before[-1])
            return [
                starts[i + 1] for _, i in takewhile(lambda c: c[0] > THRESHOLDS["normal"], ranked)
            ]

        scores = {}
        for source in self.shelf.valid:
            starts = source.articles[source.articles[:, 1] > 1, 0]
            if len(starts):
                chosen = np.random.default_rng(0).permutation(starts)[:_VALID_DOCUMENTS]
                scores[f"Pk {source.name}"] = score_boundaries(
                    map(self.shelf.article, chosen), cuts
                ).pk
        return Validation(-float(np.mean(list(scores.values()) or 0)), scores)

    def export(self, folder: Path) -> dict[str, Any]:
        cues, scales = quantise_rows(self.network.table().numpy())
        np.save(folder / "cues.npy", cues)
        np.save(folder / "cue_scales.npy", scales)
        inputs = {
            "cues": torch.zeros(1, 5, PIECES_READ, CUE_WIDTH),
            "features": torch.zeros(1, 5, FEATURES),
        }
        free = {"cues": [1], "features": [1]}
        export_graph(self.network.scorer, folder / "boundaries.onnx", inputs, ["scores"], free)
        inputs = {"cues": torch.zeros(1, 9, CUE_WIDTH)}
        export_graph(
            self.network.tagger, folder / "sentences.onnx", inputs, ["scores"], {"cues": [1]}
        )
        return {}
