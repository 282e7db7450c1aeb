"""Sampled softmax (Jean et al., 2014), for a vocabulary in falling order of frequency."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

_COLUMNS = 32  # matrix products are quickest on whole multiples


def draw_samples(
    random: np.random.Generator, draws: int, vocabulary: int
) -> tuple[torch.Tensor, torch.Tensor]:
    """The distinct words among log-uniform draws, in order, and the log of each one's weight.

    A weight is how often the word was drawn over how often that was expected, so that the
    weighted sum over the samples is an unbiased estimate of the sum over the vocabulary.
    """
    span = np.log(vocabulary + 1)
    drawn = np.expm1(random.random(draws) * span).astype(np.int64).clip(max=vocabulary - 1)
    words, counts = np.unique(drawn, return_counts=True)
    expected = draws * np.log1p(1 / (words + 1)) / span
    return torch.from_numpy(words), torch.from_numpy(np.log(counts / expected)).float()


def sampled_loss(
    features: torch.Tensor,
    words: torch.Tensor,
    output: nn.Linear,
    samples: torch.Tensor,
    log_weights: torch.Tensor,
) -> torch.Tensor:
    """The mean cross-entropy of `words`, where the samples stand for all the other words."""
    # One look-up serves both: each look-up makes a gradient of the whole table's size.
    wanted = torch.cat([samples, words])
    sizes = [len(samples), len(words)]
    sample_rows, true_rows = output.weight.index_select(0, wanted).split(sizes)
    sample_bias, true_bias = output.bias.index_select(0, wanted).split(sizes)
    true = (features * true_rows).sum(1) + true_bias
    # The true word's exact score takes the place of its sample, or else a spare column.
    spare = _COLUMNS - len(samples) % _COLUMNS
    scores = functional.linear(
        features,
        functional.pad(sample_rows, (0, 0, 0, spare)),
        functional.pad(sample_bias + log_weights, (0, spare), value=-1e4),
    )
    places = torch.searchsorted(samples, words).clamp(max=len(samples) - 1)
    places = places.where(samples[places] == words, len(samples))
    scores.scatter_(1, places[:, None], true[:, None].to(scores.dtype))
    return functional.cross_entropy(scores, places)
