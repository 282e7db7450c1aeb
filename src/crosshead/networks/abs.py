"""The attention-based summariser (ABS) of Rush et al. (2015), with its later extensions.

Shapes: B texts, M source words, T title positions or beams, C context words, N words to predict.
"""

from dataclasses import dataclass

import torch
from torch import nn
from torch.nn import functional

from crosshead.networks.abs_sampling import sampled_loss
from crosshead.runtime.abs_words import PAD


@dataclass(frozen=True)
class Shape:
    vocabulary: int
    width: int  # D
    hidden: int  # H
    context: int  # C
    window: int  # Q
    source_words: int
    attention_bias: str  # "none", one for each of the "positions", or a single "slope"
    learn_terms: bool = False


class Abs(nn.Module):
    """p(next word) ∝ exp(α₁Vh + α₂We + b), from a random start."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        words, width = shape.vocabulary, shape.width
        self.context_table = nn.Embedding(words, width)  # E
        self.source_table = nn.Embedding(words, width)  # F
        self.query_table = nn.Embedding(words, width)  # G
        self.hidden = nn.Linear(shape.context * width, shape.hidden)  # U and c
        self.query = nn.Linear(shape.context * width, width, bias=False)  # P
        self.output = nn.Linear(shape.hidden + width, words)  # V and W side by side, and b
        biases = {"none": 0, "slope": 1, "positions": shape.source_words}[shape.attention_bias]
        self.decay = nn.Parameter(torch.zeros(biases), requires_grad=biases > 0)  # d
        self.terms = nn.Parameter(torch.ones(2), requires_grad=shape.learn_terms)  # α₁ and α₂
        for layer in (self.hidden, self.query, self.output):
            nn.init.xavier_uniform_(layer.weight)
        for layer in (self.hidden, self.output):
            nn.init.zeros_(layer.bias)
        self.normalise_tables()

    @property
    def tables(self) -> tuple[nn.Embedding, ...]:
        return self.context_table, self.source_table, self.query_table

    @torch.no_grad()
    def normalise_tables(self) -> None:
        for table in self.tables:
            table.weight.copy_(functional.normalize(table.weight))

    def slope(self) -> float:
        """Of the least-squares line through the attention's bias."""
        places = torch.arange(self.shape.source_words, device=self.decay.device)
        centred = places - places.float().mean()
        rise = (self._bias(places).detach() * centred).sum()
        return float(rise / centred.square().sum().clamp(min=1e-9))

    def _bias(self, places: torch.Tensor) -> torch.Tensor:
        if self.shape.attention_bias == "positions":
            return self.decay[places]
        return self.decay * places if self.shape.attention_bias == "slope" else places * 0.0

    def attend(
        self, source: torch.Tensor, contexts: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """From [B, M] and [B, T, C], the attention [B, T, M] and the encoding e [B, T, D]."""
        present = source != PAD
        places = torch.arange(source.shape[1], device=source.device)
        vectors = self.source_table(source) * present[:, :, None]
        queries = self.query(self.query_table(contexts).flatten(2))
        scores = (queries @ vectors.transpose(1, 2)).float() + self._bias(places)
        attention = scores.masked_fill(~present[:, None], -1e9).softmax(-1)
        near = (places[:, None] - places).abs() <= self.shape.window
        # Smoothing the attention gives the same sum as smoothing the vectors, for less work.
        return attention, attention @ (near / (2 * self.shape.window + 1)) @ vectors

    def features(self, contexts: torch.Tensor, encoded: torch.Tensor) -> torch.Tensor:
        """α₁h and α₂e side by side: what the output layer reads."""
        hidden = torch.tanh(self.hidden(self.context_table(contexts).flatten(-2)))
        return torch.cat([self.terms[0] * hidden, self.terms[1] * encoded], -1)

    def read(self, batch: dict[str, torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
        """The features [N, H + D] before each word of a batch's titles, and those words [N]."""
        titles, size = batch["titles"], self.shape.context
        contexts = functional.pad(titles[:, :-1], (size, 0), value=PAD).unfold(1, size, 1)
        _, encoded = self.attend(batch["source"], contexts)
        present = titles != PAD
        return self.features(contexts[present], encoded[present]), titles[present]

    def each_term(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The features with e set to zero, and with h set to zero."""
        of_hidden = torch.arange(features.shape[1], device=features.device) < self.shape.hidden
        return features * of_hidden, features * ~of_hidden

    def forward(self, batch: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        """The mean loss a word.

        Beside "source" and "titles" a batch may hold "samples" and "sample_weights" for a sampled
        softmax, "apart" to make each component predict alone, and the regulariser's "penalty".
        """
        features, words = self.read(batch)
        if "apart" in batch:
            features, words = torch.cat(self.each_term(features)), words.repeat(2)
        if "samples" in batch:
            samples = batch["samples"], batch["sample_weights"]
            loss = sampled_loss(features, words, self.output, *samples)
        else:
            loss = functional.cross_entropy(self.output(features), words)
        if "penalty" not in batch:
            return {"loss": loss}
        used = (words, batch["source"][batch["source"] != PAD], words)
        rows = [table(ids) for table, ids in zip(self.tables, used, strict=True)]
        size = torch.cat(rows).square().sum(1).mean()
        return {"loss": loss + batch["penalty"].mean() * size, "words": loss, "size": size}


class AbsStep(nn.Module):
    """What the runtime calls for each word."""

    OUTPUTS = ("scores", "encoded", "mean")

    def __init__(self, network: Abs) -> None:
        super().__init__()
        self.network = network

    def forward(self, source: torch.Tensor, contexts: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """Log-probabilities [B, T, words], e [B, T, D], and the source's mean vector [B, D]."""
        network = self.network
        _, encoded = network.attend(source, contexts)
        scores = network.output(network.features(contexts, encoded)).float().log_softmax(-1)
        present = (source != PAD).float()[:, :, None]
        mean = (network.source_table(source) * present).sum(1) / present.sum(1).clamp(min=1)
        return scores, encoded, mean
