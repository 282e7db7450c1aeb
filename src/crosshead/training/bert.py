"""Training the section-titles paper's models."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from crosshead.evaluation.rouge import Scores, rouge
from crosshead.networks.bert import IGNORED, StepGraph, Titler
from crosshead.networks.bert_encoder import load_encoder, longest_input
from crosshead.runtime.bert import ABSENT, END, UNKNOWN, Decoding, search
from crosshead.runtime.bert_text import Speller
from crosshead.training.bert_data import TITLE, Corpus
from crosshead.training.bert_folder import FAMILY, Start, write_model
from crosshead.training.graphs import Precision, as_graph
from crosshead.training.history import Validation
from crosshead.training.presets.bert import BertSettings
from crosshead.training.settings import Job, SettingError
from crosshead.training.store import Example, pad
from crosshead.training.task import Batch, Export, Task

_VALID_BATCH = 64
_LENGTH_STEP = 8  # fewer shapes of batch mean fewer kernels to build


class BertTask(Task):
    network: Titler

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        settings: BertSettings = job.settings
        self.settings = settings
        start = Start(job.start, settings) if job.start else None
        if start:
            self.encoder_name = start.encoder_name
            encoder, self.tokenizer, self.marks = start.load_encoder()
        else:
            local = Path(settings.encoder).is_dir()
            self.encoder_name = Path(settings.encoder).resolve().name if local else settings.encoder
            encoder, self.tokenizer, self.marks = load_encoder(
                settings.encoder, settings.encoder_layers, settings.dropout
            )
        if settings.source_tokens > longest_input(encoder):
            raise SettingError(f"source_tokens must be {longest_input(encoder)} or less here")
        self.speller = Speller(self.tokenizer, settings.source_tokens)
        self.corpus = Corpus(job, self.speller, self.marks.unknown)
        self.decoding = Decoding(
            settings.source_tokens, settings.title_tokens, settings.beams, settings.length_penalty
        )

        counts = self.corpus.store.counts(TITLE, self.tokenizer.get_vocab_size())
        counts[self.marks.end] = len(self.corpus.store)
        known = (
            start.vocabulary if start else [self.marks.begin, self.marks.end, self.marks.unknown]
        )
        wanted = (
            np.flatnonzero(counts).tolist() if settings.seen_pieces_only else range(len(counts))
        )
        self.vocabulary = list(dict.fromkeys([*known, *wanted]))
        self.places = np.full(len(counts), UNKNOWN)
        self.places[self.vocabulary] = np.arange(len(self.vocabulary))

        self.network = Titler(
            encoder, settings.decoder, self.vocabulary, settings.title_tokens, settings.dropout
        )
        if settings.seen_pieces_only:
            smoothed = torch.tensor(counts[self.vocabulary] + 1, dtype=torch.float32)
            self.network.pieces.bias.data = (smoothed / smoothed.sum()).log()
        if start:
            start.fill_decoder(self.network)
        for table in (self.network.pieces.table, encoder.get_input_embeddings().weight):
            table.requires_grad_(settings.train_embeddings)

    def batch(self, step: int, steps: int, rank: int, processes: int) -> Batch:
        if processes > self.settings.batch_size:
            raise SettingError(f"batch_size must be at least the number of processes, {processes}")
        rows = self.corpus.rows(step)
        batch = self._tensors([self.corpus.store[row] for row in rows[rank::processes]])
        pieces = int(self.corpus.store.lengths(rows, TITLE).sum()) + len(rows)
        batch["pieces"] = torch.tensor(pieces / processes)
        batch["examples"] = torch.tensor(len(rows) / processes)
        if self.settings.constraint:
            batch["constraint_weight"] = torch.tensor(self.settings.constraint_at(step, steps))
        return batch

    def _tensors(self, examples: Sequence[Example | list[np.ndarray]]) -> Batch:
        sources = [source for source, _ in examples]
        source = pad(sources, self.marks.pad, _LENGTH_STEP)[:, : self.settings.source_tokens]
        present = np.arange(source.shape[1]) < np.array([[len(row)] for row in sources])
        titles = pad([[*self.places[title], END] for _, title in examples], IGNORED)
        return {
            "source": torch.tensor(source),
            "present": torch.tensor(present, dtype=torch.float32),
            "titles": torch.tensor(titles),
        }

    def optimizer(self) -> torch.optim.Optimizer:
        settings, network = self.settings, self.network
        decoder = [*network.decoder.parameters(), *network.pieces.parameters()]
        groups = [
            {"params": [weight for weight in weights if weight.requires_grad], "lr": rate}
            for weights, rate in (
                (network.encoder.parameters(), settings.learning_rate),
                (decoder, settings.learning_rate * settings.decoder_rate),
            )
        ]
        if settings.optimizer == "adagrad":
            return torch.optim.Adagrad(groups)
        return torch.optim.Adam(groups, fused=self._device.type != "mps")

    @property
    def _device(self) -> torch.device:
        return self.network.pieces.table.device

    def rate_factor(self, step: int, steps: int, history: Sequence[Validation]) -> float:
        return self.settings.rate_at(step, steps)

    def validate(self) -> Validation:
        """Cross-entropy a piece, and ROUGE with greedy decoding."""
        valid = self.corpus.valid
        entropy = pieces = 0.0
        written: list[str] = []
        for first in range(0, len(valid), _VALID_BATCH):
            pairs = valid[first : first + _VALID_BATCH]
            batch = self._tensors(self.corpus.tokenise(pairs))
            source, present, titles = (tensor.to(self._device) for tensor in batch.values())
            encoded = self.network.encode(source, present)
            outputs, _ = self.network.read_titles(encoded, present, titles)
            entropy += self.network.cross_entropy(outputs, titles).item()
            pieces += (titles != IGNORED).sum().item()
            found = self._greedy(encoded, present)
            written += map(self.speller.spell, found, (text for text, _ in pairs))
        each = [rouge(title, titles) for title, (_, titles) in zip(written, valid, strict=True)]
        scores = dict(zip(Scores._fields, 100 * np.mean(each, 0), strict=True))
        scores["loss"] = entropy / pieces
        samples = [
            (title, titles[0]) for title, (_, titles) in zip(written[:3], valid, strict=False)
        ]
        return Validation(scores["rougeL"] - 1e-3 * scores["loss"], scores, samples)  # for ties

    def _greedy(self, encoded: torch.Tensor, present: torch.Tensor) -> list[list[int]]:
        state, memory = self.network.decoder.begin(encoded)
        context = {} if memory is None else {"memory": memory, "padding": ABSENT * (1 - present)}
        found = search(
            as_graph(StepGraph(self.network), StepGraph.outputs),
            state.float().cpu().numpy(),
            {name: tensor.float().cpu().numpy() for name, tensor in context.items()},
            dataclasses.replace(self.decoding, beams=1),
        )
        return [[self.vocabulary[t] for t in best[0].tokens] if best else [] for best in found]

    def export(self, folder: Path) -> Export:
        settings = self.settings
        precision: Precision = "stored" if settings.int8 else "float"
        write_model(folder, self.network, self.tokenizer, self.marks, self.vocabulary, precision)
        card = (
            "These scores are from greedy decoding, before the export.\n\n## Network\n\n"
            f"{self.network.encoder.config.num_hidden_layers} layers of `{self.encoder_name}`, "
            f"whose licence also applies, and the `{settings.decoder}` decoder. It reads the first "
            f"{settings.source_tokens} pieces of a text, and writes up to {settings.title_tokens} "
            f"with a beam of {settings.beams}. Its vector is the encoder's CLS state."
        )
        config = {"base_encoder": self.encoder_name, "decoding": dataclasses.asdict(self.decoding)}
        return Export(FAMILY, postprocess=(), config=config, card=card)
