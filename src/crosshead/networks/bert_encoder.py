"""Any encoder of the BERT family, by hub name or folder."""

from dataclasses import dataclass
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer

from crosshead.errors import ModelError
from crosshead.networks.hub import load_pretrained


@dataclass(frozen=True)
class Marks:
    """The numbers of a tokenizer's special pieces."""

    begin: int
    end: int
    pad: int
    unknown: int


def load_encoder(name: str, layers: int, dropout: float) -> tuple[Any, Tokenizer, Marks]:
    """The encoder's lowest `layers` layers (0 for all), and its tokenizer."""
    tokenizer, pretrained = load_pretrained(name, transformers.AutoModel)
    config = pretrained.config
    marks = [getattr(tokenizer, f"{mark}_token_id") for mark in ("cls", "sep", "pad", "unk")]
    if None in marks or config.is_encoder_decoder or not hasattr(pretrained, "embeddings"):
        raise ModelError(f"{name}: is a {config.model_type} model; name one of the BERT family")
    if tokenizer.vocab_size <= len(tokenizer.all_special_ids):
        raise ModelError(f"{name}: has no tokenizer; put its tokenizer.json beside the weights")
    config.num_hidden_layers = min(layers or config.num_hidden_layers, config.num_hidden_layers)
    encoder = blank_encoder(describe_encoder(pretrained), dropout)
    encoder.load_state_dict(pretrained.state_dict(), strict=False)  # less the upper layers
    return encoder, tokenizer.backend_tokenizer, Marks(*marks)


def describe_encoder(encoder: Any) -> dict[str, Any]:
    """What `blank_encoder` needs."""
    fields = encoder.config.to_dict()
    return {key: value for key, value in fields.items() if not key.startswith("_")}


def blank_encoder(description: dict[str, Any], dropout: float) -> Any:
    rates = {k: dropout for k, v in description.items() if "dropout" in k and isinstance(v, float)}
    encoder = transformers.AutoModel.from_config(
        transformers.AutoConfig.for_model(**description | rates),
        attn_implementation="eager",  # trains faster on a CPU, and traces to a smaller graph
        dtype=torch.float32,
        trust_remote_code=False,
    )
    encoder.pooler = None
    return encoder


def longest_input(encoder: Any) -> int:
    # RoBERTa counts its positions from after the padding piece's number.
    skipped = getattr(encoder.embeddings, "padding_idx", -1) + 1
    return encoder.config.max_position_embeddings - skipped
