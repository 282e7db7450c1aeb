"""The title head, with the role vector that shares its reader: start, validation and export."""

import dataclasses
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from crosshead.evaluation.rouge import rouge_l
from crosshead.networks.copying import Decoder, Reader, RoleDecoder, TitleNetwork
from crosshead.networks.layers import Layer
from crosshead.runtime.choosing import Choice
from crosshead.runtime.copying import DECODER_OUTPUTS, READER_OUTPUTS, CopyingWriter
from crosshead.runtime.encoder import Encoder
from crosshead.runtime.folder import Graph, ModelFolder, open_graph
from crosshead.runtime.passage import FEATURES
from crosshead.runtime.vocabulary import BUDGETS, Vocabulary
from crosshead.runtime.writer import Request
from crosshead.training.bundled.lexicon import build_vocabulary
from crosshead.training.bundled.shelf import Shelf, titles_of
from crosshead.training.bundled.title_batches import LONGEST, TitleBatches, style_of
from crosshead.training.graphs import as_graph, export_graph, read_weights
from crosshead.training.history import Validation
from crosshead.training.settings import Job
from crosshead.training.task import Batch

POSTPROCESS = ("drop_open_brackets", "drop_repeats", "drop_dangling")
_CHOICES = {
    "heading": Choice(LONGEST["heading"], length_penalty=0.6, stock_cost=0.1),
    "headline": Choice(LONGEST["headline"], length_penalty=1.0, invention_cost=0.7),
}
_CONSTRAINT_RISE = (0.05, 0.1)  # of the run, as steps 100,000 to 200,000 are of the paper's


class TitleHead:
    def __init__(self, job: Job, base: ModelFolder, shelf: Shelf) -> None:
        self.job, self.base, self.shelf = job, base, shelf
        self.encoder = Encoder(base)
        trained = base.has("decoder.onnx")
        earlier = Vocabulary(**base.json("vocabulary.json")) if trained else None
        self.vocabulary, counts = build_vocabulary(shelf, job.settings.vocabulary, earlier)
        self.network = self._start(torch.from_numpy(counts))
        if trained:
            self._restore()
        self.batches = TitleBatches(shelf, self.encoder, self.vocabulary, job.settings, job.threads)
        self.styles: dict[str, dict[str, Any]] = dict(base.config.get("styles", {}))
        for style in self.batches.tables:
            chosen = self.styles.get(style, dataclasses.asdict(_CHOICES[style]))
            longest = max(chosen["max_words"], self.batches.longest[style])
            self.styles[style] = chosen | {"max_words": longest}

    def _start(self, counts: torch.Tensor) -> TitleNetwork:
        config, pieces = self.base.config, self.encoder.pieces
        upper = torch.nn.Module()
        layers = [Layer(**config["layer"]) for _ in range(config["reader_layers"])]
        upper.layers = torch.nn.ModuleList(layers)
        upper.load_state_dict(read_weights(self.base.file("topic.onnx")))
        split = [list(pieces.of_word(word)) or [pieces.closing] for word in self.vocabulary.words]
        words = torch.from_numpy(np.stack([pieces.embed(ids).mean(0) for ids in split]))
        reader = Reader(layers, pieces.width, FEATURES)
        return TitleNetwork(reader, Decoder(words, counts, BUDGETS), RoleDecoder(counts))

    def _restore(self) -> None:
        """New words keep the rows that they were started with."""
        for name, module in self.network.named_children():
            stored = read_weights(self.base.file(f"{name}.onnx"))
            for key, weight in module.state_dict().items():
                weight[: len(stored[key])] = stored[key]
                if key == "word_bias":
                    weight[len(stored[key]) :] = stored[key].median()

    def batch(self, step: int, steps: int, rank: int, processes: int) -> Batch:
        weight = np.interp(step / steps, _CONSTRAINT_RISE, (0, 1))
        batch = self.batches.batch(step, rank, processes)
        return batch | {"constraint_weight": torch.tensor(weight, dtype=torch.float32)}

    def validate(self) -> Validation:
        """The runtime's own decoding, on the weights as they stand."""
        reader = as_graph(self.network.reader, READER_OUTPUTS)
        decoder = as_graph(self.network.decoder, DECODER_OUTPUTS)
        return self._score({"reader": reader, "decoder": decoder}.__getitem__)

    def validate_export(self, folder: Path) -> Validation:
        return self._score(lambda name: open_graph(folder / f"{name}.onnx"))

    def _score(self, graph: Callable[[str], Graph]) -> Validation:
        writer = CopyingWriter(self.encoder, self.vocabulary, graph, self.styles, POSTPROCESS)
        settings = self.job.settings
        scores, samples = {}, []
        for source in self.shelf.valid:
            rows = np.random.default_rng(0).permutation(source.titled)[: settings.valid_size]
            requests, references = [], []
            for start, place in rows:
                article = self.shelf.article(start)
                requests.append(Request(article.parts[place].text, style_of(source, settings)))
                references.append(titles_of(article)[place])
            written = [
                titles[0].text if titles else ""
                for first in range(0, len(requests), 64)
                for titles in writer.suggest(requests[first : first + 64], 1)
            ]
            pairs = list(zip(written, references, strict=True))
            scores[f"rougeL {source.name}"] = 100 * np.mean([rouge_l(w, [r]) for w, r in pairs])
            samples += pairs[:3]
        return Validation(float(np.mean(list(scores.values()))), scores, samples)

    def export(self, folder: Path) -> dict[str, Any]:
        fields = dataclasses.asdict(self.vocabulary)
        (folder / "vocabulary.json").write_text(json.dumps(fields, separators=(",", ":")))
        network, width = self.network, self.encoder.pieces.width
        states, ids = torch.zeros(1, 7, width), torch.zeros(2, 3, dtype=torch.int64)
        inputs = {
            "states": states,
            "embeddings": states + 1,
            "features": torch.zeros(1, 7, FEATURES),
        }
        free = {name: [1] for name in inputs}
        export_graph(
            network.reader, folder / "reader.onnx", inputs, READER_OUTPUTS, free, "computed"
        )

        inputs = {
            "memory": torch.zeros(2, 7, width),
            "prior": torch.zeros(2, 7),
            "state": torch.zeros(2, 3, width),
            "previous": ids,
            "matches": torch.zeros(2, 3, 7),
            "used": torch.zeros(2, 3, 7),
            "budget": ids + 1,
        }
        free = {name: [0, 1, 2] if name in ("matches", "used") else [0, 1] for name in inputs}
        export_graph(network.decoder, folder / "decoder.onnx", inputs, DECODER_OUTPUTS, free)

        # No command runs this one; it is kept so that training can go on.
        inputs = {"role": torch.zeros(2, network.reader.role.out_features), "previous": ids}
        export_graph(
            network.role_decoder, folder / "role_decoder.onnx", inputs, ["scores", "states"], {}
        )
        english = "the" in self.vocabulary.commonest
        return {"styles": self.styles, "language": "English" if english else None}
