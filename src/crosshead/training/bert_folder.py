"""A trained `Titler` to the files of a model folder, and back."""

import dataclasses
import json
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer

from crosshead.errors import ModelError
from crosshead.networks.bert import EncodeGraph, StepGraph, Titler
from crosshead.networks.bert_encoder import Marks, blank_encoder, describe_encoder
from crosshead.runtime.folder import ModelFolder
from crosshead.training.graphs import Precision, export_graph, read_weights
from crosshead.training.presets.bert import BertSettings

FAMILY = "bert"


def write_model(
    folder: Path,
    titler: Titler,
    tokenizer: Tokenizer,
    marks: Marks,
    vocabulary: list[int],
    precision: Precision,
) -> None:
    encode, step = EncodeGraph(titler).eval(), StepGraph(titler).eval()
    source = torch.tensor([[marks.begin, marks.unknown, marks.end]])
    export_graph(
        encode,
        folder / "encode.onnx",
        {"source": source},
        encode.outputs,
        {"source": [1]},
        precision,
    )

    # The trace needs two of everything, and a state that has seen some pieces.
    _, state, *memory = encode(source.repeat(2, 1))
    inputs = {"pieces": torch.zeros(2, 2, dtype=torch.long), "state": torch.stack([state] * 2, 1)}
    if memory:
        inputs |= {"memory": memory[0], "padding": torch.zeros(2, 3)}
    inputs["state"] = step(**inputs)[1]
    free = {name: list(range(tensor.dim())) for name, tensor in inputs.items()}
    for name in free.keys() & {"state", "memory"}:  # of the rest, only the length is free
        free[name] = sorted({0, int(name == "state"), inputs[name].dim() - 2})
    export_graph(step, folder / "step.onnx", inputs, step.outputs, free, precision)

    encoder = {"config": describe_encoder(titler.encoder), "marks": dataclasses.asdict(marks)}
    (folder / "encoder.json").write_text(json.dumps(encoder, indent=1) + "\n", "utf-8")
    (folder / "vocabulary.json").write_text(json.dumps(vocabulary) + "\n", "utf-8")
    (folder / "tokenizer.json").write_text(tokenizer.to_str(), "utf-8")


class Start:
    """A model that training goes on from."""

    def __init__(self, path: Path, settings: BertSettings) -> None:
        self._folder = ModelFolder(path)
        config = self._folder.config
        if config["family"] != FAMILY or config["settings"]["decoder"] != settings.decoder:
            raise ModelError(
                f"{path}: was trained with the preset {config.get('preset')}, which has another "
                "network; go on from it with that preset, or leave out --from"
            )
        if config["settings"]["title_tokens"] != settings.title_tokens:
            raise ModelError(
                f"{path}: needs --set title_tokens={config['settings']['title_tokens']}"
            )
        self.encoder_name: str = config["base_encoder"]
        self.vocabulary: list[int] = self._folder.json("vocabulary.json")
        self._dropout = settings.dropout
        self._weights = {
            name.removeprefix("titler."): weight
            for graph in ("encode.onnx", "step.onnx")
            for name, weight in read_weights(self._folder.file(graph)).items()
        }

    def load_encoder(self) -> tuple[Any, Tokenizer, Marks]:
        described = self._folder.json("encoder.json")
        encoder = blank_encoder(described["config"], self._dropout)
        self._fill(encoder, "encoder.")
        return encoder, self._folder.tokenizer(), Marks(**described["marks"])

    def fill_decoder(self, titler: Titler) -> None:
        self._fill(titler.pieces, "pieces.")
        self._fill(titler.decoder, "decoder.")

    def _fill(self, module: torch.nn.Module, prefix: str) -> None:
        for name, parameter in module.named_parameters():
            weight = self._weights[prefix + name]
            parameter.data[: len(weight)] = weight  # new titles may have added rows of pieces
