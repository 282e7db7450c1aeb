"""The section-titles paper's decoders.

Each has `begin`, which turns the encoder's states into its first state and the memory that it
attends to; `forward`, over whole titles; and `step`, for one more piece of every beam.
`padding` is [batch, source]: 0 at a piece, and far below that where there is none.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


def attend(query: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None = None) -> Tensor:
    scores = query * int(query.shape[-1]) ** -0.5 @ keys.transpose(-1, -2)
    if mask is not None:
        scores = scores + mask.to(scores.dtype)
    return scores.softmax(-1) @ values


class Gru(nn.Module):
    """RNN: one GRU layer that starts from the CLS state, and sees nothing else of the text."""

    attends = False

    def __init__(self, width: int) -> None:
        super().__init__()
        # Not nn.GRU: mixed precision would round its state at every step.
        self.from_piece = nn.Linear(width, 3 * width)
        self.from_state = nn.Linear(width, 3 * width)

    def begin(self, encoded: Tensor) -> tuple[Tensor, Tensor | None]:
        return encoded[:, 0], None

    def forward(
        self, pieces: Tensor, state: Tensor, memory: Tensor, padding: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The outputs and the GRU's states, both [batch, length, width] like `pieces`."""
        states = []
        for piece in self.from_piece(pieces).unbind(1):
            state = self._advance(piece, state)
            states.append(state)
        stacked = torch.stack(states, 1)
        return self._output(stacked, memory, padding), stacked

    def step(
        self, pieces: Tensor, state: Tensor, memory: Tensor, padding: Tensor
    ) -> tuple[Tensor, Tensor]:
        # pieces and state [batch, beams, width]
        state = self._advance(self.from_piece(pieces), state)
        return self._output(state, memory, padding), state

    def _advance(self, piece: Tensor, state: Tensor) -> Tensor:
        width = self.from_state.in_features
        gates, news = piece.split([2 * width, width], -1)
        old_gates, old = self.from_state(state).split([2 * width, width], -1)
        reset, keep = torch.sigmoid(gates + old_gates).split([width, width], -1)
        candidate = torch.tanh(news + reset * old)
        return candidate + keep * (state - candidate)

    def _output(self, states: Tensor, memory: Tensor, padding: Tensor) -> Tensor:
        return states


class AttentiveGru(Gru):
    """RNN+ATTN: Luong's global attention, with the "general" score."""

    attends = True

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.query = nn.Linear(width, width, bias=False)
        self.combine = nn.Linear(2 * width, width, bias=False)

    def begin(self, encoded: Tensor) -> tuple[Tensor, Tensor | None]:
        return encoded[:, 0], encoded

    def _output(self, states: Tensor, memory: Tensor, padding: Tensor) -> Tensor:
        context = attend(self.query(states), memory, memory, padding[:, None])
        return torch.tanh(self.combine(torch.cat([context, states], -1)))


class Transformer(nn.Module):
    """TRANS: BERT's layers from a random start, with a causal mask and cross-attention.

    The memory is each layer's keys and values, [batch, layers, 2, heads, source, head width].
    A beam's state is the same for the pieces that it has written.
    """

    attends = True
    layers: Any  # a ModuleList of _Layer

    def __init__(
        self, width: int, heads: int, inner: int, layers: int, length: int, dropout: float
    ) -> None:
        super().__init__()
        self.positions = nn.Embedding(length, width)
        self.layers = nn.ModuleList(_Layer(width, heads, inner, dropout) for _ in range(layers))
        self.remember = nn.Linear(width, layers * 2 * width)
        self.memory_shape = layers, 2, heads, width // heads
        for module in self.modules():
            if isinstance(module, nn.Linear | nn.Embedding):
                nn.init.normal_(module.weight, std=0.02)
            if isinstance(module, nn.Linear):
                nn.init.zeros_(module.bias)

    def begin(self, encoded: Tensor) -> tuple[Tensor, Tensor | None]:
        memory = self.remember(encoded).unflatten(2, self.memory_shape).permute(0, 2, 3, 4, 1, 5)
        return memory[:, :, :, :, :0], memory

    def forward(
        self, pieces: Tensor, state: Tensor, memory: Tensor, padding: Tensor
    ) -> tuple[Tensor, Tensor]:
        length = pieces.shape[1]
        states = pieces + self.positions.weight[:length]
        ahead = torch.full((length, length), -torch.inf, device=pieces.device).triu(1)
        for layer, remembered in zip(self.layers, memory.unbind(1), strict=True):
            query, keys, values = layer.project(states).permute(2, 0, 3, 1, 4)
            attended = attend(query, keys, values, ahead).transpose(1, 2)
            states = layer(states, attended, remembered, padding)
        return states, states

    def step(
        self, pieces: Tensor, state: Tensor, memory: Tensor, padding: Tensor
    ) -> tuple[Tensor, Tensor]:
        written = torch.ones_like(pieces[:, :, 0], dtype=torch.long) * state.shape[5]
        states = pieces + self.positions(written)
        caches = []
        for number, layer in enumerate(self.layers):
            parts = layer.project(states).unsqueeze(4)  # [batch, beams, 3, heads, 1, head width]
            cache = torch.cat([state[:, :, number], parts[:, :, 1:]], 4)
            attended = attend(parts[:, :, 0], cache[:, :, 0], cache[:, :, 1])[:, :, :, 0]
            states = layer(states, attended, memory[:, number], padding)
            caches.append(cache)
        return states, torch.stack(caches, 2)


class _Layer(nn.Module):
    def __init__(self, width: int, heads: int, inner: int, dropout: float) -> None:
        super().__init__()
        self.head_shape = heads, width // heads
        self.query_key_value = nn.Linear(width, 3 * width)
        self.attended = nn.Linear(width, width)
        self.source_query = nn.Linear(width, width)
        self.source_attended = nn.Linear(width, width)
        self.widen = nn.Linear(width, inner)
        self.narrow = nn.Linear(inner, width)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.dropout = nn.Dropout(dropout)

    def project(self, states: Tensor) -> Tensor:
        return self.query_key_value(states).unflatten(2, (3, *self.head_shape))

    def forward(self, states: Tensor, attended: Tensor, memory: Tensor, padding: Tensor) -> Tensor:
        """What follows self-attention treats a title's places and a text's beams alike."""
        states = self.norms[0](states + self.dropout(self.attended(attended.flatten(2))))
        query = self.source_query(states).unflatten(2, self.head_shape).transpose(1, 2)
        source = attend(query, memory[:, 0], memory[:, 1], padding[:, None, None])
        source = self.source_attended(source.transpose(1, 2).flatten(2))
        states = self.norms[1](states + self.dropout(source))
        change = self.narrow(functional.gelu(self.widen(states)))
        return self.norms[2](states + self.dropout(change))
