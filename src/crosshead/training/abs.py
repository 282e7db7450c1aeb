"""Training ABS: its start, batches, schedule, validation and export."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from crosshead.errors import ModelError
from crosshead.evaluation.rouge import rouge
from crosshead.files import replacing
from crosshead.networks import abs_start
from crosshead.networks.abs import Abs, AbsStep, Shape
from crosshead.networks.abs_sampling import draw_samples
from crosshead.runtime.abs import PLAIN, Decoder
from crosshead.runtime.abs_words import PAD, Vocabulary
from crosshead.runtime.folder import ModelFolder
from crosshead.training.abs_data import AbsData, as_batch, titled_pairs
from crosshead.training.abs_plus import tune_weights
from crosshead.training.abs_vectors import load_vectors
from crosshead.training.graphs import as_graph, export_graph, read_weights
from crosshead.training.history import Validation
from crosshead.training.presets.abs import BY_EPOCHS, AbsSettings
from crosshead.training.settings import Job, SettingError
from crosshead.training.store import shuffled_rows
from crosshead.training.task import Batch, Export, Task

_VALID_BATCH = 32  # pairs: small, since each of their words is scored over the whole vocabulary
_TERM_PAIRS = 64


class AbsTask(Task):
    network: Abs

    def __init__(self, job: Job) -> None:
        settings: AbsSettings = job.settings
        self.settings = settings
        earlier = _open_earlier(job) if job.start else None
        # Read now, so that a wrong name does not wait for the end of the run.
        tune_on = [Path(settings.tune_on).expanduser()]
        self.tuning = list(titled_pairs(tune_on, "valid")) if settings.tune_on else []
        self.data = AbsData(job, Vocabulary(earlier.json("words.json")) if earlier else None)
        self.batch_size = min(settings.batch_size, len(self.data.store))
        self.epoch_steps = math.ceil(len(self.data.store) / self.batch_size)
        if settings.steps == BY_EPOCHS:
            length = {"steps": settings.epochs * self.epoch_steps, "validations": settings.epochs}
            job = replace(job, settings=replace(job.settings, **length))
        super().__init__(job)
        self.network = _restored(earlier) if earlier else self._started()

    def _started(self) -> Abs:
        settings, words = self.settings, len(self.data.vocabulary)
        given = self._vectors() if settings.vectors else torch.zeros(words, settings.width)
        width = given.shape[1]
        if settings.start_v and width > settings.hidden:
            raise SettingError(f"start_v needs hidden={width} or more, the width of the vectors")
        sizes = settings.hidden, settings.context, settings.window, settings.source_words
        learn_terms = settings.term_weights == "learned"
        network = Abs(Shape(words, width, *sizes, settings.attention_bias, learn_terms))
        # A word without a vector gets one random vector, the same in every matrix.
        given = functional.normalize(given) if settings.unit_vectors else given
        vectors = given.where(given.any(1, keepdim=True), network.source_table.weight.detach())
        if settings.start_tables:
            abs_start.start_tables(network, vectors)
        if settings.start_w:
            abs_start.start_w(network, vectors)
        if settings.start_v:
            abs_start.start_v(network, vectors)
        if settings.start_p:
            abs_start.start_p(network)
        if settings.start_bias:
            abs_start.start_bias(network, torch.from_numpy(self.data.store.counts(1, words)))
        abs_start.start_decay(network, settings.attention_slope)
        if settings.term_weights != "none":
            abs_start.tune_terms(network, self._pairs(0, _TERM_PAIRS))
        return network

    def _vectors(self) -> torch.Tensor:
        path = self.job.work / "vectors.npy"
        if not path.exists():
            words = self.data.vocabulary.words
            vectors = load_vectors(self.settings.vectors, words, self.settings.width)
            with replacing(path) as file:
                np.save(file, vectors)
        return torch.from_numpy(np.load(path))

    def _pairs(self, first: int, count: int) -> Batch:
        store = self.data.store
        rows = shuffled_rows(len(store), self.settings.seed, first, count)
        return as_batch(store[row] for row in rows.tolist())

    def batch(self, step: int, steps: int, rank: int, processes: int) -> Batch:
        settings = self.settings
        share = math.ceil(self.batch_size / processes)
        batch = self._pairs((step * processes + rank) * share, share)
        if settings.samples:
            random = np.random.default_rng([settings.seed, step, 1])
            drawn = draw_samples(random, settings.samples, len(self.data.vocabulary))
            batch["samples"], batch["sample_weights"] = drawn
        if step < settings.apart_epochs * self.epoch_steps:
            batch["apart"] = torch.tensor(True)
        if settings.table_penalty:
            batch["penalty"] = torch.tensor(settings.table_penalty)
        return batch

    def optimizer(self) -> torch.optim.Optimizer:
        kind = torch.optim.Adam if self.settings.optimizer == "adam" else torch.optim.SGD
        weights = [weight for weight in self.network.parameters() if weight.requires_grad]
        return kind(weights, self.settings.learning_rate, fused=True)

    def rate_factor(self, step: int, steps: int, history: Sequence[Validation]) -> float:
        if self.settings.halve_epochs:
            return 0.5 ** (step / self.epoch_steps / self.settings.halve_epochs)
        merits = [validation.merit for validation in history]
        return 0.5 ** sum(merits[i] <= max(merits[:i]) for i in range(1, len(merits)))

    def after_step(self, step: int, steps: int) -> None:
        # After an epoch's first step, so that a validation sees what the last epoch reached.
        period = self.settings.normalise_epochs * self.epoch_steps
        if period and step and not step % period:
            self.network.normalise_tables()

    def validate(self) -> Validation:
        pairs, device = self.data.valid, self.network.terms.device
        total, words = 0.0, 0
        for start in range(0, len(pairs), _VALID_BATCH):
            batch = as_batch(map(self.data.encode, pairs[start : start + _VALID_BATCH]))
            count = int((batch["titles"] != PAD).sum())
            loss = self.network({name: ids.to(device) for name, ids in batch.items()})["loss"]
            total += count * loss.item()
            words += count
        pairs = pairs[: self.settings.decoded_pairs]
        lines = replace(self.decoder(), beams=1).write([p.text for p in pairs], batch=128)
        marks = [rouge(line, pair.titles) for line, pair in zip(lines, pairs, strict=True)]
        scores = dict(zip(("rouge1", "rouge2", "rougeL"), 100 * np.mean(marks, 0), strict=False))
        samples = [(line, pair.titles[0]) for line, pair in zip(lines[:3], pairs, strict=False)]
        return Validation(-total / words, {"loss": total / words, **scores}, samples)

    def decoder(self) -> Decoder:
        """The runtime's decoder, on the weights as they are now."""
        graph = as_graph(AbsStep(self.network), AbsStep.OUTPUTS)
        return Decoder(graph, self.data.vocabulary, self._steps(), **self._decoding())

    def _steps(self) -> list[str]:
        repeats, dangling = self.settings.drop_repeats, self.settings.drop_dangling
        return ["drop_repeated_phrases"] * repeats + ["drop_dangling_links"] * dangling

    def _decoding(self) -> dict[str, Any]:
        settings = self.settings
        return {
            "context": self.network.shape.context,
            "source_words": settings.read_words or settings.source_words,
            "title_words": settings.title_words,
            "beams": settings.beams,
        }

    def export(self, folder: Path) -> Export:
        network, decoding = self.network, self._decoding()
        inputs = {
            "source": torch.ones(2, network.shape.source_words, dtype=torch.int64),
            "contexts": torch.ones(2, 3, network.shape.context, dtype=torch.int64),
        }
        axes = dict.fromkeys(inputs, (0, 1))
        export_graph(AbsStep(network), folder / "step.onnx", inputs, AbsStep.OUTPUTS, axes)
        (folder / "words.json").write_text(json.dumps(self.data.vocabulary.words), "ascii")
        card = (
            f"## Limits\n\nIt reads the first {decoding['source_words']} words of a text, and "
            f"writes in lower case, with # for each digit, from {network.shape.vocabulary:,} "
            f"words. The bias of its attention has a slope of {network.slope():.3f} a word."
        )
        decoding["weights"] = PLAIN
        if self.tuning:
            decoding["weights"] = tune_weights(
                self.decoder(), self.tuning, self.settings.tuning_rounds
            )
            card += f" It decodes as ABS+, with the weights {decoding['weights']}."
        config = {"shape": asdict(network.shape), "decoder": decoding}
        return Export("abs", self._steps(), config, card)


def _open_earlier(job: Job) -> ModelFolder:
    folder = ModelFolder(Path(job.start or ""))
    if folder.config["family"] != "abs":
        raise ModelError(f"{job.start}: is not an ABS model; leave out --from, or name one")
    shape, settings = folder.config["shape"], job.settings
    longest = max(settings.source_words, settings.read_words)
    if shape["attention_bias"] == "positions" and longest > shape["source_words"]:
        raise SettingError(f"{job.start} reads no more than source_words={shape['source_words']}")
    return folder


def _restored(folder: ModelFolder) -> Abs:
    network = Abs(Shape(**folder.config["shape"]))
    step = AbsStep(network)
    # A model without an attention bias has none in its graph.
    step.load_state_dict({"network.decay": network.decay} | read_weights(folder.file("step.onnx")))
    return network
