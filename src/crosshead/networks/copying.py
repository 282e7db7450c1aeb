"""The bundled model's title and role heads, over the frozen encoder's word states."""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from crosshead.networks.bert import state_constraint
from crosshead.networks.layers import Layer

_GLANCES = 2  # attention heads of the decoder
_ROLE_WIDTH = 128
_PLACES = 128
_DECAY = 0.02  # of the untrained attention, a word
_DROPOUT = 0.1
ABSENT = -1e4  # the score of padding


class Reader(nn.Module):
    """Trainable copies of the encoder's upper layers, which also see each word's features."""

    def __init__(self, layers: Sequence[Layer], width: int, features: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(copy.deepcopy(layer) for layer in layers)
        self.features = nn.Linear(features, width)
        self.late_features = nn.Linear(features, width, bias=False)
        self.places = nn.Parameter(torch.zeros(_PLACES, width))
        self.place_scores = nn.Parameter(-_DECAY * torch.arange(_PLACES))
        self.norm = nn.LayerNorm(width)
        self.salience = nn.Linear(width, 1)
        self.start = nn.Linear(2 * width, width)
        self.role = nn.Linear(2 * width, _ROLE_WIDTH)
        for silent in (self.features, self.late_features, self.salience):
            for weight in silent.parameters():
                nn.init.normal_(weight, std=0.01)

    def forward(
        self, states: Tensor, embeddings: Tensor, features: Tensor, padding: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The memory, each word's prior score, the decoder's first state and the role vector."""
        # states, embeddings [batch, words, width]; padding [batch, words], 0 or ABSENT
        length = states.shape[1]
        extra = self.features(features)
        states = states.to(extra.dtype) + extra + self.places[:length].to(extra.dtype)
        for layer in self.layers:
            states = layer(states, padding)
        memory = self.norm(states + embeddings.to(extra.dtype) * 4 + self.late_features(features))
        prior = self.salience(memory)[:, :, 0].float() + self.place_scores[:length]
        if padding is not None:
            prior = prior + padding
        gist = (prior.softmax(1)[:, None] @ memory)[:, 0]
        # Kept small, or Adam's first steps saturate the tanh for good.
        whole = torch.cat([memory[:, 0], gist], dim=1) / 6
        return memory, prior, self.start(whole).tanh(), self.role(whole).tanh()


class Decoder(nn.Module):
    """A GRU with attention. Its next word is from the vocabulary or a whole word of the text."""

    def __init__(self, words: Tensor, frequencies: Tensor, budgets: int) -> None:
        super().__init__()
        width = words.shape[1]
        # The smart start: unit embeddings, and a bias that already gives word frequencies.
        self.words = nn.Parameter(functional.normalize(words - words.mean(0)))
        self.word_bias = nn.Parameter(frequencies.log() - frequencies.sum().log() + 4)
        self.budgets = nn.Embedding(budgets, width)
        nn.init.normal_(self.budgets.weight, std=0.02)
        self.gru = nn.GRU(width, width, batch_first=True)
        self.glance = nn.Linear(width, _GLANCES * width)
        self.combine = nn.Linear((_GLANCES + 1) * width, width)
        self.widen = nn.Linear(width, 2 * width)
        self.narrow = nn.Linear(2 * width, width)
        self.norm = nn.LayerNorm(width)
        self.point = nn.Linear(width, width)
        self.habits = nn.Linear(width, 3)  # to copy at all, to run on, and to repeat
        self.scale = width**-0.5

    def inputs(self, memory: Tensor, previous: Tensor, matches: Tensor, budget: Tensor) -> Tensor:
        # previous, budget [batch, steps]; matches [batch, steps, words]: where `previous` stands
        copied = (matches / matches.sum(2, keepdim=True).clamp(min=1)) @ memory
        return functional.embedding(previous, self.words) * 12 + copied + self.budgets(budget)

    def scores(
        self,
        states: Tensor,
        inputs: Tensor,
        memory: Tensor,
        prior: Tensor,
        matches: Tensor,
        used: Tensor,
    ) -> Tensor:
        """Log-probabilities [batch, steps, vocabulary + words]."""
        keys = memory.transpose(1, 2)
        queries = self.glance(states).unflatten(2, (_GLANCES, -1)).flatten(1, 2)
        attention = (queries @ keys * self.scale + prior[:, None]).softmax(2)
        seen = (attention @ memory).unflatten(1, (-1, _GLANCES)).flatten(2)
        mixed = self.combine(torch.cat([states, seen], dim=2)) + inputs * 0.25
        mixed = functional.dropout(mixed, _DROPOUT, self.training)
        output = self.norm(mixed + self.narrow(functional.gelu(self.widen(mixed))))

        written = (output @ self.words.T).float() + self.word_bias
        follows = functional.pad(matches[:, :, :-1], (1, 0))
        habits = self.habits(output).float()
        copied = (self.point(output) @ keys).float() * self.scale + prior[:, None]
        copied = copied + habits[:, :, :1] + (habits[:, :, 1:2] + 2) * follows
        copied = copied + (habits[:, :, 2:] - 2) * used
        return torch.cat([written, copied], dim=2).log_softmax(2)

    def forward(
        self,
        memory: Tensor,
        prior: Tensor,
        state: Tensor,
        previous: Tensor,
        matches: Tensor,
        used: Tensor,
        budget: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """One step for every beam: `state` is [batch, beams, width]."""
        inputs = self.inputs(memory, previous, matches, budget)
        _, last = self.gru(inputs.flatten(0, 1)[:, None], state.flatten(0, 1)[None])
        state = last[0].reshape(state.shape)
        return self.scores(state, inputs, memory, prior, matches, used).exp(), state


class RoleDecoder(nn.Module):
    """Writes the heading from the role vector alone, so that the vector must hold it."""

    def __init__(self, frequencies: Tensor) -> None:
        super().__init__()
        self.words = nn.Parameter(torch.randn(len(frequencies), _ROLE_WIDTH) * 0.1)
        self.word_bias = nn.Parameter(frequencies.log() - frequencies.sum().log())
        self.gru = nn.GRU(_ROLE_WIDTH, _ROLE_WIDTH, batch_first=True)

    def forward(self, role: Tensor, previous: Tensor) -> tuple[Tensor, Tensor]:
        states, _ = self.gru(functional.embedding(previous, self.words) * 4, role.float()[None])
        return (states @ self.words.T).float() * 2 + self.word_bias, states


class TitleNetwork(nn.Module):
    def __init__(self, reader: Reader, decoder: Decoder, role_decoder: RoleDecoder) -> None:
        super().__init__()
        self.reader, self.decoder, self.role_decoder = reader, decoder, role_decoder

    def forward(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        memory, prior, start, role = self.reader(
            batch["states"], batch["embeddings"], batch["features"], batch["padding"]
        )
        # targets, present [batch, titles, steps]; places [batch, titles, steps, words]
        present = batch["present"]
        previous = functional.pad(batch["targets"][:, :, :-1], (1, 0))
        right = self._log_chances(batch, memory, prior, start, previous)
        lengths = present.sum(2).clamp(min=1)
        # Between a mean over words and one over titles, which is what scores are.
        weights = present * (batch["weights"] / lengths.sqrt())[:, :, None]
        title = -(right * weights).sum() / weights.sum()

        logits, role_states = self.role_decoder(role, previous[:, 0])
        guesses = functional.cross_entropy(
            logits.flatten(0, 1), batch["targets"][:, 0].flatten(), reduction="none"
        )
        role_loss = (guesses * weights[:, 0].flatten()).sum() / weights.sum()
        constraint = state_constraint(role, role_states, lengths[:, 0].long()).mean()
        loss = title + batch["role_weight"] * (role_loss + batch["constraint_weight"] * constraint)
        return {"loss": loss, "title": title, "role": role_loss, "constraint": constraint}

    def _log_chances(
        self,
        batch: dict[str, Tensor],
        memory: Tensor,
        prior: Tensor,
        start: Tensor,
        previous: Tensor,
    ) -> Tensor:
        """Of each target [batch, titles, steps]. A text's titles share one reading of it."""
        _, titles, steps = previous.shape
        matches = functional.pad(batch["places"][:, :, :-1], (0, 0, 1, 0))
        used = matches.cumsum(2).clamp(max=1)
        previous, matches, used = (one.flatten(1, 2) for one in (previous, matches, used))
        targets, places, budget, copied_only = (
            batch[name].flatten(1, 2) for name in ("targets", "places", "budget", "copied_only")
        )
        inputs = self.decoder.inputs(memory, previous, matches, budget)
        states, _ = self.decoder.gru(
            inputs.float().reshape(-1, steps, inputs.shape[2]),
            start.float().repeat_interleave(titles, 0)[None],
        )
        states = states.reshape(inputs.shape)
        scores = self.decoder.scores(states, inputs, memory, prior, matches, used)

        # A word is right whether it was written or copied, from any of its places.
        written = scores.gather(2, targets[:, :, None]) + ABSENT * copied_only[:, :, None]
        copied = scores[:, :, -places.shape[2] :] + ABSENT * (1 - places)
        return torch.cat([written, copied], dim=2).logsumexp(2).unflatten(1, (titles, steps))
