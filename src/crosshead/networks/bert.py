"""The section-titles paper's model: a BERT encoder, one of its decoders, and the loss."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from crosshead.networks.bert_decoders import AttentiveGru, Gru, Transformer
from crosshead.runtime.bert import ABSENT, BEGIN

IGNORED = -1  # pads a batch's titles


def state_constraint(first: Tensor, states: Tensor, lengths: Tensor) -> Tensor:
    """The paper's Equation 2 for each title: how far the GRU's state has turned by its end."""
    last = states[torch.arange(len(states), device=states.device), lengths - 1]
    turn = functional.normalize(first.float(), dim=1) - functional.normalize(last.float(), dim=1)
    return torch.linalg.vector_norm(turn, dim=1)


class Pieces(nn.Module):
    """One table of the pieces that titles are made of, for both reading and scoring them."""

    def __init__(self, table: Tensor, width: int) -> None:
        super().__init__()
        size = table.shape[1]
        self.table = nn.Parameter(table.detach().clone())
        self.bias = nn.Parameter(torch.zeros(len(table)))
        self.read = nn.Sequential(nn.LayerNorm(size))
        if size != width:  # ALBERT's and ELECTRA's tables are narrower than their layers
            self.read.append(nn.Linear(size, width))
        self.write = nn.Sequential(nn.Linear(width, size), nn.LayerNorm(size))

    def embed(self, pieces: Tensor) -> Tensor:
        return self.read(functional.embedding(pieces, self.table))

    def score(self, outputs: Tensor) -> Tensor:
        return functional.linear(self.write(outputs), self.table, self.bias).float()


class Titler(nn.Module):
    """Titles count their pieces by place in `vocabulary`, which holds the encoder's numbers."""

    def __init__(
        self, encoder: Any, decoder: str, vocabulary: list[int], length: int, dropout: float
    ) -> None:
        super().__init__()
        config = encoder.config
        width = config.hidden_size
        self.encoder = encoder
        self.pieces = Pieces(encoder.get_input_embeddings().weight[vocabulary], width)
        self.dropout = nn.Dropout(dropout)
        self.decoder: Gru | Transformer
        if decoder == "trans":
            heads, layers = config.num_attention_heads, config.num_hidden_layers
            inner = getattr(config, "intermediate_size", 4 * width)
            self.decoder = Transformer(width, heads, inner, layers, length, dropout)
        else:
            self.decoder = AttentiveGru(width) if decoder == "rnn-attn" else Gru(width)

    def encode(self, source: Tensor, present: Tensor | None = None) -> Tensor:
        return self.encoder(input_ids=source, attention_mask=present)[0].float()

    def read_titles(self, encoded: Tensor, present: Tensor, titles: Tensor) -> tuple[Tensor, ...]:
        """The decoder's outputs and states, each from the pieces before its place."""
        earlier = functional.pad(titles[:, :-1], (1, 0), value=BEGIN).clamp(min=0)
        pieces = self.dropout(self.pieces.embed(earlier))
        return self.decoder(pieces, *self.decoder.begin(encoded), ABSENT * (1 - present))

    def cross_entropy(self, outputs: Tensor, titles: Tensor) -> Tensor:
        """Summed over the pieces. Padding is dropped first, as scoring is the costly part."""
        real = titles != IGNORED
        scores = self.pieces.score(self.dropout(outputs[real]))
        return functional.cross_entropy(scores, titles[real], reduction="sum")

    def forward(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        """Sums are divided by the batch's "pieces" and "examples": a process's even share."""
        titles = batch["titles"]
        encoded = self.encode(batch["source"], batch["present"])
        outputs, states = self.read_titles(encoded, batch["present"], titles)
        entropy = self.cross_entropy(outputs, titles) / batch["pieces"]
        if "constraint_weight" not in batch:
            return {"loss": entropy}
        turns = state_constraint(encoded[:, 0], states, (titles != IGNORED).sum(1))
        constraint = turns.sum() / batch["examples"]
        loss = entropy + batch["constraint_weight"] * constraint
        return {"loss": loss, "cross_entropy": entropy, "state_constraint": constraint}


class EncodeGraph(nn.Module):
    """The runtime's "encode": a text to its CLS state, the decoder's first state and memory."""

    def __init__(self, titler: Titler) -> None:
        super().__init__()
        self.titler = titler
        self.outputs = ["cls", "state", "memory"][: 2 + titler.decoder.attends]

    def forward(self, source: Tensor) -> tuple[Tensor | None, ...]:
        encoded = self.titler.encode(source)
        return (encoded[:, 0], *self.titler.decoder.begin(encoded))[: len(self.outputs)]


class StepGraph(nn.Module):
    """The runtime's "step": each beam's last piece and state, to the next one's log-probability."""

    outputs = ("scores", "next_state")

    def __init__(self, titler: Titler) -> None:
        super().__init__()
        self.titler = titler

    def forward(
        self, pieces: Tensor, state: Tensor, memory: Any = None, padding: Any = None
    ) -> tuple[Tensor, Tensor]:
        table = self.titler.pieces
        outputs, state = self.titler.decoder.step(table.embed(pieces), state, memory, padding)
        return table.score(outputs).log_softmax(2), state
