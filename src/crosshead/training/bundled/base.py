"""The frozen part of a bundled model, as a model folder of its own that the heads are added to."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import torch

from crosshead.errors import ModelError
from crosshead.networks.layers import Topic, Trunk
from crosshead.runtime.folder import FORMAT_VERSION, ModelFolder, checksum
from crosshead.training.graphs import export_graph, quantise_rows
from crosshead.training.settings import Job


def open_base(job: Job) -> ModelFolder:
    if job.start:
        folder = ModelFolder(job.start)
        if folder.config["family"] != "copying":
            raise ModelError(
                f"{job.start}: was trained with the preset {folder.config.get('preset')}, and "
                f"{job.preset} goes on only from the bundled model or one like it"
            )
        return folder
    path = job.work / "base"
    if not (path / "config.json").exists():
        path.mkdir(exist_ok=True)
        config = _export_encoder(job.settings.encoder, job.settings.reader_layers, path)
        files = {p.name: {"size": p.stat().st_size, "crc32": checksum(p)} for p in path.iterdir()}
        config |= {"format_version": FORMAT_VERSION, "family": "copying", "postprocess": []}
        (path / "config.json").write_text(json.dumps({**config, "files": files}))
    return ModelFolder(path)


def copy_base(base: ModelFolder, folder: Path) -> None:
    for name in base.config["files"]:
        if name == Path(name).name:
            shutil.copyfile(base.file(name), folder / name)


def _export_encoder(name: str, reader_layers: int, folder: Path) -> dict[str, Any]:
    from transformers import AutoModel  # slow, and not needed to go on from a model

    from crosshead.networks.hub import load_pretrained

    wrapped, bert = load_pretrained(name, AutoModel)
    tokenizer = wrapped.backend_tokenizer
    depth = bert.config.num_hidden_layers - reader_layers
    if bert.config.model_type != "bert" or depth < 0:
        raise ModelError(f"{name}: is not a BERT of {reader_layers} layers or more; name one")
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    table, scales = quantise_rows(bert.embeddings.word_embeddings.weight.detach().numpy())
    np.save(folder / "embeddings.npy", table)
    np.save(folder / "embedding_scales.npy", scales)
    example = torch.zeros(1, 5, bert.config.hidden_size)
    for module, file, given, result in (
        (Trunk(bert, depth), "trunk.onnx", "embeddings", "states"),
        (Topic(bert, depth), "topic.onnx", "states", "vector"),
    ):
        export_graph(module, folder / file, {given: example}, [result], {given: [1]}, "computed")
    shape = {
        "width": bert.config.hidden_size,
        "heads": bert.config.num_attention_heads,
        "inner": bert.config.intermediate_size,
    }
    return {
        "base_encoder": Path(name).name if Path(name).is_dir() else name,
        "layer": shape,
        "reader_layers": reader_layers,
    }
